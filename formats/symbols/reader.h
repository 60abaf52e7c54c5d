/*
 * The checked cursor for debugging information, where a fault needs no message. A read past the end gives 0
 * and leaves the reader empty and failed, so one check can follow many reads.
 */
#pragma once

#include "formats/util/bytes.h"

struct reader {
	struct cursor cursor;
	bool failed;
};

static inline struct reader reader_over(struct span bytes, bool big_endian)
{
	return (struct reader){ cursor_over(bytes, big_endian), false };
}

static inline void reader_fail(struct reader *reader)
{
	reader->cursor.left = 0;
	reader->failed = true;
}

static inline struct span read_bytes(struct reader *reader, uint64_t size)
{
	struct span bytes = { 0 };

	if (!cursor_take(&reader->cursor, size, &bytes, NULL))
		reader_fail(reader);
	return bytes;
}

/* A reader of `bytes` from `offset` on. */
static inline struct reader reader_at(struct span bytes, uint64_t offset, bool big_endian)
{
	struct reader reader = reader_over(bytes, big_endian);

	read_bytes(&reader, offset);
	return reader;
}

/* Takes `size` bytes as a reader of their own. */
static inline struct reader read_part(struct reader *reader, uint64_t size)
{
	struct reader part = reader_over(read_bytes(reader, size), reader->cursor.big_endian);

	part.failed = reader->failed;
	return part;
}

/* `width` is 1, 2, 4 or 8. */
static inline uint64_t read_uint(struct reader *reader, size_t width)
{
	uint64_t value = 0;

	if (!cursor_uint(&reader->cursor, width, &value, NULL))
		reader_fail(reader);
	return value;
}

static inline uint64_t read_leb128(struct reader *reader, bool is_signed)
{
	uint64_t value = 0;

	for (unsigned shift = 0; shift < 70; shift += 7) {
		uint64_t byte = read_uint(reader, 1);

		value |= (byte & 0x7f) << shift;
		if (byte < 0x80)
			return is_signed && byte & 0x40 ? value | ~low_bits_mask(shift + 7) : value;
	}
	reader_fail(reader);
	return 0;
}

/* Also a varint of Go or protobuf. */
static inline uint64_t read_uleb(struct reader *reader)
{
	return read_leb128(reader, false);
}

/* In two's complement, so that sums wrap. */
static inline uint64_t read_sleb(struct reader *reader)
{
	return read_leb128(reader, true);
}

/* Never NULL. */
static inline const char *read_string(struct reader *reader)
{
	struct span text;

	if (cursor_string(&reader->cursor, &text, NULL))
		return (const char *)text.data;
	reader_fail(reader);
	return "";
}
