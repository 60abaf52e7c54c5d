#include "formats/raw/tracing_data.h"

#include "formats/raw/tracepoint_text.h"

#define MAGIC "\x17\x08\x44tracing"

static bool take_sized(struct cursor *cursor, size_t size_width, struct span *out, GError **error)
{
	uint64_t size;

	return cursor_uint(cursor, size_width, &size, error) && cursor_take(cursor, size, out, error);
}

static bool take_preamble(struct tracing_data *data, struct cursor *cursor, struct span *version,
			  GError **error)
{
	struct span bytes;

	if (!cursor_take(cursor, strlen(MAGIC), &bytes, NULL) || !span_equal(bytes, span_of_string(MAGIC)))
		return fail_malformed(error, "no signature");
	/* Byte order, the size of a long, and 4 bytes for the page size. */
	if (!cursor_string(cursor, version, error) || !cursor_take(cursor, 6, &bytes, error))
		return false;
	cursor->big_endian = data->big_endian = bytes.data[0];
	data->long_size = bytes.data[1] == 4 ? 4 : 8;
	/* header_page and header_event describe ftrace's ring buffer, which perf does not use. */
	for (int i = 0; i < 2; i++)
		if (!cursor_string(cursor, &bytes, error) || !take_sized(cursor, 8, &bytes, error))
			return false;
	return true;
}

static bool take_system(struct tracing_data *data, struct cursor *cursor, struct span system, GError **error)
{
	uint64_t count;

	if (!cursor_uint(cursor, 4, &count, error))
		return false;
	while (count--) {
		struct tracepoint_text tracepoint = { .system = system };

		if (!take_sized(cursor, 8, &tracepoint.text, error))
			return false;
		if (tracepoint_text_identify(tracepoint.text, &tracepoint.name, &tracepoint.id))
			g_array_append_val(data->tracepoints, tracepoint);
	}
	return true;
}

bool tracing_data_init(struct tracing_data *data, struct span bytes, GError **error)
{
	struct cursor cursor = cursor_over(bytes, false);
	struct span version, part;
	uint64_t system_count;

	*data = (struct tracing_data){ .tracepoints =
					       g_array_new(false, false, sizeof(struct tracepoint_text)) };
	if (!take_preamble(data, &cursor, &version, error) ||
	    !take_system(data, &cursor, span_of_string("ftrace"), error) ||
	    !cursor_uint(&cursor, 4, &system_count, error))
		return false;
	while (system_count--)
		if (!cursor_string(&cursor, &part, error) || !take_system(data, &cursor, part, error))
			return false;
	/* Kernel symbols, then printk formats. */
	for (int i = 0; i < 2; i++)
		if (!take_sized(&cursor, 4, &part, error))
			return false;
	if (g_ascii_strtod((const char *)version.data, NULL) < 0.6)
		return true;
	if (!take_sized(&cursor, 8, &part, error))
		return false;
	data->command_lines = (struct span){ part.data - 8, part.size + 8 };
	return true;
}

void tracing_data_deinit(struct tracing_data *data)
{
	g_array_unref(data->tracepoints);
}

GHashTable *tracing_data_event_names(struct span tracing_data)
{
	GHashTable *names = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
	auto_tracing_data data;

	tracing_data_init(&data, tracing_data, NULL);
	for (size_t i = 0; i < data.tracepoints->len; i++) {
		const struct tracepoint_text *tracepoint =
			&g_array_index(data.tracepoints, struct tracepoint_text, i);

		if (g_hash_table_contains(names, &tracepoint->id))
			continue;

		g_autofree char *system = tracepoint_dup_name(tracepoint->system);
		g_autofree char *name = tracepoint_dup_name(tracepoint->name);

		g_hash_table_insert(names, g_memdup2(&tracepoint->id, sizeof(tracepoint->id)),
				    g_strconcat(system, ":", name, NULL));
	}
	return names;
}

GBytes *tracing_data_without_command_lines(struct span tracing_data)
{
	auto_tracing_data data;
	struct buffer copy = { 0 };

	if (!tracing_data_init(&data, tracing_data, NULL) || data.command_lines.size <= 8)
		return g_bytes_new(tracing_data.data, tracing_data.size);

	const uint8_t *end = data.command_lines.data + data.command_lines.size;
	struct span rest = { end, tracing_data.data + tracing_data.size - end };

	buffer_append(&copy, tracing_data.data, data.command_lines.data - tracing_data.data);
	buffer_append_zeros(&copy, 8);
	/* In a pipe stream, perf checks that the data ends with just the padding that its length calls for.
	 */
	if (!span_is_zero(rest))
		buffer_append(&copy, rest.data, rest.size);
	if (tracing_data.size % 8 == 0)
		buffer_append_zeros(&copy, -copy.size % 8);
	return g_bytes_new_take(copy.data, copy.size);
}
