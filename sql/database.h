/* SQLite calls that report failure as a GError. */
#pragma once

#include <sqlite3.h>

#include "formats/util/bytes.h"

#define DATABASE_APPLICATION_ID 0x70657266 /* "perf" */
#define DATABASE_VERSION 1

typedef sqlite3_stmt Statement;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Statement, sqlite3_finalize)

/* Sets `error` from the connection's latest failure, and is false. */
#define fail_database(db, error) (database_set_error(db, error), false)
void database_set_error(sqlite3 *db, GError **error);

/* These take sqlite3_mprintf's format, in which "%w" quotes a name and %Q a string. */
bool database_run(sqlite3 *db, GError **error, const char *format, ...);
sqlite3_stmt *database_prepare(sqlite3 *db, GError **error, const char *format, ...);

/* True if there is a row. False at the end, or on failure: `error` must not be NULL, and tells which. */
bool statement_step(sqlite3_stmt *statement, GError **error);

/* A TEXT or BLOB value, borrowed until its statement's next step. Its data is never NULL. */
static inline struct span value_bytes(sqlite3_value *value)
{
	const uint8_t *data = sqlite3_value_blob(value);

	return data ? (struct span){ data, sqlite3_value_bytes(value) } : span_of_string("");
}

static inline struct span statement_bytes(sqlite3_stmt *statement, int column)
{
	return value_bytes(sqlite3_column_value(statement, column));
}
