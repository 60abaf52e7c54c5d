/* A sorted array of ranges, in which each range links to the one that it lies in. */
#include "formats/symbols/range_index.h"

enum {

	MAX_OVERLAPS = 1024, /* searched at one address, so that no input makes lookups linear */
};

void range_index_sort(struct range_index *index)
{
	auto_buffer spare = { 0 };

	sort_by_key(&index->storage, &spare, sizeof(struct range), leading_key);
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
	size_t link = count_keys_up_to(items, range_index_count(index), sizeof(*items), leading_key, address);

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
