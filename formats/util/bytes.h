/* Borrowed bytes, a growing buffer, and the checked cursor through which all input is read. */
#pragma once

#include <endian.h>
#include <inttypes.h>
#include <string.h>

#include "formats/util/error.h"

#define BIT(n) (UINT64_C(1) << (n))
#define ROUND_UP(size, multiple) (((size) + (multiple)-1) / (multiple) * (multiple))

/* What two threads write at once is kept this far apart. */
#define CACHE_LINE_BYTES 64

struct span {
	const uint8_t *data;
	size_t size;
};

static inline bool span_equal(struct span a, struct span b)
{
	return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool span_is_zero(struct span bytes)
{
	for (size_t i = 0; i < bytes.size; i++)
		if (bytes.data[i])
			return false;
	return true;
}

static inline struct span span_of_string(const char *text)
{
	return (struct span){ (const uint8_t *)text, strlen(text) };
}

/* NULL gives an empty span. */
static inline struct span span_of_bytes(GBytes *bytes)
{
	struct span span = { 0 };

	if (bytes)
		span.data = g_bytes_get_data(bytes, &span.size);
	return span;
}

/* The bytes before the first NUL, or all of them. */
static inline struct span span_until_nul(struct span bytes)
{
	return (struct span){ bytes.data, bytes.size ? strnlen((const char *)bytes.data, bytes.size) : 0 };
}

/* Loads an unsigned integer of 1, 2, 4 or 8 bytes from any alignment. */
static inline uint64_t load_uint(const uint8_t *from, size_t width, bool big_endian)
{
	uint64_t u64;
	uint32_t u32;
	uint16_t u16;

	switch (width) {
	case 8:
		memcpy(&u64, from, 8);
		return big_endian ? be64toh(u64) : le64toh(u64);
	case 4:
		memcpy(&u32, from, 4);
		return big_endian ? be32toh(u32) : le32toh(u32);
	case 2:
		memcpy(&u16, from, 2);
		return big_endian ? be16toh(u16) : le16toh(u16);
	default:
		return *from;
	}
}

static inline void store_uint(uint8_t *to, size_t width, bool big_endian, uint64_t value)
{
	uint64_t ordered = big_endian ? htobe64(value << (64 - 8 * width) % 64) : htole64(value);

	switch (width) { /* Constant sizes compile to single moves. */
	case 8:
		memcpy(to, &ordered, 8);
		break;
	case 4:
		memcpy(to, &ordered, 4);
		break;
	case 2:
		memcpy(to, &ordered, 2);
		break;
	default:
		memcpy(to, &ordered, 1);
	}
}

static inline uint64_t low_bits_mask(unsigned bit_count)
{
	return bit_count >= 64 ? UINT64_MAX : BIT(bit_count) - 1;
}

static inline uint64_t add_saturating(uint64_t a, uint64_t b)
{
	return a + MIN(b, UINT64_MAX - a);
}

static inline int64_t sign_extend(uint64_t value, size_t width)
{
	return (int64_t)(value << (64 - 8 * width)) >> (64 - 8 * width);
}

/* Zero-initialise it. Unlike GByteArray it passes 4 GiB, and appending inlines. */
struct buffer {
	uint8_t *data;
	size_t size;
	size_t capacity;
};

static inline void buffer_deinit(struct buffer *buffer)
{
	g_free(buffer->data);
	*buffer = (struct buffer){ 0 };
}

#define auto_buffer __attribute__((cleanup(buffer_deinit))) struct buffer

/* Makes room for `size` more bytes and returns where they go, without counting them yet. */
static inline uint8_t *buffer_reserve(struct buffer *buffer, size_t size)
{
	if (G_UNLIKELY(size >= buffer->capacity - buffer->size)) {
		buffer->capacity = MAX(2 * buffer->capacity, buffer->size + size + 64);
		buffer->data = g_realloc(buffer->data, buffer->capacity);
	}
	g_assert(buffer->data);
	return buffer->data + buffer->size;
}

/* Appends `size` uninitialised bytes and returns them. */
static inline uint8_t *buffer_extend(struct buffer *buffer, size_t size)
{
	uint8_t *start = buffer_reserve(buffer, size);

	buffer->size += size;
	return start;
}

static inline void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
	if (size)
		memcpy(buffer_extend(buffer, size), data, size);
}

static inline void buffer_append_zeros(struct buffer *buffer, size_t size)
{
	memset(buffer_extend(buffer, size), 0, size);
}

static inline void buffer_append_uint(struct buffer *buffer, size_t width, bool big_endian, uint64_t value)
{
	store_uint(buffer_extend(buffer, width), width, big_endian, value);
}

static inline struct span buffer_span(const struct buffer *buffer)
{
	return (struct span){ buffer->data, buffer->size };
}

struct cursor {
	const uint8_t *next;
	size_t left;
	bool big_endian;
};

static inline struct cursor cursor_over(struct span bytes, bool big_endian)
{
	return (struct cursor){ bytes.data, bytes.size, big_endian };
}

static inline bool cursor_take(struct cursor *cursor, uint64_t size, struct span *out, GError **error)
{
	if (G_UNLIKELY(size > cursor->left))
		return fail_malformed(error, "needs %" PRIu64 " bytes but %zu are left", size, cursor->left);
	*out = (struct span){ cursor->next, size };
	if (size) /* An empty span may have no address to add to. */
		cursor->next += size;
	cursor->left -= size;
	return true;
}

static inline bool cursor_take_array(struct cursor *cursor, uint64_t count, size_t width, struct span *out,
				     GError **error)
{
	uint64_t size;

	if (G_UNLIKELY(__builtin_mul_overflow(count, width, &size) || size > cursor->left))
		return fail_malformed(error, "%" PRIu64 " items do not fit in %zu bytes", count,
				      cursor->left);
	return cursor_take(cursor, size, out, error);
}

static inline bool cursor_uint(struct cursor *cursor, size_t width, uint64_t *out, GError **error)
{
	struct span bytes;

	if (!cursor_take(cursor, width, &bytes, error))
		return false;
	*out = load_uint(bytes.data, width, cursor->big_endian);
	return true;
}

/* Takes text and its NUL; `out` excludes the NUL. */
static inline bool cursor_string(struct cursor *cursor, struct span *out, GError **error)
{
	size_t length = span_until_nul((struct span){ cursor->next, cursor->left }).size;

	if (length == cursor->left)
		return fail_malformed(error, "text has no terminator");
	if (!cursor_take(cursor, length + 1, out, error))
		return false;
	out->size = length;
	return true;
}
