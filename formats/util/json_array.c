/* Every stack passes through here, so this does without printf and strtoll. */
#include "formats/util/json_array.h"

enum {
	MAX_ITEM_CHARACTERS = 21 /* a separator, a sign and 19 digits */
};

/* Up to eight digits at once: each division splits every lane of the word in two. It may write past their
 * end. */
static inline uint8_t *put_digits(uint8_t *to, uint32_t number, bool with_leading_zeros)
{
	uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
	uint64_t hundreds = fours * 10486 >> 20 & 0x0000007f0000007f;
	uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
	uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f;
	uint64_t digits = tens | (twos - 10 * tens) << 8;
	unsigned skipped = with_leading_zeros ? 0 : __builtin_ctzll(digits | BIT(56)) / 8;

	store_uint(to, 8, false, (digits | 0x3030303030303030) >> 8 * skipped);
	return to + 8 - skipped;
}

static inline uint8_t *put_decimal(uint8_t *to, uint64_t number)
{
	const uint64_t base = 100000000;

	if (number >= base * base)
		to = put_digits(to, number / (base * base), false);
	if (number >= base)
		to = put_digits(to, number / base % base, number >= base * base);
	return put_digits(to, number % base, number >= base);
}

static size_t capacity_for(struct span items, size_t width)
{
	return items.size / width * MAX_ITEM_CHARACTERS + 2;
}

/* Returns the size of the text. */
static inline size_t put_array(uint8_t *start, struct span items, size_t width, bool big_endian,
			       bool is_signed)
{
	uint8_t *to = start;

	*to++ = '[';
	for (size_t at = 0; at + width <= items.size; at += width) {
		uint64_t item = load_uint(items.data + at, width, big_endian);

		if (is_signed)
			item = sign_extend(item, width);
		if (at)
			*to++ = ',';
		if ((int64_t)item < 0)
			*to++ = '-';
		to = put_decimal(to, (int64_t)item < 0 ? -item : item);
	}
	*to++ = ']';
	return to - start;
}

void json_array_append(struct buffer *out, struct span items, size_t width, bool big_endian)
{
	uint8_t *start = buffer_reserve(out, capacity_for(items, width));

	out->size += put_array(start, items, width, big_endian, false);
}

struct span json_array_of(struct span items, size_t width, bool big_endian, bool is_signed,
			  struct arena *arena)
{
	uint8_t *start = arena_alloc(arena, capacity_for(items, width));

	return (struct span){ start, put_array(start, items, width, big_endian, is_signed) };
}

struct parser {
	const uint8_t *next;
	const uint8_t *end;
};

static inline bool take(struct parser *parser, uint8_t expected)
{
	for (; parser->next < parser->end; parser->next++) {
		if (*parser->next == expected) {
			parser->next++;
			return true;
		}
		if (*parser->next > ' ')
			break;
	}
	return false;
}

static inline bool take_integer(struct parser *parser, uint64_t *number)
{
	bool negative = take(parser, '-');
	const uint8_t *start = parser->next;

	for (*number = 0; parser->next < parser->end && *parser->next >= '0' && *parser->next <= '9';
	     parser->next++)
		if (__builtin_mul_overflow(*number, 10, number) ||
		    __builtin_add_overflow(*number, *parser->next - '0', number))
			return false;
	if (negative && *number > BIT(63))
		return false;
	*number = negative ? -*number : *number;
	return parser->next > start;
}

bool json_array_parse(struct span json, size_t width, bool big_endian, struct arena *arena,
		      struct span *items, GError **error)
{
	struct parser parser = { json.data, json.size ? json.data + json.size : json.data };
	uint8_t *parsed = arena_alloc(arena, json.size / 2 * width);
	bool valid = take(&parser, '[');

	*items = (struct span){ parsed, 0 };
	while (valid && !take(&parser, ']')) {
		uint64_t item;

		valid = (items->size == 0 || take(&parser, ',')) && take_integer(&parser, &item) &&
			item <= low_bits_mask(8 * width);
		if (valid)
			store_uint(parsed + items->size, width, big_endian, item);
		items->size += width;
	}
	return (valid && !take(&parser, 0) && parser.next == parser.end) ||
	       fail_malformed(error, "is not a JSON array of %zu-bit integers", 8 * width);
}
