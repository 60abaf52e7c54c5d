#include "proto/event_parser.h"

#include "proto/row_wire.h"
#include "proto/sample_ids.h"

void event_parser_init(struct event_parser *parser, const struct recording *recording, bool own)
{
	*parser =
		(struct event_parser){ .recording = recording, .own = own, .codec = codec_create(recording) };
}

void event_parser_deinit(struct event_parser *parser)
{
	codec_destroy(parser->codec);
	record_bindings_deinit(&parser->bindings);
	arena_deinit(&parser->scratch);
}

bool event_parse_header(struct span message, struct record *record, GError **error)
{
	struct wire_field field;
	uint64_t type = 0, misc = 0;

	if (!wire_next_numbered(&message, PERF_EVENT_HEADER, &field) || field.type != WIRE_DELIMITED)
		return fail_malformed(error, "has no header");

	struct span header = field.bytes;

	while (wire_next(&header, &field)) {
		if (field.number == HEADER_TYPE)
			type = field.value;
		else if (field.number == HEADER_MISC)
			misc = field.value;
	}
	if (header.size > 0 || type > UINT32_MAX || misc > UINT16_MAX)
		return fail_malformed(error, "header: is damaged or out of range");
	*record = (struct record){ .type = type, .misc = misc };
	return true;
}

bool event_is_hollow(struct event_parser *parser, uint32_t type)
{
	if (parser->own || type == RECORD_FINISHED_ROUND || type == RECORD_FINISHED_INIT)
		return false;

	const struct record_kind *kind = record_kind_of(type);

	return !kind || record_bindings_get(&parser->bindings, kind)->number >= FIRST_OWN_FIELD;
}

static bool parse_opaque(struct span message, struct record *record, GError **error)
{
	uint32_t type = record->type;
	struct wire_field field;

	record->body = span_of_string("");
	while (wire_next(&message, &field)) {
		if (field.number == OPAQUE_BODY) {
			record->body = field.bytes;
		} else if (field.number == OPAQUE_PAYLOAD) {
			record->payload = field.bytes;
			record->has_payload = true;
		}
	}
	if (type == RECORD_COMPRESSED || type == RECORD_COMPRESSED2)
		return fail_malformed(error, "a record of this type is part of the container");
	if (record->has_payload && type != RECORD_AUXTRACE && type != RECORD_HEADER_TRACING_DATA)
		return fail_malformed(error, "payload: is set, but a record of this type has none");
	if (record->body.size > RECORD_MAX_BODY_BYTES)
		return fail(error, ERROR_LIMIT, "body: 64 KiB is the most that perf.data holds");
	return wire_check_end(message, error);
}

/* Protobuf cannot tell an empty list from none. */
static void expect_array(struct value *array, bool expected)
{
	array->present |= expected;
}

static void complete_sample(const struct event *event, struct value *cells)
{
	expect_array(&cells[CELL_CALLCHAIN], event->sample_type & SAMPLE_CALLCHAIN);
	expect_array(&cells[CELL_REGS_USER], cell_number_or(&cells[CELL_REGS_USER_ABI], 0));
	expect_array(&cells[CELL_REGS_INTR], cell_number_or(&cells[CELL_REGS_INTR_ABI], 0));
	if (!(event->branch_sample_type & BRANCH_HW_INDEX)) /* quipper writes one regardless. */
		cells[CELL_HW_IDX].present = false;
}

static bool parse_typed(struct event_parser *parser, const struct binding *binding, struct span message,
			struct record *record, GError **error)
{
	arena_reset(&parser->scratch);

	struct row row = row_create(binding->layout, &parser->scratch);
	bool is_sample = record->type == RECORD_SAMPLE;

	if (!row_get(binding, message, parser->recording->big_endian, &parser->scratch, row.cells, error))
		return false;
	if (record->type < RECORD_FIRST_USER_TYPE && parser->recording->events->len > 0) {
		struct id_cells ids = id_cells_of(row);

		record->event = id_cells_event(parser->recording, ids);
		id_cells_split(ids, record->event->sample_type);
		if (is_sample)
			complete_sample(record->event, row.cells);
	}
	/* Defaults would pad a sample's payloads and give it an hw_idx that it may not have had. */
	return codec_encode(parser->codec, row, is_sample && parser->own ? 0 : ENCODE_DEFAULTS, record,
			    error);
}

bool event_parse(struct event_parser *parser, struct span message, struct record *record, GError **error)
{
	const struct record_kind *kind = record_kind_of(record->type);
	const struct record_binding *bound = kind ? record_bindings_get(&parser->bindings, kind) : NULL;
	struct wire_field content = { 0 };
	struct wire_field field;

	while (wire_next(&message, &field))
		if (field.number == PERF_EVENT_OPAQUE || (bound && field.number == bound->number) ||
		    (field.number == PERF_EVENT_FORK && record->type == RECORD_EXIT)) /* as in old files */
			content = field;
	if (!wire_check_end(message, error))
		return false;
	if (content.number != PERF_EVENT_OPAQUE &&
	    (!bound || (!content.number && bound->number < FIRST_OWN_FIELD)))
		return fail_malformed(error, "has no content for its type");
	if (content.number == PERF_EVENT_OPAQUE
		    ? !parse_opaque(content.bytes, record, error)
		    : !parse_typed(parser, bound->binding, content.bytes, record, error))
		return false;
	record_attribute(parser->recording, record);
	return true;
}
