#include "sql/record_reader.h"

#include "formats/perf/codec.h"
#include "formats/perf/counters.h"
#include "formats/perf/framing.h"
#include "formats/perf/sample.h"
#include "formats/profile/profile.h"
#include "formats/util/sorted.h"
#include "sql/row_defaults.h"
#include "sql/thread_map_table.h"

struct scan {
	const struct record_table *records;
	struct row row;
	int64_t seq; /* of the row that it stands on */
};

struct record_reader {
	struct catalog *catalog;
	const struct recording *recording;
	const struct database_state *state;
	struct codec *codec;
	struct counters *counters;
	struct stored_thread_maps *thread_maps;
	uint64_t header_seq; /* the last of a pipe stream's events, or 1 */
	struct arena rows;
	struct arena values;
	GArray *scans; /* those that have rows left; the earliest is last */
	struct value head[HEAD_CELL_COUNT];
};

struct record_reader *record_reader_create(struct catalog *catalog, const struct recording *recording,
					   const struct database_state *state, GError **error)
{
	struct stored_thread_maps *thread_maps = stored_thread_maps_load(catalog, error);

	if (!thread_maps)
		return NULL;

	struct record_reader *reader = g_new(struct record_reader, 1);

	*reader = (struct record_reader){ .catalog = catalog,
					  .recording = recording,
					  .state = state,
					  .codec = codec_create(recording),
					  .thread_maps = thread_maps,
					  .header_seq = 1,
					  .scans = g_array_new(false, false, sizeof(struct scan)) };
	for (size_t i = 0; i < recording->events->len; i++)
		reader->header_seq = MAX(reader->header_seq, recording_event(recording, i)->seq);
	return reader;
}

void record_reader_destroy(struct record_reader *reader)
{
	if (!reader)
		return;
	codec_destroy(reader->codec);
	counters_destroy(reader->counters);
	stored_thread_maps_destroy(reader->thread_maps);
	arena_deinit(&reader->rows);
	arena_deinit(&reader->values);
	g_array_unref(reader->scans);
	g_free(reader);
}

/* Moves the last scan to its place. Records come in runs of one table, so it mostly stays. */
static inline void sift(struct record_reader *reader)
{
	struct scan *scans = (struct scan *)reader->scans->data;
	size_t at = reader->scans->len - 1;

	scans[at].seq = sqlite3_column_int64(scans[at].records->table->select, 0);
	for (; at > 0 && (scans[at - 1].seq < scans[at].seq ||
			  (scans[at - 1].seq == scans[at].seq && scans[at - 1].records < scans[at].records));
	     at--) {
		struct scan later = scans[at];

		scans[at] = scans[at - 1];
		scans[at - 1] = later;
	}
}

static bool is_worth_reading(const struct column *column, const void *data)
{
	const struct database_state *state = data;

	if (column->in_head && column->index <= HEAD_EVENT_ID)
		return true;
	if (column->in_head && (column->index == HEAD_COMM_ID || !state->profile ||
				(column->index == HEAD_STACK_ID && state->names_are_stale)))
		return false;
	return !state->sample_columns ||
	       g_strv_contains((const char *const *)state->sample_columns, column->name);
}

bool record_reader_rewind(struct record_reader *reader, enum pass pass, GError **error)
{
	counters_destroy(reader->counters);
	reader->counters = counters_create();
	arena_reset(&reader->rows);
	g_array_set_size(reader->scans, 0);
	memset(reader->head, 0, sizeof(reader->head));
	table_use_columns(reader->catalog->samples, is_worth_reading, reader->state);
	for (size_t i = 0; i < reader->catalog->records->len; i++) {
		struct scan scan = { .records = &g_array_index(reader->catalog->records, struct record_table,
							       i) };
		struct table *table = scan.records->table;

		if (scan.records->kind && !pass_needs(pass, scan.records->kind->type))
			continue;
		if (!table_start(table, error) || (!table->has_row && !table_check_end(table, error)))
			return false;
		if (!table->has_row)
			continue;
		if (table->layout)
			scan.row = row_create(table->layout, &reader->rows);
		g_array_append_val(reader->scans, scan);
		sift(reader);
	}
	return true;
}

static bool take_opaque(struct record_reader *reader, struct record *record, GError **error)
{
	const struct value *head = reader->head;
	bool big_endian = reader->recording->big_endian;
	auto_buffer framed = { 0 };

	if (!head[HEAD_TYPE].present || head[HEAD_TYPE].number > UINT32_MAX ||
	    head[HEAD_TYPE].number == RECORD_COMPRESSED || head[HEAD_TYPE].number == RECORD_COMPRESSED2)
		return fail_malformed(error, "type: is not set, or out of range");
	if (head[HEAD_OPAQUE_BYTES].bytes.size > RECORD_MAX_BODY_BYTES)
		return fail(error, ERROR_LIMIT, "bytes: makes the record longer than 64 KiB");
	record->type = head[HEAD_TYPE].number;
	record->body = head[HEAD_OPAQUE_BYTES].bytes;
	frame_append(&framed, record, big_endian);
	record->payload = head[HEAD_OPAQUE_PAYLOAD].bytes;

	struct frame frame = frame_read(buffer_span(&framed), big_endian);

	if (frame.total_bytes != framed.size + record->payload.size)
		return fail_malformed(error, "payload: does not have the size that the record states");
	record->has_payload = frame.has_payload;
	record_attribute(reader->recording, record);
	return true;
}

static int compare_numbers(const void *a, const void *b)
{
	return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static bool find_sample_event(const struct record_reader *reader, struct record *record, GError **error)
{
	const struct value *number = &reader->head[HEAD_EVENT_ID];
	const GArray *numbers = reader->state->event_numbers;
	const int64_t *found = NULL;

	if (numbers->len > 0)
		found = number->present ? bsearch(&number->number, numbers->data, numbers->len,
						  sizeof(*found), compare_numbers)
					: (const int64_t *)numbers->data;
	if (!found)
		return fail_malformed(error, "event_id: there is no event %" PRId64,
				      cell_number_or(number, 0));
	record->event = recording_event(reader->recording, found - (const int64_t *)numbers->data);
	record->unattributed = !number->present;
	return true;
}

/* perf knows a sample's event only by its id, so the two have to agree. */
static bool check_sample_event(const struct record_reader *reader, const struct record *record,
			       GError **error)
{
	struct record again = *record;

	record_attribute(reader->recording, &again);
	if (again.unattributed == record->unattributed && again.event == record->event)
		return true;
	if (record->unattributed)
		return fail_malformed(error, "event_id: is not set");
	return fail_malformed(
		error,
		"event_id: perf would take the sample for another event's, since its id is not among this one's in event_ids");
}

static bool take_stored_ids(const struct record_reader *reader, struct record *record, GError **error)
{
	const struct profile *profile = reader->state->profile;
	uint64_t stack = reader->state->names_are_stale ? 0 : cell_number_or(&reader->head[HEAD_STACK_ID], 0);
	uint64_t labels = cell_number_or(&reader->head[HEAD_LABEL_SET_ID], 0);

	if (stack > profile->stacks.count || labels > profile->label_sets.count)
		return fail_malformed(error, "%s: there is no such row",
				      stack > profile->stacks.count ? "stack_id" : "label_set_id");
	record->stack_id = stack;
	record->label_set_id = labels;
	return true;
}

static bool find_type(const struct record_reader *reader, const struct scan *scan, bool inserted,
		      struct record *record, GError **error)
{
	const struct value *type = &reader->head[HEAD_TYPE];

	record->type = scan->records->kind->type;
	if (!scan->records->shared)
		return true;
	if (!type->present && inserted) {
		record->type = row_default_type(scan->records->kind, scan->row);
		return true;
	}
	record->type = type->number;
	return (type->present && type->number < RECORD_TYPE_LIMIT &&
		reader->catalog->by_type[type->number] == scan->records) ||
	       fail_malformed(error, "record_type: is not a type that this table holds");
}

static bool take_row(struct record_reader *reader, const struct scan *scan, struct record *record,
		     GError **error)
{
	const struct database_state *state = reader->state;
	bool inserted = scan->seq > state->last_seq || !reader->head[HEAD_MISC].present;
	bool is_sample = scan->records->table == reader->catalog->samples;
	unsigned flags = state->flags | (inserted ? ENCODE_DEFAULTS : 0) |
			 (is_sample && state->samples_edited ? ENCODE_FRESH_PADDING : 0);
	struct row row = scan->row;

	if (!find_type(reader, scan, inserted, record, error) ||
	    (is_sample && !find_sample_event(reader, record, error)))
		return false;
	if (record->type == RECORD_THREAD_MAP)
		stored_thread_maps_fill(reader->thread_maps, scan->seq, row, &reader->values);
	if (record->type == RECORD_STAT && !stored_thread_maps_renumber(reader->thread_maps, row, error))
		return false;
	if (G_UNLIKELY(state->events_edited) && record_has_trailer(record->type))
		row_adopt_if_orphaned(reader->recording, record->type, row);
	if (G_UNLIKELY(inserted))
		row_apply_defaults(reader->recording, record, !reader->head[HEAD_MISC].present, row,
				   &reader->values);
	if (record_has_counters(record))
		counters_rebase(reader->counters, record, row);
	if (!codec_encode(reader->codec, row, flags, record, error))
		return false;
	return !is_sample || ((!(state->samples_edited || state->events_edited) ||
			       check_sample_event(reader, record, error)) &&
			      (!state->profile || take_stored_ids(reader, record, error)));
}

bool record_reader_next(struct record_reader *reader, struct record *record, GError **error)
{
	if (reader->scans->len == 0)
		return false;

	const struct scan scan = g_array_index(reader->scans, struct scan, reader->scans->len - 1);
	struct table *table = scan.records->table;
	struct value *head = reader->head;

	if (reader->values.used)
		arena_reset(&reader->values);
	head[HEAD_STACK_ID].present = head[HEAD_LABEL_SET_ID].present = false;
	if (!table_read(table, &reader->values, head, scan.row.cells, error))
		return false;
	/* Rows inserted before the first record must still follow a pipe stream's events. */
	*record = (struct record){ .seq = scan.seq > 0 ? (uint64_t)scan.seq : reader->header_seq,
				   .misc = cell_number_or(&head[HEAD_MISC], 0) };
	if (!(cell_number_or(&head[HEAD_MISC], 0) <= UINT16_MAX ||
	      fail_malformed(error, "misc: is out of range")) ||
	    !(scan.records->kind ? take_row(reader, &scan, record, error)
				 : take_opaque(reader, record, error)))
		return fail_within(error, "%s: row with seq %" PRId64, table->name, scan.seq);
	if (table->has_row) {
		sift(reader);
		return true;
	}
	g_array_set_size(reader->scans, reader->scans->len - 1);
	return table_check_end(table, error);
}

double record_reader_progress(const struct record_reader *reader)
{
	return (double)(int64_t)reader->head[HEAD_SEQ].number / (double)MAX(reader->state->last_seq, 1);
}
