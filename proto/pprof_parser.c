/* Fields come in any order and refer to each other, so the file is walked once for each level of reference.
 */
#include "proto/pprof_parser.h"

#include "formats/symbols/demangle.h"
#include "proto/id_map.h"
#include "proto/message.h"
#include "proto/pprof_fields.h"
#include "proto/profile.pb-c.h"
#include "proto/wire_file.h"

#define MAX_LABELS 4096

struct parser {
	struct pprof *pprof;
	GArray *strings; /* uint32_t string id, by index in the table */
	struct id_map mappings;
	struct id_map functions;
	struct id_map locations;
	struct id_map plain_names; /* by string id */
	uint64_t last_spare_address;
	uint64_t numbers_seen; /* a bit for each field */
	size_t header_bytes;
	struct arena scratch;
	GError **error;
};

static bool get_string(const struct parser *parser, uint64_t index, uint32_t *id)
{
	if (index >= parser->strings->len)
		return fail_malformed(parser->error, "string %" PRIu64 " is not in the table of %u", index,
				      parser->strings->len);
	*id = g_array_index(parser->strings, uint32_t, index);
	return true;
}

static void *unpack(struct parser *parser, const ProtobufCMessageDescriptor *type,
		    const struct wire_field *field)
{
	arena_reset(&parser->scratch);
	return message_get(type, field, &parser->scratch, parser->error);
}

static bool parse_string(struct parser *parser, const struct wire_field *field)
{
	uint32_t id = profile_add_string(parser->pprof->profile, field->bytes);

	g_array_append_val(parser->strings, id);
	return parser->strings->len > 1 || id == 0 ||
	       fail_malformed(parser->error, "the first string is not empty");
}

static bool get_value_type(struct parser *parser, const struct wire_field *field,
			   struct pprof_value_type *out)
{
	const Perftools__Profiles__ValueType *type =
		unpack(parser, &perftools__profiles__value_type__descriptor, field);

	return type && get_string(parser, type->type, &out->type) &&
	       get_string(parser, type->unit, &out->unit);
}

static bool parse_sample_type(struct parser *parser, const struct wire_field *field)
{
	struct pprof_value_type type;

	if (parser->pprof->types->len == MAX_EVENTS)
		return fail(parser->error, ERROR_LIMIT, "more than %u sample types", MAX_EVENTS);
	if (!get_value_type(parser, field, &type))
		return false;
	g_array_append_val(parser->pprof->types, type);
	return true;
}

static bool parse_mapping(struct parser *parser, const struct wire_field *field)
{
	const Perftools__Profiles__Mapping *from =
		unpack(parser, &perftools__profiles__mapping__descriptor, field);
	struct profile *profile = parser->pprof->profile;
	struct profile_mapping mapping = { 0 };

	if (!from || !get_string(parser, from->filename, &mapping.path) ||
	    !get_string(parser, from->build_id, &mapping.build_id))
		return false;
	mapping.start = from->memory_start;
	mapping.limit = from->memory_limit;
	mapping.file_offset = from->file_offset;
	mapping.flags = (profile->mappings->len == 0 ? MAPPING_MAIN : 0) |
			(from->has_functions ? MAPPING_HAS_FUNCTIONS : 0) |
			(from->has_filenames || from->has_line_numbers ? MAPPING_HAS_LINES : 0);
	return id_map_add(&parser->mappings, from->id, profile_add_mapping(profile, mapping), parser->error);
}

/* Each name is demangled once, however many functions have it. */
static uint32_t demangled(struct parser *parser, uint32_t name)
{
	struct profile *profile = parser->pprof->profile;
	uint32_t plain = id_map_find(&parser->plain_names, name);

	if (plain || !name)
		return plain;

	struct demangler demangler = { 0 };
	const char *mangled = profile_string(profile, name);
	const char *text = demangle(&demangler, mangled);

	plain = text == mangled ? name : profile_add_string(profile, span_of_string(text));
	demangler_deinit(&demangler);
	id_map_add(&parser->plain_names, name, plain, NULL);
	return plain;
}

static uint32_t line_number(int64_t number)
{
	return number > 0 && number <= UINT32_MAX ? number : 0;
}

static bool parse_function(struct parser *parser, const struct wire_field *field)
{
	const Perftools__Profiles__Function *from =
		unpack(parser, &perftools__profiles__function__descriptor, field);
	struct profile *profile = parser->pprof->profile;
	struct profile_function function;

	if (!from || !get_string(parser, from->name, &function.name) ||
	    !get_string(parser, from->system_name, &function.system_name) ||
	    !get_string(parser, from->filename, &function.file))
		return false;
	function.start_line = line_number(from->start_line);
	if (!function.name || function.name == function.system_name) /* as pprof does on loading */
		function.name = demangled(parser, function.system_name);
	return id_map_add(&parser->functions, from->id, profile_add_function(profile, function),
			  parser->error);
}

/*
 * The model tells locations apart by address, and profiles of interpreted code have none. A location whose
 * address is taken by other frames gets the lowest one that is free.
 */
static uint32_t add_location(struct parser *parser, uint32_t mapping, uint64_t address,
			     const struct profile_frame *frames, size_t count)
{
	struct profile *profile = parser->pprof->profile;
	uint32_t known = profile->locations.count;
	uint32_t id = profile_add_location(profile, mapping, address);
	size_t old_count;
	const struct profile_frame *old = profile_frames(profile, id, &old_count);

	if (id <= known && old_count == count && (!count || memcmp(old, frames, count * sizeof(*old)) == 0))
		return id;
	while (id <= known)
		id = profile_add_location(profile, mapping, ++parser->last_spare_address);
	profile_set_frames(profile, id, frames, count);
	return id;
}

static bool parse_location(struct parser *parser, const struct wire_field *field)
{
	const Perftools__Profiles__Location *from =
		unpack(parser, &perftools__profiles__location__descriptor, field);

	if (!from)
		return false;
	if (from->n_line > MAX_STACK_DEPTH)
		return fail(parser->error, ERROR_LIMIT, "has more than %u lines", MAX_STACK_DEPTH);

	struct profile_frame *frames = arena_alloc(&parser->scratch, from->n_line * sizeof(*frames));

	for (size_t i = 0; i < from->n_line; i++) {
		const Perftools__Profiles__Line *line = from->line[i];

		frames[i] = (struct profile_frame){ id_map_find(&parser->functions, line->function_id),
						    line_number(line->line), line_number(line->column) };
		if (!frames[i].function)
			return fail_malformed(parser->error, "there is no function %" PRIu64,
					      line->function_id);
	}

	uint32_t mapping = id_map_find(&parser->mappings, from->mapping_id);

	return id_map_add(&parser->locations, from->id,
			  add_location(parser, mapping, from->address, frames, from->n_line), parser->error);
}

static bool get_stack(struct parser *parser, const Perftools__Profiles__Sample *from, uint32_t *stack)
{
	if (from->n_location_id > MAX_STACK_DEPTH)
		return fail(parser->error, ERROR_LIMIT, "has more than %u locations", MAX_STACK_DEPTH);

	uint32_t *locations = arena_alloc(&parser->scratch, from->n_location_id * sizeof(*locations));

	for (size_t i = 0; i < from->n_location_id; i++) {
		locations[i] = id_map_find(&parser->locations, from->location_id[i]);
		if (!locations[i])
			return fail_malformed(parser->error, "there is no location %" PRIu64,
					      from->location_id[i]);
	}
	*stack = from->n_location_id
			 ? profile_add_stack(parser->pprof->profile, locations, from->n_location_id)
			 : 0;
	return true;
}

static bool get_labels(struct parser *parser, const Perftools__Profiles__Sample *from, uint32_t *label_set)
{
	if (from->n_label > MAX_LABELS)
		return fail(parser->error, ERROR_LIMIT, "has more than %u labels", MAX_LABELS);

	struct profile_label *labels = arena_alloc(&parser->scratch, from->n_label * sizeof(*labels));
	size_t count = 0;

	for (size_t i = 0; i < from->n_label; i++) {
		const Perftools__Profiles__Label *label = from->label[i];
		uint32_t key, text, unit;

		if (!get_string(parser, label->key, &key) || !get_string(parser, label->str, &text) ||
		    !get_string(parser, label->num_unit, &unit))
			return false;
		if (text)
			labels[count++] = (struct profile_label){ .key = key, .text = text };
		else if (label->num || unit) /* pprof takes anything else for no label. */
			labels[count++] =
				(struct profile_label){ .key = key, .unit = unit, .number = label->num };
	}
	*label_set = profile_add_label_set(parser->pprof->profile, labels, count);
	return true;
}

static bool parse_sample(struct parser *parser, const struct wire_field *field)
{
	const Perftools__Profiles__Sample *from =
		unpack(parser, &perftools__profiles__sample__descriptor, field);
	struct pprof *pprof = parser->pprof;
	struct pprof_sample sample;

	if (!from || !get_stack(parser, from, &sample.stack) || !get_labels(parser, from, &sample.label_set))
		return false;
	if (from->n_value != pprof->types->len)
		return fail_malformed(parser->error, "has %zu values for %u sample types", from->n_value,
				      pprof->types->len);
	g_array_append_val(pprof->samples, sample);
	buffer_append(&pprof->values, from->value, from->n_value * sizeof(*from->value));
	return true;
}

static const char *field_name(uint32_t number)
{
	return protobuf_c_message_descriptor_get_field(&perftools__profiles__profile__descriptor, number)
		->name;
}

/* The same long string may be named over and over, so the whole header is bounded. */
static bool add_header_text(struct parser *parser, const char *key, uint32_t text)
{
	enum {
		MAX_HEADER_BYTES = 64 << 20,
		BYTES_PER_ENTRY = 64,
	};
	const char *value = profile_string(parser->pprof->profile, text);

	parser->header_bytes += BYTES_PER_ENTRY + strlen(value);
	if (parser->header_bytes > MAX_HEADER_BYTES)
		return fail(parser->error, ERROR_LIMIT, "the comments take more than 64 MiB");
	if (text)
		g_ptr_array_add(parser->pprof->header, g_strconcat(key, "=", value, NULL));
	return true;
}

static bool add_header_string(struct parser *parser, uint32_t number, uint64_t index)
{
	uint32_t text;

	if (!get_string(parser, index, &text))
		return false;
	if (number == PROFILE_DROP_FRAMES)
		parser->pprof->drop_frames = text;
	if (number == PROFILE_KEEP_FRAMES)
		parser->pprof->keep_frames = text;
	return add_header_text(parser, field_name(number), text);
}

static bool parse_header_strings(struct parser *parser, const struct wire_field *field)
{
	const uint8_t *end = field->bytes.data + field->bytes.size;
	uint64_t index;

	if (field->type != WIRE_DELIMITED)
		return add_header_string(parser, field->number, field->value);
	for (const uint8_t *next = field->bytes.data; next < end;) {
		next = wire_load_varint(next, end, &index);
		if (!next)
			return fail_malformed(parser->error, "a number is damaged");
		if (!add_header_string(parser, field->number, index))
			return false;
	}
	return true;
}

static bool parse_header_number(struct parser *parser, const struct wire_field *field)
{
	if (field->value == 0)
		return true;
	if (parser->numbers_seen & BIT(field->number))
		return fail_malformed(parser->error, "comes twice, as in profiles that were concatenated");
	parser->numbers_seen |= BIT(field->number);
	g_ptr_array_add(parser->pprof->header,
			g_strdup_printf("%s=%" PRId64, field_name(field->number), (int64_t)field->value));
	return true;
}

static bool parse_period_type(struct parser *parser, const struct wire_field *field)
{
	struct pprof_value_type type;

	return get_value_type(parser, field, &type) && add_header_text(parser, "period_type", type.type) &&
	       add_header_text(parser, "period_unit", type.unit);
}

enum level {
	LEVEL_STRINGS = 1,
	LEVEL_NAMED,
	LEVEL_LOCATIONS,
	LEVEL_SAMPLES,
};

static const struct {
	enum level level;
	bool (*parse)(struct parser *parser, const struct wire_field *field);
} handlers[] = {
	[PROFILE_SAMPLE_TYPE] = { LEVEL_NAMED, parse_sample_type },
	[PROFILE_SAMPLE] = { LEVEL_SAMPLES, parse_sample },
	[PROFILE_MAPPING] = { LEVEL_NAMED, parse_mapping },
	[PROFILE_LOCATION] = { LEVEL_LOCATIONS, parse_location },
	[PROFILE_FUNCTION] = { LEVEL_NAMED, parse_function },
	[PROFILE_STRING_TABLE] = { LEVEL_STRINGS, parse_string },
	[PROFILE_DROP_FRAMES] = { LEVEL_NAMED, parse_header_strings },
	[PROFILE_KEEP_FRAMES] = { LEVEL_NAMED, parse_header_strings },
	[PROFILE_TIME_NANOS] = { LEVEL_STRINGS, parse_header_number },
	[PROFILE_DURATION_NANOS] = { LEVEL_STRINGS, parse_header_number },
	[PROFILE_PERIOD_TYPE] = { LEVEL_NAMED, parse_period_type },
	[PROFILE_PERIOD] = { LEVEL_STRINGS, parse_header_number },
	[PROFILE_COMMENT] = { LEVEL_NAMED, parse_header_strings },
	[PROFILE_DEFAULT_SAMPLE_TYPE] = { LEVEL_NAMED, parse_header_strings },
	[PROFILE_DOC_URL] = { LEVEL_NAMED, parse_header_strings },
};

static bool parse_level(struct parser *parser, struct input_file *file, enum level level)
{
	struct wire_file walk = { .file = file };
	struct wire_field field;

	while (wire_file_next(&walk, &field, parser->error))
		if (field.number < G_N_ELEMENTS(handlers) && handlers[field.number].level == level &&
		    !(wire_file_load(&walk, &field, parser->error) &&
		      handlers[field.number].parse(parser, &field)))
			return fail_within(parser->error, "%s at offset %" PRIu64, field_name(field.number),
					   walk.field_offset);
	if (*parser->error)
		return false;
	return parser->strings->len > 0 ||
	       fail_malformed(parser->error, "the profile has no string table, so it may be cut short");
}

struct pprof *pprof_parse(struct input_file *file, GError **error)
{
	g_autoptr(Pprof) pprof = g_new(struct pprof, 1);
	GError *failure = NULL;
	struct parser parser = {
		.pprof = pprof,
		.strings = g_array_new(false, false, sizeof(uint32_t)),
		.error = &failure,
	};

	*pprof = (struct pprof){
		.profile = profile_create(),
		.types = g_array_new(false, false, sizeof(struct pprof_value_type)),
		.samples = g_array_new(false, false, sizeof(struct pprof_sample)),
		.header = g_ptr_array_new_with_free_func(g_free),
	};
	id_map_init(&parser.mappings);
	id_map_init(&parser.functions);
	id_map_init(&parser.locations);
	id_map_init(&parser.plain_names);
	for (enum level level = LEVEL_STRINGS; level <= LEVEL_SAMPLES && parse_level(&parser, file, level);)
		level++;
	id_map_deinit(&parser.mappings);
	id_map_deinit(&parser.functions);
	id_map_deinit(&parser.locations);
	id_map_deinit(&parser.plain_names);
	g_array_unref(parser.strings);
	arena_deinit(&parser.scratch);
	if (!failure)
		return g_steal_pointer(&pprof);
	g_propagate_error(error, failure);
	return NULL;
}

void pprof_destroy(struct pprof *pprof)
{
	if (!pprof)
		return;
	profile_destroy(pprof->profile);
	g_array_unref(pprof->types);
	g_array_unref(pprof->samples);
	buffer_deinit(&pprof->values);
	g_ptr_array_unref(pprof->header);
	g_free(pprof);
}
