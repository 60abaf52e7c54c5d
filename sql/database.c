#include "sql/database.h"

void database_set_error(sqlite3 *db, GError **error)
{
	int code = sqlite3_errcode(db);
	int cause = code == SQLITE_CANTOPEN ? sqlite3_system_errno(db) : 0;

	/* The connection's errno is not kept when a commit fails, but the file's is. */
	if (code == SQLITE_IOERR)
		sqlite3_file_control(db, "main", SQLITE_FCNTL_LAST_ERRNO, &cause);
	g_set_error(error, PERFCONV_ERROR, cause || code == SQLITE_FULL ? ERROR_IO : ERROR_MALFORMED,
		    "%s%s%s", sqlite3_errmsg(db), cause ? ": " : "", cause ? g_strerror(cause) : "");
}

bool database_run(sqlite3 *db, GError **error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *sql = sqlite3_vmprintf(format, arguments);
	va_end(arguments);
	bool done = sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK || fail_database(db, error);

	sqlite3_free(sql);
	return done;
}

sqlite3_stmt *database_prepare(sqlite3 *db, GError **error, const char *format, ...)
{
	sqlite3_stmt *statement = NULL;
	va_list arguments;

	va_start(arguments, format);
	char *sql = sqlite3_vmprintf(format, arguments);
	va_end(arguments);
	if (sqlite3_prepare_v2(db, sql, -1, &statement, NULL) != SQLITE_OK)
		database_set_error(db, error);
	sqlite3_free(sql);
	return statement;
}

bool statement_step(sqlite3_stmt *statement, GError **error)
{
	int result = sqlite3_step(statement);

	return result == SQLITE_ROW ||
	       (result != SQLITE_DONE && fail_database(sqlite3_db_handle(statement), error));
}
