/* Sorting and searching by integer keys, where a call for each comparison would be most of the time. */
#pragma once

#include "formats/util/bytes.h"

/* For comparison functions: -1, 0 or 1. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* It is inlined, so pass a function by name. */
typedef uint64_t key_function(const void *item);

/* For items that begin with their key. */
static inline uint64_t leading_key(const void *item)
{
	return *(const uint64_t *)item;
}

/* How many of `count` sorted items have a key of at most `key`. */
static inline size_t count_keys_up_to(const void *items, size_t count, size_t item_size, key_function *key_of,
				      uint64_t key)
{
	size_t low = 0;

	while (count > 0) {
		size_t half = count / 2;

		low = key_of((const uint8_t *)items + (low + half) * item_size) <= key ? low + count - half
										       : low;
		count = half;
	}
	return low;
}

/* A stable radix sort, which takes a fifth of the time of qsort(). It may swap the two buffers. */
static inline __attribute__((always_inline)) void sort_by_key(struct buffer *items, struct buffer *spare,
							      size_t item_size, key_function *key_of)
{
	enum {
		MAX_DIGIT_BITS = 11
	};
	const size_t size = items->size;
	const unsigned digit_bits = size / item_size < 4096 ? 8 : MAX_DIGIT_BITS;
	const uint64_t digit_mask = low_bits_mask(digit_bits);
	uint64_t varying_bits = 0;
	bool is_sorted = true;

	for (size_t at = item_size; at < size; at += item_size) {
		varying_bits |= key_of(items->data + at) ^ key_of(items->data);
		is_sorted &= key_of(items->data + at - item_size) <= key_of(items->data + at);
	}
	while (varying_bits && !is_sorted) {
		const unsigned shift = __builtin_ctzll(varying_bits);
		const struct buffer from = *items;
		size_t places[(1 << MAX_DIGIT_BITS) + 1];

		*items = *spare;
		*spare = from;
		items->size = 0;

		uint8_t *to = buffer_extend(items, size);

		memset(places, 0, (digit_mask + 2) * sizeof(*places));
		for (size_t at = 0; at < size; at += item_size)
			places[(key_of(from.data + at) >> shift & digit_mask) + 1]++;
		for (size_t digit = 1; digit <= digit_mask; digit++)
			places[digit] += places[digit - 1];
		for (size_t at = 0; at < size; at += item_size)
			memcpy(to + item_size * places[key_of(from.data + at) >> shift & digit_mask]++,
			       from.data + at, item_size);
		varying_bits &= ~(digit_mask << shift);
	}
}
