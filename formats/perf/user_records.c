/* The field tables of the records that perf itself writes. */
#include "formats/layout/declare.h"
#include "formats/perf/counters.h"
#include "formats/perf/tables.h"

/* clang-format off */
LAYOUT(attr_records, "HEADER_ATTR records left over in a file-mode recording; those of a pipe stream are in events",
	BYTES("attr_and_ids", "A perf_event_attr, then sample ids", REST));

LAYOUT(event_type_records, "HEADER_EVENT_TYPE records: event names in old pipe streams",
	U64("event_id", "The event's config"),
	CSTR("name", "Its name"));

LAYOUT(tracing_data_records, "HEADER_TRACING_DATA records: tracepoint formats",
	COUNT("size", 4),
	BYTES("inline_data", "The formats, where they are inside the record, as simpleperf puts them",
	      COUNTED("size"), WHEN(IS("has_payload", false))),
	U32("pad", "Padding, in newer versions of perf", .optional = 4),
	TAIL(1),
	BYTES("data", "The formats, where they follow the record", PAYLOAD("size"), WHEN(IS("has_payload", true))));

LAYOUT(build_id_records, "HEADER_BUILD_ID records: build ids in a pipe stream",
	BUILD_ID_ENTRY,
	TEXT("filename", "The file's path", REST, .align = 64));

LAYOUT(finished_rounds, "FINISHED_ROUND records: every ring buffer has been drained once", TAIL(8));
LAYOUT(finished_inits, "FINISHED_INIT records: the description of the initial state ends", TAIL(8));

static LAYOUT(id_index_entries, "Where the event with each sample id was opened",
	U64("id", "Sample id"),
	U64("idx", "Ring buffer"),
	ID64("cpu", "CPU, or -1 for any"),
	ID64("tid", "Thread, or -1 for any"),
	ID64("machine_pid", "Process of the guest machine"),
	ID64("vcpu", "Virtual CPU of the guest"));
LAYOUT(id_indexes, "ID_INDEX records",
	GROUP("entries", id_index_entries_layout, PREFIXED(8), .members = BIT(4) - 1),
	RUN("entries", BIT(4) | BIT(5), .optional = 1),
	TAIL(8));

LAYOUT(auxtrace_infos, "AUXTRACE_INFO records: how to decode a hardware trace",
	U32("type", "1 Intel PT, 2 Intel BTS, 3 CoreSight, 4 Arm SPE, 5 s390 CPUMSF, 6 HiSilicon PTT"),
	RESERVED("reserved", 4),
	ARRAY("priv", 8, "The decoder's parameters", REST),
	TAIL(8));

LAYOUT(auxtraces, "AUXTRACE records: hardware trace, carried but not decoded",
	COUNT("size", 8),
	U64("offset", "Position in the AUX area"),
	U64("reference", "A unique, rising number, such as the TSC"),
	U32("idx", "Ring buffer"),
	ID32("tid", "Thread, or -1 if tracing is per CPU"),
	ID32("cpu", "CPU, or -1 if tracing is per thread"),
	RESERVED("reserved", 4),
	TAIL(8),
	BYTES("data", "The trace", PAYLOAD("size")));

LAYOUT(auxtrace_errors, "AUXTRACE_ERROR records: a trace decoder's complaints",
	U32("type", "Kind of error"),
	U32("code", "The decoder's error code"),
	ID32("cpu", "CPU"),
	ID32("pid", "Process"),
	ID32("tid", "Thread"),
	U32("fmt", "Version of this record"),
	U64("ip", "Instruction address"),
	U64("time", "Nanoseconds on the recording's clock", WHEN(AT_LEAST("fmt", 1))),
	CSTR("msg", "The message, if fmt is 0 or 1", WHEN(BELOW("fmt", 2))),
	TEXT("guest_msg", "The message, if fmt is 2", FIXED(64), WHEN(AT_LEAST("fmt", 2))),
	ID32("machine_pid", "Process of the guest machine", WHEN(AT_LEAST("fmt", 2))),
	ID32("vcpu", "Virtual CPU of the guest", WHEN(AT_LEAST("fmt", 2))),
	TAIL(8));

static LAYOUT(thread_map_entries, "The threads of each map, however many records held it",
	ID64("tid", "Thread; -1 for all threads; NULL if perf lost it"),
	TEXT("comm", "Its name, up to 16 bytes, if perf stat --per-thread wrote one", FIXED(16)));
LAYOUT(thread_maps, "THREAD_MAP records, assembled: the threads that perf was told to watch",
	GROUP("entries", thread_map_entries_layout, PREFIXED(8)),
	TAIL(8));

#define CPU_MAP(...) \
	U16("map_type", "Encoding of the CPUs: 0 list, 1 mask, 2 range", __VA_ARGS__), \
	ARRAY("cpus", 2, "The list; 65535 is any CPU", PREFIXED(2), WHEN(IS("map_type", 0))), \
	COUNT("mask_words", 2, WHEN(IS("map_type", 1))), \
	U16("long_size", "Bytes in a word of the mask", WHEN(IS("map_type", 1))), \
	ARRAY("mask32", 4, "The mask, in words of 4 bytes", COUNTED("mask_words"), WHEN(IS("long_size", 4))), \
	RESERVED("mask_pad", 4, WHEN(IS("long_size", 8))), \
	ARRAY("mask64", 8, "The mask, in words of 8 bytes", COUNTED("mask_words"), WHEN(IS("long_size", 8))), \
	U8("any_cpu", "The range is preceded by -1, any CPU", WHEN(IS("map_type", 2))), \
	RESERVED("range_pad", 1, WHEN(IS("map_type", 2))), \
	U16("start_cpu", "First CPU of the range", WHEN(IS("map_type", 2))), \
	U16("end_cpu", "Last CPU of the range", WHEN(IS("map_type", 2)))
LAYOUT(cpu_maps, "CPU_MAP records: the CPUs that perf was told to watch", CPU_MAP(), TAIL(8));

static LAYOUT(stat_config_terms, "The settings of a STAT_CONFIG record",
	U64("tag", "0 aggregation mode, 1 interval in ms, 2 whether to scale, 3 aggregation level"),
	U64("val", "The setting"));
LAYOUT(stat_configs, "STAT_CONFIG records: how perf stat was run",
	GROUP("terms", stat_config_terms_layout, PREFIXED(8)),
	TAIL(8));

LAYOUT(stats, "STAT records: one counter on one CPU and thread",
	[STAT_CELL_ID] = U64("id", "Sample id of the event"),
	[STAT_CELL_CPU] = ID32("cpu", "CPU, or -1 when counting per thread; before perf 5.17, an index into the CPU map"),
	[STAT_CELL_THREAD] = U32("thread", "Entry of the thread map"),
	[STAT_CELL_VAL] = U64("val", "The count so far", .flags = FIELD_CUMULATIVE),
	[STAT_CELL_ENA] = U64("ena", "Nanoseconds enabled so far", .flags = FIELD_CUMULATIVE),
	[STAT_CELL_RUN] = U64("run", "Nanoseconds counting so far", .flags = FIELD_CUMULATIVE),
	TAIL(8));

LAYOUT(stat_rounds, "STAT_ROUND records: each closes the STAT records before it",
	U64("type", "0 an interval, 1 the end"),
	U64("time", "Nanoseconds since counting began"),
	TAIL(8));

LAYOUT(event_updates, "EVENT_UPDATE records: more about an event",
	U64("type", "What is given: 0 unit, 1 scale, 2 name, 3 CPUs"),
	U64("id", "Any sample id of the event"),
	CSTR("unit", "Unit of its counts", WHEN(IS("type", EVENT_UPDATE_UNIT))),
	DOUBLE("scale", "What to multiply a count by to get that unit", WHEN(IS("type", EVENT_UPDATE_SCALE))),
	CSTR("name", "Its name", WHEN(IS("type", EVENT_UPDATE_NAME))),
	CPU_MAP(WHEN(IS("type", EVENT_UPDATE_CPUS))),
	TAIL(8));

LAYOUT(time_convs, "TIME_CONV records: how to turn hardware ticks into the recording's clock",
	U64("time_shift", "Shift"),
	U64("time_mult", "Multiplier"),
	U64("time_zero", "Time at tick 0"),
	U64("time_cycles", "Tick count at which a short counter was read", .optional = 24),
	U64("time_mask", "Valid bits of a short counter"),
	U8("cap_user_time_zero", "time_zero is valid"),
	U8("cap_user_time_short", "time_cycles and time_mask are valid"),
	TAIL(8));

LAYOUT(feature_records, "HEADER_FEATURE records that add no feature: a pipe stream's end marker, and repeats",
	U64("feat_id", "Feature number; in the marker, one more than the writer's last"),
	TAIL(8));

static LAYOUT(bpf_metadata_entries, "The metadata of a BPF program",
	TEXT("key", "Name", FIXED(64)),
	TEXT("value", "Value", FIXED(256)));
LAYOUT(bpf_metadata, "BPF_METADATA records",
	TEXT("prog_name", "The program", FIXED(16)),
	GROUP("entries", bpf_metadata_entries_layout, PREFIXED(8)),
	TAIL(8));

#define SCHEDSTAT \
	U64("timestamp", "When /proc/schedstat was read, in jiffies"), \
	ID32("cpu", "CPU"), \
	U16("version", "Version of /proc/schedstat")
LAYOUT(schedstat_cpus, "SCHEDSTAT_CPU records: a CPU's scheduler totals",
	SCHEDSTAT,
	RESERVED("pad", 2),
	U32("yld_count", "Calls of sched_yield()"),
	U32("array_exp", "Obsolete"),
	U32("sched_count", "Calls of schedule()"),
	U32("sched_goidle", "Those that left the CPU idle"),
	U32("ttwu_count", "Wake-ups"),
	U32("ttwu_local", "Wake-ups of this CPU"),
	U64("rq_cpu_time", "Nanoseconds that tasks ran"),
	U64("run_delay", "Nanoseconds that tasks waited to run"),
	U64("pcount", "Time slices run"),
	TAIL(8));
LAYOUT(schedstat_domains, "SCHEDSTAT_DOMAIN records: a scheduling domain's totals",
	SCHEDSTAT,
	U16("domain", "Domain"),
	ARRAY("counters", 4, "In the order of that version of /proc/schedstat", REST),
	TAIL(8));
/* clang-format on */
