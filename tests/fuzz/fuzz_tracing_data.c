/* The input is tracing data. Its own ends also serve as payloads of the tracepoints that it describes. */
#include "formats/raw/decoder.h"
#include "formats/raw/tracing_data.h"
#include "sql/payload_views.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct recording *recording_of(struct span input)
{
	g_autoptr(GHashTable) names = tracing_data_event_names(input);
	struct recording *recording = recording_create();
	GHashTableIter iterator;
	void *id;

	recording->tracing_data = g_bytes_new(input.data, input.size);
	g_hash_table_iter_init(&iterator, names);
	while (recording->events->len < 16 && g_hash_table_iter_next(&iterator, &id, NULL)) {
		uint8_t attr[64] = { EVENT_TRACEPOINT, [4] = sizeof(attr) };

		store_uint(attr + 8, 8, false, *(const uint64_t *)id);
		store_uint(attr + 24, 8, false, SAMPLE_RAW);
		g_assert_nonnull(recording_add_event(recording, (struct span){ attr, sizeof(attr) }, NULL));
	}
	return recording;
}

static void decode_ends(const struct raw_decoder *decoder, struct span input)
{
	auto_arena arena = { 0 };
	struct value *cells = row_create(decoder->layout, &arena).cells;

	for (size_t size = MIN(input.size, UINT16_MAX); size; size /= 2) {
		if (!raw_decode(decoder, (struct span){ input.data + input.size - size, size }, cells,
				&arena))
			continue;
		for (size_t i = 0; i < decoder->layout->field_count; i++)
			if (decoder->layout->fields[i].kind == FIELD_TEXT && cells[i].present)
				g_assert_true(g_utf8_validate_len((const char *)cells[i].bytes.data,
								  cells[i].bytes.size, NULL));
	}
}

/* Whatever the names, the view must have just the decoder's columns. */
static void check_view(sqlite3 *db, const struct layout *layout)
{
	enum {
		SAMPLE_COLUMNS = 4
	};

	g_assert_true(payload_view_of_fields(db, layout, (struct payload_source){ 0 }, NULL));

	g_autoptr(Statement) select = database_prepare(db, NULL, "SELECT * FROM \"%w\"", layout->name);

	g_assert_cmpint(sqlite3_column_count(select), ==, SAMPLE_COLUMNS + layout->field_count);
	for (size_t i = 0; i < layout->field_count; i++)
		g_assert_cmpstr(sqlite3_column_name(select, SAMPLE_COLUMNS + i), ==, layout->fields[i].name);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct span input = { data, size };
	g_autoptr(Recording) recording = recording_of(input);
	g_autoptr(Diagnostics) diagnostics = diagnostics_create();
	g_autoptr(RawDecoders) decoders = raw_decoders_create(recording, diagnostics);
	sqlite3 *db;

	g_bytes_unref(tracing_data_without_command_lines(input));
	if (raw_decoders_count(decoders) == 0)
		return 0;
	sqlite3_open(":memory:", &db);
	g_assert_true(database_run(db, NULL, "CREATE TABLE samples(seq, time, cpu, tid)"));
	for (size_t i = 0; i < raw_decoders_count(decoders); i++) {
		decode_ends(raw_decoders_at(decoders, i), input);
		check_view(db, raw_decoders_at(decoders, i)->layout);
	}
	sqlite3_close(db);
	return 0;
}
