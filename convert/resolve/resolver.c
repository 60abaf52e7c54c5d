#include "convert/resolve/resolver.h"

#include "convert/resolve/event_kinds.h"
#include "convert/resolve/naming.h"
#include "convert/resolve/stacks.h"
#include "convert/resolve/stored.h"
#include "formats/perf/codec.h"
#include "formats/perf/counters.h"
#include "formats/util/slots.h"

struct resolver {
	const struct recording *recording;
	const struct options *options;
	struct profile *profile;
	struct diagnostics *diagnostics;

	struct side_band *side_band;
	struct symbol_files *files;
	struct stack_builder *stacks;
	struct stack_interner interner;
	struct stack_batch batch_of_one;
	struct stored *stored; /* NULL if the input brings no names */
	struct codec *codec;
	struct counters *counters;

	GArray *comm_strings; /* uint32_t string id, by comm number; 0 until a sample has it */
	GArray *samples;      /* of the current record; never empty */
	uint64_t undecodable;
	uint64_t unattributed;
};

struct resolver *resolver_create(struct source *source, const struct options *options,
				 struct profile *profile, struct diagnostics *diagnostics, GError **error)
{
	g_autoptr(SideBand) side_band = side_band_create(source, &options->symbols, diagnostics, error);
	GError *failure = NULL;

	if (!side_band)
		return NULL;

	const struct profile *stored = source_stored_profile(source, &failure);

	if (failure) {
		g_propagate_error(error, failure);
		return NULL;
	}

	struct resolver *resolver = g_new(struct resolver, 1);
	struct symbol_files *files = symbol_files_create(side_band->locator, &options->symbols);

	*resolver = (struct resolver){
		.recording = source->recording,
		.options = options,
		.profile = profile,
		.diagnostics = diagnostics,
		.files = files,
		.stacks = stack_builder_create(source->recording, side_band, files, profile),
		.stored =
			stored ? stored_create(stored, &side_band->binaries, options->symbols.level, profile)
			       : NULL,
		.codec = codec_create(source->recording),
		.counters = counters_create(),
		.comm_strings = g_array_new(false, true, sizeof(uint32_t)),
		.samples = g_array_set_size(g_array_new(false, false, sizeof(struct resolved_sample)), 1),
	};
	stack_interner_init(&resolver->interner, profile);
	resolver->side_band = g_steal_pointer(&side_band);
	return resolver;
}

void resolver_destroy(struct resolver *resolver)
{
	if (!resolver)
		return;
	stored_destroy(resolver->stored);
	stack_builder_destroy(resolver->stacks);
	symbol_files_destroy(resolver->files);
	side_band_destroy(resolver->side_band);
	codec_destroy(resolver->codec);
	counters_destroy(resolver->counters);
	g_array_unref(resolver->comm_strings);
	stack_interner_deinit(&resolver->interner);
	stack_batch_deinit(&resolver->batch_of_one);
	g_array_unref(resolver->samples);
	g_free(resolver);
}

static void apply_off_cpu_payload(const struct off_cpu_payload *payload, struct stack_sample *sample)
{
	sample->pid = payload->pid;
	sample->tid = payload->tid;
	sample->mode = CPUMODE_USER;
	sample->has_ip = false; /* The chain starts with it. */
	sample->chain = payload->chain;
}

static uint32_t comm_string(struct resolver *resolver, const struct stack_sample *sample)
{
	struct threads *threads = resolver->side_band->threads;
	uint32_t number = threads_comm_number(threads, sample->tid, sample->moment.time, sample->moment.seq);
	uint32_t *string = array_slot(resolver->comm_strings, uint32_t, number);

	if (!*string)
		*string = profile_add_string(resolver->profile,
					     span_of_string(threads_comm_text(threads, number)));
	return *string;
}

static uint32_t cgroup_string(struct resolver *resolver, uint64_t id)
{
	const char *path = id ? side_band_cgroup(resolver->side_band, id) : NULL;

	return path ? profile_add_string(resolver->profile, span_of_string(path)) : 0;
}

static uint32_t build_stack_now(struct resolver *resolver, const struct stack_sample *sample)
{
	struct stack_batch *batch = &resolver->batch_of_one;

	stack_batch_clear(batch);
	stack_builder_build(resolver->stacks, sample, batch);
	stack_interner_intern(&resolver->interner, batch);
	return stack_batch_stack(batch, 0);
}

/* Gives its position in the batch. Stored names cannot wait for a batch. */
static uint32_t add_stack(struct resolver *resolver, const struct record *record,
			  const struct stack_sample *sample, struct stack_batch *batch)
{
	if (!resolver->stored)
		return stack_builder_build(resolver->stacks, sample, batch);

	uint32_t stack = stored_stack(resolver->stored, record->stack_id);

	if (stack) {
		stack_interner_count(&resolver->interner, stack);
	} else {
		stack = build_stack_now(resolver, sample);
		stored_name_new_locations(resolver->stored);
	}
	return stack_batch_add(batch, (struct stack_entry){ .stack = stack });
}

static const struct event *event_of_value(const struct recording *recording, const struct event *leader,
					  const struct value *cells, size_t position)
{
	if (cells[READ_CELL_ID].present)
		return recording_event_of_id(recording, cells[READ_CELL_ID].number);
	return leader->index + position < recording->events->len
		       ? recording_event(recording, leader->index + position)
		       : NULL;
}

/* Gives one sample for each counter that has advanced. */
static size_t split_read_values(struct resolver *resolver, const struct record *record, struct row row)
{
	struct resolved_sample sample = g_array_index(resolver->samples, struct resolved_sample, 0);
	size_t value_count = row.cells[CELL_READ_VALUES].rows.count;
	size_t count = 0;

	if (value_count > resolver->samples->len)
		g_array_set_size(resolver->samples, value_count);
	counters_advance(resolver->counters, record, row);
	for (size_t i = 0; i < value_count; i++) {
		const struct value *cells = sample_group_item(row, CELL_READ_VALUES, i);

		sample.event = event_of_value(resolver->recording, record->event, cells, i);
		sample.period = cells[READ_CELL_VALUE].number - cells[READ_CELL_VALUE].previous;
		if (sample.period && sample.event)
			g_array_index(resolver->samples, struct resolved_sample, count++) = sample;
		else if (sample.period)
			resolver->unattributed++;
	}
	return count;
}

size_t resolver_resolve_row(struct resolver *resolver, const struct record *record, struct row row,
			    struct stack_batch *batch, const struct resolved_sample **out)
{
	const struct value *cells = row.cells;
	struct resolved_sample *resolved = &g_array_index(resolver->samples, struct resolved_sample, 0);
	uint64_t cgroup = cell_number_or(&cells[CELL_CGROUP], 0);
	struct stack_sample sample = {
		.event = record->event,
		.row = row,
		.moment = { resolver->side_band->timed ? cells[CELL_TIME].number : 0, record->seq },
		.mode = record->misc & MISC_CPUMODE_MASK,
		.pid = cell_number_or(&cells[CELL_PID], -1),
		.tid = cell_number_or(&cells[CELL_TID], -1),
		.has_ip = cells[CELL_IP].present,
		.exact_ip = record->misc & MISC_EXACT_IP,
		.ip = cells[CELL_IP].number,
		.chain = cells[CELL_CALLCHAIN].present ? cells[CELL_CALLCHAIN].bytes : (struct span){ 0 },
	};
	struct off_cpu_payload off_cpu;
	size_t count = 1;

	resolved->event = record->event;
	resolved->period = cell_number_or(&cells[CELL_PERIOD], record->event->sample_period);
	if (off_cpu_payload_read(resolver->recording, record->event, row, &off_cpu)) {
		apply_off_cpu_payload(&off_cpu, &sample);
		resolved->period = off_cpu.blocked_ns;
		cgroup = off_cpu.cgroup ?: cgroup;
	}
	resolved->pid = sample.pid;
	resolved->tid = sample.tid;
	resolved->comm = comm_string(resolver, &sample);
	resolved->cgroup = cgroup_string(resolver, cgroup);
	resolved->stack = add_stack(resolver, record, &sample, batch);
	resolved->label_set = resolver->stored ? stored_label_set(resolver->stored, record->label_set_id) : 0;
	if (record->unattributed) {
		resolver->unattributed++;
		count = 0;
	} else if (cells[CELL_READ_VALUES].present) {
		count = split_read_values(resolver, record, row);
	}
	*out = &g_array_index(resolver->samples, struct resolved_sample, 0);
	return count;
}

void resolver_intern_batch(struct resolver *resolver, struct stack_batch *batch)
{
	stack_interner_intern(&resolver->interner, batch);
}

size_t resolver_resolve(struct resolver *resolver, const struct record *record, struct stack_batch *batch,
			const struct resolved_sample **out)
{
	struct row row;

	if (codec_decode(resolver->codec, record, &row, NULL))
		return resolver_resolve_row(resolver, record, row, batch, out);
	resolver->undecodable++;
	*out = NULL;
	return 0;
}

bool resolver_name_locations(struct resolver *resolver, GError **error)
{
	struct naming naming = {
		.options = resolver->options,
		.binaries = &resolver->side_band->binaries,
		.files = resolver->files,
		.leaves = (const struct leaf *)array_reaching(resolver->interner.leaves,
							      resolver->profile->locations.count)
				  ->data,
		.profile = resolver->profile,
		.diagnostics = resolver->diagnostics,
	};

	diagnostics_add(resolver->diagnostics, "uncounted_samples", resolver->undecodable,
			"samples cannot be decoded, and count in no total");
	diagnostics_add(resolver->diagnostics, "uncounted_samples", resolver->unattributed,
			"samples have the id of no event, and count in no total");
	stack_builder_report(resolver->stacks, resolver->diagnostics);
	return name_locations(&naming, error);
}

const char *resolver_kernel_reference_symbol(const struct resolver *resolver)
{
	return resolver->side_band->binaries.kernel_reference_symbol;
}
