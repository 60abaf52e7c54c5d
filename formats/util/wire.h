/* The protobuf wire format, for messages too many or too large to pass through protobuf-c's structs. */
#pragma once

#include "formats/util/bytes.h"

enum wire_type {
	WIRE_VARINT = 0,
	WIRE_FIXED64 = 1,
	WIRE_DELIMITED = 2,
	WIRE_FIXED32 = 5,
};

enum {
	WIRE_MAX_VARINT_BYTES = 10,
	WIRE_MAX_HEAD_BYTES = 2 * WIRE_MAX_VARINT_BYTES, /* a tag, then a number or a length */
};

#define WIRE_CONTINUATION_BITS UINT64_C(0x8080808080808080)

/*
 * Returns the end of the varint; it may scribble on all WIRE_MAX_VARINT_BYTES. Most of a recording is
 * addresses of 7 to 10 bytes, so the groups of seven bits are spread out all at once.
 */
static inline uint8_t *wire_store_varint(uint8_t *to, uint64_t value)
{
	if (value < 0x80) {
		*to = value;
		return to + 1;
	}

	unsigned size = (70 - __builtin_clzll(value)) / 7;
	uint64_t word = (value & 0x000000000fffffff) | (value & 0x00fffffff0000000) << 4;

	word = (word & 0x00003fff00003fff) | (word & 0x0fffc0000fffc000) << 2;
	word = (word & 0x007f007f007f007f) | (word & 0x3f803f803f803f80) << 1;
	store_uint(to, 8, false, word | WIRE_CONTINUATION_BITS);
	to[8] = value >> 56 | 0x80;
	to[9] = 1;
	to[size - 1] &= 0x7f;
	return to + size;
}

static inline void wire_append_varint(struct buffer *out, uint64_t value)
{
	out->size = wire_store_varint(buffer_reserve(out, WIRE_MAX_VARINT_BYTES), value) - out->data;
}

static inline __attribute__((always_inline)) void wire_put_head(struct buffer *out, uint32_t number,
								enum wire_type type, uint64_t value)
{
	uint8_t *to = buffer_reserve(out, WIRE_MAX_HEAD_BYTES);

	out->size = wire_store_varint(wire_store_varint(to, number << 3 | type), value) - out->data;
}

static inline void wire_put_varint(struct buffer *out, uint32_t number, uint64_t value)
{
	wire_put_head(out, number, WIRE_VARINT, value);
}

static inline void wire_put_bytes(struct buffer *out, uint32_t number, struct span bytes)
{
	wire_put_head(out, number, WIRE_DELIMITED, bytes.size);
	buffer_append(out, bytes.data, bytes.size);
}

/* Starts a message or a packed array. Append its content, then give the result to wire_close(). */
static inline size_t wire_open(struct buffer *out, uint32_t number)
{
	wire_put_head(out, number, WIRE_DELIMITED, 0);
	return out->size;
}

static inline void wire_close(struct buffer *out, size_t start)
{
	size_t size = out->size - start;
	uint8_t length[WIRE_MAX_VARINT_BYTES];

	if (size < 0x80) {
		out->data[start - 1] = size;
		return;
	}

	size_t more = wire_store_varint(length, size) - length - 1;

	buffer_extend(out, more);
	memmove(out->data + start + more, out->data + start, size);
	for (size_t i = 0; i <= more; i++)
		out->data[start - 1 + i] = length[i];
}

/* Returns the end of the varint, or NULL if it is cut or too long. */
static inline const uint8_t *wire_load_varint(const uint8_t *from, const uint8_t *end, uint64_t *value)
{
	unsigned shift = 0;

	if (from < end && *from < 0x80) {
		*value = *from;
		return from + 1;
	}
	*value = 0;
	if (end - from >= 8) {
		uint64_t word = load_uint(from, 8, false);
		uint64_t stops = ~word & WIRE_CONTINUATION_BITS;

		word &= (stops ^ (stops - 1)) & ~WIRE_CONTINUATION_BITS;
		word = (word & 0x007f007f007f007f) | (word & 0x7f007f007f007f00) >> 1;
		word = (word & 0x00003fff00003fff) | (word & 0x3fff00003fff0000) >> 2;
		*value = (word & 0x000000000fffffff) | (word & 0x0fffffff00000000) >> 4;
		if (stops)
			return from + __builtin_ctzll(stops) / 8 + 1;
		from += 8;
		shift = 56;
	}
	for (; from < end && shift < 64; shift += 7) {
		*value |= (uint64_t)(*from & 0x7f) << shift;
		if (*from++ < 0x80)
			return from;
	}
	return NULL;
}

struct wire_field {
	uint32_t number;
	enum wire_type type;
	uint64_t value;	   /* the number, or the length of the bytes */
	struct span bytes; /* of a delimited field */
};

/* Reads all of a field but its delimited bytes. Returns where that ends, or NULL if it is cut or invalid. */
static inline const uint8_t *wire_load_head(const uint8_t *from, const uint8_t *end, struct wire_field *field)
{
	uint64_t tag;

	from = wire_load_varint(from, end, &tag);
	if (!from || tag < 8 || tag > UINT32_MAX)
		return NULL;
	field->number = tag >> 3;
	field->type = tag & 7;
	if (field->type == WIRE_VARINT || field->type == WIRE_DELIMITED)
		return wire_load_varint(from, end, &field->value);

	ptrdiff_t width = field->type == WIRE_FIXED64 ? 8 : 4;

	if ((field->type != WIRE_FIXED64 && field->type != WIRE_FIXED32) || end - from < width)
		return NULL;
	field->value = load_uint(from, width, false);
	return from + width;
}

/* Takes a field off the front of a message. False at its end, and at damage, which leaves it not empty. */
static inline bool wire_next(struct span *message, struct wire_field *field)
{
	if (message->size == 0)
		return false;

	const uint8_t *end = message->data + message->size;
	const uint8_t *next = wire_load_head(message->data, end, field);

	if (!next)
		return false;
	field->bytes = (struct span){ next, field->type == WIRE_DELIMITED ? field->value : 0 };
	if (field->bytes.size > (size_t)(end - next))
		return false;
	next += field->bytes.size;
	*message = (struct span){ next, end - next };
	return true;
}

/* Likewise, skipping the fields with other numbers. */
static inline bool wire_next_numbered(struct span *message, uint32_t number, struct wire_field *field)
{
	while (wire_next(message, field))
		if (field->number == number)
			return true;
	return false;
}

/* Call it with what wire_next() left of a message. */
static inline bool wire_check_end(struct span rest, GError **error)
{
	return rest.size == 0 || fail_malformed(error, "a field is damaged or overruns its message");
}
