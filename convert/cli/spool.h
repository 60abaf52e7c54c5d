/* Copies a pipe or a gzipped file to a plain temporary file. */
#pragma once

#include "convert/cli/temporary.h"
#include "formats/util/bytes.h"

/* Inflated data may total this many bytes, plus this many times its gzipped size. */
#define INFLATE_FREE_BYTES (INT64_C(256) << 20)
#define INFLATE_MAX_RATIO 500

static inline bool spool_is_gzip(struct span start)
{
	return start.size >= 2 && start.data[0] == 0x1f && start.data[1] == 0x8b;
}

/* Reads `fd` to its end, inflating it if it is gzipped. What is plainly no input of ours is refused at once.
 */
struct temporary *spool_create(int fd, GError **error);
