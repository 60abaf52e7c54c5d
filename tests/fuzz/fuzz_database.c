/*
 * The database reader. Random bytes rarely get past SQLite, so the input is a list of edits to a database
 * that has a row of every kind: in SQL, with or without its triggers, and to the file's bytes. What converts
 * must be sound.
 */
#include "formats/perf/features.h"
#include "sql/database.h"
#include "tests/fuzz/scratch.h"
#include "tests/support/builder.h"

static GBytes *template;
static GPtrArray *columns; /* "table\0column" */

static void add_one_of_each_record(struct builder *builder, const struct event *event)
{
	for (uint32_t type = 0; type < RECORD_TYPE_LIMIT; type++) {
		if (!record_kind_of(type))
			continue;

		struct row row = builder_row(builder, type, NULL);

		for (size_t i = 0; i < row.layout->field_count; i++) {
			const struct field *field = &row.layout->fields[i];

			if (field->flags & FIELD_ESSENTIAL)
				row.cells[i] = field->kind == FIELD_TEXT
						       ? value_of_bytes(span_of_string("text"))
						       : value_of_number(4096);
			if (field->kind == FIELD_GROUP)
				row_set_group(row, field->name, 2, &builder->arena);
		}
		builder_add_row(builder, type, CPUMODE_USER, event, row);
	}
}

static void make_template(void)
{
	struct builder *builder = builder_create(false);
	const struct setting *attr = SETTINGS({ "sample_type", SAMPLE_KNOWN_BITS },
					      { "read_format", READ_KNOWN_BITS }, { "sample_id_all", true });
	sqlite3 *db;

	builder_add_event(builder, "first", attr);
	add_one_of_each_record(builder, builder_add_event(builder, "second", attr));
	for (unsigned id = 0; id < FEATURE_BIT_COUNT; id++)
		if (feature_kind_of(id) && id != FEATURE_EVENT_DESC)
			builder_set_feature(builder, id, NULL);
	builder_write(builder, "template.data");
	source_destroy(&builder->source);
	g_assert_true(fuzz_convert("template.data", "template.db", FORMAT_SQLITE));
	template = read_file("template.db");
	columns = g_ptr_array_new();
	sqlite3_open("template.db", &db);

	sqlite3_stmt *query = database_prepare(
		db, NULL,
		"SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'");

	while (sqlite3_step(query) == SQLITE_ROW)
		g_ptr_array_add(columns, g_strdup_printf("%s%c%s", sqlite3_column_text(query, 0), 0,
							 sqlite3_column_text(query, 1)));
	sqlite3_finalize(query);
	sqlite3_close(db);
}

static void apply_edit(sqlite3 *db, uint8_t kind, const char *table, uint64_t number, struct span bytes)
{
	static const char *const statements[] = {
		"UPDATE %s SET %s = ?1",
		"UPDATE %s SET %s = NULL",
		"UPDATE %s SET %s = ?2",
		"UPDATE %s SET %s = CAST(?2 AS TEXT)",
		"UPDATE %s SET %s = json_array(?1, ?1 >> 8)",
		"DELETE FROM %s WHERE %s IS NOT ?1",
		"INSERT INTO %s (%s) VALUES (?1)",
	};
	g_autoptr(Statement) edit = database_prepare(db, NULL, statements[kind % G_N_ELEMENTS(statements)],
						     table, table + strlen(table) + 1);

	if (!edit)
		return;
	sqlite3_bind_int64(edit, 1, (int64_t)number);
	sqlite3_bind_blob(edit, 2, bytes.data, (int)bytes.size, SQLITE_STATIC);
	sqlite3_step(edit);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	enum {
		EDIT_BYTES = 12,
		MAX_EDITS = 8,
		PATCH = 0xf0,
		WITHOUT_TRIGGERS = 0x80,
	};
	auto_buffer file = { 0 };
	bool tampered = false;
	sqlite3 *db;

	if (!template)
		make_template();
	size = MIN(size, MAX_EDITS * EDIT_BYTES);
	buffer_append(&file, span_of_bytes(template).data, span_of_bytes(template).size);
	write_file("in.db", buffer_span(&file));
	sqlite3_open("in.db", &db);
	database_run(db, NULL, "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF");
	for (const uint8_t *edit = data; edit + EDIT_BYTES <= data + size; edit += EDIT_BYTES) {
		tampered |= edit[0] >= WITHOUT_TRIGGERS;
		sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_TRIGGER, edit[0] < WITHOUT_TRIGGERS, NULL);
		if (edit[0] < PATCH)
			apply_edit(db, edit[0],
				   g_ptr_array_index(columns, load_uint(edit + 1, 2, false) % columns->len),
				   sign_extend(load_uint(edit + 4, 8, false), 1 << edit[3] % 4),
				   (struct span){ edit + 4, edit[3] % 9 });
	}
	sqlite3_close(db);

	g_autoptr(GBytes) edited = read_file("in.db");

	file.size = 0;
	buffer_append(&file, span_of_bytes(edited).data, span_of_bytes(edited).size);
	for (const uint8_t *edit = data; edit + EDIT_BYTES <= data + size; edit += EDIT_BYTES)
		if (edit[0] >= PATCH && file.size)
			file.data[load_uint(edit + 1, 4, false) % file.size] = edit[5];
	write_file("in.db", buffer_span(&file));
	fuzz_convert("in.db", "out.pprof", FORMAT_PPROF);
	if (fuzz_convert("in.db", "out.data", FORMAT_PERF) && !tampered) {
		g_assert_true(fuzz_convert("out.data", "again.data", FORMAT_PERF));
		g_assert_true(files_are_equal("out.data", "again.data"));
	}
	return 0;
}
