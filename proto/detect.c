#include "proto/detect.h"

#include "proto/perf_data.pb-c.h"
#include "proto/perf_fields.h"
#include "proto/pprof_fields.h"
#include "proto/profile.pb-c.h"
#include "proto/wire_file.h"

enum {
	MAX_INSPECTED_BYTES = 1 << 20, /* of one field; a larger one is taken on trust */
	FIELDS_AFTER_EVIDENCE = 16,
};

/* Ours open with format_version and then the container, however little of that is left. */
static bool has_our_opening(struct input_file *file)
{
	auto_buffer opening = { 0 };
	struct span start;

	wire_append_varint(&opening, TOP_FORMAT_VERSION << 3 | WIRE_VARINT);

	size_t version_at = opening.size;

	wire_append_varint(&opening, FORMAT_VERSION);
	wire_append_varint(&opening, TOP_CONTAINER << 3 | WIRE_DELIMITED);
	if (!input_file_view(file, 0, MIN(file->size_bytes, opening.size), &start, NULL))
		return false;
	if (start.size == opening.size) /* The reader has the message for a newer version. */
		opening.data[version_at] = start.data[version_at] & 0x7f;
	return start.size > 0 && memcmp(start.data, opening.data, start.size) == 0;
}

/* Whether the field has the wire type that the message gives it, if any, and so on inwards. */
static bool conforms(const ProtobufCMessageDescriptor *message, const struct wire_field *field)
{
	const ProtobufCFieldDescriptor *member =
		protobuf_c_message_descriptor_get_field(message, field->number);

	if (!member || member->type == PROTOBUF_C_TYPE_DOUBLE)
		return true;
	if (member->type < PROTOBUF_C_TYPE_STRING)
		return field->type == WIRE_VARINT ||
		       (field->type == WIRE_DELIMITED && member->label == PROTOBUF_C_LABEL_REPEATED);
	if (field->type != WIRE_DELIMITED)
		return false;
	if (member->type != PROTOBUF_C_TYPE_MESSAGE || !field->bytes.data)
		return true;

	struct span rest = field->bytes;
	struct wire_field inner;

	while (wire_next(&rest, &inner))
		if (!conforms(member->descriptor, &inner))
			return false;
	return rest.size == 0;
}

/* Whether the message has the field, and if `within` is not 0, that field of it too. */
static bool has_field(struct span message, uint32_t number, uint32_t within)
{
	struct wire_field field;

	return message.data && wire_next_numbered(&message, number, &field) &&
	       (!within || has_field(field.bytes, within, 0));
}

/* An attr, or a record whose header has a type. */
static bool is_perf_evidence(const struct wire_field *field)
{
	return (field->number == TOP_FILE_ATTRS && has_field(field->bytes, 1, 0)) ||
	       (field->number == TOP_EVENTS && has_field(field->bytes, PERF_EVENT_HEADER, HEADER_TYPE));
}

static bool has_no_field_above(struct span message, uint32_t number)
{
	struct wire_field field;

	while (wire_next(&message, &field))
		if (field.number > number)
			return false;
	return true;
}

/* A type with a name, or a sample with locations and values, and nothing that neither has. */
static bool is_pprof_evidence(const struct wire_field *field)
{
	if (!has_field(field->bytes, 1, 0))
		return false;
	if (field->number == PROFILE_SAMPLE)
		return has_field(field->bytes, 2, 0) && has_no_field_above(field->bytes, 3);
	return (field->number == PROFILE_SAMPLE_TYPE || field->number == PROFILE_PERIOD_TYPE) &&
	       has_no_field_above(field->bytes, 2);
}

/* The fields must conform up to one that is evidence, and for some more. A cut after it is for the reader. */
static bool looks_like(struct input_file *file, const ProtobufCMessageDescriptor *message,
		       bool (*is_evidence)(const struct wire_field *field))
{
	struct wire_file walk = { .file = file };
	g_autoptr(GError) error = NULL;
	struct wire_field field;
	size_t fields_since = 0;

	while (fields_since <= FIELDS_AFTER_EVIDENCE && wire_file_next(&walk, &field, &error)) {
		if (field.bytes.size <= MAX_INSPECTED_BYTES && !wire_file_load(&walk, &field, NULL))
			return false;
		if (!conforms(message, &field) ||
		    (!fields_since && !protobuf_c_message_descriptor_get_field(message, field.number)))
			return false;
		fields_since += fields_since || is_evidence(&field);
	}
	return fields_since > 0;
}

enum proto_kind proto_detect(struct input_file *file)
{
	if (has_our_opening(file) ||
	    looks_like(file, &perfconv__perf_data_proto__descriptor, is_perf_evidence))
		return PROTO_PERF_DATA;
	return looks_like(file, &perftools__profiles__profile__descriptor, is_pprof_evidence) ? PROTO_PPROF
											      : PROTO_NONE;
}
