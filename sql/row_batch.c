/*
 * The rows are shown to SQLite as a virtual table, and inserted with INSERT ... SELECT. That is a tenth
 * faster than binding them to a long VALUES list. A column with one value throughout is bound once instead,
 * which takes a third of the time of asking for it; so there is a statement for each set of such columns.
 */
#include "sql/row_batch.h"

enum {
	MAX_STATEMENTS = 48,
	MIN_ROWS_FOR_CONSTANTS = 64, /* fewer do not repay preparing a statement */
};

struct batch_target {
	sqlite3 *db;
	char *module_name;
	char *table;
	char *columns;
	bool has_bare_key;
	size_t column_count;
	const struct row_batch *running;
	size_t statement_count;
	struct {
		uint64_t constants;
		sqlite3_stmt *statement;
	} statements[MAX_STATEMENTS];
};

/* SQLite may keep it for longer than its target. */
struct batch_table {
	sqlite3_vtab base;
	const struct batch_target *target;
};

struct batch_cursor {
	sqlite3_vtab_cursor base;
	const struct batch_cell *row;
	const struct batch_cell *end;
	size_t column_count;
};

static int batch_connect(sqlite3 *db, void *data, int count G_GNUC_UNUSED,
			 const char *const *arguments G_GNUC_UNUSED, sqlite3_vtab **out,
			 char **message G_GNUC_UNUSED)
{
	struct batch_target *target = data;
	g_autoptr(GString) definition = g_string_new("CREATE TABLE batch(c0");

	for (size_t i = 1; i < target->column_count; i++)
		g_string_append_printf(definition, ",c%zu", i);
	int result = sqlite3_declare_vtab(db, g_string_append_c(definition, ')')->str);

	if (result == SQLITE_OK)
		*out = g_memdup2(&(struct batch_table){ .target = target }, sizeof(struct batch_table));
	return result;
}

static int batch_disconnect(sqlite3_vtab *table)
{
	g_free(table);
	return SQLITE_OK;
}

static int batch_plan(sqlite3_vtab *table G_GNUC_UNUSED, sqlite3_index_info *plan G_GNUC_UNUSED)
{
	return SQLITE_OK;
}

static int batch_open(sqlite3_vtab *table, sqlite3_vtab_cursor **out)
{
	const struct batch_target *target = ((const struct batch_table *)table)->target;
	struct batch_cursor cursor = { .row = target->running->cells,
				       .end = target->running->end,
				       .column_count = target->column_count };

	*out = g_memdup2(&cursor, sizeof(cursor));
	return SQLITE_OK;
}

static int batch_close(sqlite3_vtab_cursor *cursor)
{
	g_free(cursor);
	return SQLITE_OK;
}

static int batch_start(sqlite3_vtab_cursor *cursor G_GNUC_UNUSED, int plan G_GNUC_UNUSED,
		       const char *plan_text G_GNUC_UNUSED, int count G_GNUC_UNUSED,
		       sqlite3_value **arguments G_GNUC_UNUSED)
{
	return SQLITE_OK;
}

static int batch_next(sqlite3_vtab_cursor *base)
{
	struct batch_cursor *cursor = (struct batch_cursor *)base;

	cursor->row += cursor->column_count;
	return SQLITE_OK;
}

static int batch_is_done(sqlite3_vtab_cursor *base)
{
	const struct batch_cursor *cursor = (const struct batch_cursor *)base;

	return cursor->row >= cursor->end;
}

static int batch_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int column)
{
	const struct batch_cell *cell = &((const struct batch_cursor *)base)->row[column];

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

static const sqlite3_module batch_module = {
	.xConnect = batch_connect,
	.xBestIndex = batch_plan,
	.xDisconnect = batch_disconnect,
	.xOpen = batch_open,
	.xClose = batch_close,
	.xFilter = batch_start,
	.xNext = batch_next,
	.xEof = batch_is_done,
	.xColumn = batch_column,
};

struct batch_target *batch_target_create(sqlite3 *db, const char *table, const char *columns,
					 size_t column_count)
{
	struct batch_target *target = g_new0(struct batch_target, 1);

	target->db = db;
	target->module_name = g_strdup_printf("batch %p", (void *)target);
	target->table = g_strdup(table);
	target->columns = g_strdup(columns);

	target->column_count = column_count;
	return target;
}

void batch_target_set_bare_key(struct batch_target *target)
{
	target->has_bare_key = true;
}

void batch_target_destroy(struct batch_target *target)
{
	for (size_t i = 0; i < target->statement_count; i++)
		sqlite3_finalize(target->statements[i].statement);
	sqlite3_create_module(target->db, target->module_name, NULL, NULL);
	g_free(target->module_name);
	g_free(target->table);
	g_free(target->columns);
	g_free(target);
}

static bool is_constant(const struct batch_cell *first, const struct batch_cell *end, size_t stride)
{
	if (first->type != SQLITE_INTEGER && first->type != SQLITE_NULL)
		return false;
	for (const struct batch_cell *cell = first; cell < end; cell += stride)
		if (cell->type != first->type ||
		    (cell->type == SQLITE_INTEGER && cell->integer != first->integer))
			return false;
	return true;
}

uint64_t row_batch_constants(const struct row_batch *batch, size_t column_count)
{
	uint64_t constants = 0;

	if ((size_t)(batch->end - batch->cells) < MIN_ROWS_FOR_CONSTANTS * column_count)
		return 0;
	for (size_t i = 0; i < MIN(column_count, 64); i++)
		constants |= is_constant(&batch->cells[i], batch->end, column_count) ? BIT(i) : 0;
	return constants;
}

static sqlite3_stmt *prepare(struct batch_target *target, uint64_t constants, GError **error)
{
	g_autoptr(GString) values = g_string_new(NULL);

	if (target->statement_count == 0 &&
	    sqlite3_create_module(target->db, target->module_name, &batch_module, target) != SQLITE_OK) {
		database_set_error(target->db, error);
		return NULL;
	}
	for (size_t i = 0; i < target->column_count; i++)
		if (i < 64 && constants & BIT(i))
			g_string_append(values, ",?");
		else
			g_string_append_printf(values, ",c%zu", i);
	bool sets_rowid = target->has_bare_key && !(constants & BIT(0));

	/* With ABORT, SQLite would keep a journal for each statement. A failure discards the file anyway. */
	return database_prepare(target->db, error, "INSERT OR FAIL INTO \"%w\"(%s%s) SELECT %s FROM \"%w\"",
				target->table, sets_rowid ? "rowid" : "",
				sets_rowid ? strchr(target->columns, ',') : target->columns, values->str + 1,
				target->module_name);
}

/* The last place is kept for the statement with no constants, to which it may change them. */
static sqlite3_stmt *statement_for(struct batch_target *target, uint64_t *constants, GError **error)
{
	for (size_t i = 0; i < target->statement_count; i++)
		if (target->statements[i].constants == *constants)
			return target->statements[i].statement;
	if (*constants && target->statement_count >= MAX_STATEMENTS - 1) {
		*constants = 0;
		return statement_for(target, constants, error);
	}

	sqlite3_stmt *statement = prepare(target, *constants, error);

	target->statements[target->statement_count].constants = *constants;
	target->statements[target->statement_count].statement = statement;
	target->statement_count += statement != NULL;
	return statement;
}

bool batch_target_insert(struct batch_target *target, const struct row_batch *batch, uint64_t constants,
			 GError **error)
{
	sqlite3_stmt *statement = statement_for(target, &constants, error);

	if (!statement)
		return false;
	for (int parameter = 1; constants; constants &= constants - 1, parameter++) {
		const struct batch_cell *cell = &batch->cells[__builtin_ctzll(constants)];

		if (cell->type == SQLITE_INTEGER)
			sqlite3_bind_int64(statement, parameter, cell->integer);
		else
			sqlite3_bind_null(statement, parameter);
	}
	target->running = batch;

	bool done = sqlite3_step(statement) == SQLITE_DONE || fail_database(target->db, error);

	sqlite3_reset(statement);
	return done;
}
