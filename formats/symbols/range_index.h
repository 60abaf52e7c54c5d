/* Finds which of many ranges, which may nest or overlap, hold an address. */
#pragma once

#include "formats/util/sorted.h"

struct range {
	uint64_t start;
	uint64_t end; /* exclusive */
	uint32_t value;
	uint32_t overlapped; /* 1 + the position of the nearest earlier range that holds `start`, or 0 */
};

/* Zero-initialise it, add ranges, sort, link, then search. */
struct range_index {
	struct buffer storage;
};

static inline void range_index_deinit(struct range_index *index)
{
	buffer_deinit(&index->storage);
}

static inline struct range *range_index_items(const struct range_index *index)
{
	return (struct range *)index->storage.data;
}

static inline size_t range_index_count(const struct range_index *index)
{
	return index->storage.size / sizeof(struct range);
}

static inline void range_index_add(struct range_index *index, uint64_t start, uint64_t end, uint32_t value)
{
	struct range range = { start, end, value, 0 };

	buffer_append(&index->storage, &range, sizeof(range));
}

/* Orders by start; equal starts keep their order. Ends may still be changed before linking. */
void range_index_sort(struct range_index *index);
void range_index_link(struct range_index *index);

static inline void range_index_finish(struct range_index *index)
{
	range_index_sort(index);
	range_index_link(index);
}

/* Of the ranges that hold `address`, the one that starts last, or NULL. */
const struct range *range_index_find(const struct range_index *index, uint64_t address);
/* Of the ranges that hold `address`, the one with the highest value, or NULL. */
const struct range *range_index_find_highest(const struct range_index *index, uint64_t address);
