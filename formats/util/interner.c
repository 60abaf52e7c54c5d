#include "formats/util/interner.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
	FIRST_SLOT_COUNT = 64
};

/* The hash is kept so that growing, and most failed comparisons, never touch a key. */
struct interner_slot {
	uint32_t hash;
	uint32_t id;
};

void interner_init(struct interner *interner, size_t key_size)
{
	*interner = (struct interner){
		.key_size = key_size,
		.slot_mask = FIRST_SLOT_COUNT - 1,
		.slots = g_new0(struct interner_slot, FIRST_SLOT_COUNT),
	};
	buffer_reserve(&interner->keys, 0);
	buffer_append_zeros(&interner->ends, sizeof(size_t));
}

void interner_deinit(struct interner *interner)
{
	g_clear_pointer(&interner->slots, g_free);
	buffer_deinit(&interner->keys);
	buffer_deinit(&interner->ends);
}

static inline struct interner_slot *probe(const struct interner *interner, struct span key, uint32_t hash)
{
	for (uint32_t i = hash;; i++) {
		struct interner_slot *slot = &interner->slots[i & interner->slot_mask];

		if (!slot->id || (slot->hash == hash && span_equal(interner_key(interner, slot->id), key)))
			return slot;
	}
}

static void grow(struct interner *interner)
{
	g_autofree struct interner_slot *old_slots = interner->slots;
	size_t old_count = (size_t)interner->slot_mask + 1;

	interner->slots = g_new0(struct interner_slot, 2 * old_count);
	interner->slot_mask = 2 * old_count - 1;
	for (size_t old = 0; old < old_count; old++) {
		uint32_t i = old_slots[old].hash;

		if (!old_slots[old].id)
			continue;
		while (interner->slots[i & interner->slot_mask].id)
			i++;
		interner->slots[i & interner->slot_mask] = old_slots[old];
	}
}

uint32_t interner_add(struct interner *interner, const void *key, size_t size)
{
	uint32_t hash = XXH3_64bits(key, size);
	struct interner_slot *slot = probe(interner, (struct span){ key, size }, hash);

	if (slot->id)
		return slot->id;
	*slot = (struct interner_slot){ hash, ++interner->count };
	buffer_append(&interner->keys, key, size);
	if (!interner->key_size)
		buffer_append(&interner->ends, &interner->keys.size, sizeof(size_t));
	if (interner->count > interner->slot_mask / 8 * 5)
		grow(interner);
	return interner->count;
}

uint32_t interner_find(const struct interner *interner, const void *key, size_t size)
{
	return probe(interner, (struct span){ key, size }, XXH3_64bits(key, size))->id;
}
