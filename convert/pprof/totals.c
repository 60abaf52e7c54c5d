#include "convert/pprof/totals.h"

#include <stddef.h>

#include "formats/util/sorted.h"

enum {
	MIN_BATCH_BYTES = 2 << 20,
	SUMS_PER_ADDEND = 4, /* Batches grow with the sums, so that merging stays linear. */
};

void totals_deinit(struct totals *totals)
{
	buffer_deinit(&totals->sums);
	buffer_deinit(&totals->addends);
	buffer_deinit(&totals->spare);
}

static struct pprof_total *items_of(const struct buffer *buffer)
{
	return (struct pprof_total *)buffer->data;
}

static size_t count_of(const struct buffer *buffer)
{
	return buffer->size / sizeof(struct pprof_total);
}

static uint64_t place_of(const void *item)
{
	const struct pprof_total *total = item;

	return (uint64_t)total->stack << 32 | total->label_set;
}

static uint64_t series_of(const void *total)
{
	return ((const struct pprof_total *)total)->series;
}

static inline int compare(const struct pprof_total *a, const struct pprof_total *b)
{
	return COMPARE(place_of(a), place_of(b)) ?: COMPARE(a->series, b->series);
}

/* Adds each sorted addend to the sum or addend with its key, if there is one. Gives how many remain. */
static size_t fold_addends(struct totals *totals)
{
	struct pprof_total *sums = items_of(&totals->sums);
	struct pprof_total *addends = items_of(&totals->addends);
	size_t sum_count = count_of(&totals->sums);
	size_t next_sum = 0;
	size_t kept = 0;

	for (size_t i = 0; i < count_of(&totals->addends); i++) {
		struct pprof_total *same = NULL;

		while (next_sum < sum_count && compare(&sums[next_sum], &addends[i]) < 0)
			next_sum++;
		if (next_sum < sum_count && compare(&sums[next_sum], &addends[i]) == 0)
			same = &sums[next_sum];
		else if (kept && compare(&addends[kept - 1], &addends[i]) == 0)
			same = &addends[kept - 1];
		else
			addends[kept++] = addends[i];
		for (enum pprof_part part = 0; same && part < PPROF_PART_COUNT; part++)
			same->parts[part] += addends[i].parts[part];
	}
	return kept;
}

static void merge_addends(struct totals *totals)
{
	sort_by_key(&totals->addends, &totals->spare, sizeof(struct pprof_total), series_of);
	sort_by_key(&totals->addends, &totals->spare, sizeof(struct pprof_total), place_of);

	size_t new_count = fold_addends(totals);
	size_t old_count = count_of(&totals->sums);

	buffer_extend(&totals->sums, new_count * sizeof(struct pprof_total));

	struct pprof_total *sums = items_of(&totals->sums);
	const struct pprof_total *addends = items_of(&totals->addends);

	for (size_t end = old_count + new_count; new_count; end--) {
		bool old_is_last = old_count && compare(&sums[old_count - 1], &addends[new_count - 1]) > 0;

		sums[end - 1] = old_is_last ? sums[--old_count] : addends[--new_count];
	}
	totals->addends.size = 0;
}

void totals_add(struct totals *totals, struct pprof_total addend)
{
	buffer_append(&totals->addends, &addend, sizeof(addend));
	if (totals->addends.size >= MAX(MIN_BATCH_BYTES, totals->sums.size / SUMS_PER_ADDEND))
		merge_addends(totals);
}

const struct pprof_total *totals_list(struct totals *totals, size_t *count)
{
	merge_addends(totals);
	buffer_deinit(&totals->addends);
	buffer_deinit(&totals->spare);
	*count = count_of(&totals->sums);
	return items_of(&totals->sums);
}
