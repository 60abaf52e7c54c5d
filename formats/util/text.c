#include "formats/util/text.h"

struct span text_make_valid(struct span bytes, struct arena *arena)
{
	if (bytes.size == 0 || g_utf8_validate_len((const char *)bytes.data, bytes.size, NULL))
		return bytes;

	g_autofree char *valid = g_utf8_make_valid((const char *)bytes.data, bytes.size);

	return arena_copy(arena, span_of_string(valid));
}

char *text_for_terminal(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	GString *line = g_string_new(NULL);

	for (const char *next = valid; *next; next = g_utf8_next_char(next)) {
		gunichar character = g_utf8_get_char(next);

		if (g_unichar_iscntrl(character))
			g_string_append_printf(line, "\\x%02x", character);
		else
			g_string_append_unichar(line, character);
	}
	return g_string_free(line, false);
}

struct span text_take_line(struct span *text)
{
	if (text->size == 0)
		return *text;

	const uint8_t *found = memchr(text->data, '\n', text->size);
	struct span line = { text->data, found ? (size_t)(found - text->data) : text->size };
	size_t taken = line.size + (found != NULL);

	*text = (struct span){ text->data + taken, text->size - taken };
	if (line.size && line.data[line.size - 1] == '\r')
		line.size--;
	return line;
}

struct span text_to_hex(struct span bytes, struct arena *arena)
{
	static const char digits[] = "0123456789abcdef";
	uint8_t *hex = arena_alloc(arena, 2 * bytes.size + 1);

	for (size_t i = 0; i < bytes.size; i++) {
		hex[2 * i] = digits[bytes.data[i] >> 4];
		hex[2 * i + 1] = digits[bytes.data[i] & 15];
	}
	hex[2 * bytes.size] = 0;
	return (struct span){ hex, 2 * bytes.size };
}

bool text_from_hex(struct span hex, struct arena *arena, struct span *bytes, GError **error)
{
	uint8_t *decoded = arena_alloc(arena, hex.size / 2);

	for (size_t i = 0; i < hex.size; i += 2) {
		int high = g_ascii_xdigit_value(hex.data[i]);
		int low = i + 1 < hex.size ? g_ascii_xdigit_value(hex.data[i + 1]) : -1;

		if (high < 0 || low < 0)
			return fail_malformed(error, "is not whole pairs of hex digits");
		decoded[i / 2] = high << 4 | low;
	}
	*bytes = (struct span){ decoded, hex.size / 2 };
	return true;
}
