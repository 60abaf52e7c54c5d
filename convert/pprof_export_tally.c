#include "convert/pprof_export_tally.h"

#include <stdlib.h>

struct tally *tally_create(void)
{
	struct tally *tally = g_new0(struct tally, 1);

	tally->profile = profile_create();
	tally->series = g_array_new(false, false, sizeof(struct series));
	interner_init(&tally->comments, sizeof(uint32_t));
	interner_init(&tally->series_keys, sizeof(struct series_key));
	tally->first_total_of_stack = g_array_new(false, true, sizeof(uint32_t));
	interner_init(&tally->later_keys, 3 * sizeof(uint32_t));
	tally->later_totals = g_array_new(false, true, sizeof(uint32_t));
	return tally;
}

static void drop_index(struct tally *tally)
{
	g_clear_pointer(&tally->first_total_of_stack, g_array_unref);
	interner_deinit(&tally->later_keys);
	g_clear_pointer(&tally->later_totals, g_array_unref);
}

void tally_destroy(struct tally *tally)
{
	if (!tally)
		return;
	profile_destroy(tally->profile);
	g_array_unref(tally->series);
	buffer_deinit(&tally->totals);
	interner_deinit(&tally->comments);
	interner_deinit(&tally->series_keys);
	drop_index(tally);
	g_free(tally);
}

uint32_t tally_series(struct tally *tally, struct series_key key)
{
	struct series series = { .key = key };
	uint32_t id = interner_add(&tally->series_keys, &key, sizeof(key));

	if (id > tally->series->len)
		g_array_append_val(tally->series, series);
	return id - 1;
}

static uint32_t *slot_at(GArray *slots, uint32_t position)
{
	if (position >= slots->len)
		g_array_set_size(slots, position + 1024);
	return &g_array_index(slots, uint32_t, position);
}

void tally_add(struct tally *tally, struct pprof_total addend)
{
	struct series *series = tally_series_at(tally, addend.series);
	uint32_t *slot = slot_at(tally->first_total_of_stack, addend.stack);
	size_t count;
	struct pprof_total *totals = tally_totals(tally, &count);

	series->shown = true;
	if (*slot &&
	    (totals[*slot - 1].label_set != addend.label_set || totals[*slot - 1].series != addend.series)) {
		uint32_t key[] = { addend.stack, addend.label_set, addend.series };

		slot = slot_at(tally->later_totals, interner_add(&tally->later_keys, key, sizeof(key)) - 1);
	}
	if (!*slot) {
		*slot = count + 1;
		buffer_append(&tally->totals, &addend, sizeof(addend));
		return;
	}
	for (enum pprof_part part = 0; part < PPROF_PART_COUNT; part++)
		totals[*slot - 1].parts[part] += addend.parts[part];
}

void tally_add_comment(struct tally *tally, uint32_t string)
{
	interner_add(&tally->comments, &string, sizeof(string));
}

uint32_t tally_made_up_mapping(struct tally *tally, const char *name)
{
	struct profile_mapping mapping = { .path = tally_string(tally, name),
					   .limit = BIT(32),
					   .flags = MAPPING_HAS_FUNCTIONS };

	return profile_add_mapping(tally->profile, mapping);
}

uint32_t tally_made_up_stack(struct tally *tally, uint32_t mapping, uint64_t address, const char *name)
{
	struct profile_function function = { .name = tally_string(tally, name) };
	struct profile_frame frame = { .function = profile_add_function(tally->profile, function) };
	uint32_t location = profile_add_location(tally->profile, mapping, address);

	profile_set_frames(tally->profile, location, &frame, 1);
	return profile_add_stack(tally->profile, &location, 1);
}

static int compare_totals(const void *a, const void *b)
{
	const struct pprof_total *first = a;
	const struct pprof_total *second = b;
	uint64_t first_key = (uint64_t)first->stack << 32 | first->label_set;
	uint64_t second_key = (uint64_t)second->stack << 32 | second->label_set;

	return (first_key > second_key) - (first_key < second_key);
}

void tally_close(struct tally *tally)
{
	size_t shown_count = 0;
	size_t count;
	struct pprof_total *totals = tally_totals(tally, &count);

	drop_index(tally);
	for (size_t i = 0; i < tally->series->len; i++)
		shown_count += tally_series_at(tally, i)->shown;
	if (shown_count > 1 && count > 1)
		qsort(totals, count, sizeof(*totals), compare_totals);
}
