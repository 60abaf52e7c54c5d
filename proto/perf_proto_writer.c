/* Writes a PerfDataProto: the version, the description, each record as it comes, and their count. */
#include "formats/perf/codec.h"
#include "formats/raw/decoder.h"
#include "formats/util/sorted.h"
#include "proto/description.h"
#include "proto/message.h"
#include "proto/perf_data.pb-c.h"
#include "proto/perf_proto.h"
#include "proto/row_wire.h"
#include "proto/sample_ids.h"

/* An event or a feature that a pipe stream announced in a record of its own. */
struct announcement {
	uint64_t seq;
	Perfconv__StreamHeader header;
};

struct proto_writer {
	struct writer writer;
	const struct recording *recording;
	struct sink *sink;
	struct diagnostics *diagnostics;
	struct codec *codec;
	struct record_bindings bindings;
	uint64_t *sample_slots; /* by event: the few that its samples can fill */
	struct arena scratch;
	struct raw_decoders *raw_decoders;
	struct binding *profileme;
	GArray *announcements; /* by seq */
	size_t announced;
	uint64_t record_count;
	uint64_t event_count; /* those of the records that are in `events` */
};

static void add_announcement(GArray *announcements, uint64_t seq, uint16_t misc, bool is_feature,
			     uint32_t number)
{
	struct announcement announcement = { seq, PERFCONV__STREAM_HEADER__INIT };
	Perfconv__StreamHeader *header = &announcement.header;

	header->has_position = header->has_misc = true;
	header->misc = misc;
	header->has_feature_id = is_feature;
	header->has_attr_index = !is_feature;
	header->feature_id = header->attr_index = number;
	if (seq)
		g_array_append_val(announcements, announcement);
}

static int compare_announcements(const void *a, const void *b)
{
	const struct announcement *first = a, *second = b;

	return COMPARE(first->seq, second->seq);
}

static GArray *list_announcements(const struct recording *recording)
{
	GArray *list = g_array_new(false, false, sizeof(struct announcement));

	for (uint32_t i = 0; i < recording->events->len; i++)
		add_announcement(list, recording_event(recording, i)->seq,
				 recording_event(recording, i)->misc, false, i);
	for (enum feature_id id = 0; id < FEATURE_ID_COUNT; id++)
		add_announcement(list, recording->features[id].seq, recording->features[id].misc, true, id);
	g_array_sort(list, compare_announcements);
	return list;
}

static void announce_up_to(struct proto_writer *writer, uint64_t seq)
{
	for (; writer->announced < writer->announcements->len; writer->announced++) {
		struct announcement *next =
			&g_array_index(writer->announcements, struct announcement, writer->announced);

		if (next->seq > seq)
			return;
		next->header.position = writer->record_count;
		message_put(&writer->sink->pending, TOP_STREAM_HEADERS, &next->header.base);
	}
}

/* Opens the PerfEvent, in `events` if quipper can load it, and puts its header. */
static size_t open_event(struct proto_writer *writer, const struct record *record, bool loadable)
{
	struct buffer *out = &writer->sink->pending;
	size_t start = wire_open(out, loadable ? TOP_EVENTS : TOP_OTHER_EVENTS);
	size_t header = wire_open(out, PERF_EVENT_HEADER);

	wire_put_varint(out, HEADER_TYPE, record->type);
	wire_put_varint(out, HEADER_MISC, record->misc);
	wire_put_varint(out, HEADER_SIZE, RECORD_HEADER_BYTES + record->body.size);
	wire_close(out, header);
	if (loadable)
		writer->event_count++;
	else
		wire_put_varint(out, PERF_EVENT_POSITION, writer->event_count);
	return start;
}

static void put_opaque(struct proto_writer *writer, const struct record *record)
{
	struct buffer *out = &writer->sink->pending;
	size_t event = open_event(writer, record, false);
	size_t content = wire_open(out, PERF_EVENT_OPAQUE);

	wire_put_bytes(out, OPAQUE_BODY, record->body);
	if (record->has_payload)
		wire_put_bytes(out, OPAQUE_PAYLOAD, record->payload);
	wire_close(out, content);
	wire_close(out, event);
}

static void put_profileme(struct proto_writer *writer, const struct row_writer *rows, struct span payload)
{
	const struct raw_decoder *decoder = raw_decoder_of(writer->raw_decoders, rows->context.event);

	if (!decoder || decoder->format != &profileme_format)
		return;
	if (!writer->profileme)
		writer->profileme = binding_create(decoder->layout, &perfconv__profile_me__descriptor);

	struct row decoded = row_create(decoder->layout, &writer->scratch);

	if (raw_decode(decoder, payload, decoded.cells, &writer->scratch)) {
		size_t start = wire_open(rows->out, SAMPLE_EVENT_PROFILEME);

		row_put(rows, writer->profileme, decoded.cells);
		wire_close(rows->out, start);
	}
	arena_reset(&writer->scratch);
}

static void put_sample(struct proto_writer *writer, const struct row_writer *rows,
		       const struct binding *binding, struct row row)
{
	const struct event *event = rows->context.event;
	uint64_t *slots = &writer->sample_slots[event->index];

	if (G_UNLIKELY(!*slots)) /* The id may stand for the identifier. */
		*slots = binding_slots_in_plan(binding, codec_sample_plan(writer->codec, event), CELL_ID);
	row_put_slots(rows, binding, *slots, row.cells);
	if (row.cells[CELL_RAW].present)
		put_profileme(writer, rows, row.cells[CELL_RAW].bytes);
}

static bool quipper_can_load(const struct record *record, const struct record_binding *bound)
{
	return (bound->number < FIRST_OWN_FIELD || record->type == RECORD_FINISHED_ROUND) &&
	       record->body.size <= RECORD_MAX_BODY_BYTES && !record->unattributed;
}

static uint64_t timestamp_of(const struct record *record, struct row row)
{
	if (record->type == RECORD_SAMPLE)
		return cell_number_or(&row.cells[CELL_TIME], 0);
	return record_has_trailer(record->type) ? cell_number_or(row_trailer(row, TRAILER_TIME), 0) : 0;
}

static void put_typed(struct proto_writer *writer, const struct record *record, struct row row)
{
	struct buffer *out = &writer->sink->pending;
	const struct row_writer rows = { out,
					 writer->recording->big_endian,
					 { &writer->scratch, record->event, record->misc } };
	const struct record_binding *bound =
		record_bindings_get(&writer->bindings, record_kind_of(record->type));
	size_t event = open_event(writer, record, quipper_can_load(record, bound));

	if (record->body.size > 0 || bound->number < FIRST_OWN_FIELD) {
		size_t content = wire_open(out, bound->number);

		if (record->type == RECORD_SAMPLE)
			put_sample(writer, &rows, bound->binding, row);
		else
			row_put(&rows, bound->binding, row.cells);
		wire_close(out, content);
	}
	wire_put_varint(out, PERF_EVENT_TIMESTAMP, timestamp_of(record, row));
	wire_close(out, event);
}

static void put_kernel_record(struct proto_writer *writer, const struct record *record, struct row row)
{
	struct id_cells ids = id_cells_of(row);
	bool had_id = ids.id->present;

	/* A reader has only the ids to choose the layout by. They mislead it if the events disagree on their
	 * place. */
	if (id_cells_event(writer->recording, ids) != record->event) {
		put_opaque(writer, record);
		return;
	}
	id_cells_merge(ids);
	put_typed(writer, record, row);
	ids.id->present = had_id; /* The codec relies on absent cells staying so. */
}

static bool write_record(struct writer *base, const struct record *record, GError **error)
{
	struct proto_writer *writer = (struct proto_writer *)base;
	struct row row;

	announce_up_to(writer, record->seq);
	if (!codec_decode(writer->codec, record, &row, NULL))
		put_opaque(writer, record);
	else if (record->type < RECORD_FIRST_USER_TYPE)
		put_kernel_record(writer, record, row);
	else
		put_typed(writer, record, row);
	writer->record_count++;
	return sink_flush_if_full(writer->sink, error);
}

static bool finish(struct writer *base, GError **error)
{
	struct proto_writer *writer = (struct proto_writer *)base;

	announce_up_to(writer, UINT64_MAX);
	wire_put_varint(&writer->sink->pending, TOP_RECORD_COUNT, writer->record_count);
	diagnostics_add(
		writer->diagnostics, "large_protobuf", sink_offset(writer->sink) > INT32_MAX,
		"the protobuf is larger than 2 GiB: perfconv reads it, but protobuf libraries refuse to "
		"parse it whole; --time or --pid makes smaller ones");
	return sink_flush(writer->sink, error);
}

static void destroy(struct writer *base)
{
	struct proto_writer *writer = (struct proto_writer *)base;

	codec_destroy(writer->codec);
	record_bindings_deinit(&writer->bindings);
	g_free(writer->sample_slots);
	arena_deinit(&writer->scratch);
	raw_decoders_destroy(writer->raw_decoders);
	binding_destroy(writer->profileme);
	g_array_unref(writer->announcements);
	g_free(writer);
}

struct writer *proto_writer_create(const struct recording *recording, struct sink *sink,
				   struct diagnostics *diagnostics, GError **error)
{
	static const struct writer_ops ops = { .write = write_record, .finish = finish, .destroy = destroy };
	struct proto_writer *writer = g_new(struct proto_writer, 1);
	g_autoptr(Writer) base = &writer->writer;

	*writer = (struct proto_writer){
		.writer.ops = &ops,
		.recording = recording,
		.sink = sink,
		.diagnostics = diagnostics,
		.codec = codec_create(recording),
		.sample_slots = g_new0(uint64_t, recording->events->len),
		.raw_decoders = raw_decoders_create(recording, NULL),
		.announcements = list_announcements(recording),
	};
	wire_put_varint(&sink->pending, TOP_FORMAT_VERSION, FORMAT_VERSION);
	description_put(recording, &sink->pending);
	return sink_flush_if_full(sink, error) ? g_steal_pointer(&base) : NULL;
}
