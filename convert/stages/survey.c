#include "convert/stages/survey.h"

#include "formats/perf/codec.h"
#include "formats/perf/event_names.h"
#include "formats/perf/features.h"
#include "formats/perf/simpleperf.h"
#include "formats/raw/tracing_data.h"

/* The first source to name an event wins. */
static void name_event(struct event *event, struct span name)
{
	if (!event->name && name.size)
		event->name = g_utf8_make_valid((const char *)name.data, name.size);
}

/* Old files name events by their config alone, which events of different types may share; they come in order.
 */
static void name_by_config(struct recording *recording, struct row entry)
{
	for (size_t i = 0; i < recording->events->len; i++) {
		struct event *event = recording_event(recording, i);

		if (!event->name && event->config == row_number(entry, "event_id")) {
			name_event(event, row_bytes(entry, "name"));
			return;
		}
	}
}

static void keep_tracing_data(struct recording *recording, struct span data)
{
	if (!recording->tracing_data && data.size)
		recording->tracing_data = g_bytes_new(data.data, data.size);
}

static void learn_from_simpleperf(struct recording *recording, const struct record *record)
{
	struct cursor cursor = cursor_over(record->body, recording->big_endian);
	uint64_t count;
	uint64_t index;
	uint64_t id;
	struct span data;

	if (record->type == RECORD_SIMPLEPERF_TRACING_DATA && cursor_uint(&cursor, 4, &count, NULL) &&
	    cursor_take(&cursor, count, &data, NULL))
		keep_tracing_data(recording, data);
	/* It lists the ids of events opened for threads and CPUs that came later. */
	if (record->type == RECORD_SIMPLEPERF_EVENT_ID && cursor_uint(&cursor, 8, &count, NULL))
		while (count-- && cursor_uint(&cursor, 8, &index, NULL) && cursor_uint(&cursor, 8, &id, NULL))
			if (index < recording->events->len)
				recording_index_id(recording, id, recording_event(recording, index));
}

static void learn(struct recording *recording, struct codec *codec, const struct record *record)
{
	struct row row;

	if (record->type == RECORD_HEADER_TRACING_DATA && codec_decode(codec, record, &row, NULL)) {
		keep_tracing_data(recording, row_bytes(row, record->has_payload ? "data" : "inline_data"));
	} else if (record->type == RECORD_HEADER_EVENT_TYPE && codec_decode(codec, record, &row, NULL)) {
		name_by_config(recording, row);
	} else if (record->type == RECORD_EVENT_UPDATE && codec_decode(codec, record, &row, NULL)) {
		const struct event *event = recording_event_of_id(recording, row_number(row, "id"));

		if (event)
			name_event(recording_event(recording, event->index), row_bytes(row, "name"));
	} else {
		learn_from_simpleperf(recording, record);
	}
}

/* Among its NUL-terminated keys and values, event_type_info has a line "name,type,config" for each event. */
static void name_from_simpleperf(struct recording *recording)
{
	struct cursor cursor =
		cursor_over(span_of_bytes(recording->features[FEATURE_SIMPLEPERF_META_INFO].body), false);
	struct span key;
	struct span value;

	while (cursor_string(&cursor, &key, NULL) && cursor_string(&cursor, &value, NULL)) {
		if (!span_equal(key, span_of_string("event_type_info")))
			continue;

		g_auto(GStrv) lines = g_strsplit((const char *)value.data, "\n", MAX_EVENTS);
		g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);

		for (char **line = lines; *line; line++) {
			char *comma = strchr(*line, ',');

			if (comma) {
				*comma = 0;
				g_hash_table_insert(names, comma + 1, *line);
			}
		}
		for (size_t i = 0; i < recording->events->len; i++) {
			struct event *event = recording_event(recording, i);
			g_autofree char *numbers = g_strdup_printf("%u,%" PRIu64, event->type, event->config);

			name_event(event, span_of_string(g_hash_table_lookup(names, numbers) ?: ""));
		}
	}
}

static void name_the_rest(struct recording *recording)
{
	g_autoptr(GHashTable) tracepoints = NULL;
	auto_arena arena = { 0 };
	struct row types;

	if (feature_decode(recording, FEATURE_EVENT_TYPES, &arena, &types, NULL))
		for (size_t i = 0; i < MIN(row_group_size(types, "entries"), recording->events->len); i++)
			name_by_config(recording, row_group_item(types, "entries", i));
	name_from_simpleperf(recording);
	for (size_t i = 0; i < recording->events->len; i++) {
		struct event *event = recording_event(recording, i);

		if (!event->name && event->type == EVENT_TRACEPOINT && recording->tracing_data) {
			tracepoints =
				tracepoints
					?: tracing_data_event_names(span_of_bytes(recording->tracing_data));
			event->name = g_strdup(g_hash_table_lookup(tracepoints, &event->config));
		}
		event->name = event->name ?: event_name_from_attr(recording, event);
	}
}

bool survey_recording(struct source *source, GError **error)
{
	struct recording *recording = source->recording;
	g_autoptr(Codec) codec = codec_create(recording);
	auto_buffer parts = { 0 };
	struct record record;

	keep_tracing_data(recording, span_of_bytes(recording->features[FEATURE_TRACING_DATA].body));
	if (!source_rewind(source, PASS_SIDE_BAND, error))
		return false;
	while (source_next(source, &record, error))
		if (record.type >= RECORD_FIRST_USER_TYPE &&
		    simpleperf_join(&parts, recording->big_endian, &record))
			learn(recording, codec, &record);
	if (*error)
		return false;
	name_the_rest(recording);
	return true;
}
