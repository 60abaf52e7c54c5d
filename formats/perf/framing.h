/* Where one record ends and the next begins. */
#pragma once

#include "formats/perf/record.h"

enum {
	FRAME_PEEK_BYTES = 16 /* the header, and the payload size that may follow it */
};

struct frame {
	uint32_t type;
	uint16_t misc;
	uint16_t size; /* header.size */
	bool has_payload;
	uint64_t total_bytes; /* with the payload */
};

/* `start` holds at least a header, and FRAME_PEEK_BYTES unless the data ends sooner. */
static inline struct frame frame_read(struct span start, bool big_endian)
{
	struct frame frame = {
		.type = load_uint(start.data, 4, big_endian),
		.misc = load_uint(start.data + 4, 2, big_endian),
		.size = load_uint(start.data + 6, 2, big_endian),
	};
	size_t width = frame.type == RECORD_AUXTRACE ? 8 : 4;

	frame.total_bytes = frame.size;
	if (G_LIKELY(frame.type != RECORD_AUXTRACE && frame.type != RECORD_HEADER_TRACING_DATA) ||
	    MIN(frame.size, start.size) < RECORD_HEADER_BYTES + width)
		return frame;

	uint64_t payload_bytes = load_uint(start.data + RECORD_HEADER_BYTES, width, big_endian);

	/* simpleperf counts its tracing data inside header.size. */
	frame.has_payload = frame.type == RECORD_AUXTRACE || frame.size <= FRAME_PEEK_BYTES;
	if (frame.has_payload)
		frame.total_bytes += MIN(payload_bytes, (uint64_t)INT64_MAX);
	return frame;
}

/* `bytes` holds the whole frame. */
static inline void frame_to_record(const struct frame *frame, const uint8_t *bytes, struct record *record)
{
	*record = (struct record){
		.type = frame->type,
		.misc = frame->misc,
		.has_payload = frame->has_payload,
		.body = { bytes + RECORD_HEADER_BYTES, frame->size - RECORD_HEADER_BYTES },
		.payload = { bytes + frame->size, frame->total_bytes - frame->size },
	};
}

/* Appends the header, body and payload. The body must fit a record. */
static inline void frame_append(struct buffer *out, const struct record *record, bool big_endian)
{
	uint8_t *header = buffer_extend(out, RECORD_HEADER_BYTES);

	store_uint(header, 4, big_endian, record->type);
	store_uint(header + 4, 2, big_endian, record->misc);
	store_uint(header + 6, 2, big_endian, RECORD_HEADER_BYTES + record->body.size);
	buffer_append(out, record->body.data, record->body.size);
	buffer_append(out, record->payload.data, record->payload.size);
}
