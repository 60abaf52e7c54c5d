/* Arrays of integers as JSON text, which json_each() turns into rows. A u64 is written as its signed bit
 * pattern. */
#pragma once

#include "formats/util/arena.h"

/* `items` holds unsigned integers of `width` bytes. */
void json_array_append(struct buffer *out, struct span items, size_t width, bool big_endian);
/* The same in an arena, where the integers may be signed. */
struct span json_array_of(struct span items, size_t width, bool big_endian, bool is_signed,
			  struct arena *arena);
/* The inverse of appending. Fails unless the text is an array of integers that fit the width. */
bool json_array_parse(struct span json, size_t width, bool big_endian, struct arena *arena,
		      struct span *items, GError **error);
