/*
 * The waiting rows are shown to SQLite as a virtual table, and inserted with INSERT ... SELECT. That is a
 * tenth faster than binding them to a long VALUES list, and there is no such statement to prepare.
 */
#include "sql/inserter.h"

#include "sql/insert_thread.h"

struct waiting_table {
	sqlite3_vtab base;
	struct inserter *inserter;
};

struct waiting_cursor {
	sqlite3_vtab_cursor base;
	const struct inserter *inserter;
	const struct inserter_cell *row;
};

static int waiting_connect(sqlite3 *db, void *inserter, int count G_GNUC_UNUSED,
			   const char *const *arguments G_GNUC_UNUSED, sqlite3_vtab **out,
			   char **message G_GNUC_UNUSED)
{
	g_autoptr(GString) definition = g_string_new("CREATE TABLE waiting(c0");

	for (size_t i = 1; i < ((struct inserter *)inserter)->column_count; i++)
		g_string_append_printf(definition, ",c%zu", i);

	int result = sqlite3_declare_vtab(db, g_string_append_c(definition, ')')->str);

	if (result == SQLITE_OK)
		*out = g_memdup2(&(struct waiting_table){ .inserter = inserter },
				 sizeof(struct waiting_table));
	return result;
}

static int waiting_disconnect(sqlite3_vtab *table)
{
	g_free(table);
	return SQLITE_OK;
}

static int waiting_plan(sqlite3_vtab *table G_GNUC_UNUSED, sqlite3_index_info *plan G_GNUC_UNUSED)
{
	return SQLITE_OK;
}

static int waiting_open(sqlite3_vtab *table, sqlite3_vtab_cursor **out)
{
	*out = g_memdup2(&(struct waiting_cursor){ .inserter = ((struct waiting_table *)table)->inserter },
			 sizeof(struct waiting_cursor));
	return SQLITE_OK;
}

static int waiting_close(sqlite3_vtab_cursor *cursor)
{
	g_free(cursor);
	return SQLITE_OK;
}

static int waiting_start(sqlite3_vtab_cursor *base, int plan G_GNUC_UNUSED,
			 const char *plan_text G_GNUC_UNUSED, int count G_GNUC_UNUSED,
			 sqlite3_value **arguments G_GNUC_UNUSED)
{
	struct waiting_cursor *cursor = (struct waiting_cursor *)base;

	cursor->row = cursor->inserter->running->cells;
	return SQLITE_OK;
}

static int waiting_next(sqlite3_vtab_cursor *base)
{
	struct waiting_cursor *cursor = (struct waiting_cursor *)base;

	cursor->row += cursor->inserter->column_count;
	return SQLITE_OK;
}

static int waiting_is_done(sqlite3_vtab_cursor *base)
{
	const struct waiting_cursor *cursor = (const struct waiting_cursor *)base;

	return cursor->row >= cursor->inserter->running->next;
}

static int waiting_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int column)
{
	const struct inserter_cell *cell = &((const struct waiting_cursor *)base)->row[column];

	if (cell->type == SQLITE_INTEGER)
		sqlite3_result_int64(result, cell->integer);
	else if (cell->type == SQLITE_BLOB)
		sqlite3_result_blob(result, cell->data, (int)cell->size, SQLITE_STATIC);
	else if (cell->type == SQLITE_TEXT)
		sqlite3_result_text(result, cell->data, (int)cell->size, SQLITE_STATIC);
	else if (cell->type == SQLITE_FLOAT)
		sqlite3_result_double(result, cell->real);
	return SQLITE_OK;
}

static const sqlite3_module waiting_module = {
	.xConnect = waiting_connect,
	.xBestIndex = waiting_plan,
	.xDisconnect = waiting_disconnect,
	.xOpen = waiting_open,
	.xClose = waiting_close,
	.xFilter = waiting_start,
	.xNext = waiting_next,
	.xEof = waiting_is_done,
	.xColumn = waiting_column,
};

void inserter_batch_init(struct inserter_batch *batch)
{
	*batch = (struct inserter_batch){ .cells = g_new(struct inserter_cell, INSERTER_BATCH_CELLS) };
	batch->next = batch->cells;
}

void inserter_batch_deinit(struct inserter_batch *batch)
{
	arena_deinit(&batch->arena);
	g_free(batch->cells);
}

struct inserter *inserter_create(sqlite3 *db, const char *table, const char *columns, size_t column_count)
{
	struct inserter *inserter = g_new0(struct inserter, 1);

	inserter->db = db;
	inserter->module_name = g_strdup_printf("waiting %p", (void *)inserter);
	/* With ABORT, the default, SQLite keeps a journal for each statement. A failure discards the file
	 * anyway. */
	inserter->sql = sqlite3_mprintf("INSERT OR FAIL INTO \"%w\"(%s) SELECT * FROM \"%w\"", table, columns,
					inserter->module_name);
	inserter->column_count = column_count;
	inserter->last_key = -2;
	inserter_batch_init(&inserter->waiting);
	return inserter;
}

void inserter_destroy(struct inserter *inserter)
{
	if (!inserter)
		return;
	if (inserter->thread)
		insert_thread_wait(inserter->thread, NULL);
	sqlite3_finalize(inserter->statement);
	sqlite3_create_module(inserter->db, inserter->module_name, NULL, NULL);
	g_free(inserter->module_name);
	sqlite3_free(inserter->sql);
	inserter_batch_deinit(&inserter->waiting);
	g_free(inserter);
}

bool inserter_run(struct inserter *inserter, struct inserter_batch *batch, GError **error)
{
	inserter->running = batch;

	bool prepared = inserter->statement ||
			(sqlite3_create_module(inserter->db, inserter->module_name, &waiting_module,
					       inserter) == SQLITE_OK &&
			 sqlite3_prepare_v2(inserter->db, inserter->sql, -1, &inserter->statement, NULL) ==
				 SQLITE_OK);
	bool done = (prepared && sqlite3_step(inserter->statement) == SQLITE_DONE) ||
		    fail_database(inserter->db, error);

	sqlite3_reset(inserter->statement);
	batch->next = batch->cells;
	batch->arena_bytes = 0;
	arena_reset(&batch->arena);
	return done;
}

bool inserter_submit(struct inserter *inserter, GError **error)
{
	if (inserter->waiting.next == inserter->waiting.cells)
		return true;
	return inserter->thread ? insert_thread_submit(inserter->thread, inserter, error)
				: inserter_run(inserter, &inserter->waiting, error);
}

bool inserter_flush(struct inserter *inserter, GError **error)
{
	return inserter_submit(inserter, error) &&
	       (!inserter->thread || insert_thread_wait(inserter->thread, error));
}
