/*
 * Reads a PerfDataProto. Its top-level fields may come in any order, since a protobuf library that writes it
 * again sorts them by number. So one scan gathers the description, and each pass then merges `events` and
 * `other_events`, walking the file once for each.
 */
#include <fcntl.h>

#include "proto/description.h"
#include "proto/event_parser.h"
#include "proto/message.h"
#include "proto/perf_data.pb-c.h"
#include "proto/perf_proto.h"
#include "proto/wire_file.h"

#define MAX_DESCRIPTION_BYTES (UINT64_C(1) << 30)

/* The occurrences of one repeated top-level field. */
struct event_list {
	enum top_field number;
	uint64_t first_offset;
	uint64_t count;
	struct wire_file walk;
	uint64_t taken;
	bool loaded; /* `next` is read but not taken */
	struct span next;
	uint64_t position; /* of `next`, in other_events */
};

struct proto_reader {
	struct source source;
	struct diagnostics *diagnostics;
	struct event_list events;
	struct event_list others;
	struct event_parser parser;
	GArray *announced_at; /* uint64_t: the positions of stream_headers */
	size_t announced;
	enum pass pass;
	uint64_t hollow_count;
	bool reported;
};

/* What the scan finds besides the records. */
struct survey {
	struct buffer description;
	uint64_t version; /* 0 for quipper's */
	bool counted;
	uint64_t record_count;
};

static bool survey_field(struct proto_reader *reader, struct wire_file *walk, struct wire_field *field,
			 struct survey *survey, GError **error)
{
	uint64_t size = walk->offset - walk->field_offset;
	struct span whole;

	if (field->number == TOP_EVENTS || field->number == TOP_OTHER_EVENTS) {
		struct event_list *list = field->number == TOP_EVENTS ? &reader->events : &reader->others;

		if (list->count++ == 0)
			list->first_offset = walk->field_offset;
		return true;
	}
	if (field->number == TOP_FORMAT_VERSION) {
		if (survey->version)
			return fail_malformed(error, "a second protobuf starts at offset %" PRIu64,
					      walk->field_offset);
		survey->version = field->value;
		return field->value == FORMAT_VERSION ||
		       fail(error, ERROR_UNSUPPORTED, "format_version %" PRIu64 " needs a newer perfconv",
			    field->value);
	}
	if (field->number == TOP_RECORD_COUNT) {
		survey->counted = true;
		survey->record_count = field->value;
		return true;
	}
	if (size > MAX_DESCRIPTION_BYTES - survey->description.size)
		return fail(error, ERROR_LIMIT, "the events and features take more than 1 GiB");
	if (!input_file_view(walk->file, walk->field_offset, size, &whole, error))
		return false;
	buffer_append(&survey->description, whole.data, whole.size);
	return true;
}

static bool survey_file(struct proto_reader *reader, struct survey *survey, GError **error)
{
	struct wire_file walk = { .file = reader->events.walk.file };
	struct wire_field field;
	g_autoptr(GError) failure = NULL;

	while (wire_file_next(&walk, &field, &failure) &&
	       survey_field(reader, &walk, &field, survey, &failure))
		continue;
	if (failure) {
		g_propagate_error(error, g_steal_pointer(&failure));
		return false;
	}
	return !survey->version || survey->counted ||
	       fail_malformed(error,
			      "cut short: the file ends at offset %" PRIu64 " without its record_count",
			      walk.offset);
}

/* Gives each announced event and feature the seq that falls between the right records. */
static bool place_announcements(struct proto_reader *reader, struct span fields, GError **error)
{
	struct recording *recording = reader->source.recording;
	uint64_t position = 0;
	struct wire_field field;

	while (wire_next_numbered(&fields, TOP_STREAM_HEADERS, &field)) {
		auto_arena arena = { 0 };
		const Perfconv__StreamHeader *header =
			message_get(&perfconv__stream_header__descriptor, &field, &arena, error);

		if (!header)
			return false;
		position = CLAMP(header->position, position, reader->events.count + reader->others.count);
		g_array_append_val(reader->announced_at, position);

		uint64_t seq = position + reader->announced_at->len;

		if (header->has_attr_index && header->attr_index < recording->events->len) {
			recording_event(recording, header->attr_index)->seq = seq;
			recording_event(recording, header->attr_index)->misc = header->misc;
		} else if (header->has_feature_id && header->feature_id < FEATURE_ID_COUNT &&
			   recording_has_feature(recording, header->feature_id)) {
			recording->features[header->feature_id].seq = seq;
			recording->features[header->feature_id].misc = header->misc;
		}
	}
	return true;
}

static bool rewind_source(struct source *source, enum pass pass, GError **error G_GNUC_UNUSED)
{
	struct proto_reader *reader = (struct proto_reader *)source;
	struct event_list *lists[] = { &reader->events, &reader->others };

	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
		lists[i]->walk.offset = lists[i]->first_offset;
		lists[i]->taken = 0;
		lists[i]->loaded = false;
	}
	reader->pass = pass;
	reader->announced = 0;
	reader->hollow_count = 0;
	return true;
}

/* The list must have another message. */
static inline bool load_next(struct event_list *list, GError **error)
{
	struct wire_field field;

	do {
		if (!wire_file_next(&list->walk, &field, error))
			return !*error && fail(error, ERROR_IO, "the file changed while it was read");
	} while (field.number != list->number);
	if (!wire_file_load(&list->walk, &field, error))
		return false;
	list->next = field.bytes;
	list->loaded = true;
	return true;
}

/* The list with the next record, loaded. NULL at the end, or on failure. */
static struct event_list *next_list(struct proto_reader *reader, GError **error)
{
	struct event_list *events = &reader->events, *others = &reader->others;
	bool events_left = events->taken < events->count;

	if (!others->loaded && others->taken < others->count) {
		if (!load_next(others, error))
			return NULL;

		struct span message = others->next;
		struct wire_field field;

		others->position =
			wire_next_numbered(&message, PERF_EVENT_POSITION, &field) ? field.value : 0;
	}
	if (others->loaded && (others->position <= events->taken || !events_left))
		return others;
	return events_left && load_next(events, error) ? events : NULL;
}

static uint64_t take(struct proto_reader *reader, struct event_list *list)
{
	uint64_t position = reader->events.taken + reader->others.taken;

	while (reader->announced < reader->announced_at->len &&
	       g_array_index(reader->announced_at, uint64_t, reader->announced) <= position)
		reader->announced++;
	list->taken++;
	list->loaded = false;
	return position + reader->announced + 1;
}

static bool fail_at(const struct event_list *list, const char *type, GError **error)
{
	return fail_within(error, "%s item %" PRIu64 " (%s) at offset %" PRIu64,
			   list->number == TOP_EVENTS ? "events" : "other_events", list->taken - 1, type,
			   list->walk.field_offset);
}

static bool next_record(struct source *source, struct record *record, GError **error)
{
	struct proto_reader *reader = (struct proto_reader *)source;

	for (struct event_list *list; (list = next_list(reader, error));) {
		uint64_t seq = take(reader, list);

		if (!event_parse_header(list->next, record, error))
			return fail_at(list, "no type", error);
		record->seq = seq;
		if (record->type != RECORD_SAMPLE && event_is_hollow(&reader->parser, record->type)) {
			reader->hollow_count++;
		} else if (pass_needs(reader->pass, record->type)) {
			if (event_parse(&reader->parser, list->next, record, error))
				return true;

			const struct record_kind *kind = record_kind_of(record->type);

			return fail_at(list, kind ? kind->name : "unknown type", error);
		}
	}
	if (!reader->reported)
		diagnostics_add(reader->diagnostics, "hollow_records", reader->hollow_count,
				"dropped records of which the protobuf holds only the header");
	reader->reported = true;
	return false;
}

static double progress(const struct source *source)
{
	const struct wire_file *walk = &((const struct proto_reader *)source)->events.walk;

	return (double)walk->offset / MAX(walk->file->size_bytes, 1);
}

static void destroy(struct source *source)
{
	struct proto_reader *reader = (struct proto_reader *)source;

	event_parser_deinit(&reader->parser);
	input_file_destroy(reader->events.walk.file);
	input_file_destroy(reader->others.walk.file);
	g_array_unref(reader->announced_at);
	recording_destroy(source->recording);
	g_free(reader);
}

/* The two lists are far apart in places, so each reads through a window of its own. */
static bool open_second_window(struct proto_reader *reader, GError **error)
{
	const struct input_file *first = reader->events.walk.file;
	int fd = fcntl(first->fd, F_DUPFD_CLOEXEC, 0);

	if (fd < 0)
		return fail_errno(error, "cannot open it a second time");
	reader->others.walk.file = input_file_adopt(fd, error);
	if (!reader->others.walk.file)
		return false;
	reader->others.walk.file->size_bytes = first->size_bytes;
	return true;
}

static bool load(struct proto_reader *reader, struct survey *survey, GError **error)
{
	struct recording *recording = reader->source.recording;

	if (!survey_file(reader, survey, error))
		return false;

	struct span description = buffer_span(&survey->description);
	uint64_t count = reader->events.count + reader->others.count;
	bool own = survey->version != 0;

	if (!description_get(recording, description, own, error) ||
	    !place_announcements(reader, description, error) || !open_second_window(reader, error))
		return false;
	if (own && survey->record_count != count) {
		recording->altered = true;
		diagnostics_add(reader->diagnostics, "edited_protobuf", 1,
				"the protobuf was written with %" PRIu64 " records, and now has %" PRIu64,
				survey->record_count, count);
	}
	event_parser_init(&reader->parser, recording, own);
	return rewind_source(&reader->source, PASS_ALL, error);
}

struct source *proto_reader_open(struct input_file *file, struct diagnostics *diagnostics, GError **error)
{
	static const struct source_ops ops = {
		.rewind = rewind_source, .next = next_record, .destroy = destroy, .progress = progress
	};
	struct proto_reader *reader = g_new(struct proto_reader, 1);
	g_autoptr(Source) source = &reader->source;
	struct survey survey = { 0 };

	*reader = (struct proto_reader){
		.source = { .ops = &ops, .recording = recording_create() },
		.diagnostics = diagnostics,
		.events = { .number = TOP_EVENTS, .walk.file = file },
		.others.number = TOP_OTHER_EVENTS,
		.announced_at = g_array_new(false, false, sizeof(uint64_t)),
	};

	bool loaded = load(reader, &survey, error);

	buffer_deinit(&survey.description);
	return loaded ? g_steal_pointer(&source) : NULL;
}
