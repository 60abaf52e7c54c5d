#include "convert/pprof/tally.h"

struct tally *tally_create(void)
{
	struct tally *tally = g_new0(struct tally, 1);

	tally->profile = profile_create();
	tally->series = g_array_new(false, false, sizeof(struct series));
	interner_init(&tally->comments, sizeof(uint32_t));
	interner_init(&tally->series_keys, sizeof(struct series_key));
	return tally;
}

void tally_destroy(struct tally *tally)
{
	if (!tally)
		return;
	profile_destroy(tally->profile);
	g_array_unref(tally->series);
	totals_deinit(&tally->totals);
	interner_deinit(&tally->comments);
	interner_deinit(&tally->series_keys);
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

void tally_add(struct tally *tally, struct pprof_total addend)
{
	tally_series_at(tally, addend.series)->shown = true;
	totals_add(&tally->totals, addend);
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
