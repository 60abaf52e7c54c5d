#include "formats/perf/header_writer.h"

#include "formats/perf/event_desc.h"
#include "formats/perf/framing.h"
#include "formats/util/sorted.h"

struct pending {
	uint64_t seq;
	const struct event *event; /* or NULL for a feature */
	enum feature_id feature;
};

static void append_magic(const struct recording *recording, unsigned version, struct buffer *out)
{
	buffer_append(out,
		      version == 1	      ? MAGIC_VERSION_1
		      : recording->big_endian ? MAGIC_BIG_ENDIAN
					      : MAGIC_LITTLE_ENDIAN,
		      MAGIC_BYTES);
}

static int compare_pending(const void *left, const void *right)
{
	const struct pending *a = left;
	const struct pending *b = right;

	return COMPARE(a->seq, b->seq);
}

/* An event or feature that never was in a pipe has no seq, and follows the events before it. */
static void start_pipe(struct header_writer *writer)
{
	const struct recording *recording = writer->recording;
	auto_arena arena = { 0 };
	uint64_t event_seq = 0;
	struct row stored;
	bool has_layout =
		!recording->altered && feature_decode(recording, FEATURE_FILE_LAYOUT, &arena, &stored, NULL);

	append_magic(recording, has_layout ? row_number(stored, "magic_version") : 2, &writer->sink->pending);
	buffer_append_uint(&writer->sink->pending, 8, recording->big_endian, PIPE_HEADER_BYTES);
	writer->pending = g_array_new(false, false, sizeof(struct pending));
	for (size_t i = 0; i < recording->events->len; i++) {
		event_seq = MAX(event_seq, recording_event(recording, i)->seq);
		g_array_append_vals(writer->pending,
				    &(struct pending){ event_seq, recording_event(recording, i), 0 }, 1);
	}
	for (unsigned id = 0; id < FEATURE_BIT_COUNT; id++)
		if (recording_has_feature(recording, id))
			g_array_append_vals(
				writer->pending,
				&(struct pending){ recording->features[id].seq ?: event_seq, NULL, id }, 1);
	g_array_sort(writer->pending, compare_pending);
}

static bool write_pending(struct header_writer *writer, const struct pending *pending, GError **error)
{
	const struct recording *recording = writer->recording;
	const struct event *event = pending->event;
	auto_buffer body = { 0 };

	if (event) {
		buffer_append(&body, span_of_bytes(event->attr).data, span_of_bytes(event->attr).size);
		event_append_ids(recording, event, &body);
	} else {
		buffer_append_uint(&body, 8, recording->big_endian, pending->feature);
		if (!feature_append_body(recording, pending->feature, &body, error))
			return false;
	}
	if (body.size > RECORD_MAX_BODY_BYTES)
		return fail(error, ERROR_LIMIT,
			    "%s %u does not fit a record of pipe mode: write a file, with --mode file",
			    event ? "the id list of event" : "feature",
			    event ? event->index + 1 : pending->feature);
	frame_append(
		&writer->sink->pending,
		&(struct record){ .type = event ? RECORD_HEADER_ATTR : RECORD_HEADER_FEATURE,
				  .misc = event ? event->misc : recording->features[pending->feature].misc,
				  .body = buffer_span(&body) },
		recording->big_endian);
	return true;
}

bool header_writer_catch_up(struct header_writer *writer, uint64_t seq, GError **error)
{
	for (; writer->pending && writer->written < writer->pending->len; writer->written++) {
		const struct pending *pending =
			&g_array_index(writer->pending, struct pending, writer->written);

		writer->due_seq = pending->seq;
		if (pending->seq > seq)
			return true;
		if (!write_pending(writer, pending, error))
			return false;
	}
	writer->due_seq = UINT64_MAX;
	return true;
}

static size_t count_features(const struct recording *recording)
{
	size_t count = 0;

	for (unsigned id = 0; id < FEATURE_BIT_COUNT; id++)
		count += recording_has_feature(recording, id);
	return count;
}

/* The two tables of pointers get their content at the end. */
static bool append_section(const struct header_writer *writer, const struct section *section, GError **error)
{
	const struct recording *recording = writer->recording;
	struct buffer *out = &writer->sink->pending;

	switch (section->kind) {
	case SECTION_GAP:
		buffer_append(out, section->bytes.data, section->bytes.size);
		buffer_append_zeros(out, section->size - section->bytes.size);
		return true;
	case SECTION_IDS:
		event_append_ids(recording, recording_event(recording, section->number), out);
		return true;
	case SECTION_ATTRS:
		buffer_append_zeros(out, recording->events->len * writer->layout.attr_size);
		return true;
	case SECTION_FEATURE_TABLE:
		buffer_append_zeros(out, count_features(recording) * SECTION_POINTER_BYTES);
		return true;
	case SECTION_EVENT_TYPES:
		return feature_append_body(recording, FEATURE_EVENT_TYPES, out, error);
	case SECTION_FEATURE:
		return feature_append_body(recording, section->number, out, error);
	default:
		return true;
	}
}

/* Writes sections up to the start of the records, or to the end. */
static bool write_sections(struct header_writer *writer, GError **error)
{
	while (writer->written < writer->layout.sections->len) {
		struct section *section =
			&g_array_index(writer->layout.sections, struct section, writer->written++);
		uint64_t start = sink_offset(writer->sink);

		if (!append_section(writer, section, error) || !sink_flush_if_full(writer->sink, error))
			return false;
		section->offset = section->unplaced ? section->offset : start;
		section->size = sink_offset(writer->sink) - start;
		if (section->kind == SECTION_DATA)
			break;
	}
	return true;
}

bool header_writer_init(struct header_writer *writer, const struct recording *recording, struct sink *sink,
			GError **error)
{
	*writer = (struct header_writer){ .recording = recording, .sink = sink };
	if (recording->pipe_mode) {
		start_pipe(writer);
		return true;
	}
	if (!file_layout_for(recording, &writer->layout, error))
		return false;
	buffer_append_zeros(&sink->pending, MIN(writer->layout.header_size, FILE_HEADER_BYTES));
	return write_sections(writer, error);
}

void header_writer_deinit(struct header_writer *writer)
{
	file_layout_deinit(&writer->layout);
	g_clear_pointer(&writer->pending, g_array_unref);
}

/* The sections by what they are, once they have all been written. */
struct directory {
	const struct section *by_kind[SECTION_FEATURE + 1];
	const struct section *features[FEATURE_BIT_COUNT];
};

static void append_pointer(const struct header_writer *writer, const struct section *section,
			   struct buffer *out)
{
	g_assert(section); /* The layout was checked to have one of everything. */
	buffer_append_uint(out, 8, writer->recording->big_endian, section->offset);
	buffer_append_uint(out, 8, writer->recording->big_endian, section->size);
}

static bool patch_header(const struct header_writer *writer, const struct directory *directory,
			 GError **error)
{
	const struct file_layout *layout = &writer->layout;
	bool big_endian = writer->recording->big_endian;
	unsigned word_bits = 8 * layout->bitmap_word_size;
	auto_buffer header = { 0 };

	append_magic(writer->recording, layout->magic_version, &header);
	buffer_append_uint(&header, 8, big_endian, layout->header_size);
	buffer_append_uint(&header, 8, big_endian, layout->attr_size);
	append_pointer(writer, directory->by_kind[SECTION_ATTRS], &header);
	append_pointer(writer, directory->by_kind[SECTION_DATA], &header);
	append_pointer(writer, directory->by_kind[SECTION_EVENT_TYPES], &header);
	for (unsigned first = 0; layout->header_size >= FILE_HEADER_BYTES && first < FEATURE_BIT_COUNT;
	     first += word_bits) {
		uint64_t word = 0;

		for (unsigned bit = 0; bit < word_bits; bit++)
			word |= directory->features[first + bit] ? BIT(bit) : 0;
		buffer_append_uint(&header, layout->bitmap_word_size, big_endian, word);
	}
	return sink_patch(writer->sink, 0, buffer_span(&header), error);
}

static bool patch_table(const struct header_writer *writer, const struct section *table,
			const struct buffer *content, GError **error)
{
	g_assert(table);
	return content->size == 0 || sink_patch(writer->sink, table->offset, buffer_span(content), error);
}

static bool patch_pointers(const struct header_writer *writer, GError **error)
{
	const struct recording *recording = writer->recording;
	g_autofree const struct section **ids = g_new0(const struct section *, recording->events->len + 1);
	struct directory directory = { 0 };
	auto_buffer attrs = { 0 };
	auto_buffer features = { 0 };

	for (size_t i = 0; i < writer->layout.sections->len; i++) {
		const struct section *section = &g_array_index(writer->layout.sections, struct section, i);

		directory.by_kind[section->kind] = section;
		if (section->kind == SECTION_IDS)
			ids[section->number] = section;
		else if (section->kind == SECTION_FEATURE)
			directory.features[section->number] = section;
	}
	for (size_t i = 0; i < recording->events->len; i++) {
		struct span attr = span_of_bytes(recording_event(recording, i)->attr);

		buffer_append(&attrs, attr.data, attr.size);
		append_pointer(writer, ids[i], &attrs);
	}
	for (unsigned id = 0; id < FEATURE_BIT_COUNT; id++)
		if (directory.features[id])
			append_pointer(writer, directory.features[id], &features);
	return patch_table(writer, directory.by_kind[SECTION_ATTRS], &attrs, error) &&
	       patch_table(writer, directory.by_kind[SECTION_FEATURE_TABLE], &features, error) &&
	       patch_header(writer, &directory, error);
}

bool header_writer_finish(struct header_writer *writer, GError **error)
{
	const struct recording *recording = writer->recording;

	if (recording->pipe_mode)
		return header_writer_catch_up(writer, UINT64_MAX, error) &&
		       (recording->altered ||
			feature_append_body(recording, FEATURE_STREAM_TAIL, &writer->sink->pending, error));

	struct section *data = &g_array_index(writer->layout.sections, struct section, writer->written - 1);

	data->size = sink_offset(writer->sink) - data->offset;
	return write_sections(writer, error) && patch_pointers(writer, error);
}
