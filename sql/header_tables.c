#include "sql/header_tables.h"

#include "sql/pmu_caps.h"

enum {
	DEFAULT_ATTR_BYTES = 128
};

static void set_number_unless_zero(struct row row, const char *name, uint64_t number)
{
	if (number)
		row_set_number(row, name, number);
}

static void set_bytes_if_any(struct row row, const char *name, GBytes *bytes)
{
	if (bytes)
		row_set_bytes(row, name, span_of_bytes(bytes));
}

static GBytes *copy_if_any(struct row row, const char *name)
{
	return row_cell(row, name)->present
		       ? g_bytes_new(row_bytes(row, name).data, row_bytes(row, name).size)
		       : NULL;
}

static bool check_misc(struct row row, GError **error)
{
	return row_number(row, "misc") <= UINT16_MAX || fail_malformed(error, "misc: is out of range");
}

static bool write_event(struct catalog *catalog, const struct recording *recording, const struct event *event,
			GError **error)
{
	auto_arena arena = { 0 };
	struct row head = row_create(&event_head_layout, &arena);

	row_set_number(head, "id", event->index + 1);
	row_set_bytes(head, "name", span_of_string(event->name ?: ""));
	if (event->desc_name)
		row_cell(head, "name")->original = arena_copy(&arena, span_of_bytes(event->desc_name));
	set_number_unless_zero(head, "seq", event->seq);
	row_set_number(head, "misc", event->misc);
	set_bytes_if_any(head, "desc_attr", event->desc_attr);
	set_bytes_if_any(head, "desc_ids", event->desc_ids);
	for (size_t i = 0; i < event->ids->len; i++) {
		const struct value id[] = { value_of_number(event->index + 1), value_of_number(i),
					    value_of_number(g_array_index(event->ids, uint64_t, i)) };

		if (!table_insert(catalog->event_ids, id, NULL, error))
			return false;
	}
	return table_insert(catalog->events, head.cells, event_attr(recording, event, &arena).cells, error);
}

static bool add_event(struct recording *recording, struct row head, struct row attr, GError **error)
{
	bool inserted = !row_cell(head, "misc")->present;
	auto_buffer bytes = { 0 };

	if (inserted && !row_cell(attr, "size")->present)
		row_set_number(attr, "size", DEFAULT_ATTR_BYTES);
	if (!row_cell(head, "name")->present && !inserted)
		return fail_malformed(error, "name: is not set");
	if (!check_misc(head, error) ||
	    !attr_encode(recording, attr, inserted ? ENCODE_DEFAULTS : 0, &bytes, error))
		return false;
	/* A file may overstate it too, and then has to come back as it was. A pipe stream is cut by it. */
	if (bytes.size < row_number(attr, "size") && (recording->pipe_mode || inserted))
		return fail_malformed(error, "size: is more than the %zu bytes of its fields", bytes.size);

	struct event *event = recording_add_event(recording, buffer_span(&bytes), error);
	const struct value *name = row_cell(head, "name");

	if (!event)
		return false;
	event->name =
		name->present ? g_utf8_make_valid((const char *)name->bytes.data, name->bytes.size) : NULL;
	event->desc_name = name->original.data ? g_bytes_new(name->original.data, name->original.size) : NULL;
	event->seq = row_number(head, "seq");
	event->misc = row_number(head, "misc");
	event->desc_attr = copy_if_any(head, "desc_attr");
	event->desc_ids = copy_if_any(head, "desc_ids");
	return true;
}

/* Both tables are read in order of the event. */
static bool read_ids(struct table *table, int64_t number, struct event *event, GError **error)
{
	auto_arena arena = { 0 };
	struct row row = row_create(&event_ids_layout, &arena);

	while (table->has_row && sqlite3_column_int64(table->select, 0) <= number) {
		if (!table_read(table, &arena, row.cells, NULL, error))
			return false;

		const struct value *id = row_cell(row, "id");

		if (!event || (int64_t)row_number(row, "event_id") != number || !id->present)
			return fail_malformed(
				error, "event_ids: row with event_id %" PRId64 ", position %" PRId64 ": %s",
				row_number(row, "event_id"), row_number(row, "position"),
				id->present ? "event_id: there is no such event" : "id: is not set");
		g_array_append_val(event->ids, id->number);
	}
	return true;
}

static bool read_events(struct catalog *catalog, struct recording *recording, GArray *numbers, GError **error)
{
	if (!table_start(catalog->events, error) || !table_start(catalog->event_ids, error))
		return false;
	while (catalog->events->has_row) {
		auto_arena arena = { 0 };
		struct row head = row_create(&event_head_layout, &arena);
		struct row attr = row_create(&attr_layout, &arena);

		if (!table_read(catalog->events, &arena, head.cells, attr.cells, error))
			return false;

		int64_t number = row_number(head, "id");

		if (!add_event(recording, head, attr, error))
			return fail_within(error, "events: row with id %" PRId64, number);
		g_array_append_val(numbers, number);
		if (!read_ids(catalog->event_ids, number, recording_event(recording, numbers->len - 1),
			      error))
			return false;
	}
	return read_ids(catalog->event_ids, INT64_MAX, NULL, error);
}

static bool write_feature(struct catalog *catalog, const struct recording *recording, enum feature_id id,
			  struct diagnostics *diagnostics, GError **error)
{
	const struct feature *feature = &recording->features[id];
	const struct feature_kind *kind = feature_kind_of(id);
	g_autoptr(GError) cause = NULL;
	auto_arena arena = { 0 };
	struct row entry = row_create(&features_layout, &arena);
	struct row row;

	row_set_number(entry, "id", id);
	if (kind)
		row_set_bytes(entry, "name", span_of_string(kind->name));
	set_number_unless_zero(entry, "seq", feature->seq);
	set_number_unless_zero(entry, "misc", feature->misc);
	if (id == FEATURE_EVENT_DESC && recording->event_desc_derived) {
		set_bytes_if_any(entry, "tail", g_bytes_get_size(feature->body) ? feature->body : NULL);
	} else if (!feature_decode(recording, id, &arena, &row, &cause) || !pmu_caps_check(id, row, &cause)) {
		set_bytes_if_any(entry, "bytes", feature->body);
		if (id >= FEATURE_SIMPLEPERF_FILE && !kind)
			diagnostics_add(diagnostics, "opaque", 1,
					"the recorder's private features are carried as they are");
		else
			diagnostics_add(diagnostics, "opaque", 1,
					"feature %u%s%s is carried without being decoded: %s", id,
					kind ? ", " : "", kind ? kind->name : "", cause->message);
	} else {
		*row_cell(entry, "tail") = *row_cell(row, "tail");
		if (!(catalog->by_feature[id] ? table_insert(catalog->by_feature[id], NULL, row.cells, error)
					      : pmu_caps_write(catalog->pmu_caps, id, row, error)))
			return false;
	}
	return table_insert(catalog->features, entry.cells, NULL, error);
}

bool header_tables_write(struct catalog *catalog, const struct recording *recording,
			 struct diagnostics *diagnostics, GError **error)
{
	for (size_t i = 0; i < recording->events->len; i++)
		if (!write_event(catalog, recording, recording_event(recording, i), error))
			return false;
	for (unsigned id = 0; id < FEATURE_ID_COUNT; id++)
		if (recording_has_feature(recording, id) &&
		    !write_feature(catalog, recording, id, diagnostics, error))
			return false;
	return true;
}

/* `found` tells whether the feature's tables have any row. */
static bool read_fields(struct table *table, struct arena *arena, struct row row, bool *found, GError **error)
{
	if (!table_start(table, error))
		return false;
	*found = table->has_row;
	for (size_t i = 0; !table->name && i < table->groups->len; i++)
		*found |= ((struct table *)g_ptr_array_index(table->groups, i))->has_row;
	if (*found && !table_read(table, arena, NULL, row.cells, error))
		return false;
	if (table->has_row)
		return fail_malformed(error, "%s: has more than one row", table->name);
	return !*found || table_check_end(table, error);
}

/* `entry` is its row of `features`, with no id if it has none: inserting into its own tables adds it too. */
static bool read_feature(struct catalog *catalog, enum feature_id id, struct row entry, unsigned flags,
			 struct recording *recording, GError **error)
{
	const struct feature_kind *kind = feature_kind_of(id);
	struct table *table = catalog->by_feature[id];
	bool listed = row_cell(entry, "id")->present;
	auto_arena arena = { 0 };
	struct row row = kind ? row_create(kind->layout, &arena) : (struct row){ 0 };
	bool found = false;

	if (kind && !(table ? read_fields(table, &arena, row, &found, error)
			    : pmu_caps_read(catalog->pmu_caps, id, &arena, row, &found, error)))
		return false;
	if (id == FEATURE_EVENT_DESC)
		recording->event_desc_derived = listed && !found && !row_cell(entry, "bytes")->present;
	if (!found && listed && (!kind || row_cell(entry, "bytes")->present || id == FEATURE_EVENT_DESC)) {
		recording_set_feature(recording, id,
				      row_bytes(entry, row_cell(entry, "bytes")->present ? "bytes" : "tail"));
	} else if (found || (listed && (!table || !table->name))) {
		*row_cell(row, "tail") = *row_cell(entry, "tail");
		if (!feature_encode(recording, id, row, flags, error))
			return table && table->name ? fail_within(error, "%s", table->name) : false;
	}
	recording->features[id].seq = row_number(entry, "seq");
	recording->features[id].misc = row_number(entry, "misc");
	return check_misc(entry, error) || fail_within(error, "features: row with id %u", id);
}

bool header_tables_read(struct catalog *catalog, unsigned flags, struct recording *recording,
			GArray *event_numbers, GError **error)
{
	struct table *list = catalog->features;

	if (!read_events(catalog, recording, event_numbers, error) || !table_start(list, error))
		return false;
	for (unsigned id = 0; id < FEATURE_ID_COUNT; id++) {
		auto_arena arena = { 0 };
		struct row entry = row_create(&features_layout, &arena);

		if (list->has_row && sqlite3_column_int64(list->select, 0) == id &&
		    !table_read(list, &arena, entry.cells, NULL, error))
			return false;
		if (!read_feature(catalog, id, entry, flags, recording, error))
			return false;
	}
	if (list->has_row)
		return fail_malformed(error, "features: row with id %lld: id: is out of range",
				      sqlite3_column_int64(list->select, 0));
	recording_prepare(recording);
	return true;
}
