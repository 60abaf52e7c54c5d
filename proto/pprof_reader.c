/*
 * The records, which are made on demand from their position: the units, the symbols and the mappings, and
 * then for each of the profile's samples a COMM if its thread needs one, and a SAMPLE for each value that is
 * not 0.
 */
#include "proto/pprof_reader.h"

#include "formats/perf/codec.h"
#include "formats/perf/event_desc.h"
#include "formats/perf/features.h"
#include "formats/perf/sample.h"
#include "formats/util/text.h"
#include "proto/pprof_chains.h"
#include "proto/pprof_tasks.h"

enum {
	ATTR_BYTES = 112,
	KSYMBOL_OUT_OF_LINE = 2,
	MAX_NAME_BYTES = 4000, /* perf has buffers of PATH_MAX */
};

struct process_mapping {
	uint32_t pid;
	uint32_t mapping;
};

struct pprof_reader {
	struct source source;
	struct pprof *pprof;
	struct chains chains;
	struct pprof_task *tasks;
	bool has_cpus;
	struct interner mmaps; /* struct process_mapping */
	bool *renames;	       /* by sample: its thread had no name or another one before it */
	struct codec *codec;
	struct arena scratch;
	struct buffer chain;
	uint32_t chain_stack; /* that `chain` was built for */
	enum pass pass;
	uint64_t position;
};

static const struct pprof_sample *sample_at(const struct pprof_reader *reader, size_t index)
{
	return &g_array_index(reader->pprof->samples, struct pprof_sample, index);
}

/* As much of a string as a record may hold. */
static struct span name_of(const struct pprof_reader *reader, uint32_t string)
{
	const char *text = profile_string(reader->pprof->profile, string);
	const char *end;

	g_utf8_validate_len(text, strnlen(text, MAX_NAME_BYTES), &end); /* It stops at a cut character. */
	return (struct span){ (const uint8_t *)text, end - text };
}

static const struct pprof_value_type *type_at(const struct pprof_reader *reader, size_t index)
{
	return &g_array_index(reader->pprof->types, struct pprof_value_type, index);
}

static struct row start_record(struct pprof_reader *reader, struct record *record, uint32_t type,
			       enum cpumode cpumode)
{
	*record = (struct record){ .type = type, .misc = cpumode };
	arena_reset(&reader->scratch);
	return row_create(record_kind_of(type)->layout, &reader->scratch);
}

static uint64_t sample_id_of_type(size_t type)
{
	return type + 1;
}

static struct row make_unit(struct pprof_reader *reader, size_t type, struct record *record)
{
	struct row row = start_record(reader, record, RECORD_EVENT_UPDATE, CPUMODE_UNKNOWN);

	row_set_number(row, "type", EVENT_UPDATE_UNIT);
	row_set_number(row, "id", sample_id_of_type(type));
	row_set_bytes(row, "unit", name_of(reader, type_at(reader, type)->unit));
	return row;
}

static struct row make_symbol(struct pprof_reader *reader, size_t index, struct record *record)
{
	struct row row = start_record(reader, record, RECORD_KSYMBOL, CPUMODE_UNKNOWN);

	row_set_number(row, "addr", chain_symbol_start(index));
	row_set_number(row, "len", CHAIN_SYMBOL_BYTES);
	row_set_number(row, "ksym_type", KSYMBOL_OUT_OF_LINE);
	row_set_bytes(
		row, "name",
		name_of(reader, g_array_index(reader->chains.symbols, struct chain_symbol, index).name));
	return row;
}

static struct row make_mmap(struct pprof_reader *reader, size_t index, struct record *record)
{
	const struct process_mapping *use = (const void *)interner_key(&reader->mmaps, index + 1).data;
	const struct profile_mapping *mapping = profile_mapping(reader->pprof->profile, use->mapping);
	struct span build_id = name_of(reader, mapping->build_id);
	struct row row = start_record(reader, record, RECORD_MMAP2, CPUMODE_USER);
	struct span decoded;

	row_set_number(row, "pid", use->pid);
	row_set_number(row, "tid", use->pid);
	row_set_number(row, "start", reader->chains.mapping_starts[use->mapping]);
	row_set_number(row, "len", mapping->limit - mapping->start);
	row_set_number(row, "pgoff", mapping->file_offset);
	row_set_bytes(row, "filename", name_of(reader, mapping->path));
	if (build_id.size > 0 && build_id.size <= 2 * BUILD_ID_MAX_BYTES &&
	    text_from_hex(build_id, &reader->scratch, &decoded, NULL)) {
		record->misc |= MISC_MMAP_BUILD_ID;
		row_set_bytes(row, "build_id", build_id);
	}
	return row;
}

static struct row make_comm(struct pprof_reader *reader, size_t sample, struct record *record)
{
	const struct pprof_task *task = &reader->tasks[sample_at(reader, sample)->label_set];
	struct row row = start_record(reader, record, RECORD_COMM, CPUMODE_USER);

	row_set_number(row, "pid", task->pid);
	row_set_number(row, "tid", task->tid);
	row_set_bytes(row, "comm", name_of(reader, task->comm));
	return row;
}

static struct row make_sample(struct pprof_reader *reader, size_t index, size_t type, struct record *record)
{
	const struct pprof_sample *sample = sample_at(reader, index);
	const struct pprof_task *task = &reader->tasks[sample->label_set];
	const struct buffer *chain = &reader->chain;

	if (reader->chain_stack != sample->stack)
		chains_build(&reader->chains, sample->stack, &reader->chain);
	reader->chain_stack = sample->stack;

	bool in_kernel = chain->size > 0 && load_uint(chain->data, 8, false) == CONTEXT_KERNEL;
	struct row row =
		start_record(reader, record, RECORD_SAMPLE, in_kernel ? CPUMODE_KERNEL : CPUMODE_USER);

	record->event = recording_event(reader->source.recording, type);
	record->stack_id = sample->stack;
	record->label_set_id = sample->label_set;
	cell_set_number(&row.cells[CELL_IDENTIFIER], sample_id_of_type(type));
	cell_set_number(&row.cells[CELL_IP], chain->size > 0 ? load_uint(chain->data + 8, 8, false) : 0);
	cell_set_number(&row.cells[CELL_PID], task->pid);
	cell_set_number(&row.cells[CELL_TID], task->tid);
	row.cells[CELL_CPU] = (struct value){ .present = reader->has_cpus, .number = task->cpu };
	cell_set_number(&row.cells[CELL_PERIOD], pprof_value(reader->pprof, index, type));
	cell_set_bytes(&row.cells[CELL_CALLCHAIN], buffer_span(chain));
	return row;
}

/* Moves past the next record and makes its row. False at the end. */
static bool make_next(struct pprof_reader *reader, struct record *record, struct row *row)
{
	const struct pprof *pprof = reader->pprof;
	const uint64_t first_symbol = pprof->types->len;
	const uint64_t first_mmap = first_symbol + reader->chains.symbols->len;
	const uint64_t first_sample = first_mmap + reader->mmaps.count;
	const uint64_t stride = 1 + pprof->types->len;
	const uint64_t end = first_sample + pprof->samples->len * stride;

	while (reader->position < end) {
		uint64_t at = reader->position++;
		uint64_t sample = (at - first_sample) / stride, place = (at - first_sample) % stride;

		if (at < first_symbol)
			*row = make_unit(reader, at, record);
		else if (at < first_mmap)
			*row = make_symbol(reader, at - first_symbol, record);
		else if (at < first_sample)
			*row = make_mmap(reader, at - first_mmap, record);
		else if (place == 0 && reader->renames[sample])
			*row = make_comm(reader, sample, record);
		else if (place > 0 && reader->pass == PASS_ALL && pprof_value(pprof, sample, place - 1) != 0)
			*row = make_sample(reader, sample, place - 1, record);
		else
			continue;
		return true;
	}
	return false;
}

static bool next_record(struct source *source, struct record *record, GError **error)
{
	struct pprof_reader *reader = (struct pprof_reader *)source;
	struct row row;

	if (!make_next(reader, record, &row))
		return false;
	record->seq = reader->position;
	return codec_encode(reader->codec, row, ENCODE_DEFAULTS, record, error);
}

static bool rewind_source(struct source *source, enum pass pass, GError **error G_GNUC_UNUSED)
{
	struct pprof_reader *reader = (struct pprof_reader *)source;

	reader->pass = pass;
	reader->position = 0;
	return true;
}

static const struct profile *stored_profile(struct source *source, GError **error G_GNUC_UNUSED)
{
	return ((struct pprof_reader *)source)->pprof->profile;
}

static void destroy(struct source *source)
{
	struct pprof_reader *reader = (struct pprof_reader *)source;

	codec_destroy(reader->codec);
	recording_destroy(source->recording);
	chains_deinit(&reader->chains);
	pprof_destroy(reader->pprof);
	interner_deinit(&reader->mmaps);
	arena_deinit(&reader->scratch);
	buffer_deinit(&reader->chain);
	g_free(reader->tasks);
	g_free(reader->renames);
	g_free(reader);
}

/* Finds the COMM and MMAP2 records that the samples need. */
static void plan_side_band(struct pprof_reader *reader)
{
	g_autoptr(GHashTable) comms = g_hash_table_new(NULL, NULL); /* by tid */

	interner_init(&reader->mmaps, sizeof(struct process_mapping));
	reader->renames = g_new(bool, reader->pprof->samples->len);
	for (size_t i = 0; i < reader->pprof->samples->len; i++) {
		const struct pprof_task *task = &reader->tasks[sample_at(reader, i)->label_set];
		size_t depth;
		const uint32_t *locations =
			profile_stack(reader->pprof->profile, sample_at(reader, i)->stack, &depth);

		reader->has_cpus |= task->cpu != UINT32_MAX;
		reader->renames[i] = g_hash_table_lookup(comms, GUINT_TO_POINTER(task->tid)) !=
				     GUINT_TO_POINTER(task->comm);
		if (reader->renames[i])
			g_hash_table_insert(comms, GUINT_TO_POINTER(task->tid), GUINT_TO_POINTER(task->comm));
		for (size_t k = 0; k < depth; k++) {
			struct process_mapping use = { task->pid,
						       chains_mapping_of(&reader->chains, locations[k]) };

			if (use.mapping)
				interner_add(&reader->mmaps, &use, sizeof(use));
		}
	}
}

static void report_losses(const struct pprof_reader *reader, struct diagnostics *diagnostics)
{
	const struct pprof *pprof = reader->pprof;
	auto_buffer chain = { 0 };
	uint64_t labelled = 0, negative = 0, too_deep = 0;
	bool has_lines = false;

	for (size_t i = 0; i < pprof->samples->len; i++) {
		labelled += reader->tasks[sample_at(reader, i)->label_set].has_other_labels;
		for (size_t type = 0; type < pprof->types->len; type++)
			negative += pprof_value(pprof, i, type) < 0;
	}
	for (uint32_t stack = 1; stack <= pprof->profile->stacks.count; stack++)
		too_deep += !chains_build(&reader->chains, stack, &chain);
	for (uint32_t function = 1; function <= pprof->profile->functions.count; function++)
		has_lines |= profile_function(pprof->profile, function)->file != 0;
	diagnostics_add(diagnostics, "perf_only", has_lines,
			"perf.data has no place for source files and lines; SQLite keeps them");
	diagnostics_add(diagnostics, "perf_only", labelled,
			"samples lost their labels other than pid, tid, comm and cpu; SQLite keeps them");
	diagnostics_add(diagnostics, "perf_only", negative,
			"negative values became periods in two's complement, which perf takes for huge ones");
	diagnostics_add(diagnostics, "perf_only", too_deep,
			"stacks too deep for a record lost their outermost frames");
}

static bool add_event(struct pprof_reader *reader, size_t type, GError **error)
{
	struct recording *recording = reader->source.recording;
	auto_arena arena = { 0 };
	auto_buffer attr = { 0 };
	struct row row = row_create(&attr_layout, &arena);
	uint64_t id = sample_id_of_type(type);
	struct span name = name_of(reader, type_at(reader, type)->type);

	/* perf gives raw events no meaning of its own. */
	row_set_number(row, "type", EVENT_RAW);
	row_set_number(row, "size", ATTR_BYTES);
	row_set_number(row, "config", type);
	row_set_number(row, "sample_period", 1);
	row_set_number(row, "exclude_kernel", true); /* Else perf warns that it has no kernel symbols. */
	row_set_number(row, "sample_type",
		       SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_TID | SAMPLE_PERIOD | SAMPLE_CALLCHAIN |
			       (reader->has_cpus ? SAMPLE_CPU : 0));

	struct event *event = attr_encode(recording, row, ENCODE_DEFAULTS, &attr, error)
				      ? recording_add_event(recording, buffer_span(&attr), error)
				      : NULL;

	if (!event)
		return false;
	event->name = g_strndup((const char *)name.data, name.size);
	g_array_append_val(event->ids, id);
	return true;
}

/* The version marks the recording as a profile, and the command line holds the rest of its header. */
static bool add_features(struct recording *recording, const GPtrArray *header, GError **error)
{
	auto_arena arena = { 0 };
	struct row version = row_create(feature_kind_of(FEATURE_VERSION)->layout, &arena);
	struct row cmdline = row_create(feature_kind_of(FEATURE_CMDLINE)->layout, &arena);

	row_set_bytes(version, "perf_version", span_of_string("pprof"));
	row_set_group(cmdline, "entries", header->len, &arena);
	for (size_t i = 0; i < header->len; i++)
		row_set_bytes(row_group_item(cmdline, "entries", i), "arg", span_of_string(header->pdata[i]));
	event_desc_derive(recording);
	return feature_encode(recording, FEATURE_VERSION, version, 0, error) &&
	       (header->len == 0 || feature_encode(recording, FEATURE_CMDLINE, cmdline, 0, error));
}

struct source *pprof_reader_open(struct input_file *file, struct diagnostics *diagnostics, GError **error)
{
	static const struct source_ops ops = { .rewind = rewind_source,
					       .next = next_record,
					       .destroy = destroy,
					       .stored_profile = stored_profile };
	struct pprof *pprof = pprof_parse(file, error);

	input_file_destroy(file);
	if (!pprof)
		return NULL;

	struct pprof_reader *reader = g_new0(struct pprof_reader, 1);
	g_autoptr(Source) source = &reader->source;

	*source = (struct source){ .ops = &ops, .recording = recording_create() };
	reader->pprof = pprof;
	reader->pass = PASS_ALL;
	reader->tasks = pprof_tasks_create(pprof->profile);
	chains_init(&reader->chains, pprof, diagnostics);
	plan_side_band(reader);
	report_losses(reader, diagnostics);
	for (size_t type = 0; type < pprof->types->len; type++)
		if (!add_event(reader, type, error))
			return NULL;
	if (!add_features(source->recording, pprof->header, error))
		return NULL;
	recording_prepare(source->recording);
	reader->codec = codec_create(source->recording);
	return g_steal_pointer(&source);
}
