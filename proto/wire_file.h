/* Walks the top-level fields of a file that is one message, without holding more than one of them. */
#pragma once

#include "formats/util/input_file.h"
#include "formats/util/wire.h"

struct wire_file {
	struct input_file *file; /* borrowed */
	uint64_t offset;	 /* of the next field */
	uint64_t field_offset;	 /* of the latest */
};

/*
 * Moves past a field, leaving its bytes unread. False at the end, or on failure: `error` must not be NULL,
 * and tells which.
 */
static inline bool wire_file_next(struct wire_file *walk, struct wire_field *field, GError **error)
{
	uint64_t left = walk->file->size_bytes - walk->offset;
	struct span head;

	walk->field_offset = walk->offset;
	if (left == 0 ||
	    !input_file_view(walk->file, walk->offset, MIN(left, WIRE_MAX_HEAD_BYTES), &head, error))
		return false;

	const uint8_t *end = wire_load_head(head.data, head.data + head.size, field);

	if (!end && left >= WIRE_MAX_HEAD_BYTES)
		return fail_malformed(error, "no protobuf field starts at offset %" PRIu64, walk->offset);
	field->bytes = (struct span){ NULL, end && field->type == WIRE_DELIMITED ? field->value : 0 };
	if (!end || field->bytes.size > left - (end - head.data))
		return fail_malformed(error,
				      "cut short: the file ends at offset %" PRIu64
				      ", inside the field at offset %" PRIu64,
				      walk->file->size_bytes, walk->offset);
	walk->offset += (end - head.data) + field->bytes.size;
	return true;
}

/* The most that one field may hold: what other parsers allow a whole file. */
#define WIRE_MAX_FIELD_BYTES INT32_MAX

/* Reads the bytes of the latest field, which are lent until the next call. */
static inline bool wire_file_load(struct wire_file *walk, struct wire_field *field, GError **error)
{
	if (field->bytes.size > WIRE_MAX_FIELD_BYTES)
		return fail(error, ERROR_LIMIT, "the field at offset %" PRIu64 " is larger than 2 GiB",
			    walk->field_offset);
	return input_file_view(walk->file, walk->offset - field->bytes.size, field->bytes.size, &field->bytes,
			       error);
}
