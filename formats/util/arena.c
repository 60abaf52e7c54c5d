#include "formats/util/arena.h"

enum {
	FIRST_BLOCK_BYTES = 4096,
	MAX_DOUBLED_BYTES = 16 << 20,
};

void arena_deinit(struct arena *arena)
{
	arena_reset(arena);
	g_free(arena->block);
	*arena = (struct arena){ 0 };
}

void *arena_alloc(struct arena *arena, size_t size)
{
	size = ROUND_UP(size, 8);
	if (size >= arena->capacity - arena->used) {
		if (arena->block)
			arena->full_blocks = g_slist_prepend(arena->full_blocks, arena->block);
		arena->capacity = MIN(2 * arena->capacity, MAX_DOUBLED_BYTES) + size + FIRST_BLOCK_BYTES;
		arena->block = g_malloc(arena->capacity);
		arena->used = 0;
	}
	arena->used += size;
	return arena->block + arena->used - size;
}

void *arena_alloc_zeroed(struct arena *arena, size_t size)
{
	return memset(arena_alloc(arena, size), 0, size);
}

struct span arena_copy(struct arena *arena, struct span bytes)
{
	uint8_t *copy = arena_alloc(arena, bytes.size + 1);

	if (bytes.size)
		memcpy(copy, bytes.data, bytes.size);
	copy[bytes.size] = 0;
	return (struct span){ copy, bytes.size };
}

void arena_reset(struct arena *arena)
{
	if (arena->full_blocks)
		g_slist_free_full(g_steal_pointer(&arena->full_blocks), g_free);
	arena->used = 0;
}
