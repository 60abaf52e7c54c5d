/* Takes a source through a protobuf in memory, for tests and fuzz targets. A broken promise aborts. */
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include "proto/detect.h"
#include "proto/perf_proto.h"

static inline struct input_file *file_holding(struct span bytes)
{
	int fd = memfd_create("input", MFD_CLOEXEC);
	ssize_t written = write(fd, bytes.data, bytes.size);

	g_assert_cmpint(written, ==, bytes.size);
	return input_file_adopt(fd, NULL);
}

static inline enum proto_kind kind_of_bytes(struct span bytes)
{
	g_autoptr(InputFile) file = file_holding(bytes);

	return proto_detect(file);
}

/* NULL if the source fails. */
static inline GBytes *proto_of_source(struct source *source)
{
	g_autoptr(GError) error = NULL;
	struct record record;
	struct sink sink;

	sink_init(&sink, memfd_create("output", MFD_CLOEXEC));

	g_autoptr(Writer) writer = proto_writer_create(source->recording, &sink, NULL, NULL);

	source_rewind(source, PASS_ALL, NULL);
	while (source_next(source, &record, &error))
		g_assert_true(writer->ops->write(writer, &record, NULL));
	g_assert_true(writer->ops->finish(writer, NULL));
	sink_deinit(&sink);

	g_autoptr(InputFile) file = input_file_adopt(sink.fd, NULL);
	struct span bytes;

	if (error || !input_file_view(file, 0, file->size_bytes, &bytes, NULL))
		return NULL;
	return g_bytes_new(bytes.data, bytes.size);
}

static inline void check_same_bytes(GBytes *a, GBytes *b)
{
	g_assert_true(a && b ? g_bytes_equal(a, b) : a == b);
}

static inline void check_same_description(const struct recording *a, const struct recording *b)
{
	g_assert_true(a->big_endian == b->big_endian && a->pipe_mode == b->pipe_mode &&
		      a->compression == b->compression && a->altered == b->altered &&
		      a->event_desc_derived == b->event_desc_derived && a->events->len == b->events->len);
	for (size_t i = 0; i < a->events->len; i++) {
		const struct event *first = recording_event(a, i), *second = recording_event(b, i);

		g_assert_cmpstr(first->name, ==, second->name);
		g_assert_cmpmem(first->ids->data, first->ids->len * sizeof(uint64_t), second->ids->data,
				second->ids->len * sizeof(uint64_t));
		check_same_bytes(first->attr, second->attr);
		check_same_bytes(first->desc_attr, second->desc_attr);
		check_same_bytes(first->desc_ids, second->desc_ids);
		check_same_bytes(first->desc_name, second->desc_name);
	}
	for (size_t id = 0; id < FEATURE_ID_COUNT; id++)
		check_same_bytes(a->features[id].body, b->features[id].body);
}

static inline void check_same_records(struct source *a, struct source *b)
{
	GError *error = NULL;
	struct record first, second;

	source_rewind(a, PASS_ALL, NULL);
	while (source_next(a, &first, &error)) {
		bool more = source_next(b, &second, &error);

		g_assert_no_error(error);
		g_assert_true(more && first.type == second.type && first.misc == second.misc);
		g_assert_true(span_equal(first.body, second.body) &&
			      first.has_payload == second.has_payload &&
			      span_equal(first.payload, second.payload));
	}
	g_assert_false(source_next(b, &second, &error));
	g_assert_no_error(error);
}

/* False if the source itself fails. */
static inline bool check_proto_trip(struct source *source)
{
	g_autoptr(GBytes) proto = proto_of_source(source);
	GError *error = NULL;

	if (!proto)
		return false;
	g_assert_cmpint(kind_of_bytes(span_of_bytes(proto)), ==, PROTO_PERF_DATA);

	g_autoptr(Source) again = proto_reader_open(file_holding(span_of_bytes(proto)), NULL, &error);

	g_assert_no_error(error);
	check_same_description(source->recording, again->recording);
	check_same_records(source, again);
	return true;
}
