/* Buffered, checked writing to a descriptor that someone else owns. */
#pragma once

#include "formats/util/bytes.h"

struct sink {
	int fd;
	uint64_t flushed_bytes;
	struct buffer pending; /* Encoders may append here directly, then call sink_flush_if_full(). */
};

enum {
	SINK_FLUSH_BYTES = 256 << 10
};

void sink_init(struct sink *sink, int fd);
/* Drops what is pending: flushing is an explicit, checked call. */
void sink_deinit(struct sink *sink);

bool sink_flush(struct sink *sink, GError **error);
/* Overwrites bytes that were written before. The descriptor must be a regular file. */
bool sink_patch(struct sink *sink, uint64_t offset, struct span bytes, GError **error);

static inline bool sink_flush_if_full(struct sink *sink, GError **error)
{
	return sink->pending.size < SINK_FLUSH_BYTES || sink_flush(sink, error);
}

static inline bool sink_write(struct sink *sink, struct span bytes, GError **error)
{
	buffer_append(&sink->pending, bytes.data, bytes.size);
	return sink_flush_if_full(sink, error);
}

static inline uint64_t sink_offset(const struct sink *sink)
{
	return sink->flushed_bytes + sink->pending.size;
}
