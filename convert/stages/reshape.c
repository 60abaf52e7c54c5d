#include "convert/stages/reshape.h"

#include "formats/perf/codec.h"
#include "formats/perf/event_desc.h"
#include "formats/perf/features.h"

enum {
	/* What perf 6.1 to 6.16 end the features with. */
	USUAL_END_MARKER = 32,
	FIRST_PRIVATE_FEATURE = FEATURE_SIMPLEPERF_FILE,
};

struct reshaper {
	struct source source;
	struct codec *codec;
	struct arena arena;
	GArray *opening; /* struct record: the header's content that a pipe stream has as records */
	size_t next;
};

static bool reshaper_rewind(struct source *source, enum pass pass, GError **error)
{
	((struct reshaper *)source)->next = 0;
	return source_rewind(source->inner, pass, error);
}

static bool belongs_to_header(const struct source *source, const struct record *record)
{
	if (record->type == RECORD_HEADER_ATTR || record->type == RECORD_HEADER_FEATURE ||
	    record->type == RECORD_HEADER_TRACING_DATA)
		return true;
	return !source->recording->pipe_mode &&
	       (record->type == RECORD_HEADER_BUILD_ID || record->type == RECORD_HEADER_EVENT_TYPE);
}

static bool reshaper_next(struct source *source, struct record *record, GError **error)
{
	struct reshaper *reshaper = (struct reshaper *)source;

	if (reshaper->next < reshaper->opening->len) {
		*record = g_array_index(reshaper->opening, struct record, reshaper->next++);
		return true;
	}
	while (source_next(source->inner, record, error))
		if (!belongs_to_header(source, record))
			return true;
	return false;
}

static void reshaper_destroy(struct source *source)
{
	struct reshaper *reshaper = (struct reshaper *)source;

	codec_destroy(reshaper->codec);
	arena_deinit(&reshaper->arena);
	g_array_unref(reshaper->opening);
	g_free(reshaper);
}

static struct row new_row(struct reshaper *reshaper, uint32_t type)
{
	return row_create(record_kind_of(type)->layout, &reshaper->arena);
}

static bool open_with(struct reshaper *reshaper, uint32_t type, uint16_t misc, struct row row, GError **error)
{
	struct record record = { .type = type, .misc = misc };

	if (!codec_encode(reshaper->codec, row, ENCODE_DEFAULTS, &record, error))
		return false;
	record.body = arena_copy(&reshaper->arena, record.body);
	g_array_append_val(reshaper->opening, record);
	return true;
}

static void copy_build_id(struct row to, struct row from, struct arena *arena)
{
	g_autofree char *path = row_dup_original_text(from, "filename");

	row_set_number(to, "pid", row_number(from, "pid"));
	row_set_bytes(to, "build_id", arena_copy(arena, row_bytes(from, "build_id")));
	row_set_bytes(to, "filename", arena_copy(arena, span_of_string(path)));
}

static bool send_build_ids(struct reshaper *reshaper, GError **error)
{
	struct row list;

	if (!feature_decode(reshaper->source.recording, FEATURE_BUILD_ID, &reshaper->arena, &list, NULL))
		return true;
	for (size_t i = 0; i < row_group_size(list, "entries"); i++) {
		struct row entry = row_group_item(list, "entries", i);
		struct row row = new_row(reshaper, RECORD_HEADER_BUILD_ID);

		copy_build_id(row, entry, &reshaper->arena);
		/* A record must be a multiple of 8 bytes, which the feature's entries are not. */
		struct span path = row_bytes(row, "filename");
		size_t padded = ROUND_UP(path.size + 1 + 4, 8) - 4;

		row_cell(row, "filename")->original = (struct span){
			memcpy(arena_alloc_zeroed(&reshaper->arena, padded), path.data, path.size), padded
		};
		if (!open_with(reshaper, RECORD_HEADER_BUILD_ID, row_number(entry, "misc"), row, error))
			return false;
	}
	return true;
}

static bool send_tracing_data(struct reshaper *reshaper, GError **error)
{
	struct span data = span_of_bytes(reshaper->source.recording->tracing_data);
	struct row row = new_row(reshaper, RECORD_HEADER_TRACING_DATA);
	size_t padded = ROUND_UP(data.size, 8);

	if (data.size == 0)
		return true;
	row_set_number(row, "pad", 0);
	row_set_bytes(
		row, "data",
		(struct span){ memcpy(arena_alloc_zeroed(&reshaper->arena, padded), data.data, data.size),
			       padded });
	return open_with(reshaper, RECORD_HEADER_TRACING_DATA, 0, row, error);
}

/* perf stat report ignores the features of a stream, and EVENT_DESC may not have fitted one. */
static bool send_names(struct reshaper *reshaper, GError **error)
{
	const struct recording *recording = reshaper->source.recording;

	for (size_t i = 0; i < recording->events->len; i++) {
		const struct event *event = recording_event(recording, i);
		struct row row = new_row(reshaper, RECORD_EVENT_UPDATE);

		if (event->ids->len == 0)
			continue;
		row_set_number(row, "type", EVENT_UPDATE_NAME);
		row_set_number(row, "id", g_array_index(event->ids, uint64_t, 0));
		row_set_bytes(row, "name", span_of_string(event->name));
		if (!open_with(reshaper, RECORD_EVENT_UPDATE, 0, row, error))
			return false;
	}
	return true;
}

/* Removes the features that a stream cannot have, and gives the number that ends the others. */
static unsigned fit_features(struct recording *recording, struct diagnostics *diagnostics)
{
	/* These travel as records, or follow from them. */
	static const enum feature_id implied[] = { FEATURE_TRACING_DATA, FEATURE_BUILD_ID,
						   FEATURE_BRANCH_STACK, FEATURE_AUXTRACE,
						   FEATURE_STAT,	 FEATURE_DIR_FORMAT,
						   FEATURE_EVENT_TYPES };
	unsigned end_marker = USUAL_END_MARKER;

	for (size_t i = 0; i < G_N_ELEMENTS(implied); i++)
		recording_remove_feature(recording, implied[i]);
	for (unsigned id = 0; id < FEATURE_BIT_COUNT; id++) {
		auto_buffer body = { 0 };

		if (!recording_has_feature(recording, id))
			continue;

		bool fits = id > 0 && id < FIRST_PRIVATE_FEATURE &&
			    feature_append_body(recording, id, &body, NULL) &&
			    body.size + 8 <= RECORD_MAX_BODY_BYTES;

		if (fits && body.size)
			end_marker = MAX(end_marker, id + 1);
		else
			recording_remove_feature(recording, id);
		diagnostics_add(diagnostics, "left_out", !fits && id != FEATURE_EVENT_DESC,
				"feature %u is left out: pipe mode cannot hold it", id);
	}
	return end_marker;
}

static bool become_pipe(struct reshaper *reshaper, struct diagnostics *diagnostics, GError **error)
{
	struct row marker = new_row(reshaper, RECORD_HEADER_FEATURE);

	if (!send_tracing_data(reshaper, error) || !send_names(reshaper, error) ||
	    !send_build_ids(reshaper, error))
		return false;
	row_set_number(marker, "feat_id", fit_features(reshaper->source.recording, diagnostics));
	if (!open_with(reshaper, RECORD_HEADER_FEATURE, 0, marker, error))
		return false;

	/* The marker goes first, to follow the features directly. */
	struct record last = g_array_index(reshaper->opening, struct record, reshaper->opening->len - 1);

	g_array_set_size(reshaper->opening, reshaper->opening->len - 1);
	g_array_prepend_val(reshaper->opening, last);
	return true;
}

static void add_empty_feature(struct recording *recording, enum feature_id id, struct arena *arena)
{
	if (!recording_has_feature(recording, id))
		feature_encode(recording, id, row_create(feature_kind_of(id)->layout, arena), ENCODE_DEFAULTS,
			       NULL);
}

static bool set_build_ids(struct reshaper *reshaper, const GArray *entries, GError **error)
{
	struct row list = row_create(feature_kind_of(FEATURE_BUILD_ID)->layout, &reshaper->arena);

	row_set_group(list, "entries", entries->len, &reshaper->arena);
	for (size_t i = 0; i < entries->len; i++) {
		struct row entry = g_array_index(entries, struct row, i);

		memcpy(row_group_item(list, "entries", i).cells, entry.cells,
		       entry.layout->field_count * sizeof(struct value));
	}
	return entries->len == 0 ||
	       feature_encode(reshaper->source.recording, FEATURE_BUILD_ID, list, 0, error);
}

static bool become_file(struct reshaper *reshaper, GError **error)
{
	struct recording *recording = reshaper->source.recording;
	const struct layout *entry_layout = feature_kind_of(FEATURE_BUILD_ID)->layout->fields[0].rows;
	g_autoptr(GArray) build_ids = g_array_new(false, false, sizeof(struct row));
	struct record record;
	struct row row;

	recording->altered = true;
	if (recording->tracing_data)
		recording_set_feature(recording, FEATURE_TRACING_DATA,
				      span_of_bytes(recording->tracing_data));
	for (size_t i = 0; i < recording->events->len; i++)
		if (recording_event(recording, i)->sample_type & SAMPLE_BRANCH_STACK)
			add_empty_feature(recording, FEATURE_BRANCH_STACK, &reshaper->arena);
	if (!source_rewind(reshaper->source.inner, PASS_SIDE_BAND, error))
		return false;
	while (source_next(reshaper->source.inner, &record, error)) {
		if (record.type == RECORD_STAT_CONFIG || record.type == RECORD_AUXTRACE_INFO)
			add_empty_feature(recording,
					  record.type == RECORD_STAT_CONFIG ? FEATURE_STAT : FEATURE_AUXTRACE,
					  &reshaper->arena);
		if (record.type == RECORD_HEADER_BUILD_ID &&
		    codec_decode(reshaper->codec, &record, &row, NULL)) {
			struct row entry = row_create(entry_layout, &reshaper->arena);

			row_set_number(entry, "misc", record.misc);
			copy_build_id(entry, row, &reshaper->arena);
			g_array_append_val(build_ids, entry);
		}
	}
	return !*error && set_build_ids(reshaper, build_ids, error);
}

static void change_compression(struct recording *recording, enum perf_compression wanted)
{
	if (wanted == COMPRESSION_KEEP || (wanted == COMPRESSION_ON) == (recording->compression != 0))
		return;
	/* Every perf that knows compression reads the older record type. */
	recording->compression = wanted == COMPRESSION_ON ? RECORD_COMPRESSED : 0;
	recording->altered = true;
	if (!recording->compression)
		recording_remove_feature(recording, FEATURE_COMPRESSED);
}

struct source *reshape(struct source *inner, const struct perf_options *options,
		       struct diagnostics *diagnostics, GError **error)
{
	static const struct source_ops ops = { .rewind = reshaper_rewind,
					       .next = reshaper_next,
					       .destroy = reshaper_destroy };
	struct recording *recording = inner->recording;

	change_compression(recording, options->compression);
	if (options->mode == MODE_KEEP || (options->mode == MODE_PIPE) == recording->pipe_mode)
		return inner;

	struct reshaper *reshaper = g_new0(struct reshaper, 1);
	g_autoptr(Source) source = source_wrap(&reshaper->source, &ops, inner);

	reshaper->codec = codec_create(recording);
	reshaper->opening = g_array_new(false, false, sizeof(struct record));
	recording->pipe_mode = !recording->pipe_mode;
	recording_remove_feature(recording, FEATURE_FILE_LAYOUT);
	recording_remove_feature(recording, FEATURE_STREAM_TAIL);
	if (!recording->event_desc_derived && recording->events->len > 0)
		event_desc_derive(recording);
	if (!(recording->pipe_mode ? become_pipe(reshaper, diagnostics, error)
				   : become_file(reshaper, error)))
		return NULL;
	return g_steal_pointer(&source);
}
