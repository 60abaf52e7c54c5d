/* What the field tables share among themselves and with the index of record types. */
#pragma once

#include "formats/layout/layout.h"
#include "formats/perf/abi.h"

/* 24 bytes each: the size, padding and the id in an MMAP2; the id, size and padding in a build-id entry. */
extern const struct text_form mmap_build_id_form;
extern const struct text_form entry_build_id_form;

#define BUILD_ID_ENTRY \
	ID32("pid", "-1, or the process of a guest machine", .fallback = UINT64_MAX), \
		TEXT("build_id", "Lowercase hex; without misc bit 15, zero-filled to 20 bytes", FIXED(24), \
		     .form = &entry_build_id_form, .argument = "misc")

extern const struct layout mmaps_layout, lost_layout, comms_layout, forks_layout, exits_layout,
	throttles_layout, unthrottles_layout, reads_layout, aux_records_layout, itrace_starts_layout,
	lost_samples_layout, switches_layout, namespaces_layout, ksymbols_layout, bpf_events_layout,
	cgroups_layout, text_pokes_layout, aux_output_hw_ids_layout, deferred_callchains_layout;

extern const struct layout attr_records_layout, event_type_records_layout, tracing_data_records_layout,
	build_id_records_layout, finished_rounds_layout, finished_inits_layout, id_indexes_layout,
	auxtrace_infos_layout, auxtraces_layout, auxtrace_errors_layout, thread_maps_layout, cpu_maps_layout,
	stat_configs_layout, stats_layout, stat_rounds_layout, event_updates_layout, time_convs_layout,
	feature_records_layout, bpf_metadata_layout, schedstat_cpus_layout, schedstat_domains_layout;
