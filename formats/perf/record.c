#include "formats/perf/record.h"

#include "formats/perf/sample.h"
#include "formats/perf/tables.h"

/* clang-format off */
#define KIND(type_, table, ...) \
	[RECORD_##type_] = { .type = RECORD_##type_, .name = #type_, .layout = &table##_layout, __VA_ARGS__ }
#define MMAP_FLAGS .flags = { \
	{ "proc_map_parse_timeout", MISC_PROC_MAP_PARSE_TIMEOUT, "The process's list of mappings is incomplete" }, \
	{ "mmap_data", MISC_MMAP_DATA, "Not executable" }, \
	{ "mmap_build_id", MISC_MMAP_BUILD_ID, "The record has a build id" } }
#define SWITCH_FLAGS .flags = { \
	{ "switch_out", MISC_SWITCH_OUT, "The thread leaves the CPU" }, \
	{ "switch_out_preempt", MISC_SWITCH_OUT_PREEMPT, "It was still runnable" } }

static const struct record_kind kinds[RECORD_TYPE_LIMIT] = {
	KIND(MMAP, mmaps, MMAP_FLAGS),
	KIND(LOST, lost),
	KIND(COMM, comms, .flags = { { "comm_exec", MISC_COMM_EXEC, "An exec gave the name" } }),
	KIND(EXIT, exits),
	KIND(THROTTLE, throttles),
	KIND(UNTHROTTLE, unthrottles),
	KIND(FORK, forks, .flags = { { "fork_exec", MISC_FORK_EXEC, "perf made it up: no mappings are inherited" } }),
	KIND(READ, reads),
	KIND(SAMPLE, samples, .flags = { { "exact_ip", MISC_EXACT_IP, "ip is the very instruction" } }),
	KIND(MMAP2, mmaps, MMAP_FLAGS),
	KIND(AUX, aux_records),
	KIND(ITRACE_START, itrace_starts),
	KIND(LOST_SAMPLES, lost_samples,
	     .flags = { { "lost_samples_bpf", MISC_LOST_SAMPLES_BPF, "A BPF filter dropped them on purpose" } }),
	KIND(SWITCH, switches, SWITCH_FLAGS),
	KIND(SWITCH_CPU_WIDE, switches, SWITCH_FLAGS),
	KIND(NAMESPACES, namespaces),
	KIND(KSYMBOL, ksymbols),
	KIND(BPF_EVENT, bpf_events),
	KIND(CGROUP, cgroups),
	KIND(TEXT_POKE, text_pokes),
	KIND(AUX_OUTPUT_HW_ID, aux_output_hw_ids),
	KIND(CALLCHAIN_DEFERRED, deferred_callchains),
	KIND(HEADER_ATTR, attr_records),
	KIND(HEADER_EVENT_TYPE, event_type_records),
	KIND(HEADER_TRACING_DATA, tracing_data_records),
	KIND(HEADER_BUILD_ID, build_id_records),
	KIND(FINISHED_ROUND, finished_rounds),
	KIND(ID_INDEX, id_indexes),
	KIND(AUXTRACE_INFO, auxtrace_infos),
	KIND(AUXTRACE, auxtraces),
	KIND(AUXTRACE_ERROR, auxtrace_errors),
	KIND(THREAD_MAP, thread_maps),
	KIND(CPU_MAP, cpu_maps),
	KIND(STAT_CONFIG, stat_configs),
	KIND(STAT, stats),
	KIND(STAT_ROUND, stat_rounds),
	KIND(EVENT_UPDATE, event_updates),
	KIND(TIME_CONV, time_convs),
	KIND(HEADER_FEATURE, feature_records),
	KIND(FINISHED_INIT, finished_inits),
	KIND(BPF_METADATA, bpf_metadata),
	KIND(SCHEDSTAT_CPU, schedstat_cpus),
	KIND(SCHEDSTAT_DOMAIN, schedstat_domains),
};
/* clang-format on */

const struct record_kind *record_kind_of(uint32_t type)
{
	return type < RECORD_TYPE_LIMIT && kinds[type].name ? &kinds[type] : NULL;
}

/*
 * The id has to be read before the layout is known, so perf puts it at the same place for every event.
 * 0, which stands for the first event, if the record has none.
 */
static uint64_t find_id(const struct recording *recording, const struct event *first,
			const struct record *record)
{
	uint64_t type = first->sample_type;
	size_t words = record->body.size / 8;
	size_t skipped = 0;

	if (!(type & (SAMPLE_IDENTIFIER | SAMPLE_ID)))
		return 0;
	if (record->type == RECORD_SAMPLE) {
		if (!(type & SAMPLE_IDENTIFIER))
			skipped = !!(type & SAMPLE_IP) + !!(type & SAMPLE_TID) + !!(type & SAMPLE_TIME) +
				  !!(type & SAMPLE_ADDR);
		return skipped < words ? load_uint(record->body.data + 8 * skipped, 8, recording->big_endian)
				       : 0;
	}
	if (!(type & SAMPLE_IDENTIFIER))
		skipped = __builtin_popcountll(type & (SAMPLE_STREAM_ID | SAMPLE_CPU));
	if (!first->sample_id_all || skipped >= words)
		return 0;
	return load_uint(record->body.data + record->body.size - 8 * (skipped + 1), 8, recording->big_endian);
}

void record_attribute(const struct recording *recording, struct record *record)
{
	record->event = NULL;
	record->unattributed = record->type == RECORD_SAMPLE;
	if (record->type >= RECORD_FIRST_USER_TYPE || recording->events->len == 0)
		return;

	const struct event *first = recording_event(recording, 0);
	const struct event *owner =
		recording->events->len == 1
			? first
			: recording_event_of_id(recording, find_id(recording, first, record));

	record->unattributed &= !owner;
	record->event = record->unattributed && !recording->uniform_samples ? NULL : owner ?: first;
}

void row_default_ids(struct row row, uint32_t type, const struct event *event)
{
	static const struct {
		enum sample_type bit;
		enum sample_cell in_sample;
		enum trailer_field in_trailer;
	} places[] = {
		{ SAMPLE_IDENTIFIER, CELL_IDENTIFIER, TRAILER_IDENTIFIER },
		{ SAMPLE_ID, CELL_ID, TRAILER_ID },
		{ SAMPLE_STREAM_ID, CELL_STREAM_ID, TRAILER_STREAM_ID },
	};

	if (type != RECORD_SAMPLE && !(record_has_trailer(type) && event->sample_id_all))
		return;
	for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
		struct value *cell = type == RECORD_SAMPLE ? &row.cells[places[i].in_sample]
							   : row_trailer(row, places[i].in_trailer);

		if (event->sample_type & places[i].bit && !cell->present)
			*cell = value_of_number(event->ids->len ? g_array_index(event->ids, uint64_t, 0) : 0);
	}
}
