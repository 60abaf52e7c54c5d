#include "formats/util/interner.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
	FIRST_SLOT_COUNT = 64,
	GROUP_KEYS = 64, /* how many cache misses are waited for together */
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

/* Where this is inlined with a constant size, so is the comparison. */
static inline bool has_key(const struct interner *interner, uint32_t id, struct span key)
{
	struct span stored = interner_key(interner, id);

	return stored.size == key.size && (key.size == 0 || memcmp(key.data, stored.data, key.size) == 0);
}

static inline struct interner_slot *probe(const struct interner *interner, struct span key, uint32_t hash)
{
	for (uint32_t i = hash;; i++) {
		struct interner_slot *slot = &interner->slots[i & interner->slot_mask];

		if (!slot->id || (slot->hash == hash && has_key(interner, slot->id, key)))
			return slot;
	}
}

static void grow(struct interner *interner)
{
	g_autofree struct interner_slot *old_slots = interner->slots;
	size_t old_count = (size_t)interner->slot_mask + 1;

	/* Not g_new0(): a fresh page that is read before it is written faults twice. */
	interner->slots =
		memset(g_new(struct interner_slot, 2 * old_count), 0, 2 * old_count * sizeof(*old_slots));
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

__attribute__((noinline)) static uint32_t insert(struct interner *interner, struct interner_slot *slot,
						 struct span key, uint32_t hash)
{
	*slot = (struct interner_slot){ hash, ++interner->count };
	buffer_append(&interner->keys, key.data, key.size);
	if (!interner->key_size)
		buffer_append(&interner->ends, &interner->keys.size, sizeof(size_t));
	if (interner->count > interner->slot_mask / 8 * 5)
		grow(interner);
	return interner->count;
}

static inline uint32_t add(struct interner *interner, struct span key, uint32_t hash)
{
	struct interner_slot *slot = probe(interner, key, hash);

	return slot->id ?: insert(interner, slot, key, hash);
}

uint32_t interner_add(struct interner *interner, const void *key, size_t size)
{
	return add(interner, (struct span){ key, size }, XXH3_64bits(key, size));
}

/* The keys are either given, or of `size` bytes each and end to end at `packed`. */
static inline void add_many(struct interner *interner, const struct span *keys, const uint8_t *packed,
			    size_t size, size_t count, uint32_t *ids)
{
	for (size_t first = 0; first < count; first += GROUP_KEYS) {
		size_t end = MIN(count, first + GROUP_KEYS);

		for (size_t i = first; i < end; i++) { /* The ids hold the hashes meanwhile. */
			ids[i] = size ? XXH3_64bits(packed + i * size, size)
				      : XXH3_64bits(keys[i].data, keys[i].size);
			__builtin_prefetch(&interner->slots[ids[i] & interner->slot_mask]);
		}
		for (size_t i = first; i < end; i++) {
			uint32_t likely = interner->slots[ids[i] & interner->slot_mask].id;

			if (size)
				__builtin_prefetch(interner->keys.data + (likely - !!likely) * size);
			else if (likely)
				__builtin_prefetch(interner_key(interner, likely).data);
		}
		for (size_t i = first; i < end; i++)
			ids[i] = add(interner, size ? (struct span){ packed + i * size, size } : keys[i],
				     ids[i]);
	}
}

void interner_add_spans(struct interner *interner, const struct span *keys, size_t count, uint32_t *ids)
{
	add_many(interner, keys, NULL, 0, count, ids);
}

/* With the size a constant, hashing and comparing are a few instructions. */
__attribute__((flatten)) void interner_add_pairs(struct interner *interner, const void *keys, size_t count,
						 uint32_t *ids)
{
	add_many(interner, NULL, keys, 2 * sizeof(uint64_t), count, ids);
}

__attribute__((flatten)) uint32_t interner_find_number(const struct interner *interner, uint64_t number)
{
	return interner_find(interner, &number, sizeof(number));
}

uint32_t interner_find(const struct interner *interner, const void *key, size_t size)
{
	return probe(interner, (struct span){ key, size }, XXH3_64bits(key, size))->id;
}
