/*
 * Gives each distinct byte string an id: 1, 2, 3, ... in order of first appearance, so output that
 * follows the ids never depends on hash order. It serves the per-sample paths, where GHashTable's
 * pointer per key and callback per probe cost too much. Not thread-safe while adding.
 */
#pragma once

#include "formats/util/bytes.h"

struct interner {
	size_t key_size; /* 0 if keys vary in size */
	uint32_t count;
	uint32_t slot_mask;
	struct interner_slot *slots;
	struct buffer keys; /* end to end, so arrays of one integer type stay aligned */
	struct buffer ends; /* size_t for each id and for 0, if keys vary in size */
};

/* A key that is a struct must have no padding. */
void interner_init(struct interner *interner, size_t key_size);
void interner_deinit(struct interner *interner);

/* The key is new if `count` grew. It must not point into this interner. */
uint32_t interner_add(struct interner *interner, const void *key, size_t size);
/* The same as adding each in turn, but faster on a big table. Pairs are keys of 16 bytes, end to end. */
void interner_add_spans(struct interner *interner, const struct span *keys, size_t count, uint32_t *ids);
void interner_add_pairs(struct interner *interner, const void *keys, size_t count, uint32_t *ids);
/* Returns 0 for an unknown key. */
uint32_t interner_find(const struct interner *interner, const void *key, size_t size);
uint32_t interner_find_number(const struct interner *interner, uint64_t number);

/* Valid until the next add. */
static inline struct span interner_key(const struct interner *interner, uint32_t id)
{
	if (interner->key_size)
		return (struct span){ interner->keys.data + (id - 1) * interner->key_size,
				      interner->key_size };

	const size_t *ends = (const size_t *)interner->ends.data;

	return (struct span){ interner->keys.data + ends[id - 1], ends[id] - ends[id - 1] };
}
