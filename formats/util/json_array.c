/* Every stack passes through here, so this does without printf and strtoll. */
#include "formats/util/json_array.h"

enum {
	MAX_ITEM_CHARACTERS = 21 /* a separator, a sign and 19 digits */
};

static uint8_t *put_decimal(uint8_t *to, uint64_t number)
{
	uint8_t *end = to + 1;

	for (uint64_t limit = 10; number >= limit && end < to + 19; limit *= 10)
		end++;
	for (uint8_t *digit = end; digit > to; number /= 10)
		*--digit = '0' + number % 10;
	return end;
}

void json_array_append(struct buffer *out, struct span items, size_t width, bool big_endian)
{
	uint8_t *to = buffer_reserve(out, items.size / width * MAX_ITEM_CHARACTERS + 2);

	*to++ = '[';
	for (size_t at = 0; at < items.size; at += width) {
		uint64_t item = load_uint(items.data + at, width, big_endian);

		if (at)
			*to++ = ',';
		if ((int64_t)item < 0)
			*to++ = '-';
		to = put_decimal(to, (int64_t)item < 0 ? -item : item);
	}
	*to++ = ']';
	out->size = to - out->data;
}

struct parser {
	const uint8_t *next;
	const uint8_t *end;
};

static inline bool take(struct parser *parser, char expected)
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
