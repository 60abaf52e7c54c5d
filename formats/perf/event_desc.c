#include "formats/perf/event_desc.h"

#include "formats/perf/features.h"

void event_append_ids(const struct recording *recording, const struct event *event, struct buffer *out)
{
	for (size_t i = 0; i < event->ids->len; i++)
		buffer_append_uint(out, 8, recording->big_endian, g_array_index(event->ids, uint64_t, i));
}

static GBytes *copy_if_different(struct span described, struct span actual)
{
	return span_equal(described, actual) ? NULL : g_bytes_new(described.data, described.size);
}

void event_desc_absorb(struct recording *recording)
{
	auto_arena arena = { 0 };
	struct row row;

	if (!feature_decode(recording, FEATURE_EVENT_DESC, &arena, &row, NULL) ||
	    recording->events->len == 0 || row_group_size(row, "entries") != recording->events->len)
		return;
	for (size_t i = 0; i < recording->events->len; i++) {
		struct event *event = recording_event(recording, i);
		struct row entry = row_group_item(row, "entries", i);
		const struct value *name = row_cell(entry, "name");
		auto_buffer ids = { 0 };

		event_append_ids(recording, event, &ids);
		event->name = g_strndup((const char *)name->bytes.data, name->bytes.size);
		event->desc_name =
			name->original.data ? g_bytes_new(name->original.data, name->original.size) : NULL;
		event->desc_attr = copy_if_different(row_bytes(entry, "attr"), span_of_bytes(event->attr));
		event->desc_ids = copy_if_different(row_bytes(entry, "ids"), buffer_span(&ids));
	}
	recording_set_feature(recording, FEATURE_EVENT_DESC, row_bytes(row, "tail"));
	recording->event_desc_derived = true;
}

void event_desc_derive(struct recording *recording)
{
	recording_set_feature(recording, FEATURE_EVENT_DESC, (struct span){ 0 });
	recording->event_desc_derived = true;
	for (size_t i = 0; i < recording->events->len; i++) {
		g_clear_pointer(&recording_event(recording, i)->desc_attr, g_bytes_unref);
		g_clear_pointer(&recording_event(recording, i)->desc_ids, g_bytes_unref);
	}
}

/* GBytes has no address for empty content, and an original with none would count as absent. */
static struct span stored_name(const struct event *event)
{
	struct span name = span_of_bytes(event->desc_name);

	return event->desc_name && !name.data ? span_of_string("") : name;
}

static bool append_event_desc(const struct recording *recording, struct buffer *out, GError **error)
{
	const struct layout *layout = feature_kind_of(FEATURE_EVENT_DESC)->layout;
	g_autoptr(Plan) plan = plan_create(layout, NULL, recording->big_endian);
	auto_arena arena = { 0 };
	struct row row = row_create(layout, &arena);

	row_set_number(row, "attr_size", 0);
	row_set_group(row, "entries", recording->events->len, &arena);
	row_set_bytes(row, "tail", span_of_bytes(recording->features[FEATURE_EVENT_DESC].body));
	for (size_t i = 0; i < recording->events->len; i++) {
		const struct event *event = recording_event(recording, i);
		struct row entry = row_group_item(row, "entries", i);
		struct span attr = span_of_bytes(event->desc_attr ?: event->attr);
		auto_buffer ids = { 0 };

		event_append_ids(recording, event, &ids);
		row_set_number(row, "attr_size", attr.size);
		row_set_bytes(entry, "attr", attr);
		row_set_bytes(entry, "ids",
			      event->desc_ids ? span_of_bytes(event->desc_ids)
					      : arena_copy(&arena, buffer_span(&ids)));
		row_set_bytes(entry, "name", span_of_string(event->name ?: ""));
		row_cell(entry, "name")->original = stored_name(event);
	}
	return plan_encode(plan, row.cells, recording->altered ? ENCODE_FRESH_PADDING : 0, out, NULL, error);
}

bool feature_append_body(const struct recording *recording, enum feature_id id, struct buffer *out,
			 GError **error)
{
	struct span body = span_of_bytes(recording->features[id].body);

	if (id == FEATURE_EVENT_DESC && recording->event_desc_derived)
		return append_event_desc(recording, out, error);
	buffer_append(out, body.data, body.size);
	return true;
}
