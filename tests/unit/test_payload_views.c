/* The views take registers apart in SQL. They must agree with the decoders, which profiles use. */
#include "formats/perf/sample.h"
#include "sql/database.h"
#include "sql/payload_tables.h"
#include "tests/support/payloads.h"
#include "tests/support/unit.h"

static void add_random_samples(struct builder *builder, uint32_t type, size_t register_count)
{
	const struct event *event = payloads_add_event(builder, type, 0);
	g_autoptr(GRand) random = g_rand_new_with_seed(type);
	uint64_t words[9];

	for (int sample = 0; sample < 500; sample++) {
		for (size_t i = 0; i < register_count; i++) {
			words[i] = g_rand_int(random);
			words[i] = words[i] << 32 | g_rand_int(random);
		}
		payloads_add_sample(
			builder, event, 1, 1, 0,
			payloads_registers(&builder->arena, g_rand_int(random), words, register_count));
	}
}

static void store_samples(sqlite3 *db, struct builder *builder)
{
	assert_true(database_run(
		db, NULL, "CREATE TABLE samples(seq INTEGER PRIMARY KEY, time, cpu, tid, event_id, raw)"));

	g_autoptr(PayloadTables) tables =
		payload_tables_create(db, NULL, builder->source.recording, NULL, NULL);

	assert_non_null(tables);
	for (size_t i = 0; i < builder->records->len; i++) {
		const struct record *record = &g_array_index(builder->records, struct record, i);
		struct row row;

		assert_true(codec_decode(builder->codec, record, &row, NULL));
		assert_true(database_run(db, NULL, "INSERT INTO samples(seq) VALUES (%d)", (int)record->seq));
		assert_true(payload_tables_add(tables, record, row, NULL));
	}
	assert_true(payload_tables_finish(tables, &(GError *){ NULL }));
}

static void assert_column(sqlite3_stmt *select, const struct field *field, const struct value *cell)
{
	int column = 0;

	while (!g_str_equal(sqlite3_column_name(select, column), field->name))
		column++;
	if (!cell->present) {
		assert_int_equal(sqlite3_column_type(select, column), SQLITE_NULL);
	} else if (field->kind == FIELD_TEXT) {
		assert_true(span_equal(statement_bytes(select, column), cell->bytes));
	} else {
		assert_int_equal(sqlite3_column_type(select, column), SQLITE_INTEGER);
		assert_int_equal(sqlite3_column_int64(select, column), cell->number);
	}
}

static void compare(sqlite3 *db, struct builder *builder, const struct raw_decoder *decoder)
{
	g_autoptr(Statement) select =
		database_prepare(db, NULL, "SELECT * FROM %s ORDER BY seq", decoder->layout->name);
	struct value *cells = row_create(decoder->layout, &builder->arena).cells;
	size_t compared = 0;

	for (size_t i = 0; i < builder->records->len; i++) {
		const struct record *record = &g_array_index(builder->records, struct record, i);
		struct row row;

		assert_true(codec_decode(builder->codec, record, &row, NULL));
		if (!raw_decode(decoder, row.cells[CELL_RAW].bytes, cells, &builder->arena))
			continue;
		assert_int_equal(sqlite3_step(select), SQLITE_ROW);
		assert_int_equal(sqlite3_column_int64(select, 0), record->seq);
		for (size_t field = 0; field < decoder->layout->field_count; field++)
			assert_column(select, &decoder->layout->fields[field], &cells[field]);
		compared++;
	}
	assert_int_equal(sqlite3_step(select), SQLITE_DONE);
	assert_true(compared > 50);
}

static void check(uint32_t type, size_t register_count)
{
	struct builder *builder = builder_create(false);
	sqlite3 *db;

	builder_set_feature(builder, FEATURE_ARCH, SETTINGS({ "arch", .text = "alpha" }));
	payloads_set_amd(builder, "AuthenticAMD,25,1,1", NULL);
	add_random_samples(builder, type, register_count);
	assert_int_equal(sqlite3_open(":memory:", &db), SQLITE_OK);
	store_samples(db, builder);

	RawDecoders *decoders = raw_decoders_create(builder->source.recording, NULL);

	compare(db, builder, raw_decoders_at(decoders, 0));
	raw_decoders_destroy(decoders);
	sqlite3_close(db);
	source_destroy(&builder->source);
}

static void test_views_agree_with_decoders(void **state G_GNUC_UNUSED)
{
	check(EVENT_RAW, 3);
	check(IBS_OP_TYPE, 9);
	check(IBS_FETCH_TYPE, 4);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(test_views_agree_with_decoders) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
