#include "convert/pprof/totals.h"

#include <stddef.h>

enum {
	MIN_BATCH_BYTES = 2 << 20,
	SUMS_PER_ADDEND = 4, /* Batches grow with the sums, so that merging stays linear. */
	DIGIT_BITS = 11,
	DIGIT_MASK = (1 << DIGIT_BITS) - 1,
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

static uint32_t member_at(const struct pprof_total *total, size_t offset)
{
	return *(const uint32_t *)((const uint8_t *)total + offset);
}

/* One stable pass of a radix sort. */
static void sort_by_digit(struct totals *totals, size_t member, unsigned shift)
{
	const struct pprof_total *from = items_of(&totals->addends);
	size_t count = count_of(&totals->addends);
	struct buffer sorted = totals->spare;
	size_t starts[DIGIT_MASK + 2] = { 0 };

	sorted.size = 0;
	buffer_extend(&sorted, totals->addends.size);
	for (size_t i = 0; i < count; i++)
		starts[(member_at(&from[i], member) >> shift & DIGIT_MASK) + 1]++;
	for (size_t digit = 1; digit <= DIGIT_MASK; digit++)
		starts[digit] += starts[digit - 1];
	for (size_t i = 0; i < count; i++)
		items_of(&sorted)[starts[member_at(&from[i], member) >> shift & DIGIT_MASK]++] = from[i];
	totals->spare = totals->addends;
	totals->addends = sorted;
}

static void sort_by_member(struct totals *totals, size_t member)
{
	const struct pprof_total *addends = items_of(&totals->addends);
	uint64_t differing_bits = 0;

	for (size_t i = 1; i < count_of(&totals->addends); i++)
		differing_bits |= member_at(&addends[i], member) ^ member_at(&addends[0], member);
	for (unsigned shift = 0; differing_bits >> shift; shift += DIGIT_BITS)
		sort_by_digit(totals, member, shift);
}

static inline int compare(const struct pprof_total *a, const struct pprof_total *b)
{
	uint64_t first = (uint64_t)a->stack << 32 | a->label_set;
	uint64_t second = (uint64_t)b->stack << 32 | b->label_set;

	if (first != second)
		return first < second ? -1 : 1;
	return (a->series > b->series) - (a->series < b->series);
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
	sort_by_member(totals, offsetof(struct pprof_total, series));
	sort_by_member(totals, offsetof(struct pprof_total, label_set));
	sort_by_member(totals, offsetof(struct pprof_total, stack));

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
