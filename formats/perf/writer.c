#include "formats/perf/writer.h"

#include "formats/perf/codec.h"
#include "formats/perf/compression.h"
#include "formats/perf/header_writer.h"
#include "formats/perf/sample.h"
#include "formats/perf/thread_map.h"

struct perf_writer {
	struct writer writer;
	struct recording *recording;
	struct sink *sink;
	struct diagnostics *diagnostics;
	struct header_writer header;
	struct packer *packer;
	struct buffer map_part;
	bool has_records;
	bool has_split_map;
	bool has_counts;

	/* For the features that describe the records. */
	struct codec *codec; /* NULL unless the time range is to be recomputed */
	uint64_t first_time;
	uint64_t last_time;
	GArray *auxtraces; /* struct section */
};

static bool write_framed(struct perf_writer *writer, const struct record *record, GError **error)
{
	struct buffer *out = &writer->sink->pending;

	if (G_UNLIKELY(record->body.size > RECORD_MAX_BODY_BYTES))
		return fail(error, ERROR_LIMIT, "record %" PRIu64 " is longer than 64 KiB", record->seq);
	/* Like perf, compress only what came from the kernel. */
	if (writer->packer && record->type < RECORD_FIRST_USER_TYPE)
		return packer_add(writer->packer, record, out, error);
	if (writer->packer && !packer_flush(writer->packer, out, error))
		return false;
	if (G_UNLIKELY(record->type == RECORD_AUXTRACE))
		g_array_append_vals(writer->auxtraces,
				    &(struct section){ .offset = sink_offset(writer->sink),
						       .size = RECORD_HEADER_BYTES + record->body.size },
				    1);
	frame_append(out, record, writer->recording->big_endian);
	return true;
}

static bool write_thread_map(struct perf_writer *writer, const struct record *map, GError **error)
{
	bool big_endian = writer->recording->big_endian;
	size_t part_count = thread_map_part_count(map, big_endian);

	writer->has_split_map |= part_count > 1;
	for (size_t i = 0; i < part_count; i++) {
		struct record part = thread_map_part(map, big_endian, i, &writer->map_part);

		if (!write_framed(writer, &part, error))
			return false;
	}
	return true;
}

static void note_time(struct perf_writer *writer, const struct record *record)
{
	struct row sample;

	if (!codec_decode(writer->codec, record, &sample, NULL) ||
	    cell_number_or(&sample.cells[CELL_TIME], FIRST_FAKE_TIME) >= FIRST_FAKE_TIME)
		return;
	writer->first_time = MIN(writer->first_time, sample.cells[CELL_TIME].number);
	writer->last_time = MAX(writer->last_time, sample.cells[CELL_TIME].number);
}

static bool flush_packer(struct perf_writer *writer, GError **error)
{
	return !writer->packer || packer_flush(writer->packer, &writer->sink->pending, error);
}

static bool perf_writer_write(struct writer *base, const struct record *record, GError **error)
{
	struct perf_writer *writer = (struct perf_writer *)base;

	if (G_UNLIKELY(record->seq >= writer->header.due_seq) &&
	    !(flush_packer(writer, error) && header_writer_catch_up(&writer->header, record->seq, error)))
		return false;
	if (writer->codec && record->type == RECORD_SAMPLE)
		note_time(writer, record);
	writer->has_records = true;
	writer->has_counts |= record->type == RECORD_STAT;
	return (record->type == RECORD_THREAD_MAP ? write_thread_map(writer, record, error)
						  : write_framed(writer, record, error)) &&
	       sink_flush_if_full(writer->sink, error);
}

static bool update_time_range(struct perf_writer *writer, GError **error)
{
	auto_arena arena = { 0 };
	struct row range = row_create(feature_kind_of(FEATURE_SAMPLE_TIME)->layout, &arena);

	row_set_number(range, "first_sample_time", MIN(writer->first_time, writer->last_time));
	row_set_number(range, "last_sample_time", writer->last_time);
	return feature_encode(writer->recording, FEATURE_SAMPLE_TIME, range, 0, error);
}

static bool update_auxtrace_index(struct perf_writer *writer, GError **error)
{
	struct recording *recording = writer->recording;
	auto_arena arena = { 0 };
	struct row index = row_create(feature_kind_of(FEATURE_AUXTRACE)->layout, &arena);

	row_set_group(index, "entries", writer->auxtraces->len, &arena);
	for (size_t i = 0; i < writer->auxtraces->len; i++) {
		const struct section *record = &g_array_index(writer->auxtraces, struct section, i);

		row_set_number(row_group_item(index, "entries", i), "file_offset", record->offset);
		row_set_number(row_group_item(index, "entries", i), "size", record->size);
	}
	if (!feature_encode(recording, FEATURE_AUXTRACE, index, 0, error))
		return false;

	struct span body = span_of_bytes(recording->features[FEATURE_AUXTRACE].body);

	/* simpleperf's index has no count in front. */
	if (recording_has_feature(recording, FEATURE_SIMPLEPERF_META_INFO))
		recording_set_feature(recording, FEATURE_AUXTRACE,
				      (struct span){ body.data + 8, body.size - 8 });
	return true;
}

static bool perf_writer_finish(struct writer *base, GError **error)
{
	struct perf_writer *writer = (struct perf_writer *)base;
	struct recording *recording = writer->recording;

	/* perf takes a file with no records for an unfinished one. */
	if (!writer->has_records && recording->altered && !recording->pipe_mode &&
	    !write_framed(writer, &(struct record){ .type = RECORD_FINISHED_ROUND }, error))
		return false;
	if (!flush_packer(writer, error) || (writer->codec && !update_time_range(writer, error)))
		return false;
	/* Our compressed records are not perf's, so whatever follows them moves. */
	if ((recording->altered || writer->packer) && recording_has_feature(recording, FEATURE_AUXTRACE) &&
	    !update_auxtrace_index(writer, error))
		return false;
	diagnostics_add(
		writer->diagnostics, "thread_map", writer->has_split_map && writer->has_counts,
		"the thread map has more than %d threads and is split into several records, so reading the "
		"counts needs a perf that assembles them",
		THREAD_MAP_RECORD_ENTRIES);
	return header_writer_finish(&writer->header, error) && sink_flush(writer->sink, error);
}

static void perf_writer_destroy(struct writer *base)
{
	struct perf_writer *writer = (struct perf_writer *)base;

	header_writer_deinit(&writer->header);
	packer_destroy(writer->packer);
	buffer_deinit(&writer->map_part);
	codec_destroy(writer->codec);
	g_array_unref(writer->auxtraces);
	g_free(writer);
}

struct writer *perf_writer_create(struct recording *recording, struct sink *sink,
				  struct diagnostics *diagnostics, GError **error)
{
	static const struct writer_ops ops = { perf_writer_write, perf_writer_finish, perf_writer_destroy };
	struct perf_writer *writer = g_new(struct perf_writer, 1);
	g_autoptr(Writer) owner = &writer->writer;

	*writer = (struct perf_writer){ .writer = { &ops },
					.recording = recording,
					.sink = sink,
					.diagnostics = diagnostics,
					.first_time = UINT64_MAX,
					.auxtraces = g_array_new(false, false, sizeof(struct section)) };
	if (recording->compression) {
		compression_ensure_feature(recording);
		writer->packer = packer_create(recording);
	}
	/* No other files go with this one. With the mark and no samples, it would be taken for a part. */
	if (recording->altered)
		recording_remove_feature(recording, FEATURE_DIR_FORMAT);
	if (recording->altered && recording_has_feature(recording, FEATURE_SAMPLE_TIME)) {
		/* A pipe stream states the range before any sample, so it gets zeros, as it does from perf.
		 */
		if (!recording->pipe_mode)
			writer->codec = codec_create(recording);
		else if (!update_time_range(writer, error))
			return NULL;
	}
	return header_writer_init(&writer->header, recording, sink, error) ? g_steal_pointer(&owner) : NULL;
}
