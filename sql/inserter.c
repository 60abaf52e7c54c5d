#include "sql/inserter.h"

enum {
	BATCH_CELLS = 640 /* More makes the statement slower to prepare, and no faster to run. */
};

struct inserter *inserter_create(sqlite3 *db, const char *table, const char *columns, size_t column_count)
{
	struct inserter *inserter = g_new0(struct inserter, 1);
	size_t cell_count = MAX(BATCH_CELLS / column_count, 1) * column_count;

	inserter->db = db;
	/* With the default, ABORT, SQLite keeps a journal for each statement. Any failure discards the file
	 * anyway. */
	inserter->head = sqlite3_mprintf("INSERT OR FAIL INTO \"%w\"(%s) VALUES", table, columns);
	inserter->column_count = column_count;
	inserter->cells = g_new(struct inserter_cell, cell_count);
	inserter->next = inserter->cells;
	inserter->end = inserter->cells + cell_count;
	return inserter;
}

void inserter_destroy(struct inserter *inserter)
{
	if (!inserter)
		return;
	sqlite3_finalize(inserter->batch);
	sqlite3_finalize(inserter->single);
	sqlite3_free(inserter->head);
	arena_deinit(&inserter->arena);
	g_free(inserter->cells);
	g_free(inserter);
}

static sqlite3_stmt *prepare(const struct inserter *inserter, size_t cell_count, GError **error)
{
	g_autoptr(GString) rows = g_string_new("(?");

	for (size_t i = 1; i < cell_count; i++)
		g_string_append(rows, i % inserter->column_count ? ",?" : "),(?");
	return database_prepare(inserter->db, error, "%s%s)", inserter->head, rows->str);
}

static int bind_cell(sqlite3_stmt *statement, int number, const struct inserter_cell *cell)
{
	switch (cell->type) {
	case SQLITE_INTEGER:
		return sqlite3_bind_int64(statement, number, cell->integer);
	case SQLITE_FLOAT:
		return sqlite3_bind_double(statement, number, cell->real);
	case SQLITE_TEXT:
		return sqlite3_bind_text(statement, number, cell->data, cell->size, SQLITE_STATIC);
	case SQLITE_BLOB:
		return sqlite3_bind_blob(statement, number, cell->data, cell->size, SQLITE_STATIC);
	default:
		return sqlite3_bind_null(statement, number);
	}
}

bool inserter_flush(struct inserter *inserter, GError **error)
{
	bool full = inserter->next == inserter->end;
	sqlite3_stmt **statement = full ? &inserter->batch : &inserter->single;
	size_t step = full ? (size_t)(inserter->end - inserter->cells) : inserter->column_count;

	for (const struct inserter_cell *cells = inserter->cells; cells < inserter->next; cells += step) {
		if (!*statement && !(*statement = prepare(inserter, step, error)))
			return false;
		for (size_t i = 0; i < step; i++)
			if (bind_cell(*statement, (int)i + 1, &cells[i]) != SQLITE_OK)
				return fail_database(inserter->db, error);
		if (sqlite3_step(*statement) != SQLITE_DONE)
			return fail_database(inserter->db, error);
		sqlite3_reset(*statement);
	}
	inserter->next = inserter->cells;
	inserter->arena_bytes = 0;
	arena_reset(&inserter->arena);
	return true;
}
