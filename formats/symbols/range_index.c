/* A sorted array of ranges, in which each range links to the one that it lies in. */
#include "formats/symbols/range_index.h"

enum {
	DIGIT_BITS = 8,
	DIGIT_VALUES = 1 << DIGIT_BITS,
	MAX_OVERLAPS = 1024, /* searched at one address, so that no input makes lookups linear */
};

/* A radix sort: on a symbol table of 100,000 entries it takes a fifth of the time of qsort(). */
void range_index_sort(struct range_index *index)
{
	size_t count = range_index_count(index);
	struct range *items = range_index_items(index);
	uint64_t varying_bits = 0;
	bool is_sorted = true;

	for (size_t i = 1; i < count; i++) {
		varying_bits |= items[i].start ^ items[0].start;
		is_sorted &= items[i - 1].start <= items[i].start;
	}
	if (is_sorted)
		return;

	struct range *spare = g_new(struct range, count);

	for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
		size_t places[DIGIT_VALUES + 1] = { 0 };
		struct range *sorted = spare;

		if ((varying_bits >> shift) % DIGIT_VALUES == 0)
			continue;
		for (size_t i = 0; i < count; i++)
			places[(items[i].start >> shift) % DIGIT_VALUES + 1]++;
		for (size_t digit = 1; digit < DIGIT_VALUES; digit++)
			places[digit] += places[digit - 1];
		for (size_t i = 0; i < count; i++)
			sorted[places[(items[i].start >> shift) % DIGIT_VALUES]++] = items[i];
		spare = items;
		items = sorted;
	}
	g_free(spare);
	index->storage.data = (uint8_t *)items;
	index->storage.capacity = index->storage.size;
}

void range_index_link(struct range_index *index)
{
	struct range *items = range_index_items(index);

	for (size_t i = 0; i < range_index_count(index); i++) {
		uint32_t link = i;

		while (link && items[link - 1].end <= items[i].start)
			link = items[link - 1].overlapped;
		items[i].overlapped = link;
	}
}

static const struct range *find(const struct range_index *index, uint64_t address, bool wants_highest)
{
	const struct range *items = range_index_items(index);
	const struct range *best = NULL;
	size_t link = count_keys_up_to(items, range_index_count(index), sizeof(*items), address);

	for (int step = 0; link && step < MAX_OVERLAPS; step++) {
		const struct range *range = &items[link - 1];

		if (address < range->end && (!best || range->value > best->value))
			best = range;
		if (best && !wants_highest)
			break;
		link = range->overlapped;
	}
	return best;
}

const struct range *range_index_find(const struct range_index *index, uint64_t address)
{
	return find(index, address, false);
}

const struct range *range_index_find_highest(const struct range_index *index, uint64_t address)
{
	return find(index, address, true);
}
