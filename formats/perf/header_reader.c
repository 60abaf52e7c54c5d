#include "formats/perf/header_reader.h"

struct header_reader {
	struct input_file *file;
	struct recording *recording;
	struct diagnostics *diagnostics;
	bool salvage;
	uint8_t bytes[FILE_HEADER_BYTES];
	struct file_layout layout;
	uint64_t unclaimed_bytes; /* Sections that overlap must not multiply the memory that a file takes. */
	struct arena gaps;
};

enum header_offset {
	AT_SIZE = 8,
	AT_ATTR_SIZE = 16,
	AT_ATTRS = 24,
	AT_DATA = 40,
	AT_EVENT_TYPES = 56,
	AT_FEATURES = 72,
};

static uint64_t load_u64(const struct header_reader *reader, const uint8_t *from)
{
	return load_uint(from, 8, reader->recording->big_endian);
}

static struct section note_section(struct header_reader *reader, enum section_kind kind, uint32_t number,
				   const uint8_t *pointer)
{
	struct section section = { .kind = kind,
				   .number = number,
				   .offset = load_u64(reader, pointer),
				   .size = load_u64(reader, pointer + 8) };

	g_array_append_val(reader->layout.sections, section);
	return section;
}

static bool is_inside(const struct input_file *file, uint64_t offset, uint64_t size)
{
	return size == 0 || (offset <= file->size_bytes && size <= file->size_bytes - offset);
}

static bool view_section(struct header_reader *reader, struct section section, struct span *bytes,
			 GError **error)
{
	*bytes = span_of_string("");
	if (section.size == 0)
		return true;
	if (is_inside(reader->file, section.offset, section.size)) {
		if (section.size > MAX_SECTION_BYTES)
			return fail(error, ERROR_LIMIT, "is larger than the limit of 1 GiB");
		if (section.size > reader->unclaimed_bytes)
			return fail_malformed(error, "overlaps other sections, at offset %" PRIu64,
					      section.offset);
		reader->unclaimed_bytes -= section.size;
	}
	return input_file_view(reader->file, section.offset, section.size, bytes, error);
}

bool event_add_ids(const struct recording *recording, struct event *event, struct span bytes, GError **error)
{
	if (bytes.size % 8)
		return fail_malformed(error, "%zu bytes are not a list of ids", bytes.size);
	for (size_t at = 0; at < bytes.size; at += 8) {
		uint64_t id = load_uint(bytes.data + at, 8, recording->big_endian);

		g_array_append_val(event->ids, id);
	}
	return true;
}

static bool read_event(struct header_reader *reader, uint32_t index, uint64_t offset, GError **error)
{
	uint64_t attr_bytes = reader->layout.attr_size - SECTION_POINTER_BYTES;
	struct span entry;
	struct span ids;

	if (!view_section(reader, (struct section){ .offset = offset, .size = reader->layout.attr_size },
			  &entry, error))
		return false;

	struct event *event =
		recording_add_event(reader->recording, (struct span){ entry.data, attr_bytes }, error);

	return event &&
	       view_section(reader, note_section(reader, SECTION_IDS, index, entry.data + attr_bytes), &ids,
			    error) &&
	       event_add_ids(reader->recording, event, ids, error);
}

static bool read_events(struct header_reader *reader, GError **error)
{
	struct section attrs = note_section(reader, SECTION_ATTRS, 0, reader->bytes + AT_ATTRS);
	struct section types = note_section(reader, SECTION_EVENT_TYPES, 0, reader->bytes + AT_EVENT_TYPES);
	uint64_t stride = reader->layout.attr_size;
	struct span names;

	if (attrs.size &&
	    (stride < MIN_ATTR_BYTES + SECTION_POINTER_BYTES || stride > UINT16_MAX || attrs.size % stride))
		return fail_malformed(
			error, "header: %" PRIu64 " bytes of attrs are not entries of %" PRIu64 " bytes",
			attrs.size, stride);
	for (uint64_t at = 0; at < attrs.size; at += stride)
		if (!read_event(reader, at / stride, attrs.offset + at, error))
			return fail_within(error, "event %" PRIu64, at / stride + 1);
	if (!view_section(reader, types, &names, error))
		return fail_within(error, "event types");
	if (names.size)
		recording_set_feature(reader->recording, FEATURE_EVENT_TYPES, names);
	return true;
}

static bool bitmap_has(const struct header_reader *reader, size_t word_size, unsigned id)
{
	const uint8_t *word = reader->bytes + AT_FEATURES + id / (8 * word_size) * word_size;

	return load_uint(word, word_size, reader->recording->big_endian) >> id % (8 * word_size) & 1;
}

/* The bitmap is made of the recorder's longs, which matters in big-endian. Every perf writes HOSTNAME. */
static size_t bitmap_word_size(const struct header_reader *reader)
{
	if (!reader->recording->big_endian || bitmap_has(reader, 8, FEATURE_HOSTNAME))
		return 8;
	return bitmap_has(reader, 4, FEATURE_HOSTNAME) ||
			       (uint32_t)load_u64(reader, reader->bytes + AT_FEATURES) == 0
		       ? 4
		       : 8;
}

static size_t count_features(const struct header_reader *reader)
{
	size_t count = 0;

	for (size_t i = AT_FEATURES; i < FILE_HEADER_BYTES; i++)
		count += __builtin_popcount(reader->bytes[i]);
	return count;
}

static bool read_feature(struct header_reader *reader, unsigned id, uint64_t pointer_offset, GError **error)
{
	struct span pointer;
	struct span body;

	if (!input_file_view(reader->file, pointer_offset, SECTION_POINTER_BYTES, &pointer, error) ||
	    !view_section(reader, note_section(reader, SECTION_FEATURE, id, pointer.data), &body, error))
		return false;
	recording_set_feature(reader->recording, id, body);
	return true;
}

static bool read_features(struct header_reader *reader, uint64_t table_offset, GError **error)
{
	struct section table = { .kind = SECTION_FEATURE_TABLE, .offset = table_offset };
	size_t lost = 0;

	for (unsigned id = 0; id < FEATURE_BIT_COUNT; id++) {
		g_autoptr(GError) cause = NULL;

		if (!bitmap_has(reader, reader->layout.bitmap_word_size, id))
			continue;
		if (!read_feature(reader, id, table.offset + table.size, &cause)) {
			if (!reader->salvage || cause->code == ERROR_IO)
				return fail(error, cause->code, "feature %u: %s%s", id, cause->message,
					    cause->code == ERROR_IO ? "" : SALVAGE_HINT);
			lost++;
		}
		table.size += SECTION_POINTER_BYTES;
	}
	g_array_append_val(reader->layout.sections, table);
	diagnostics_add(reader->diagnostics, "salvaged", lost, "header features were cut off, and are lost");
	reader->recording->altered |= lost > 0;
	return true;
}

/* An empty section stands before others at its offset. The sort is stable, which keeps the table after the
 * data. */
static int compare_sections(const void *left, const void *right)
{
	const struct section *a = left;
	const struct section *b = right;

	if (a->offset != b->offset)
		return a->offset < b->offset ? -1 : 1;
	if ((a->size == 0) != (b->size == 0))
		return a->size == 0 ? -1 : 1;
	return 0;
}

static bool add_gap(struct header_reader *reader, GArray *sections, uint64_t start, uint64_t end,
		    GError **error)
{
	struct section gap = { .kind = SECTION_GAP, .offset = start, .size = end - start };
	struct span bytes;

	if (gap.size == 0)
		return true;
	if (!view_section(reader, gap, &bytes, error))
		return fail_within(error, "unused space at offset %" PRIu64, start);
	if (!span_is_zero(bytes))
		gap.bytes = arena_copy(&reader->gaps, bytes);
	g_array_append_val(sections, gap);
	return true;
}

static bool store_layout(struct header_reader *reader, GError **error)
{
	g_autoptr(GArray) found = reader->layout.sections;
	uint64_t end = MIN(reader->layout.header_size, FILE_HEADER_BYTES);

	reader->layout.sections = g_array_new(false, false, sizeof(struct section));
	g_array_sort(found, compare_sections);
	for (size_t i = 0; i < found->len; i++) {
		struct section section = g_array_index(found, struct section, i);

		section.unplaced = section.offset < end || section.offset > reader->file->size_bytes;
		if (section.unplaced && section.size) {
			diagnostics_add(reader->diagnostics, "repaired", 1,
					"sections of the file overlap, so it will be laid out afresh");
			reader->recording->altered = true;
			return true;
		}
		if (!section.unplaced &&
		    !add_gap(reader, reader->layout.sections, end, section.offset, error))
			return false;
		end = section.unplaced ? end : section.offset + section.size;
		g_array_append_val(reader->layout.sections, section);
	}
	if (!add_gap(reader, reader->layout.sections, end, reader->file->size_bytes, error))
		return false;
	file_layout_store(reader->recording, &reader->layout);
	return true;
}

/*
 * perf fills in the data size last. A finished file with no records has 0 there too, but then the feature
 * table follows, whose first word is an offset; a record header read as one is far beyond any file.
 */
static bool is_unfinished(struct header_reader *reader, struct section data)
{
	struct span pointer;

	if (data.size)
		return false;
	if (count_features(reader) == 0)
		return data.offset < reader->file->size_bytes;
	return !input_file_view(reader->file, data.offset, SECTION_POINTER_BYTES, &pointer, NULL) ||
	       load_u64(reader, pointer.data) <= data.offset || load_u64(reader, pointer.data) > UINT32_MAX;
}

static bool read_file_mode(struct header_reader *reader, struct record_range *records, GError **error)
{
	uint64_t file_bytes = reader->file->size_bytes;
	struct span header;

	if (!input_file_view(reader->file, 0, MIN(reader->layout.header_size, FILE_HEADER_BYTES), &header,
			     error))
		return fail_within(error, "header");
	memcpy(reader->bytes, header.data, header.size);
	reader->layout.attr_size = load_u64(reader, reader->bytes + AT_ATTR_SIZE);
	reader->layout.bitmap_word_size = bitmap_word_size(reader);
	if (!read_events(reader, error))
		return false;

	struct section data = note_section(reader, SECTION_DATA, 0, reader->bytes + AT_DATA);
	bool cut = data.offset > file_bytes || !is_inside(reader->file, data.offset, data.size);

	if (data.offset < header.size)
		return fail_malformed(error, "header: the records cannot start at offset %" PRIu64,
				      data.offset);
	if (cut && !reader->salvage)
		return fail_malformed(error,
				      "cut short: the file ends at offset %" PRIu64 ", inside %" PRIu64
				      " bytes of records that start at offset %" PRIu64 SALVAGE_HINT,
				      file_bytes, data.size, data.offset);
	if (cut || is_unfinished(reader, data)) {
		*records = (struct record_range){ MIN(data.offset, file_bytes), file_bytes, true, !cut };
		reader->recording->altered = true;
		return true;
	}
	*records = (struct record_range){ .start = data.offset, .end = data.offset + data.size };
	return read_features(reader, records->end, error) &&
	       (reader->recording->altered || store_layout(reader, error));
}

static bool read_pipe_mode(struct header_reader *reader, struct record_range *records)
{
	*records = (struct record_range){ .start = PIPE_HEADER_BYTES,
					  .end = reader->file->size_bytes,
					  .open_ended = true };
	if (reader->layout.magic_version == 1)
		file_layout_store(reader->recording, &reader->layout);
	return true;
}

bool header_read(struct input_file *file, bool salvage, struct recording *recording,
		 struct record_range *records, struct diagnostics *diagnostics, GError **error)
{
	struct span start;

	if (!input_file_view(file, 0, PIPE_HEADER_BYTES, &start, error))
		return fail_within(error, "header");

	bool version_1 = memcmp(start.data, MAGIC_VERSION_1, MAGIC_BYTES) == 0;

	/* The old magic reads the same in both orders, so only the size after it can tell. */
	recording->big_endian = version_1 ? load_uint(start.data + AT_SIZE, 8, false) > UINT16_MAX
					  : memcmp(start.data, MAGIC_BIG_ENDIAN, MAGIC_BYTES) == 0;
	if (!version_1 && !recording->big_endian && memcmp(start.data, MAGIC_LITTLE_ENDIAN, MAGIC_BYTES) != 0)
		return fail_malformed(error, "not a perf.data file");

	uint64_t header_size = load_uint(start.data + AT_SIZE, 8, recording->big_endian);

	recording->pipe_mode = header_size == PIPE_HEADER_BYTES;
	if (!recording->pipe_mode && header_size != OLD_FILE_HEADER_BYTES &&
	    (header_size < FILE_HEADER_BYTES || header_size > UINT16_MAX))
		return fail_malformed(error, "header: no perf.data has a header of %" PRIu64 " bytes",
				      header_size);

	struct header_reader reader = {
		.file = file,
		.recording = recording,
		.diagnostics = diagnostics,
		.salvage = salvage,
		.layout = { .magic_version = version_1 ? 1 : 2,
			    .header_size = header_size,
			    .sections = g_array_new(false, false, sizeof(struct section)) },
		.unclaimed_bytes = 2 * file->size_bytes,
	};
	bool done = recording->pipe_mode ? read_pipe_mode(&reader, records)
					 : read_file_mode(&reader, records, error);

	file_layout_deinit(&reader.layout);
	arena_deinit(&reader.gaps);
	return done;
}
