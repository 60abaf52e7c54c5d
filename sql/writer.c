#include "sql/writer.h"

#include "formats/util/input_file.h"
#include "sql/header_tables.h"
#include "sql/profile_writer.h"
#include "sql/record_writer.h"
#include "sql/scripts.h"
#include "sql/totals.h"
#include "sql/triggers.h"

struct sql_writer {
	struct writer writer;
	sqlite3 *db;
	const struct recording *recording;
	const struct profile *profile;
	struct diagnostics *diagnostics;
	struct worker *thread; /* NULL if all is to run on the caller's */
	struct catalog *catalog;
	struct record_writer *records;
	struct totals *totals;
	uint32_t *location_rows;
};

static uint64_t last_seq(const struct sql_writer *writer)
{
	uint64_t last = record_writer_last_seq(writer->records);

	for (size_t i = 0; i < writer->recording->events->len; i++)
		last = MAX(last, recording_event(writer->recording, i)->seq);
	return MIN(last, (uint64_t)INT64_MAX / 4 * 3);
}

static bool write_recording(const struct sql_writer *writer, GError **error)
{
	const struct recording *recording = writer->recording;

	g_autofree char *sample_columns = table_used_names(writer->catalog->samples);

	return database_run(
		writer->db, error, "INSERT INTO recording VALUES (%d, %d, %u, %d, %lld, %lld, %Q, %u)",
		recording->big_endian, recording->pipe_mode, recording->compression, recording->altered,
		recording->origin.is_stream ? 0 : (long long)nanoseconds_of(recording->origin.written_at),
		(long long)last_seq(writer), sample_columns, totals_path_count(writer->totals));
}

static bool write_diagnostics(const struct sql_writer *writer, GError **error)
{
	g_autoptr(GPtrArray) list = diagnostics_list(writer->diagnostics);

	for (size_t i = 0; i < list->len; i++) {
		const struct diagnostic *diagnostic = g_ptr_array_index(list, i);

		if (strcmp(diagnostic->kind, "perf_only") != 0 &&
		    !database_run(writer->db, error, "INSERT INTO reported VALUES (%Q, %lld, %Q)",
				  diagnostic->kind, (long long)diagnostic->count, diagnostic->detail))
			return false;
	}
	return true;
}

/* Large pages load faster, but each of over a hundred tables takes at least one. */
static int page_size_for(uint64_t input_bytes)
{
	return input_bytes < (4 << 20)	   ? 1024
	       : input_bytes < (32 << 20)  ? 4096
	       : input_bytes < (256 << 20) ? 32768
					   : 65536;
}

static bool define_tables(struct sql_writer *writer, GError **error)
{
	/* The file gets its name only once it is complete, so it needs no journal. */
	if (!database_run(
		    writer->db, error,
		    "PRAGMA page_size = %d; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA secure_delete = OFF;"
		    "BEGIN; PRAGMA application_id = %d; PRAGMA user_version = %d",
		    page_size_for(writer->recording->origin.size_bytes), DATABASE_APPLICATION_ID,
		    DATABASE_VERSION))
		return false;

	struct catalog *catalog = writer->catalog = catalog_create(writer->db, writer->recording->big_endian);

	if (!table_define(catalog->events, NULL, error) || !table_define(catalog->event_ids, NULL, error) ||
	    !(writer->records = record_writer_create(catalog, writer->thread, writer->recording,
						     writer->diagnostics, error)) ||
	    !table_define(catalog->features, NULL, error) || !table_define(catalog->pmu_caps, NULL, error))
		return false;
	for (unsigned id = 0; id < FEATURE_ID_COUNT; id++)
		if (catalog->by_feature[id] && !table_define(catalog->by_feature[id], NULL, error))
			return false;
	return database_run(writer->db, error, "%s", sql_derived_script) &&
	       header_tables_write(catalog, writer->recording, writer->diagnostics, error);
}

/* That takes long enough to leave it to the thread that writes, while the caller's resolves. */
static bool ensure_tables(struct sql_writer *writer, GError **error)
{
	return writer->catalog || define_tables(writer, error);
}

static bool sql_writer_write(struct writer *base, const struct record *record, GError **error)
{
	struct sql_writer *writer = (struct sql_writer *)base;

	totals_add_record(writer->totals, record);
	return ensure_tables(writer, error) && record_writer_write(writer->records, record, error);
}

/* All that needs no names, which are being read meanwhile. */
static bool sql_writer_end_records(struct writer *base, GError **error)
{
	struct sql_writer *writer = (struct sql_writer *)base;

	writer->location_rows = profile_rank_locations(writer->profile);
	return ensure_tables(writer, error) && record_writer_finish(writer->records, error) &&
	       database_run(writer->db, error, "%s", sql_views_script) &&
	       totals_end_records(writer->totals, error) &&
	       triggers_create(writer->catalog, last_seq(writer), error);
}

static bool sql_writer_finish(struct writer *base, GError **error)
{
	struct sql_writer *writer = (struct sql_writer *)base;

	totals_start_summing(writer->totals);
	return profile_write(writer->db, writer->thread, writer->profile, writer->location_rows,
			     record_writer_comms(writer->records), error) &&
	       totals_write(writer->totals, error) && write_recording(writer, error) &&
	       write_diagnostics(writer, error) && database_run(writer->db, error, "COMMIT");
}

static void sql_writer_destroy(struct writer *base)
{
	struct sql_writer *writer = (struct sql_writer *)base;

	totals_destroy(writer->totals);
	g_free(writer->location_rows);
	record_writer_destroy(writer->records);
	catalog_destroy(writer->catalog);
	worker_destroy(writer->thread);
	sqlite3_close(writer->db);
	g_free(writer);
}

struct writer *sql_writer_create(const char *path, const struct recording *recording,
				 const struct profile *profile, bool threaded,
				 struct diagnostics *diagnostics, GError **error)
{
	static const struct writer_ops ops = { .write = sql_writer_write,
					       .end_records = sql_writer_end_records,
					       .finish = sql_writer_finish,
					       .destroy = sql_writer_destroy };
	struct sql_writer *writer = g_new(struct sql_writer, 1);
	g_autoptr(Writer) owner = &writer->writer;

	*writer = (struct sql_writer){
		.writer = { &ops }, .recording = recording, .profile = profile, .diagnostics = diagnostics
	};
	writer->thread = threaded ? inserter_create_thread() : NULL;
	if (sqlite3_open_v2(path, &writer->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) !=
	    SQLITE_OK) {
		database_set_error(writer->db, error);
		return NULL;
	}
	writer->totals = totals_create(writer->db, writer->thread, recording, profile);
	return g_steal_pointer(&owner);
}
