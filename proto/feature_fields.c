#include "proto/feature_fields.h"

#include "formats/layout/plan.h"
#include "formats/perf/features.h"
#include "proto/message.h"
#include "proto/perf_data.pb-c.h"
#include "proto/row_wire.h"

/* quipper refuses to write a perf.data if its mask names one of these and the content is missing. */
#define QUIPPER_FEATURES ((low_bits_mask(FEATURE_GROUP_DESC + 1) & ~BIT(0)) | BIT(FEATURE_HYBRID_TOPOLOGY))

/* quipper keeps a feature that is just numbers as a list of them, marked with the feature's id. */
enum number_list_field {
	NUMBER_LIST_TYPE = 1,
	NUMBER_LIST_DATA,
};

/* The top-level field with such a list for this feature, or 0. */
static enum top_field number_list_of(enum feature_id id)
{
	return id == FEATURE_NRCPUS ? TOP_UINT32_METADATA : id == FEATURE_TOTAL_MEM ? TOP_UINT64_METADATA : 0;
}

static void put_number_list(enum feature_id id, struct row row, struct buffer *out)
{
	size_t start = wire_open(out, number_list_of(id));

	wire_put_varint(out, NUMBER_LIST_TYPE, id);
	for (size_t i = 0; field_is_integer(&row.layout->fields[i]); i++)
		wire_put_varint(out, NUMBER_LIST_DATA, row.cells[i].number);
	wire_close(out, start);
}

static bool get_number_list(enum feature_id id, struct span fields, struct row row, GError **error)
{
	struct wire_field field;

	while (wire_next_numbered(&fields, number_list_of(id), &field)) {
		auto_arena arena = { 0 };
		/* The list of 32-bit numbers is the same on the wire. */
		const Perfconv__PerfUint64Metadata *list =
			message_get(&perfconv__perf_uint64_metadata__descriptor, &field, &arena, error);

		if (!list)
			return false;
		for (size_t i = 0;
		     list->type == id && i < list->n_data && field_is_integer(&row.layout->fields[i]); i++)
			row.cells[i] = value_of_number(list->data[i]);
	}
	return true;
}

static void put_whole_command_line(struct row cmdline, struct buffer *out)
{
	Perfconv__PerfDataProto top = PERFCONV__PERF_DATA_PROTO__INIT;
	Perfconv__StringMetadata strings = PERFCONV__STRING_METADATA__INIT;
	Perfconv__StringAndMd5sumPrefix whole = PERFCONV__STRING_AND_MD5SUM_PREFIX__INIT;
	g_autoptr(GString) text = g_string_new(NULL);

	for (size_t i = 0; i < row_group_size(cmdline, "entries"); i++) {
		struct span argument = row_bytes(row_group_item(cmdline, "entries", i), "arg");

		g_string_append(text, i ? " " : "");
		g_string_append_len(text, (const char *)argument.data, argument.size);
	}
	whole.value = text->str;
	whole.has_value_md5_prefix = true;
	whole.value_md5_prefix = md5_prefix(span_of_string(text->str));
	strings.perf_command_line_whole = &whole;
	top.string_metadata = &strings;
	message_append(out, &top.base);
}

static void put_content(const struct row_writer *writer, enum feature_id id, struct row row)
{
	g_autoptr(Binding) binding = binding_create_for_feature(id);

	row_put(writer, binding, row.cells);
	if (number_list_of(id))
		put_number_list(id, row, writer->out);
	if (id == FEATURE_CMDLINE)
		put_whole_command_line(row, writer->out);
}

static bool has_content(struct row row)
{
	for (size_t i = 0; i < row.layout->field_count; i++)
		if (row.cells[i].present)
			return true;
	return false;
}

/* Sets a known feature from its typed fields. If they are all absent, it must be `listed` to be set. */
static bool get_typed(struct recording *recording, enum feature_id id, struct span fields,
		      const Perfconv__Feature *listed, GError **error)
{
	auto_arena arena = { 0 };
	g_autoptr(Binding) binding = binding_create_for_feature(id);
	struct row row = row_create(binding->layout, &arena);

	if (!row_get(binding, fields, recording->big_endian, &arena, row.cells, error) ||
	    (number_list_of(id) && !get_number_list(id, fields, row, error)))
		return false;
	if (listed && listed->has_tail)
		row_set_bytes(row, "tail", span_of_binary(listed->tail));
	return !(listed || has_content(row)) || feature_encode(recording, id, row, ENCODE_DEFAULTS, error);
}

/* Its content is then in the events, and its body only what follows that. */
static bool is_derived(const struct recording *recording, enum feature_id id)
{
	return id == FEATURE_EVENT_DESC && recording->event_desc_derived;
}

/*
 * Returns whether the feature has typed fields. quipper's shapes cannot hold every oddity, so they are read
 * back into `trial`, and if that gives other bytes the section is carried as well.
 */
static bool put_feature(const struct recording *recording, enum feature_id id, struct recording *trial,
			struct buffer *out)
{
	auto_arena arena = { 0 };
	const struct row_writer writer = { out, recording->big_endian, { .arena = &arena } };
	struct span body = span_of_bytes(recording->features[id].body);
	Perfconv__Feature listed = PERFCONV__FEATURE__INIT;
	size_t start = out->size;
	struct row row;
	bool typed = feature_decode(recording, id, &arena, &row, NULL);

	listed.has_id = true;
	listed.id = id;
	if (is_derived(recording, id)) {
		listed.has_tail = body.size > 0;
		listed.tail = binary_of_span(body);
	} else if (typed) {
		put_content(&writer, id, row);
		listed.has_tail = row_cell(row, "tail")->present;
		listed.tail = binary_of_span(row_bytes(row, "tail"));

		struct span content = { out->data + start, out->size - start };

		listed.has_opaque = !get_typed(trial, id, content, &listed, NULL) ||
				    !span_equal(span_of_bytes(trial->features[id].body), body);
	} else {
		listed.has_opaque = true;
	}
	listed.opaque = binary_of_span(body);
	recording_set_feature(trial, id, body); /* A later feature may depend on it. */
	message_put(out, TOP_FEATURES, &listed.base);
	return typed;
}

void features_put(const struct recording *recording, struct buffer *out)
{
	g_autoptr(Recording) trial = recording_create();
	uint64_t mask = BIT(FEATURE_EVENT_DESC); /* which quipper makes from event_types */

	trial->big_endian = recording->big_endian;
	for (enum feature_id id = 0; id < FEATURE_ID_COUNT; id++)
		if (recording_has_feature(recording, id) && put_feature(recording, id, trial, out) && id < 64)
			mask |= BIT(id);
	wire_put_varint(out, TOP_METADATA_MASK, mask & QUIPPER_FEATURES);
}

static bool get_list(struct span fields, struct arena *arena, const Perfconv__Feature **listed,
		     GError **error)
{
	struct wire_field field;

	while (wire_next_numbered(&fields, TOP_FEATURES, &field)) {
		const Perfconv__Feature *feature =
			message_get(&perfconv__feature__descriptor, &field, arena, error);

		if (!feature)
			return false;
		if (feature->id >= FEATURE_ID_COUNT || listed[feature->id])
			return fail_malformed(error, "features: id %u is out of range or repeated",
					      feature->id);
		listed[feature->id] = feature;
	}
	return true;
}

/* In quipper's files a feature is there if its content is, and the mask tells of those that have none. */
static void list_marks(struct span fields, const Perfconv__Feature **listed)
{
	static const Perfconv__Feature mark = PERFCONV__FEATURE__INIT;
	struct wire_field field;

	if (!wire_next_numbered(&fields, TOP_METADATA_MASK, &field))
		return;
	if (field.type == WIRE_DELIMITED)
		wire_load_varint(field.bytes.data, field.bytes.data + field.bytes.size, &field.value);
	listed[FEATURE_BRANCH_STACK] = field.value & BIT(FEATURE_BRANCH_STACK) ? &mark : NULL;
	listed[FEATURE_STAT] = field.value & BIT(FEATURE_STAT) ? &mark : NULL;
}

bool features_get(struct recording *recording, struct span fields, bool own, GError **error)
{
	auto_arena arena = { 0 };
	const Perfconv__Feature *listed[FEATURE_ID_COUNT] = { 0 };

	if (!own)
		list_marks(fields, listed);
	else if (!get_list(fields, &arena, listed, error))
		return false;
	for (enum feature_id id = 0; id < FEATURE_ID_COUNT; id++) {
		const struct feature_kind *kind = feature_kind_of(id);

		if (listed[id] && is_derived(recording, id))
			recording_set_feature(recording, id, span_of_binary(listed[id]->tail));
		else if (listed[id] && (listed[id]->has_opaque || !kind))
			recording_set_feature(recording, id, span_of_binary(listed[id]->opaque));
		else if (kind && !get_typed(recording, id, fields, listed[id], error))
			return fail_within(error, "feature %s", kind->name);
	}
	return true;
}
