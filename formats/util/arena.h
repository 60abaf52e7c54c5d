/* Scratch memory that is given back all at once, so that work per record calls no allocator. */
#pragma once

#include "formats/util/bytes.h"

/* Zero-initialise it. */
struct arena {
	uint8_t *block;
	size_t used;
	size_t capacity;
	GSList *full_blocks;
};

void arena_deinit(struct arena *arena);
#define auto_arena __attribute__((cleanup(arena_deinit))) struct arena

/* Returns uninitialised memory, aligned to 8 bytes, that stays in place until the next reset. */
void *arena_alloc(struct arena *arena, size_t size);
void *arena_alloc_zeroed(struct arena *arena, size_t size);
/* The copy is followed by a NUL that its size does not count. */
struct span arena_copy(struct arena *arena, struct span bytes);
void arena_reset(struct arena *arena);
