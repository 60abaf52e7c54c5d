#include "proto/pprof_writer.h"

#include "formats/util/gzip.h"
#include "formats/util/slots.h"
#include "formats/util/wire.h"
#include "proto/pprof_fields.h"

/* The fields of the messages inside a Profile: see profile.proto. */
/* clang-format off */
enum { VALUE_TYPE_TYPE = 1, VALUE_TYPE_UNIT };
enum { SAMPLE_LOCATION_ID = 1, SAMPLE_VALUE, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_STR, LABEL_NUM, LABEL_NUM_UNIT };
enum { MAPPING_ID = 1, MAPPING_MEMORY_START, MAPPING_MEMORY_LIMIT, MAPPING_FILE_OFFSET, MAPPING_FILENAME,
       MAPPING_BUILD_ID, MAPPING_FUNCTIONS, MAPPING_FILENAMES, MAPPING_LINE_NUMBERS, MAPPING_INLINE_FRAMES };
enum { LOCATION_ID = 1, LOCATION_MAPPING_ID, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION_ID = 1, LINE_LINE, LINE_COLUMN };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYSTEM_NAME, FUNCTION_FILENAME, FUNCTION_START_LINE };
/* clang-format on */

/* Gives the ids of one table of the profile the numbers 1..n, in order of first use. */
struct numbering {
	GArray *numbers; /* uint32_t, by id; 0 if unused */
	GArray *ids;	 /* uint32_t, by number - 1 */
};

struct pprof_writer {
	const struct profile *profile;
	struct pprof_samples samples;
	struct gzip gzip;

	struct numbering strings;
	struct numbering mappings;
	struct numbering locations;
	struct numbering functions;
	uint32_t string_count; /* written so far, after the empty one */

	struct buffer labels; /* every label set, encoded */
	size_t *label_ends;   /* by label set id */
};

static void numbering_init(struct numbering *numbering)
{
	numbering->numbers = g_array_new(false, true, sizeof(uint32_t));
	numbering->ids = g_array_new(false, false, sizeof(uint32_t));
}

static void numbering_deinit(struct numbering *numbering)
{
	g_array_unref(numbering->numbers);
	g_array_unref(numbering->ids);
}

static uint32_t number_of(struct numbering *numbering, uint32_t id)
{
	uint32_t *number = array_slot(numbering->numbers, uint32_t, id);

	if (id && !*number)
		*number = g_array_append_val(numbering->ids, id)->len;
	return *number;
}

static uint32_t id_of(const struct numbering *numbering, uint32_t number)
{
	return g_array_index(numbering->ids, uint32_t, number - 1);
}

/* Zero is every field's default. */
static void put_number(struct buffer *out, uint32_t field, uint64_t value)
{
	if (value)
		wire_put_varint(out, field, value);
}

static void put_string(struct pprof_writer *writer, struct buffer *out, uint32_t field, uint32_t id)
{
	put_number(out, field, number_of(&writer->strings, id));
}

static void encode_label_sets(struct pprof_writer *writer)
{
	uint32_t set_count = writer->profile->label_sets.count;
	g_autofree bool *used = g_new0(bool, set_count + 1);
	struct buffer *out = &writer->labels;

	for (size_t i = 0; i < writer->samples.total_count; i++)
		used[writer->samples.totals[i].label_set] = true;
	writer->label_ends = g_new0(size_t, set_count + 1);
	for (uint32_t id = 1; id <= set_count; id++) {
		size_t count;
		const struct profile_label *labels = profile_label_set(writer->profile, id, &count);

		for (size_t i = 0; used[id] && i < count; i++) {
			size_t start = wire_open(out, SAMPLE_LABEL);

			put_string(writer, out, LABEL_KEY, labels[i].key);
			put_string(writer, out, LABEL_STR, labels[i].text);
			put_number(out, LABEL_NUM, labels[i].number);
			put_string(writer, out, LABEL_NUM_UNIT, labels[i].unit);
			wire_close(out, start);
		}
		writer->label_ends[id] = out->size;
	}
}

struct pprof_writer *pprof_writer_create(const struct profile *profile, const struct pprof_samples *samples,
					 struct sink *sink, unsigned jobs, GError **error)
{
	g_autoptr(PprofWriter) writer = g_new0(struct pprof_writer, 1);

	writer->profile = profile;
	writer->samples = *samples;
	numbering_init(&writer->strings);
	numbering_init(&writer->mappings);
	numbering_init(&writer->locations);
	numbering_init(&writer->functions);
	encode_label_sets(writer);
	return gzip_init(&writer->gzip, sink, jobs, error) ? g_steal_pointer(&writer) : NULL;
}

void pprof_writer_destroy(struct pprof_writer *writer)
{
	if (!writer)
		return;
	gzip_deinit(&writer->gzip);
	numbering_deinit(&writer->strings);
	numbering_deinit(&writer->mappings);
	numbering_deinit(&writer->locations);
	numbering_deinit(&writer->functions);
	buffer_deinit(&writer->labels);
	g_free(writer->label_ends);
	g_free(writer);
}

/* Most of a profile is location ids, so the most used get the shortest. Powers of two rank well enough. */
static void number_locations(struct pprof_writer *writer)
{
	uint32_t location_count = writer->profile->locations.count;
	g_autofree uint64_t *uses = g_new0(uint64_t, location_count + 1);
	uint64_t ranks_in_use = 0;

	for (size_t i = 0; i < writer->samples.total_count; i++) {
		size_t depth;
		const uint32_t *stack =
			profile_stack(writer->profile, writer->samples.totals[i].stack, &depth);

		for (size_t n = 0; n < depth; n++)
			uses[stack[n]]++;
	}
	for (uint32_t id = 1; id <= location_count; id++)
		ranks_in_use |= uses[id];
	g_array_set_size(writer->locations.numbers, location_count + 1);
	for (unsigned rank = g_bit_storage(ranks_in_use); rank-- > 0;)
		for (uint32_t id = 1; id <= location_count; id++)
			if (uses[id] >> rank == 1)
				number_of(&writer->locations, id);
}

static void put_stack(struct pprof_writer *writer, struct buffer *out, uint32_t id)
{
	const uint32_t *numbers = (const uint32_t *)writer->locations.numbers->data;
	size_t depth;
	const uint32_t *stack = profile_stack(writer->profile, id, &depth);
	size_t start = wire_open(out, SAMPLE_LOCATION_ID);
	uint8_t *to = buffer_reserve(out, depth * WIRE_MAX_VARINT_BYTES);

	for (size_t i = 0; i < depth; i++)
		to = wire_store_varint(to, numbers[stack[i]]);
	out->size = to - out->data;
	wire_close(out, start);
}

static void put_sample(struct pprof_writer *writer, const struct pprof_total *total, const uint64_t *values)
{
	struct buffer *out = &writer->gzip.pending;
	size_t sample = wire_open(out, PROFILE_SAMPLE);

	put_stack(writer, out, total->stack);

	size_t packed = wire_open(out, SAMPLE_VALUE);

	for (size_t i = 0; i < writer->samples.type_count; i++)
		wire_append_varint(out, values[i]);
	wire_close(out, packed);
	if (total->label_set) {
		size_t start = writer->label_ends[total->label_set - 1];

		buffer_append(out, writer->labels.data + start, writer->label_ends[total->label_set] - start);
	}
	wire_close(out, sample);
}

bool pprof_writer_write_samples(struct pprof_writer *writer, GError **error)
{
	const struct pprof_samples *samples = &writer->samples;
	const struct pprof_total *totals = samples->totals;
	g_autofree uint64_t *values =
		g_new0(uint64_t, samples->type_count + 1); /* The first takes what is left out. */

	number_locations(writer);
	for (size_t i = 0; i < samples->total_count; i++) {
		for (enum pprof_part part = 0; part < PPROF_PART_COUNT; part++)
			values[samples->series[totals[i].series].types[part]] += totals[i].parts[part];
		if (i + 1 < samples->total_count && totals[i + 1].stack == totals[i].stack &&
		    totals[i + 1].label_set == totals[i].label_set)
			continue;
		put_sample(writer, &totals[i], values + 1);
		memset(values + 1, 0, samples->type_count * sizeof(*values));
		if (!gzip_flush_if_full(&writer->gzip, error))
			return false;
	}
	return true;
}

static void put_location(struct pprof_writer *writer, struct buffer *out, uint32_t id)
{
	const struct profile_location *location = profile_location(writer->profile, id);
	size_t count;
	const struct profile_frame *frames = profile_frames(writer->profile, id, &count);

	put_number(out, LOCATION_ID, number_of(&writer->locations, id));
	put_number(out, LOCATION_MAPPING_ID, number_of(&writer->mappings, location->mapping));
	put_number(out, LOCATION_ADDRESS, location->address);
	for (size_t i = 0; i < count; i++) {
		size_t start = wire_open(out, LOCATION_LINE);

		put_number(out, LINE_FUNCTION_ID, number_of(&writer->functions, frames[i].function));
		put_number(out, LINE_LINE, frames[i].line);
		put_number(out, LINE_COLUMN, frames[i].column);
		wire_close(out, start);
	}
}

static void put_function(struct pprof_writer *writer, struct buffer *out, uint32_t id)
{
	const struct profile_function *function = profile_function(writer->profile, id);

	put_number(out, FUNCTION_ID, number_of(&writer->functions, id));
	put_string(writer, out, FUNCTION_NAME, function->name);
	put_string(writer, out, FUNCTION_SYSTEM_NAME, function->system_name);
	put_string(writer, out, FUNCTION_FILENAME, function->file);
	put_number(out, FUNCTION_START_LINE, function->start_line);
}

static void put_mapping(struct pprof_writer *writer, struct buffer *out, uint32_t id)
{
	const struct profile_mapping *mapping = profile_mapping(writer->profile, id);
	bool has_lines = mapping->flags & MAPPING_HAS_LINES;
	/* pprof names a mapping that claims no functions from the file at its path. Go's checks no build id.
	 */
	bool would_mislead = (mapping->flags & (MAPPING_DISTRUSTED | MAPPING_KERNEL)) == MAPPING_DISTRUSTED;

	put_number(out, MAPPING_ID, number_of(&writer->mappings, id));
	put_number(out, MAPPING_MEMORY_START, mapping->start);
	put_number(out, MAPPING_MEMORY_LIMIT, mapping->limit);
	put_number(out, MAPPING_FILE_OFFSET, mapping->file_offset);
	put_string(writer, out, MAPPING_FILENAME, mapping->path);
	put_string(writer, out, MAPPING_BUILD_ID, mapping->build_id);
	put_number(out, MAPPING_FUNCTIONS, mapping->flags & MAPPING_HAS_FUNCTIONS || would_mislead);
	put_number(out, MAPPING_FILENAMES, has_lines);
	put_number(out, MAPPING_LINE_NUMBERS, has_lines);
	put_number(out, MAPPING_INLINE_FRAMES, has_lines);
}

static void put_string_bytes(struct pprof_writer *writer, struct buffer *out, uint32_t id)
{
	struct span terminated = interner_key(&writer->profile->strings, id);

	buffer_append(out, terminated.data, terminated.size - 1);
	writer->string_count++;
}

static bool write_table(struct pprof_writer *writer, enum profile_field field,
			const struct numbering *numbering,
			void (*put)(struct pprof_writer *, struct buffer *, uint32_t), GError **error)
{
	struct buffer *out = &writer->gzip.pending;

	for (uint32_t number = 1; number <= numbering->ids->len; number++) {
		size_t start = wire_open(out, field);

		put(writer, out, id_of(numbering, number));
		wire_close(out, start);
		if (!gzip_flush_if_full(&writer->gzip, error))
			return false;
	}
	return true;
}

/* Adds text that is not the profile's to the end of the string table, and gives its index. */
static uint32_t add_text(struct pprof_writer *writer, const char *text)
{
	if (!text || !text[0])
		return 0;
	wire_put_bytes(&writer->gzip.pending, PROFILE_STRING_TABLE, span_of_string(text));
	return ++writer->string_count;
}

/* Gives the index of the type's name. */
static uint32_t put_value_type(struct pprof_writer *writer, enum profile_field field,
			       struct pprof_value_type value_type)
{
	struct buffer *out = &writer->gzip.pending;
	uint32_t type = add_text(writer, value_type.type);
	uint32_t unit = add_text(writer, value_type.unit);
	size_t start = wire_open(out, field);

	put_number(out, VALUE_TYPE_TYPE, type);
	put_number(out, VALUE_TYPE_UNIT, unit);
	wire_close(out, start);
	return type;
}

static void put_header(struct pprof_writer *writer, const struct pprof_header *header)
{
	struct buffer *out = &writer->gzip.pending;
	uint32_t default_type = 0;

	for (size_t i = 0; i < writer->samples.type_count; i++) {
		uint32_t type = put_value_type(writer, PROFILE_SAMPLE_TYPE, header->sample_types[i]);

		/* Some readers match it by index rather than by text. */
		if (!default_type &&
		    g_strcmp0(header->sample_types[i].type, header->default_sample_type) == 0)
			default_type = type;
	}
	put_number(out, PROFILE_DEFAULT_SAMPLE_TYPE, default_type);
	if (header->period_type.type)
		put_value_type(writer, PROFILE_PERIOD_TYPE, header->period_type);
	put_number(out, PROFILE_PERIOD, header->period);
	put_number(out, PROFILE_TIME_NANOS, header->time_nanos);
	put_number(out, PROFILE_DURATION_NANOS, header->duration_nanos);
	put_number(out, PROFILE_DROP_FRAMES, add_text(writer, header->drop_frames));
	put_number(out, PROFILE_KEEP_FRAMES, add_text(writer, header->keep_frames));
	put_number(out, PROFILE_DOC_URL, add_text(writer, header->doc_url));
	for (size_t i = 0; header->comments && i < header->comments->len; i++)
		put_number(out, PROFILE_COMMENT, add_text(writer, g_ptr_array_index(header->comments, i)));
}

/* Each table numbers what it refers to, so it has to come before those tables. */
bool pprof_writer_finish(struct pprof_writer *writer, const struct pprof_header *header, GError **error)
{
	number_of(&writer->mappings, header->main_mapping);
	wire_put_bytes(&writer->gzip.pending, PROFILE_STRING_TABLE, span_of_string(""));
	if (!write_table(writer, PROFILE_LOCATION, &writer->locations, put_location, error) ||
	    !write_table(writer, PROFILE_FUNCTION, &writer->functions, put_function, error) ||
	    !write_table(writer, PROFILE_MAPPING, &writer->mappings, put_mapping, error) ||
	    !write_table(writer, PROFILE_STRING_TABLE, &writer->strings, put_string_bytes, error))
		return false;
	put_header(writer, header);
	return gzip_finish(&writer->gzip, error);
}
