#include "tests/support/builder.h"

#include <fcntl.h>
#include <unistd.h>

#include "formats/perf/event_desc.h"
#include "formats/perf/features.h"
#include "formats/perf/sample.h"
#include "formats/perf/writer.h"

static bool builder_rewind(struct source *source, enum pass pass G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
	((struct builder *)source)->next = 0;
	return true;
}

static bool builder_next(struct source *source, struct record *record, GError **error G_GNUC_UNUSED)
{
	struct builder *builder = (struct builder *)source;

	if (builder->next == builder->records->len)
		return false;
	*record = g_array_index(builder->records, struct record, builder->next++);
	return true;
}

static void builder_destroy(struct source *source)
{
	struct builder *builder = (struct builder *)source;

	codec_destroy(builder->codec);
	arena_deinit(&builder->arena);
	g_array_unref(builder->records);
	recording_destroy(source->recording);
	g_free(builder);
}

struct builder *builder_create(bool big_endian)
{
	static const struct source_ops ops = { .rewind = builder_rewind,
					       .next = builder_next,
					       .destroy = builder_destroy };
	struct builder *builder = g_new0(struct builder, 1);

	builder->source = (struct source){ .ops = &ops, .recording = recording_create() };
	builder->source.recording->big_endian = big_endian;
	builder->codec = codec_create(builder->source.recording);
	builder->records = g_array_new(false, false, sizeof(struct record));
	return builder;
}

void row_apply(struct row row, const struct setting *settings)
{
	for (const struct setting *setting = settings; setting && setting->name; setting++)
		if (setting->text || setting->bytes.data)
			row_set_bytes(row, setting->name,
				      setting->text ? span_of_string(setting->text) : setting->bytes);
		else
			row_set_number(row, setting->name, setting->number);
}

struct event *builder_add_event(struct builder *builder, const char *name, const struct setting *attr)
{
	struct recording *recording = builder->source.recording;
	struct row row = row_create(&attr_layout, &builder->arena);
	uint64_t id = 100 + recording->events->len;
	auto_buffer bytes = { 0 };
	GError *error = NULL;

	row_apply(row, SETTINGS({ "type", .number = EVENT_SOFTWARE }, { "config", .number = 0 },
				{ "size", .number = 128 }));
	row_apply(row, attr);
	attr_encode(recording, row, ENCODE_DEFAULTS, &bytes, &error);
	g_assert_no_error(error);

	struct event *event = recording_add_event(recording, buffer_span(&bytes), &error);

	g_assert_no_error(error);
	event->name = g_strdup(name);
	g_array_append_val(event->ids, id);
	event_desc_derive(recording);
	recording_prepare(recording);
	return event;
}

struct row builder_row(struct builder *builder, uint32_t type, const struct setting *settings)
{
	struct row row = row_create(record_kind_of(type)->layout, &builder->arena);

	row_apply(row, settings);
	return row;
}

void builder_add_encoded(struct builder *builder, struct record record)
{
	record.seq = builder->records->len + 1;
	record.body = arena_copy(&builder->arena, record.body);
	record.payload = arena_copy(&builder->arena, record.payload);
	record_attribute(builder->source.recording, &record);
	g_array_append_val(builder->records, record);
}

void builder_add_row(struct builder *builder, uint32_t type, uint16_t misc, const struct event *event,
		     struct row row)
{
	struct record record = { .type = type, .misc = misc, .event = event };
	GError *error = NULL;

	if (event)
		row_default_ids(row, type, event);
	codec_encode(builder->codec, row, ENCODE_DEFAULTS, &record, &error);
	g_assert_no_error(error);
	builder_add_encoded(builder, record);
}

void builder_add(struct builder *builder, uint32_t type, uint16_t misc, const struct event *event,
		 const struct setting *settings)
{
	builder_add_row(builder, type, misc, event, builder_row(builder, type, settings));
}

void builder_set_feature(struct builder *builder, enum feature_id id, const struct setting *settings)
{
	struct row row = row_create(feature_kind_of(id)->layout, &builder->arena);
	GError *error = NULL;

	row_apply(row, settings);
	feature_encode(builder->source.recording, id, row, ENCODE_DEFAULTS, &error);
	g_assert_no_error(error);
}

void builder_write(struct builder *builder, const char *path)
{
	GError *error = NULL;
	struct sink sink;

	sink_init(&sink, open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));

	g_autoptr(Writer) writer = perf_writer_create(builder->source.recording, &sink, NULL, &error);

	for (size_t i = 0; !error && i < builder->records->len; i++)
		writer->ops->write(writer, &g_array_index(builder->records, struct record, i), &error);
	g_assert_no_error(error);
	writer->ops->finish(writer, &error);
	g_assert_no_error(error);
	close(sink.fd);
	sink_deinit(&sink);
}
