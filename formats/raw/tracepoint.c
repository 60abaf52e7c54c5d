/* Tracepoint payloads: a column for each field that the format text in the recording declares. */
#include "formats/raw/format.h"
#include "formats/raw/tracepoint_text.h"
#include "formats/raw/tracing_data.h"
#include "formats/util/json_array.h"
#include "formats/util/text.h"

/* Linux has some 2,500. SQLite's time to create a view grows with their number. */
#define MAX_TRACEPOINTS 4096

struct tracepoint {
	const struct tracepoint_field *fields; /* one for each column */
	size_t fixed_size;
	bool big_endian;
};

static uint64_t load_integer(const struct tracepoint_field *field, const uint8_t *from, bool big_endian)
{
	uint64_t number = load_uint(from, field->width, big_endian);

	return field->is_signed ? (uint64_t)sign_extend(number, field->width) : number;
}

/* False if a dynamic field points outside the payload. */
static bool locate(const struct tracepoint_field *field, struct span payload, bool big_endian,
		   struct span *bytes)
{
	size_t offset = field->offset;
	size_t size = field->place == PLACE_REST ? payload.size - offset : field->size;

	if (field->place >= PLACE_DATA_LOC) {
		uint32_t location = load_uint(payload.data + offset, 4, big_endian);

		offset = (location & UINT16_MAX) + (field->place == PLACE_REL_LOC ? offset + 4 : 0);
		size = location >> 16;
	}
	if (offset + size > payload.size)
		return false;
	*bytes = (struct span){ payload.data + offset, size };
	return true;
}

static bool decode(const struct raw_decoder *decoder, struct span payload, struct value *cells,
		   struct arena *arena)
{
	const struct tracepoint *tracepoint = decoder->private;
	/* Real fields do not overlap. Ones that did could turn one sample into a hundred megabytes. */
	size_t unclaimed = payload.size;

	if (payload.size < tracepoint->fixed_size)
		return false;
	for (size_t i = 0; i < decoder->layout->field_count; i++) {
		const struct tracepoint_field *field = &tracepoint->fields[i];
		struct span bytes;

		if (field->form == FORM_INTEGER) {
			cell_set_number(&cells[i], load_integer(field, payload.data + field->offset,
								tracepoint->big_endian));
			continue;
		}
		if (!locate(field, payload, tracepoint->big_endian, &bytes) || bytes.size > unclaimed) {
			cells[i] = (struct value){ 0 };
			continue;
		}
		unclaimed -= bytes.size;
		if (field->form == FORM_STRING)
			bytes = text_make_valid(span_until_nul(bytes), arena);
		else if (field->form == FORM_ARRAY)
			bytes = json_array_of(bytes, field->width, tracepoint->big_endian, field->is_signed,
					      arena);
		cell_set_bytes(&cells[i], bytes);
	}
	return true;
}

/* A set of SQL names, in which the case of ASCII letters does not count. */
static GHashTable *names_create(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static bool names_take(GHashTable *taken, const char *name)
{
	return g_hash_table_add(taken, g_ascii_strdown(name, -1));
}

static const char *keep(const char *text, struct arena *arena)
{
	return (const char *)arena_copy(arena, span_of_string(text)).data;
}

/* The first of NAME, NAME_2, NAME_3, ... that is free. */
static const char *names_take_numbered(GHashTable *taken, const char *name, struct arena *arena)
{
	g_autoptr(GString) candidate = g_string_new(name);

	for (unsigned number = 2; !names_take(taken, candidate->str); number++)
		g_string_printf(candidate, "%s_%u", name, number);
	return keep(candidate->str, arena);
}

static void name_columns(const struct tracepoint_field *fields, struct field *columns, size_t count,
			 struct arena *arena)
{
	/* The sample's own columns, and the two names that SQLite will not give a column of a view. */
	static const char *const reserved[] = { "seq", "time", "cpu", "tid", "true", "false" };
	g_autoptr(GHashTable) taken = names_create();

	for (size_t i = 0; i < G_N_ELEMENTS(reserved); i++)
		names_take(taken, reserved[i]);
	/* Renaming comes second, so that it cannot take the name of a later field. */
	for (size_t i = 0; i < count; i++) {
		g_autofree char *name = tracepoint_dup_name(fields[i].name);

		columns[i].name = names_take(taken, name) ? keep(name, arena) : NULL;
	}
	for (size_t i = 0; i < count; i++) {
		if (columns[i].name)
			continue;

		g_autofree char *name = tracepoint_dup_name(fields[i].name);
		g_autofree char *renamed = g_strconcat("field_", name, NULL);

		columns[i].name = names_take_numbered(taken, renamed, arena);
	}
}

static enum field_kind column_kind(const struct tracepoint_field *field)
{
	if (field->form == FORM_INTEGER)
		return field->is_signed ? FIELD_SINT : FIELD_UINT;
	return field->form == FORM_BYTES ? FIELD_BYTES : FIELD_TEXT;
}

static bool is_common(const struct tracepoint_field *field)
{
	return field->name.size > strlen("common_") &&
	       memcmp(field->name.data, "common_", strlen("common_")) == 0;
}

/* Copies the event's own fields, then the common ones but for common_type, which is the event's config. */
static size_t order_fields(const GArray *declared, struct tracepoint_field *ordered)
{
	size_t count = 0;

	for (int common = 0; common <= 1; common++) {
		for (size_t i = 0; i < declared->len; i++) {
			const struct tracepoint_field *field =
				&g_array_index(declared, struct tracepoint_field, i);

			if (is_common(field) == common &&
			    !span_equal(field->name, span_of_string("common_type")))
				ordered[count++] = *field;
		}
	}
	return count;
}

/* What attaching keeps from one event to the next. */
struct attachment {
	struct raw_decoders *decoders;
	struct diagnostics *diagnostics;
	const struct tracing_data *data;
	GHashTable *table_names;
};

static const struct raw_decoder *add_decoder(struct attachment *attachment, const char *table_name,
					     const GArray *declared)
{
	struct arena *arena = raw_decoders_arena(attachment->decoders);
	struct tracepoint_field *fields = arena_alloc(arena, declared->len * sizeof(*fields));
	size_t count = order_fields(declared, fields);
	struct field *columns = arena_alloc(arena, count * sizeof(*columns));
	struct tracepoint *tracepoint = arena_alloc(arena, sizeof(*tracepoint));
	struct layout *layout = arena_alloc(arena, sizeof(*layout));

	*tracepoint = (struct tracepoint){ .fields = fields, .big_endian = attachment->data->big_endian };
	for (size_t i = 0; i < count; i++) {
		g_autofree char *declaration = tracepoint_dup_name(fields[i].declaration);

		columns[i] =
			(struct field){ .doc = keep(declaration, arena), .kind = column_kind(&fields[i]) };
		tracepoint->fixed_size =
			MAX(tracepoint->fixed_size, (size_t)fields[i].offset + fields[i].size);
	}
	name_columns(fields, columns, count, arena);
	*layout = (struct layout){ names_take_numbered(attachment->table_names, table_name, arena),
				   "Samples of a tracepoint", columns, count };
	return raw_decoders_add(attachment->decoders, &tracepoint_format, layout, tracepoint);
}

/* NULL, with a diagnostic, if the text cannot be used. */
static const struct raw_decoder *describe(struct attachment *attachment, const struct tracepoint_text *text)
{
	if (g_hash_table_size(attachment->table_names) == MAX_TRACEPOINTS) {
		diagnostics_add(attachment->diagnostics, "tracepoints_not_decoded", 1,
				"tracepoints after the first %d were not decoded", MAX_TRACEPOINTS);
		return NULL;
	}

	g_autoptr(GError) error = NULL;
	g_autoptr(GArray) fields = tracepoint_text_fields(text->text, attachment->data->long_size, &error);
	g_autofree char *system = tracepoint_dup_name(text->system);
	g_autofree char *name = tracepoint_dup_name(text->name);
	g_autofree char *table_name = g_strconcat("tp_", system, "_", name, NULL);

	if (fields)
		return add_decoder(attachment, table_name, fields);
	diagnostics_add(attachment->diagnostics, "tracepoints_not_decoded", 1,
			"%s:%s was not decoded: its format: %s", system, name, error->message);
	return NULL;
}

static void attach(struct raw_decoders *decoders, const struct recording *recording,
		   struct diagnostics *diagnostics)
{
	g_autoptr(GError) damage = NULL;
	auto_tracing_data data;
	g_autoptr(GHashTable) table_names = names_create();
	g_autoptr(GHashTable) texts_by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
	g_autoptr(GHashTable) decoders_by_text = g_hash_table_new(NULL, NULL);
	struct attachment attachment = { decoders, diagnostics, &data, table_names };
	uint64_t undescribed = 0;

	tracing_data_init(&data, span_of_bytes(recording->tracing_data), &damage);
	/* Backwards, so that the first text of an ID wins. */
	for (size_t i = data.tracepoints->len; i--;) {
		struct tracepoint_text *text = &g_array_index(data.tracepoints, struct tracepoint_text, i);

		g_hash_table_insert(texts_by_id, &text->id, text);
	}
	for (size_t i = 0; i < recording->events->len; i++) {
		const struct event *event = recording_event(recording, i);
		struct tracepoint_text *text = g_hash_table_lookup(texts_by_id, &event->config);

		if (!event_has_payloads(event, EVENT_TRACEPOINT))
			continue;
		if (!text) {
			undescribed++;
			continue;
		}
		if (!g_hash_table_contains(decoders_by_text, text))
			g_hash_table_insert(decoders_by_text, text, (void *)describe(&attachment, text));
		raw_decoders_assign(decoders, event, g_hash_table_lookup(decoders_by_text, text));
	}
	if (damage && recording->tracing_data)
		diagnostics_add(diagnostics, "tracepoints_not_decoded", undescribed,
				"tracepoints were not decoded, since the tracing data is damaged: %s",
				damage->message);
	else
		diagnostics_add(diagnostics, "tracepoints_not_decoded", undescribed,
				"tracepoints were not decoded, since the recording lacks their formats");
}

const struct raw_format tracepoint_format = { .attach = attach, .decode = decode };
