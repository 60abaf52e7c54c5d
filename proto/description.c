#include "proto/description.h"

#include "formats/layout/plan.h"
#include "formats/perf/event_desc.h"
#include "proto/feature_fields.h"
#include "proto/message.h"
#include "proto/perf_data.pb-c.h"
#include "proto/row_wire.h"

/* The longest attr that a HEADER_ATTR record could hold. */
#define MAX_ATTR_BYTES RECORD_MAX_BODY_BYTES

static void put_container(const struct recording *recording, struct buffer *out)
{
	Perfconv__Container container = PERFCONV__CONTAINER__INIT;

	container.has_big_endian = container.big_endian = recording->big_endian;
	container.has_pipe_mode = container.pipe_mode = recording->pipe_mode;
	container.has_altered = container.altered = recording->altered;
	container.has_event_desc_derived = container.event_desc_derived = recording->event_desc_derived;
	container.has_compression = recording->compression != 0;
	container.compression = recording->compression;
	message_put(out, TOP_CONTAINER, &container.base);
}

static bool get_container(struct recording *recording, const struct wire_field *field, GError **error)
{
	auto_arena arena = { 0 };
	const Perfconv__Container *container =
		message_get(&perfconv__container__descriptor, field, &arena, error);

	if (!container)
		return false;
	if (container->compression && container->compression != RECORD_COMPRESSED &&
	    container->compression != RECORD_COMPRESSED2)
		return fail_malformed(error, "container: compression %u is unknown", container->compression);
	recording->big_endian = container->big_endian;
	recording->pipe_mode = container->pipe_mode;
	recording->compression = container->compression;
	recording->altered = container->altered;
	recording->event_desc_derived = container->event_desc_derived;
	return true;
}

static void put_event(const struct recording *recording, const struct binding *binding,
		      const struct event *event, struct buffer *out)
{
	auto_arena arena = { 0 };
	const struct row_writer writer = { out, recording->big_endian, { .arena = &arena } };
	Perfconv__PerfFileAttr rest = PERFCONV__PERF_FILE_ATTR__INIT;
	Perfconv__PerfEventType type = PERFCONV__PERF_EVENT_TYPE__INIT;
	size_t start = wire_open(out, TOP_FILE_ATTRS);

	row_put(&writer, binding, event_attr(recording, event, &arena).cells);
	rest.n_ids = event->ids->len;
	rest.ids = (uint64_t *)event->ids->data;
	rest.has_desc_attr = event->desc_attr != NULL;
	rest.desc_attr = binary_of_span(span_of_bytes(event->desc_attr));
	rest.has_desc_ids = event->desc_ids != NULL;
	rest.desc_ids = binary_of_span(span_of_bytes(event->desc_ids));
	rest.has_desc_name = event->desc_name != NULL;
	rest.desc_name = binary_of_span(span_of_bytes(event->desc_name));
	message_append(out, &rest.base);
	wire_close(out, start);

	type.has_id = true;
	type.id = event->config;
	type.name = event->name;
	type.has_name_md5_prefix = event->name != NULL;
	type.name_md5_prefix = md5_prefix(span_of_string(event->name ?: ""));
	message_put(out, TOP_EVENT_TYPES, &type.base);
}

static GBytes *copy_if(bool present, ProtobufCBinaryData bytes)
{
	return present ? g_bytes_new(bytes.data, bytes.len) : NULL;
}

static bool get_event(struct recording *recording, const struct binding *binding,
		      const struct wire_field *field, GError **error)
{
	auto_arena arena = { 0 };
	auto_buffer attr = { 0 };
	struct row row = row_create(&attr_layout, &arena);
	const Perfconv__PerfFileAttr *rest =
		message_get(&perfconv__perf_file_attr__descriptor, field, &arena, error);

	if (!rest || !row_get(binding, field->bytes, recording->big_endian, &arena, row.cells, error))
		return false;
	if (!rest->attr)
		return fail_malformed(error, "has no attr");
	/* To quipper, as to any protobuf library, a number that is not set is 0. */
	row_set_number(row, "type", row_number(row, "type"));
	row_set_number(row, "config", row_number(row, "config"));
	if (!attr_encode(recording, row, ENCODE_DEFAULTS, &attr, error))
		return false;
	if (attr.size > MAX_ATTR_BYTES)
		return fail(error, ERROR_LIMIT, "the attr is longer than 64 KiB");

	struct event *event = recording_add_event(recording, buffer_span(&attr), error);

	if (!event)
		return false;
	g_array_append_vals(event->ids, rest->ids, rest->n_ids);
	event->desc_attr = copy_if(rest->has_desc_attr, rest->desc_attr);
	event->desc_ids = copy_if(rest->has_desc_ids, rest->desc_ids);
	event->desc_name = copy_if(rest->has_desc_name, rest->desc_name);
	return true;
}

static bool get_events(struct recording *recording, struct span fields, GError **error)
{
	g_autoptr(Binding) binding = binding_create_for_attr();
	struct wire_field field;

	while (wire_next_numbered(&fields, TOP_FILE_ATTRS, &field))
		if (!get_event(recording, binding, &field, error))
			return fail_within(error, "file_attrs item %u", recording->events->len);
	return true;
}

static bool get_names(struct recording *recording, struct span fields, bool own, GError **error)
{
	struct wire_field field;

	for (size_t i = 0; i < recording->events->len && wire_next_numbered(&fields, TOP_EVENT_TYPES, &field);
	     i++) {
		auto_arena arena = { 0 };
		struct event *event = recording_event(recording, i);
		const Perfconv__PerfEventType *type =
			message_get(&perfconv__perf_event_type__descriptor, &field, &arena, error);

		if (!type)
			return false;
		/* Old versions of quipper copied a list that need not be in the order of the attrs. */
		if (type->name && (own || (type->name[0] && type->id == event->config)))
			event->name = g_utf8_make_valid(type->name, -1);
	}
	return true;
}

void description_put(const struct recording *recording, struct buffer *out)
{
	g_autoptr(Binding) binding = binding_create_for_attr();

	put_container(recording, out);
	for (size_t i = 0; i < recording->events->len; i++)
		put_event(recording, binding, recording_event(recording, i), out);
	features_put(recording, out);
}

bool description_get(struct recording *recording, struct span fields, bool own, GError **error)
{
	struct span rest = fields;
	struct wire_field container;

	if (own && wire_next_numbered(&rest, TOP_CONTAINER, &container) &&
	    !get_container(recording, &container, error))
		return false;
	if (!get_events(recording, fields, error) || !get_names(recording, fields, own, error) ||
	    !features_get(recording, fields, own, error))
		return false;
	if (!own) {
		recording->altered = true;
		event_desc_derive(recording);
	}
	recording->event_desc_derived &= recording_has_feature(recording, FEATURE_EVENT_DESC);
	recording_prepare(recording);
	return true;
}
