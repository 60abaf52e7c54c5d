#include "sql/reader.h"

#include "formats/perf/container.h"
#include "formats/util/input_file.h"
#include "sql/header_tables.h"
#include "sql/profile_reader.h"
#include "sql/record_reader.h"

#define SQLITE_MAGIC "SQLite format 3"

enum {
	BUSY_TIMEOUT_MS = 5000,
	SQLITE_HEADER_BYTES = 100,
	WAL_FORMAT = 2,
};

struct sql_reader {
	struct source source;
	sqlite3 *db;
	struct catalog *catalog;
	struct database_state state;
	struct profile *profile;
	struct record_reader *records;
};

bool sql_has_magic(struct span start)
{
	return start.size > 0 && memcmp(start.data, SQLITE_MAGIC, MIN(start.size, sizeof(SQLITE_MAGIC))) == 0;
}

static bool sql_reader_rewind(struct source *source, enum pass pass, GError **error)
{
	return record_reader_rewind(((struct sql_reader *)source)->records, pass, error);
}

static bool sql_reader_next(struct source *source, struct record *record, GError **error)
{
	return record_reader_next(((struct sql_reader *)source)->records, record, error);
}

static double sql_reader_progress(const struct source *source)
{
	return record_reader_progress(((const struct sql_reader *)source)->records);
}

static const struct profile *sql_reader_stored_profile(struct source *source, GError **error)
{
	struct sql_reader *reader = (struct sql_reader *)source;

	if (!reader->profile)
		reader->profile = profile_read(reader->db, !reader->state.names_are_stale, error);
	return reader->state.profile = reader->profile;
}

static void sql_reader_destroy(struct source *source)
{
	struct sql_reader *reader = (struct sql_reader *)source;

	record_reader_destroy(reader->records);
	catalog_destroy(reader->catalog);
	sqlite3_close(reader->db);
	profile_destroy(reader->profile);
	g_strfreev(reader->state.sample_columns);
	g_array_unref(reader->state.event_numbers);
	recording_destroy(source->recording);
	g_free(reader);
}

/*
 * SQLite reads a cut last page as zeros, so the size is checked here. `at_rest` tells that the database is in
 * WAL mode with no log, which nobody has open then.
 */
static bool inspect_file(const char *path, bool *at_rest, GError **error)
{
	g_autoptr(InputFile) file = input_file_open(path, error);
	g_autofree char *resolved = realpath(path, NULL);
	g_autofree char *log = g_strconcat(resolved ?: path, "-wal", NULL);
	struct span header;

	if (!file || !input_file_view(file, 0, SQLITE_HEADER_BYTES, &header, error))
		return false;

	uint64_t page_size = load_uint(header.data + 16, 2, true);
	uint64_t expected = (page_size == 1 ? 65536 : page_size) * load_uint(header.data + 28, 4, true);
	bool has_log = g_file_test(log, G_FILE_TEST_EXISTS);

	*at_rest = header.data[19] == WAL_FORMAT && !has_log;
	return has_log || file->size_bytes >= expected ||
	       fail_malformed(error,
			      "cut short: the database has %" PRIu64
			      " bytes, but the file ends at offset %" PRIu64,
			      expected, file->size_bytes);
}

/* The file is untrusted, so none of its views, triggers or virtual tables may run. */
static bool open_defensively(struct sql_reader *reader, const char *path, GError **error)
{
	static const int switched_off[] = { SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_ENABLE_TRIGGER,
					    SQLITE_DBCONFIG_TRUSTED_SCHEMA, SQLITE_DBCONFIG_DQS_DML };
	bool at_rest;

	if (!inspect_file(path, &at_rest, error))
		return false;

	g_autofree char *absolute =
		g_path_is_absolute(path) ? g_strconcat("//", path, NULL) : g_strconcat("./", path, NULL);
	g_autofree char *escaped = g_uri_escape_string(absolute, "/", false);
	/* Otherwise SQLite would create a log beside it, or fail where it may not. */
	g_autofree char *uri = g_strconcat("file:", escaped, at_rest ? "?immutable=1" : "", NULL);

	if (sqlite3_open_v2(uri, &reader->db, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI,
			    NULL) != SQLITE_OK)
		return fail_database(reader->db, error);
	sqlite3_db_config(reader->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(switched_off); i++)
		sqlite3_db_config(reader->db, switched_off[i], 0, NULL);
	sqlite3_drop_modules(reader->db, NULL);
	sqlite3_busy_timeout(reader->db, BUSY_TIMEOUT_MS);
	return database_run(reader->db, error, "PRAGMA cell_size_check = ON; BEGIN");
}

/* Gives the statement standing on its first row. */
static sqlite3_stmt *query_row(sqlite3 *db, const char *query, GError **error)
{
	g_autoptr(Statement) statement = database_prepare(db, error, "%s", query);

	if (statement && statement_step(statement, error))
		return g_steal_pointer(&statement);
	if (!*error)
		g_set_error(error, PERFCONV_ERROR, ERROR_MALFORMED, "recording: has no row");
	return NULL;
}

static bool check_version(sqlite3 *db, GError **error)
{
	g_autoptr(Statement) application = query_row(db, "PRAGMA application_id", error);
	g_autoptr(Statement) version = application ? query_row(db, "PRAGMA user_version", error) : NULL;

	if (!version)
		return false;
	if (sqlite3_column_int(application, 0) != DATABASE_APPLICATION_ID ||
	    sqlite3_column_int(version, 0) < 1)
		return fail(error, ERROR_UNSUPPORTED,
			    "is a SQLite database, but not one that perf2sqlite made");
	if (sqlite3_column_int(version, 0) > DATABASE_VERSION)
		return fail(
			error, ERROR_UNSUPPORTED,
			"was made by a newer perfconv: its format version is %d, and this one reads up to %d; upgrade perfconv",
			sqlite3_column_int(version, 0), DATABASE_VERSION);
	return true;
}

static bool read_edits(struct sql_reader *reader, GError **error)
{
	g_autoptr(Statement) edits = database_prepare(reader->db, error, "SELECT name FROM edits");
	struct database_state *state = &reader->state;

	while (edits && statement_step(edits, error)) {
		const char *name = (const char *)sqlite3_column_text(edits, 0) ?: "";

		reader->source.recording->altered = true;
		if (strcmp(name, "samples") == 0)
			state->samples_edited = true;
		else if (strcmp(name, "attribution") == 0)
			state->names_are_stale = true;
		else if (strcmp(name, "sample_columns") == 0)
			g_clear_pointer(&state->sample_columns, g_strfreev);
		else
			state->flags = ENCODE_FRESH_PADDING;
		state->events_edited |= strcmp(name, "events") == 0 || strcmp(name, "event_ids") == 0;
		reader->source.recording->threads_altered |= strcmp(name, "comms") == 0;
	}
	return !*error;
}

static bool read_state(struct sql_reader *reader, GError **error)
{
	struct recording *recording = reader->source.recording;
	g_autoptr(Statement) row = query_row(
		reader->db,
		"SELECT big_endian, pipe_mode, compression, altered, written_at, last_seq, sample_columns FROM recording",
		error);

	if (!row)
		return false;
	recording->big_endian = sqlite3_column_int(row, 0);
	recording->pipe_mode = sqlite3_column_int(row, 1);
	recording->compression = sqlite3_column_int(row, 2);
	recording->altered = sqlite3_column_int(row, 3);
	recording->origin.written_at = (struct timespec){ sqlite3_column_int64(row, 4) / 1000000000,
							  sqlite3_column_int64(row, 4) % 1000000000 };
	reader->state.last_seq = sqlite3_column_int64(row, 5);
	reader->state.sample_columns = g_strsplit((const char *)sqlite3_column_text(row, 6) ?: "", ",", -1);
	if (recording->compression && recording->compression != RECORD_COMPRESSED &&
	    recording->compression != RECORD_COMPRESSED2)
		return fail_malformed(error, "recording: compression: is out of range");
	return read_edits(reader, error);
}

struct source *sql_reader_open(const char *path, GError **error)
{
	static const struct source_ops ops = { .rewind = sql_reader_rewind,
					       .next = sql_reader_next,
					       .destroy = sql_reader_destroy,
					       .stored_profile = sql_reader_stored_profile,
					       .progress = sql_reader_progress };
	struct sql_reader *reader = g_new0(struct sql_reader, 1);
	struct recording *recording = recording_create();
	g_autoptr(Source) source = &reader->source;

	*source = (struct source){ .ops = &ops, .recording = recording };
	reader->state.event_numbers = g_array_new(false, false, sizeof(int64_t));
	if (!open_defensively(reader, path, error) || !check_version(reader->db, error) ||
	    !read_state(reader, error))
		return NULL;
	reader->catalog = catalog_create(reader->db, recording->big_endian);
	if (!header_tables_read(reader->catalog, reader->state.flags, recording, reader->state.event_numbers,
				error) ||
	    !(reader->records = record_reader_create(reader->catalog, recording, &reader->state, error)))
		return NULL;
	if (reader->state.flags || reader->state.samples_edited)
		recording_forget_unused_bytes(recording);
	return g_steal_pointer(&source);
}
