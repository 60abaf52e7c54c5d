/* Whatever statements a batch is inserted with, the table gets the rows that were given. */
#include "sql/inserter.h"
#include "tests/support/unit.h"

enum {
	VALUE_COLUMNS = 7,
	ROWS_IN_RUN = 100,
	RUNS = 400,
	NO_VALUE = 0,
};

struct row {
	int64_t key;
	int64_t values[VALUE_COLUMNS];
};

/* Each run is one batch, with constant columns of its own: more sets of them than there are statements. */
static GArray *make_rows(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	GArray *rows = g_array_new(false, false, sizeof(struct row));
	struct row row = { .key = -1 };

	for (unsigned run = 0; run < RUNS; run++) {
		uint32_t varying = g_rand_int(random);
		bool has_gaps = g_rand_boolean(random);

		for (unsigned i = 0; i < ROWS_IN_RUN; i++) {
			row.key += has_gaps ? g_rand_int_range(random, 1, 3) : 1;
			for (unsigned column = 0; column < VALUE_COLUMNS; column++)
				if (varying & BIT(column))
					row.values[column] = g_rand_int_range(random, -1, 2);
			g_array_append_val(rows, row);
		}
	}
	return rows;
}

static void insert_rows(sqlite3 *db, const GArray *rows, struct worker *thread, bool has_bare_key)
{
	g_autoptr(Inserter) inserter =
		inserter_create(db, thread, "t", "key,a,b,c,d,e,f,g", 1 + VALUE_COLUMNS);

	if (has_bare_key)
		batch_target_set_bare_key(inserter->target);
	for (unsigned i = 0; i < rows->len; i++) {
		const struct row *row = &g_array_index(rows, struct row, i);

		inserter_key(inserter, row->key);
		for (unsigned column = 0; column < VALUE_COLUMNS; column++)
			inserter_id(inserter, row->values[column]);
		assert_true(inserter_end_row(inserter, NULL));
		assert_true((i + 1) % ROWS_IN_RUN || inserter_submit(inserter, NULL));
	}
	assert_true(inserter_flush(inserter, NULL));
}

static void check_rows(sqlite3 *db, const GArray *rows)
{
	sqlite3_stmt *query = database_prepare(db, NULL, "SELECT rowid, a, b, c, d, e, f, g FROM t");

	for (unsigned i = 0; i < rows->len; i++) {
		const struct row *row = &g_array_index(rows, struct row, i);

		assert_int_equal(sqlite3_step(query), SQLITE_ROW);
		assert_int_equal(sqlite3_column_int64(query, 0), row->key);
		for (int column = 0; column < VALUE_COLUMNS; column++) {
			assert_int_equal(sqlite3_column_type(query, 1 + column),
					 row->values[column] == NO_VALUE ? SQLITE_NULL : SQLITE_INTEGER);
			assert_int_equal(sqlite3_column_int64(query, 1 + column), row->values[column]);
		}
	}
	assert_int_equal(sqlite3_step(query), SQLITE_DONE);
	sqlite3_finalize(query);
}

static void check(struct worker *thread, bool has_bare_key)
{
	g_autoptr(GArray) rows = make_rows();
	g_autofree char *definition = g_strdup_printf("CREATE TABLE t(key %s, a, b, c, d, e, f, g)",
						      has_bare_key ? "" : "INTEGER PRIMARY KEY");
	sqlite3 *db;

	assert_int_equal(sqlite3_open(":memory:", &db), SQLITE_OK);
	assert_int_equal(sqlite3_exec(db, definition, NULL, NULL, NULL), SQLITE_OK);
	insert_rows(db, rows, thread, has_bare_key);
	check_rows(db, rows);
	assert_int_equal(sqlite3_close(db), SQLITE_OK);
}

static void test_on_this_thread(void **state G_GNUC_UNUSED)
{
	check(NULL, false);
	check(NULL, true);
}

static void test_on_another_thread(void **state G_GNUC_UNUSED)
{
	struct worker *thread = inserter_create_thread();

	check(thread, false);
	check(thread, true);
	worker_destroy(thread);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(test_on_this_thread),
					    cmocka_unit_test(test_on_another_thread) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
