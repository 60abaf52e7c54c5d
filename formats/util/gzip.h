/*
 * Writes one gzip member whose blocks are compressed on other threads while the caller makes the next. The
 * bytes do not depend on the number of threads.
 */
#pragma once

#include "formats/util/sink.h"

struct gzip {
	struct buffer pending; /* Append here, then call gzip_flush_if_full(). */

	struct sink *sink;
	GThreadPool *pool; /* NULL if the caller's thread does the work */
	size_t max_in_flight;
	GQueue in_flight; /* blocks, oldest first */
	uint32_t crc;
	uint32_t size_bytes; /* modulo 2^32, as the format has it */
};

enum {
	GZIP_BLOCK_BYTES = 512 << 10
};

/* Borrows the sink. Call gzip_deinit() also after a failure. */
bool gzip_init(struct gzip *gzip, struct sink *sink, unsigned jobs, GError **error);
void gzip_deinit(struct gzip *gzip);

bool gzip_flush(struct gzip *gzip, GError **error);
/* Ends the member and flushes the sink. */
bool gzip_finish(struct gzip *gzip, GError **error);

static inline bool gzip_flush_if_full(struct gzip *gzip, GError **error)
{
	return gzip->pending.size < GZIP_BLOCK_BYTES || gzip_flush(gzip, error);
}
