#include "formats/perf/reader.h"

#include "formats/perf/compression.h"
#include "formats/perf/directory.h"
#include "formats/perf/event_desc.h"
#include "formats/perf/header_reader.h"

struct perf_reader {
	struct source source;
	struct diagnostics *diagnostics; /* NULL once a pass has reported what there is to report */
	bool salvage;
	struct input_file *main_file;
	struct record_range main_records;
	/* Copies, since later stages may change the recording's. */
	bool pipe_mode;
	uint64_t feature_seqs[FEATURE_BIT_COUNT + 1];
	GPtrArray *part_paths; /* the data.N files of a directory */

	enum pass pass;
	uint64_t seq;
	size_t next_part;
	struct input_file *part; /* NULL while the main file is read */
	uint64_t offset;
	uint64_t end;
	struct unpacker *unpacker;
	uint64_t unpacker_offset; /* of the record that it was last fed */
};

bool perf_has_magic(struct span start)
{
	static const char *const magics[] = { MAGIC_LITTLE_ENDIAN, MAGIC_BIG_ENDIAN, MAGIC_VERSION_1 };

	for (size_t i = 0; start.size && i < G_N_ELEMENTS(magics); i++)
		if (memcmp(start.data, magics[i], MIN(start.size, MAGIC_BYTES)) == 0)
			return true;
	return false;
}

static struct input_file *current_file(const struct perf_reader *reader)
{
	return reader->part ?: reader->main_file;
}

static void close_part(struct perf_reader *reader)
{
	g_clear_pointer(&reader->part, input_file_destroy);
	g_clear_pointer(&reader->unpacker, unpacker_destroy);
}

static bool perf_reader_rewind(struct source *source, enum pass pass, GError **error G_GNUC_UNUSED)
{
	struct perf_reader *reader = (struct perf_reader *)source;

	close_part(reader);
	reader->pass = pass;
	reader->seq = 0;
	reader->next_part = 0;
	reader->offset = reader->main_records.start;
	reader->end = reader->main_records.end;
	return true;
}

/* Ends the current file at damage, which `cause` describes. Without --salvage that is a failure. */
static bool stop_at_damage(struct perf_reader *reader, uint64_t offset, const GError *cause, GError **error)
{
	const char *part =
		reader->part ? strrchr(g_ptr_array_index(reader->part_paths, reader->next_part - 1), '/') + 1
			     : "";
	g_autofree char *place = g_strdup_printf("%s%srecord %" PRIu64 " at offset %" PRIu64, part,
						 *part ? ": " : "", reader->seq + 1, offset);

	if (cause->code != ERROR_MALFORMED || !reader->salvage)
		return fail(error, cause->code, "%s: %s%s", place, cause->message,
			    cause->code == ERROR_MALFORMED ? SALVAGE_HINT : "");
	diagnostics_add(reader->diagnostics, "salvaged", 1,
			"%s: %s; the %" PRIu64 " bytes from there on are lost", place, cause->message,
			reader->end - offset);
	reader->source.recording->altered |= reader->diagnostics != NULL;
	reader->end = reader->offset;
	g_clear_pointer(&reader->unpacker, unpacker_destroy);
	return true;
}

/* Keeps what follows the last whole record of a pipe stream. */
static bool keep_tail(struct perf_reader *reader, GError **error)
{
	struct span tail;

	if (!reader->diagnostics)
		return true;
	if (!input_file_view(reader->main_file, reader->offset,
			     MIN(reader->end - reader->offset, MAX_SECTION_BYTES), &tail, error))
		return false;
	recording_set_feature(reader->source.recording, FEATURE_STREAM_TAIL, tail);
	diagnostics_add(reader->diagnostics, "cut_stream", 1,
			"the stream ends in %zu bytes that are no whole record, at offset %" PRIu64
			"; every record before them was read",
			tail.size, reader->offset);
	return true;
}

/* Handles bytes that are not a whole record: the natural end of some recordings, and damage in others. */
static bool stop_at_remainder(struct perf_reader *reader, const struct frame *frame, GError **error)
{
	bool cut = !frame || frame->size >= RECORD_HEADER_BYTES;
	g_autoptr(GError) cause = NULL;

	if (reader->pipe_mode && cut) {
		if (!keep_tail(reader, error))
			return false;
	} else if (reader->pipe_mode || !reader->main_records.open_ended) {
		if (cut)
			g_set_error(&cause, PERFCONV_ERROR, ERROR_MALFORMED,
				    "cut short: the records end at offset %" PRIu64, reader->end);
		else
			g_set_error(&cause, PERFCONV_ERROR, ERROR_MALFORMED, "a size of %u is impossible",
				    frame->size);
		return stop_at_damage(reader, reader->offset, cause, error);
	} else if (!cut) {
		diagnostics_add(reader->diagnostics, "salvaged", 1,
				"the %" PRIu64 " bytes from offset %" PRIu64
				" on are not records, and are lost",
				reader->end - reader->offset, reader->offset);
	}
	reader->end = reader->offset;
	return true;
}

/* Streams captured together with stderr end in perf's messages, and a long one could pass for a record. */
static bool is_text(struct span start)
{
	for (size_t i = 0; i < start.size; i++)
		if (!g_ascii_isprint(start.data[i]) && !g_ascii_isspace(start.data[i]))
			return false;
	return true;
}

/* False at the end of the current file, or on failure. */
static inline bool next_stored(struct perf_reader *reader, struct record *record, GError **error)
{
	uint64_t left = reader->end - reader->offset;
	struct span bytes;

	if (G_UNLIKELY(left < RECORD_HEADER_BYTES)) {
		if (left)
			stop_at_remainder(reader, NULL, error);
		return false;
	}
	if (!input_file_view(current_file(reader), reader->offset, MIN(left, FRAME_PEEK_BYTES), &bytes,
			     error))
		return false;

	struct frame frame = frame_read(bytes, reader->source.recording->big_endian);

	if (G_UNLIKELY(frame.size < RECORD_HEADER_BYTES || frame.total_bytes > left ||
		       (frame.type > UINT16_MAX && reader->pipe_mode && is_text(bytes)))) {
		stop_at_remainder(reader, &frame, error);
		return false;
	}
	if (!input_file_view(current_file(reader), reader->offset, frame.total_bytes, &bytes, error))
		return false;
	frame_to_record(&frame, bytes.data, record);
	reader->offset += frame.total_bytes;
	return true;
}

/* The same, with compressed records replaced by their content. */
static inline bool next_unpacked(struct perf_reader *reader, struct record *record, GError **error)
{
	struct recording *recording = reader->source.recording;
	GError *cause = NULL;

	while (!reader->unpacker || !unpacker_next(reader->unpacker, record, &cause)) {
		if (cause)
			break;
		if (!next_stored(reader, record, error))
			return false;
		if (G_LIKELY(record->type != RECORD_COMPRESSED && record->type != RECORD_COMPRESSED2))
			return true;
		if (reader->diagnostics && !recording->compression)
			recording->compression = record->type;
		reader->unpacker = reader->unpacker ?: unpacker_create(recording->big_endian);
		reader->unpacker_offset = reader->offset - RECORD_HEADER_BYTES - record->body.size;
		if (!unpacker_feed(reader->unpacker, record, &cause))
			break;
	}
	if (!cause)
		return true;
	stop_at_damage(reader, reader->unpacker_offset, cause, error);
	g_error_free(cause);
	return false;
}

static void report_unfinished(const struct perf_reader *reader)
{
	if (reader->main_records.open_ended && !reader->pipe_mode)
		diagnostics_add(reader->diagnostics,
				reader->main_records.unfinished ? "unfinished" : "salvaged", 1,
				"%s; its %" PRIu64 " whole records were read, but it has no header features",
				reader->main_records.unfinished ? "the recording is unfinished"
								: "the file was cut short",
				reader->seq);
}

/* False after the last file, or on failure. */
static bool open_next_part(struct perf_reader *reader, GError **error)
{
	bool cut_is_reported =
		reader->main_records.open_ended &&
		(!reader->pipe_mode || recording_has_feature(reader->source.recording, FEATURE_STREAM_TAIL));

	if (reader->unpacker && unpacker_leftover(reader->unpacker) && !cut_is_reported)
		diagnostics_add(reader->diagnostics, "cut_stream", 1,
				"the compressed data ends inside a record, whose %zu bytes are lost",
				unpacker_leftover(reader->unpacker));
	close_part(reader);
	if (reader->next_part == reader->part_paths->len) {
		report_unfinished(reader);
		reader->diagnostics = NULL;
		return false;
	}

	const char *path = g_ptr_array_index(reader->part_paths, reader->next_part++);

	reader->part = input_file_open(path, error);
	if (!reader->part)
		return fail_within(error, "%s", path);
	reader->offset = 0;
	reader->end = reader->part->size_bytes;
	return true;
}

static inline bool next_numbered(struct perf_reader *reader, struct record *record, GError **error)
{
	while (!next_unpacked(reader, record, error))
		if (*error || !open_next_part(reader, error))
			return false;
	record->seq = ++reader->seq;
	return true;
}

/* The feature that a record has a body for, or FEATURE_BIT_COUNT: the end marker has none. */
static unsigned feature_in(const struct perf_reader *reader, const struct record *record)
{
	if (record->type != RECORD_HEADER_FEATURE || record->body.size <= 8)
		return FEATURE_BIT_COUNT;
	return MIN(load_uint(record->body.data, 8, reader->source.recording->big_endian), FEATURE_BIT_COUNT);
}

static bool is_in_recording(const struct perf_reader *reader, const struct record *record)
{
	return reader->pipe_mode && (record->type == RECORD_HEADER_ATTR ||
				     reader->feature_seqs[feature_in(reader, record)] == record->seq);
}

static bool perf_reader_next(struct source *source, struct record *record, GError **error)
{
	struct perf_reader *reader = (struct perf_reader *)source;

	while (next_numbered(reader, record, error)) {
		if (!pass_needs(reader->pass, record->type) ||
		    (record->type != RECORD_SAMPLE && is_in_recording(reader, record)))
			continue;
		record_attribute(source->recording, record);
		return true;
	}
	return false;
}

static double perf_reader_progress(const struct source *source)
{
	const struct perf_reader *reader = (const struct perf_reader *)source;

	return (reader->next_part + (double)reader->offset / MAX(reader->end, 1)) /
	       (reader->part_paths->len + 1);
}

static void perf_reader_destroy(struct source *source)
{
	struct perf_reader *reader = (struct perf_reader *)source;

	close_part(reader);
	input_file_destroy(reader->main_file);
	g_ptr_array_unref(reader->part_paths);
	recording_destroy(source->recording);
	g_free(reader);
}

static bool take_event(struct recording *recording, const struct record *record, GError **error)
{
	struct cursor cursor = cursor_over(record->body, recording->big_endian);
	uint64_t size =
		record->body.size >= 8 ? load_uint(record->body.data + 4, 4, recording->big_endian) : 0;
	struct span attr;

	if (!cursor_take(&cursor, size ?: MIN_ATTR_BYTES, &attr, error))
		return false;

	struct event *event = recording_add_event(recording, attr, error);

	if (!event)
		return false;
	event->seq = record->seq;
	event->misc = record->misc;
	return event_add_ids(recording, event, (struct span){ cursor.next, cursor.left }, error);
}

/* A pipe stream's header comes as records, which may stand anywhere in it. */
static bool read_pipe_header(struct perf_reader *reader, GError **error)
{
	struct recording *recording = reader->source.recording;
	struct record record;

	reader->pipe_mode = true;
	while (next_numbered(reader, &record, error)) {
		unsigned id = feature_in(reader, &record);

		if (record.type == RECORD_HEADER_ATTR && !take_event(recording, &record, error))
			return fail_within(error, "record %" PRIu64 " (HEADER_ATTR)", record.seq);
		if (id < FEATURE_BIT_COUNT && !reader->feature_seqs[id]) {
			recording->features[id] =
				(struct feature){ g_bytes_new(record.body.data + 8, record.body.size - 8),
						  record.seq, record.misc };
			reader->feature_seqs[id] = record.seq;
		}
	}
	if (*error)
		return false;
	return reader->seq > 0 ||
	       fail_malformed(error,
			      "cut short: the stream ends at offset %" PRIu64 ", before its first record",
			      reader->main_file->size_bytes);
}

/* A directory's header has only what perf made up at the start. Converting it alone would give no samples. */
static bool check_not_lone_header(struct perf_reader *reader, GError **error)
{
	bool has_initial_state = false;
	struct record record;

	while (next_numbered(reader, &record, error)) {
		if (record.type == RECORD_SAMPLE)
			return true;
		has_initial_state |= record.type == RECORD_FINISHED_INIT;
	}
	return !*error &&
	       (!has_initial_state ||
		fail_malformed(
			error,
			"this is only the header of a recording whose samples are in files named data.N: "
			"give the directory that has them" SALVAGE_HINT));
}

/* The parts follow one another with no FINISHED_ROUND, so perf sorts the whole by time, as it does the
 * directory. */
static bool find_parts(struct perf_reader *reader, const char *directory, GError **error)
{
	struct recording *recording = reader->source.recording;
	bool announced = recording_has_feature(recording, FEATURE_DIR_FORMAT);

	if (directory)
		recording->origin.kallsyms_path = directory_find_kallsyms(directory);
	/* An unfinished recording has no features to announce them. */
	if (directory && (announced || reader->main_records.open_ended) &&
	    !directory_list_parts(directory, reader->part_paths, error))
		return false;
	if (reader->part_paths->len == 0)
		return !announced || reader->salvage || check_not_lone_header(reader, error);
	recording_remove_feature(recording, FEATURE_DIR_FORMAT);
	recording->altered = true;
	return true;
}

struct source *perf_reader_open(struct input_file *file, const char *directory, bool salvage,
				struct diagnostics *diagnostics, GError **error)
{
	static const struct source_ops ops = { .rewind = perf_reader_rewind,
					       .next = perf_reader_next,
					       .destroy = perf_reader_destroy,
					       .progress = perf_reader_progress };
	struct perf_reader *reader = g_new(struct perf_reader, 1);
	struct recording *recording = recording_create();
	g_autoptr(Source) source = &reader->source;

	*reader = (struct perf_reader){ .source = { .ops = &ops, .recording = recording },
					.diagnostics = diagnostics,
					.salvage = salvage,
					.main_file = file,
					.part_paths = g_ptr_array_new_with_free_func(g_free) };
	if (!header_read(file, salvage, recording, &reader->main_records, diagnostics, error) ||
	    !perf_reader_rewind(source, PASS_ALL, error) ||
	    !(recording->pipe_mode ? read_pipe_header(reader, error) : find_parts(reader, directory, error)))
		return NULL;
	event_desc_absorb(recording);
	recording_prepare(recording);
	return g_steal_pointer(&source);
}
