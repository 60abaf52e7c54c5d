#include "formats/perf/simpleperf.h"

bool simpleperf_join(struct buffer *parts, bool big_endian, struct record *record)
{
	if (record->type == RECORD_SIMPLEPERF_SPLIT) {
		buffer_append(parts, record->body.data, record->body.size);
		return false;
	}
	if (record->type != RECORD_SIMPLEPERF_SPLIT_END || parts->size < RECORD_HEADER_BYTES)
		return true;
	*record = (struct record){ .seq = record->seq,
				   .type = load_uint(parts->data, 4, big_endian),
				   .body = { parts->data + RECORD_HEADER_BYTES,
					     parts->size - RECORD_HEADER_BYTES } };
	parts->size = 0;
	return true;
}
