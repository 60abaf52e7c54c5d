#include "sql/record_writer.h"

#include "formats/perf/codec.h"
#include "formats/perf/counters.h"
#include "formats/perf/sample.h"
#include "formats/profile/profile.h"
#include "sql/payload_tables.h"
#include "sql/thread_map_table.h"

struct opaque_count {
	uint64_t count;
	char *first_cause;
};

struct record_writer {
	struct catalog *catalog;
	const struct recording *recording;
	struct diagnostics *diagnostics;
	struct codec *codec;
	struct counters *counters;
	struct payload_tables *payloads;
	struct inserter *overrides;

	uint64_t seq;
	uint32_t latest_comm;
	GHashTable *comms;
	GHashTable *opaque_counts; /* by type */
	uint64_t unattributed_count;
	uint64_t lost_count;
};

static void opaque_count_destroy(void *pointer)
{
	g_free(((struct opaque_count *)pointer)->first_cause);
	g_free(pointer);
}

static bool is_expected(const struct column *column, const void *data)
{
	const struct record_writer *writer = data;

	if (column->in_head)
		return column->index != HEAD_LABEL_SET_ID;
	if (column->index == CELL_TAIL || column->index == CELL_CPU_RESERVED)
		return false;
	for (size_t i = 0; i < writer->recording->events->len; i++)
		if (plan_includes(codec_sample_plan(writer->codec, recording_event(writer->recording, i)),
				  column->index))
			return true;
	return false;
}

/* A NULL costs a byte and some time in every row, unless the table ended before its column when the row was
 * written. */
static bool define_narrow_samples(struct record_writer *writer, GError **error)
{
	struct table *samples = writer->catalog->samples;
	size_t count = samples->columns->len;

	table_use_columns(samples, is_expected, writer);
	while (!is_expected(&g_array_index(samples->columns, struct column, count - 1), writer))
		count--;

	/* Types and the key would be checked for every row, so they too come with the full definition.
	 */
	g_autoptr(GString) definition = g_string_new("CREATE TABLE samples(seq");

	for (size_t i = 1; i < count; i++)
		g_string_append_printf(definition, ", %s",
				       g_array_index(samples->columns, struct column, i).name);
	samples->is_bare = true;
	return table_define(samples, g_string_append_c(definition, ')')->str, error);
}

/*
 * Adding columns at the end and naming the rowid leave the stored rows valid, so the definition may be
 * replaced, as SQLite's ALTER TABLE page describes. ADD COLUMN would parse the whole schema for each column,
 * and lose the comments.
 */
static bool widen_samples(struct record_writer *writer, GError **error)
{
	struct table *samples = writer->catalog->samples;
	g_autofree char *definition = record_table_definition(writer->catalog->by_type[RECORD_SAMPLE]);

	samples->is_bare = false;
	/* A flush also waits for the thread, even where it has no rows. */
	return table_flush(samples, error) && inserter_flush(writer->overrides, error) &&
	       database_run(
		       samples->db, error,
		       "PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = %Q WHERE name = 'samples';"
		       "PRAGMA writable_schema = RESET",
		       definition);
}

static bool define_tables(struct record_writer *writer, GError **error)
{
	for (size_t i = 0; i < writer->catalog->records->len; i++) {
		const struct record_table *records =
			&g_array_index(writer->catalog->records, struct record_table, i);
		g_autofree char *definition = record_table_definition(records);

		if (!(records->table == writer->catalog->samples
			      ? define_narrow_samples(writer, error)
			      : table_define(records->table, definition, error)))
			return false;
	}
	return table_define(writer->catalog->thread_map_entries, NULL, error);
}

struct record_writer *record_writer_create(struct catalog *catalog, struct worker *thread,
					   const struct recording *recording, struct diagnostics *diagnostics,
					   GError **error)
{
	struct record_writer *writer = g_new(struct record_writer, 1);
	sqlite3 *db = catalog->samples->db;

	*writer = (struct record_writer){
		.catalog = catalog,
		.recording = recording,
		.diagnostics = diagnostics,
		.codec = codec_create(recording),
		.counters = counters_create(),
		.overrides = inserter_create(db, thread, "sample_overrides", "seq, pid, tid, period", 4),
		.comms = g_hash_table_new(NULL, NULL),
		.opaque_counts = g_hash_table_new_full(NULL, NULL, NULL, opaque_count_destroy),
	};
	for (size_t i = 0; i < catalog->all->len; i++)
		((struct table *)g_ptr_array_index(catalog->all, i))->thread = thread;
	if (define_tables(writer, error) &&
	    (writer->payloads = payload_tables_create(db, thread, recording, diagnostics, error)))
		return writer;
	record_writer_destroy(writer);
	return NULL;
}

void record_writer_destroy(struct record_writer *writer)
{
	if (!writer)
		return;
	codec_destroy(writer->codec);
	counters_destroy(writer->counters);
	payload_tables_destroy(writer->payloads);
	inserter_destroy(writer->overrides);
	g_hash_table_unref(writer->comms);
	g_hash_table_unref(writer->opaque_counts);
	g_free(writer);
}

static bool write_opaque(struct record_writer *writer, const struct record *record, struct value *head,
			 GError **error)
{
	struct opaque_count *count =
		g_hash_table_lookup(writer->opaque_counts, GUINT_TO_POINTER(record->type));

	if (!count) {
		g_autoptr(GError) cause = NULL;
		struct row row;

		codec_decode(writer->codec, record, &row, &cause);
		count = g_new(struct opaque_count, 1);
		*count = (struct opaque_count){ 0, g_strdup(cause->message) };
		g_hash_table_insert(writer->opaque_counts, GUINT_TO_POINTER(record->type), count);
	}
	count->count++;
	cell_set_bytes(&head[HEAD_OPAQUE_BYTES], record->body);
	head[HEAD_OPAQUE_PAYLOAD] =
		record->has_payload ? value_of_bytes(record->payload) : (struct value){ 0 };
	return table_insert(writer->catalog->opaque_records, head, NULL, error);
}

static inline void set_id(struct value *cell, uint64_t id)
{
	cell->present = id != 0;
	cell->number = id;
}

/* An off-CPU sample's real thread and period are in its payload. */
static bool write_override(struct record_writer *writer, const struct record *record,
			   const struct value *cells, GError **error)
{
	const struct resolved_sample *resolved = record->resolved;

	if (!resolved || record->event->type != EVENT_SOFTWARE || record_has_counters(record) ||
	    (resolved->tid == (int32_t)cell_number_or(&cells[CELL_TID], -1) &&
	     resolved->period == cell_number_or(&cells[CELL_PERIOD], record->event->sample_period)))
		return true;
	inserter_integer(writer->overrides, record->seq);
	inserter_integer(writer->overrides, resolved->pid);
	inserter_integer(writer->overrides, resolved->tid);
	inserter_integer(writer->overrides, resolved->period);
	return inserter_end_row(writer->overrides, error);
}

static bool write_sample(struct record_writer *writer, const struct record *record, struct value *head,
			 struct row row, GError **error)
{
	static const struct resolved_sample unresolved = { 0 };
	const struct resolved_sample *resolved = record->resolved ?: &unresolved;
	struct table *samples = writer->catalog->samples;

	set_id(&head[HEAD_EVENT_ID], record->unattributed ? 0 : record->event->index + 1);
	set_id(&head[HEAD_STACK_ID], resolved->stack);
	set_id(&head[HEAD_COMM_ID], resolved->comm);
	set_id(&head[HEAD_LABEL_SET_ID], resolved->label_set);
	writer->unattributed_count += record->unattributed;
	if (resolved->comm && resolved->comm != writer->latest_comm)
		g_hash_table_add(writer->comms, GUINT_TO_POINTER(resolved->comm));
	writer->latest_comm = resolved->comm;
	if (samples->is_bare &&
	    (resolved->label_set || row.cells[CELL_TAIL].present || row.cells[CELL_CPU_RESERVED].present)) {
		if (!widen_samples(writer, error))
			return false;
		table_use_columns(samples, NULL, NULL);
	}
	if (row.cells[CELL_RAW].present && !(payload_tables_add(writer->payloads, record, row, error) &&
					     write_override(writer, record, row.cells, error)))
		return false;
	return table_insert(samples, head, row.cells, error);
}

bool record_writer_write(struct record_writer *writer, const struct record *original, GError **error)
{
	struct record record = *original;
	struct value head[HEAD_CELL_COUNT];
	struct row row;

	/* Rows that a user inserted may have come with a seq that another table has. */
	record.seq = writer->seq = MAX(writer->seq + 1, MIN(record.seq, (uint64_t)INT64_MAX / 2));
	cell_set_number(&head[HEAD_SEQ], record.seq);
	cell_set_number(&head[HEAD_MISC], record.misc);
	cell_set_number(&head[HEAD_TYPE], record.type);
	if (!codec_decode(writer->codec, &record, &row, NULL))
		return write_opaque(writer, &record, head, error);
	if (record_has_counters(&record))
		counters_advance(writer->counters, &record, row);
	if (record.type == RECORD_SAMPLE)
		return write_sample(writer, &record, head, row, error);
	writer->lost_count += record.type == RECORD_LOST ? row_number(row, "lost") : 0;
	if (record.type == RECORD_LOST && !payload_tables_add(writer->payloads, &record, row, error))
		return false;
	if (record.type == RECORD_THREAD_MAP &&
	    !thread_map_table_write(writer->catalog->thread_map_entries, record.seq, row, error))
		return false;
	return table_insert(writer->catalog->by_type[record.type]->table, head, row.cells, error);
}

static void report_opaque(void *type, void *value, void *diagnostics)
{
	const struct record_kind *kind = record_kind_of(GPOINTER_TO_UINT(type));
	const struct opaque_count *count = value;

	diagnostics_add(diagnostics, "opaque", count->count,
			"records of type %u%s%s are carried in opaque_records: %s", GPOINTER_TO_UINT(type),
			kind ? ", " : "", kind ? kind->name : "", count->first_cause);
}

bool record_writer_finish(struct record_writer *writer, GError **error)
{
	g_hash_table_foreach(writer->opaque_counts, report_opaque, writer->diagnostics);
	diagnostics_add(writer->diagnostics, "unattributed", writer->unattributed_count,
			"samples have an id that no event has, so their event_id is NULL");
	diagnostics_add(
		writer->diagnostics, "lost", writer->lost_count,
		"records were lost while recording, as the table lost shows; perf record -m gives a larger buffer");
	if (writer->catalog->samples->is_bare && !widen_samples(writer, error))
		return false;
	for (size_t i = 0; i < writer->catalog->all->len; i++)
		if (!table_flush(g_ptr_array_index(writer->catalog->all, i), error))
			return false;
	return inserter_flush(writer->overrides, error) && payload_tables_finish(writer->payloads, error);
}

uint64_t record_writer_last_seq(const struct record_writer *writer)
{
	return writer->seq;
}

GHashTable *record_writer_comms(const struct record_writer *writer)
{
	return writer->comms;
}
