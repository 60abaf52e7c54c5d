/* The field tables of the feature sections. A feature that is only a list names no table of its own. */
#include "formats/layout/declare.h"
#include "formats/perf/features.h"
#include "formats/perf/tables.h"

/* clang-format off */
#define FEATURE(id, ...) [FEATURE_##id] = { #id, __VA_ARGS__ }
#define ROW(name, doc, ...) \
	&(const struct layout){ \
		name, doc, (const struct field[]){ __VA_ARGS__, TAIL(1) }, \
		sizeof((const struct field[]){ __VA_ARGS__, TAIL(1) }) / sizeof(struct field), \
	}
#define LIST(layout, ...) ROW(NULL, NULL, GROUP("entries", layout, __VA_ARGS__))
#define MARK &(const struct layout){ NULL, NULL, (const struct field[]){ TAIL(1) }, 1 }
/* perf writes an empty section for a string that it could not find. */
#define ONE_STRING(name, doc) ROW(name, doc, STR(name, doc, .optional = 4))

static LAYOUT(build_ids, "Build ids of the files that samples hit",
	RESERVED("type", 4),
	U16("misc", "cpumode in bits 0-2; bit 15 if the id's size is recorded", .fallback = MISC_BUILD_ID_SIZE | CPUMODE_USER),
	COUNT("size", 2),
	BUILD_ID_ENTRY,
	TEXT("filename", "The file's path, as in mmaps", COUNTED("size"), .bias = 36, .align = 64));

static LAYOUT(cmdline, "The recorder's command line", STR("arg", "One argument"));

static LAYOUT(event_descs, "The entries of an EVENT_DESC that does not match the events one for one",
	BYTES("attr", "perf_event_attr", COUNTED("attr_size")),
	COUNT("nr_ids", 4),
	STR("name", "The event's name"),
	ARRAY("ids", 8, "Its sample ids", COUNTED("nr_ids")));

static LAYOUT(cpu_packages, "The CPUs of each package", STR("cpus", "A list such as 0-3,8"));
static LAYOUT(cpu_cores, "The CPUs of each core", STR("cpus", "A list such as 0-3,8"));
static LAYOUT(cpu_dies, "The CPUs of each die", STR("cpus", "A list such as 0-3,8"));
static LAYOUT(cpu_topology, "Where each CPU is; position is its number",
	S32("core_id", "Core"),
	S32("socket_id", "Package"),
	S32("die_id", "Die"));

static LAYOUT(numa_nodes, "NUMA nodes",
	U32("node", "Node"),
	U64("mem_total", "Memory in KiB"),
	U64("mem_free", "Free memory in KiB"),
	STR("cpus", "Its CPUs"));

static LAYOUT(pmu_mappings, "The PMU behind each event type",
	U32("type", "As in events.type"),
	STR("name", "The PMU"));

static LAYOUT(event_groups, "Groups of events that are scheduled together",
	STR("name", "The group's name, or {anon_group}"),
	U32("leader_idx", "Position of its first event, from 0"),
	U32("nr_members", "How many events, that one included"));

static LAYOUT(auxtrace_index, "Where the AUXTRACE records were in the file",
	U64("file_offset", "Offset of the record"),
	U64("size", "Its header.size"));

static LAYOUT(caches, "CPU caches",
	U32("level", "Level"),
	U32("line_size", "Bytes in a line"),
	U32("sets", "Sets"),
	U32("ways", "Ways"),
	STR("type", "Data, Instruction or Unified"),
	STR("size", "Size, such as 32K"),
	STR("map", "The CPUs that share it"));

static LAYOUT(mem_nodes, "The memory blocks of each NUMA node",
	U64("node", "Node"),
	U64("size", "Blocks that the bitmap covers"),
	U64("nbits", "Bits in the bitmap"),
	ARRAY("words", 8, "The bitmap", COUNTED("nbits"), .per_item = 64));

static LAYOUT(bpf_programs, "BPF programs that were loaded",
	COUNT("info_len", 4),
	COUNT("data_len", 4),
	U64("arrays", "Mask of the arrays in data"),
	BYTES("info", "struct bpf_prog_info, whose pointers are offsets into data", COUNTED("info_len")),
	BYTES("data", "Instructions, line information and the like", COUNTED("data_len")));

static LAYOUT(bpf_btfs, "Type information of BPF programs",
	U32("id", "BTF id"),
	BYTES("data", "The BTF", PREFIXED(4)));

static LAYOUT(caps, "Capabilities of a PMU",
	STR("name", "The capability"),
	STR("value", "Its value"));
static LAYOUT(pmus, "PMUs other than the one named cpu",
	GROUP("caps", caps_layout, PREFIXED(4)),
	STR("pmu", "The PMU"));

static LAYOUT(hybrid_topology, "The CPUs of each core PMU on a hybrid machine",
	STR("pmu_name", "The PMU"),
	STR("cpus", "Its CPUs"));

static LAYOUT(cpu_domains, "The scheduling domains of each CPU",
	U32("domain", "Domain"),
	STR("name", "Its name", WHEN(AT_LEAST("schedstat_version", 17))),
	STR("cpumask", "Its CPUs as a mask"),
	STR("cpulist", "Its CPUs as a list"));
static LAYOUT(domain_cpus, "The CPUs that have scheduling domains",
	ID32("cpu", "CPU"),
	GROUP("domains", cpu_domains_layout, PREFIXED(4)));

static LAYOUT(event_types, "Event names in old files",
	U64("event_id", "The event's config"),
	TEXT("name", "Its name", FIXED(64)));

static LAYOUT(file_sections, "The sections of the file after its header, in order",
	U8("kind", "0 gap, 1 ids, 2 attrs, 3 event types, 4 records, 5 feature table, 6 feature"),
	U32("number", "Position of the event, or number of the feature"),
	U8("placed", "0 for an empty section whose offset is arbitrary"),
	U64("amount", "That offset; for a gap, its size"),
	BYTES("bytes", "The content of a gap, unless it is all zeros", PREFIXED(8)));

static const struct feature_kind kinds[FEATURE_ID_COUNT] = {
	FEATURE(TRACING_DATA, ROW("tracing_data", "Tracepoint formats",
		BYTES("data", "Format texts and the names of threads, as trace-cmd stores them", REST))),
	FEATURE(BUILD_ID, LIST(build_ids_layout, REST)),
	FEATURE(HOSTNAME, ONE_STRING("hostname", "Name of the recorded machine")),
	FEATURE(OSRELEASE, ONE_STRING("osrelease", "Its kernel release")),
	FEATURE(VERSION, ONE_STRING("perf_version", "Version of the recorder")),
	FEATURE(ARCH, ONE_STRING("arch", "The machine's architecture, as uname -m gives it")),
	FEATURE(NRCPUS, ROW("nrcpus", "How many CPUs the machine has",
		U32("available", "All CPUs"),
		U32("online", "Those that were online"))),
	FEATURE(CPUDESC, ONE_STRING("cpudesc", "The processor's name")),
	FEATURE(CPUID, ONE_STRING("cpuid", "The processor's vendor and model")),
	FEATURE(TOTAL_MEM, ROW("total_mem", "The machine's memory", U64("total_mem", "KiB"))),
	FEATURE(CMDLINE, LIST(cmdline_layout, PREFIXED(4))),
	FEATURE(EVENT_DESC, ROW("event_desc", "An EVENT_DESC that does not match the events one for one",
		COUNT("nr", 4),
		U32("attr_size", "Bytes in each attr"),
		GROUP("entries", event_descs_layout, COUNTED("nr")))),
	/* Padding in a pipe record is under 8 bytes, and must not pass for a later part. */
	FEATURE(CPU_TOPOLOGY, ROW(NULL, NULL,
		GROUP("packages", cpu_packages_layout, PREFIXED(4)),
		GROUP("cores", cpu_cores_layout, PREFIXED(4)),
		GROUP("cpus", cpu_topology_layout, COUNTED("nr_cpus"), .members = BIT(0) | BIT(1), .optional = 8),
		GROUP("dies", cpu_dies_layout, PREFIXED(4), .optional = 8),
		RUN("cpus", BIT(2)))),
	FEATURE(NUMA_TOPOLOGY, LIST(numa_nodes_layout, PREFIXED(4))),
	FEATURE(BRANCH_STACK, MARK),
	FEATURE(PMU_MAPPINGS, LIST(pmu_mappings_layout, PREFIXED(4))),
	FEATURE(GROUP_DESC, LIST(event_groups_layout, PREFIXED(4))),
	FEATURE(AUXTRACE, LIST(auxtrace_index_layout, PREFIXED(8))),
	FEATURE(STAT, MARK),
	FEATURE(CACHE, ROW("cache_info", "Heads caches",
		U32("version", "Version of the section"),
		GROUP("entries", caches_layout, PREFIXED(4)))),
	FEATURE(SAMPLE_TIME, ROW("sample_time", "The time range as perf noted it; zeros if it did not",
		U64("first_sample_time", "Nanoseconds"),
		U64("last_sample_time", "Nanoseconds"))),
	FEATURE(MEM_TOPOLOGY, ROW("mem_topology", "Heads mem_nodes",
		U64("version", "Version of the section"),
		U64("block_size", "Bytes in a memory block"),
		GROUP("entries", mem_nodes_layout, PREFIXED(8)))),
	FEATURE(CLOCKID, ROW("clock_resolution", "The CLOCKID feature", U64("resolution_ns", "Resolution of the clock"))),
	FEATURE(DIR_FORMAT, ROW("dir_format", "Marks the header file of a directory", U64("version", "Version"))),
	FEATURE(BPF_PROG_INFO, LIST(bpf_programs_layout, PREFIXED(4))),
	FEATURE(BPF_BTF, LIST(bpf_btfs_layout, PREFIXED(4))),
	FEATURE(COMPRESSED, ROW("compression", "How the records were compressed",
		U32("version", "Version of the section"),
		U32("type", "1 zstd"),
		U32("level", "Compression level"),
		U32("ratio", "Ratio reached"),
		U32("mmap_len", "Most bytes that one compressed record may yield"))),
	FEATURE(CPU_PMU_CAPS, LIST(caps_layout, PREFIXED(4))),
	FEATURE(CLOCK_DATA, ROW("clock_data", "One moment on both the recording's clock and the wall clock",
		U32("version", "Version of the section"),
		U32("clockid", "The recording's clock"),
		U64("wall_clock_ns", "Nanoseconds since 1970"),
		U64("clockid_time_ns", "Nanoseconds on the recording's clock"))),
	FEATURE(HYBRID_TOPOLOGY, LIST(hybrid_topology_layout, PREFIXED(4))),
	FEATURE(PMU_CAPS, LIST(pmus_layout, PREFIXED(4))),
	FEATURE(CPU_DOMAIN_INFO, ROW("cpu_domain_info", "Heads domain_cpus and cpu_domains",
		U32("schedstat_version", "Version of /proc/schedstat"),
		U32("max_domains", "Most domains of any CPU"),
		GROUP("entries", domain_cpus_layout, REST))),
	FEATURE(E_MACHINE, ROW("e_machine", "The machine in ELF terms",
		U32("e_machine", "EM_* number"),
		U32("e_flags", "ELF flags"))),
	FEATURE(CLN_SIZE, ROW("cache_line_size", "The CLN_SIZE feature", U32("size", "Bytes in a cache line"))),
	FEATURE(EVENT_TYPES, LIST(event_types_layout, REST)),
	FEATURE(FILE_LAYOUT, ROW("file_layout", "How the file was laid out, so that it can come back byte for byte",
		U8("magic_version", "1 PERFFILE, 2 PERFILE2"),
		U8("bitmap_word_size", "Bytes in a word of the feature bitmap"),
		U32("header_size", "Bytes in the header"),
		U64("attr_size", "Stride of the attrs table"),
		GROUP("entries", file_sections_layout, PREFIXED(4)))),
	FEATURE(STREAM_TAIL, ROW("stream_tail", "What followed the last whole record of a pipe stream",
		BYTES("bytes", "A cut record, or stray text", REST))),
};
/* clang-format on */

const struct feature_kind *feature_kind_of(enum feature_id id)
{
	return id < FEATURE_ID_COUNT && kinds[id].name ? &kinds[id] : NULL;
}
