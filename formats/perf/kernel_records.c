/* The field tables of the records that the kernel writes. */
#include "formats/layout/declare.h"
#include "formats/perf/sample.h"
#include "formats/perf/tables.h"

/* clang-format off */
#define SAMPLED(bit) WHEN(HAS("sample_type", bit))
#define IN_TRAILER(bit) WHEN(HAS("trailer_type", bit)), .flags = FIELD_TRAILER

/* Each argument is "" or, where the record has a field of that name itself, "sample_". */
#define TRAILER(task, time, id, stream) \
	ID32(task "pid", "Process that was running", IN_TRAILER(SAMPLE_TID)), \
	ID32(task "tid", "Thread that was running", IN_TRAILER(SAMPLE_TID)), \
	U64(time "time", "When the record was written, in nanoseconds; 0 if perf made it up", IN_TRAILER(SAMPLE_TIME)), \
	U64(id "id", "Sample id of the event that wrote the record", IN_TRAILER(SAMPLE_ID)), \
	U64(stream "stream_id", "Id of that event, even where it is inherited", IN_TRAILER(SAMPLE_STREAM_ID)), \
	ID32("cpu", "CPU that wrote the record", IN_TRAILER(SAMPLE_CPU)), \
	U32("cpu_reserved", "Reserved; NULL when zero", WHEN(HAS("trailer_type", SAMPLE_CPU)), \
	    .flags = FIELD_TRAILER | FIELD_RESERVED), \
	U64("identifier", "The sample id again, at a fixed place", IN_TRAILER(SAMPLE_IDENTIFIER))
#define PLAIN_TRAILER TRAILER("", "", "", "")
#define TASK_TRAILER TRAILER("sample_", "", "", "")
#define TASK ID32("pid", "Process", ESSENTIAL), ID32("tid", "Thread", ESSENTIAL)

#define READ_VALUE(value_flags) \
	U64("value", "The counter's total so far", .flags = (value_flags)), \
	U64("id", "Sample id of the counter's event", WHEN(HAS("read_format", READ_ID))), \
	U64("lost", "Samples that the event has lost so far", WHEN(HAS("read_format", READ_LOST)))

/* Without GROUP there is one value, and the times stand between it and its id. */
#define READ_BLOCK(layout, present) \
	COUNT("read_count", 8, WHEN(present, HAS("read_format", READ_GROUP))), \
	GROUP("read_values", layout, COUNTED("read_count"), .members = MEMBERS_NONE, WHEN(present)), \
	RUN("read_values", BIT(READ_CELL_VALUE), WHEN(present, LACKS("read_format", READ_GROUP))), \
	U64("time_enabled", "Nanoseconds for which the counters were enabled", \
	    WHEN(present, HAS("read_format", READ_TOTAL_TIME_ENABLED))), \
	U64("time_running", "Nanoseconds for which they were counting", \
	    WHEN(present, HAS("read_format", READ_TOTAL_TIME_RUNNING))), \
	RUN("read_values", BIT(READ_CELL_ID) | BIT(READ_CELL_LOST), WHEN(present, LACKS("read_format", READ_GROUP))), \
	RUN("read_values", 0, WHEN(present, HAS("read_format", READ_GROUP)))

static LAYOUT(sample_read_values, "Counters read with a sample, as by -e '{a,b}:S'", READ_VALUE(FIELD_CUMULATIVE));

#define BRANCH_COUNTERS_MEMBER BIT(13)
static LAYOUT(sample_branches, "A sample's branch stack, newest first",
	U64("from_ip", "Address of the branch"),
	U64("to_ip", "Its target"),
	WORD("flags", 8, .flags = FIELD_MIRRORED),
	FLAG("mispred", 0, "The target was mispredicted"),
	FLAG("predicted", 1, "The target was predicted"),
	FLAG("in_tx", 2, "Inside a hardware transaction"),
	FLAG("abort", 3, "A transaction was aborted"),
	BITS("cycles", 4, 16, "Cycles since the branch before it; 0 if unknown"),
	BITS("type", 20, 4, "PERF_BR_* kind of branch"),
	BITS("spec", 24, 2, "PERF_BR_SPEC_* outcome of speculation"),
	BITS("new_type", 26, 4, "PERF_BR_NEW_* kind of branch, if type is 15"),
	BITS("priv", 30, 3, "PERF_BR_PRIV_* privilege level"),
	RESERVED_BITS("reserved", 33, 31),
	U64("counters", "Event counts at this branch, packed as the PMU's branch_counter_* caps say",
	    WHEN(IS("branch_counters", true))));

LAYOUT(samples, "One row for each SAMPLE record",
	[CELL_IDENTIFIER] = U64("identifier", "The sample id, at a fixed place", SAMPLED(SAMPLE_IDENTIFIER)),
	[CELL_IP] = U64("ip", "Instruction address", SAMPLED(SAMPLE_IP), ESSENTIAL),
	[CELL_PID] = ID32("pid", "Process", SAMPLED(SAMPLE_TID), ESSENTIAL),
	[CELL_TID] = ID32("tid", "Thread", SAMPLED(SAMPLE_TID), ESSENTIAL),
	[CELL_TIME] = U64("time", "Nanoseconds on the recording's clock", SAMPLED(SAMPLE_TIME), ESSENTIAL),
	[CELL_ADDR] = U64("addr", "Data address", SAMPLED(SAMPLE_ADDR)),
	[CELL_ID] = U64("id", "Sample id: one of the event's in event_ids", SAMPLED(SAMPLE_ID)),
	[CELL_STREAM_ID] = U64("stream_id", "Id of the event, even where it is inherited", SAMPLED(SAMPLE_STREAM_ID)),
	[CELL_CPU] = ID32("cpu", "CPU", SAMPLED(SAMPLE_CPU), ESSENTIAL),
	[CELL_CPU_RESERVED] = RESERVED("cpu_reserved", 4, SAMPLED(SAMPLE_CPU)),
	[CELL_PERIOD] = U64("period", "Events that the sample stands for", SAMPLED(SAMPLE_PERIOD), ESSENTIAL),
	[CELL_READ_COUNT] = READ_BLOCK(sample_read_values_layout, HAS("sample_type", SAMPLE_READ)),
	[CELL_CALLCHAIN] = ARRAY("callchain", 8, "Addresses and context markers, leaf first", PREFIXED(8),
				 SAMPLED(SAMPLE_CALLCHAIN), .flags = FIELD_PACKED),
	[CELL_RAW] = BYTES("raw", "Tracepoint or PMU payload", PREFIXED(4), SAMPLED(SAMPLE_RAW), .flags = FIELD_PADDED),
	[CELL_BRANCH_COUNT] = COUNT("branch_count", 8, SAMPLED(SAMPLE_BRANCH_STACK)),
	/* A kernel with no branches to report leaves it out. */
	[CELL_HW_IDX] = U64("hw_idx", "Hardware's index of the newest branch", .flags = FIELD_OMISSIBLE,
			    WHEN(HAS("sample_type", SAMPLE_BRANCH_STACK), HAS("branch_sample_type", BRANCH_HW_INDEX))),
	[CELL_BRANCHES] = GROUP("branches", sample_branches_layout, COUNTED("branch_count"),
				.members = BRANCH_COUNTERS_MEMBER - 1, SAMPLED(SAMPLE_BRANCH_STACK)),
	RUN("branches", BRANCH_COUNTERS_MEMBER, SAMPLED(SAMPLE_BRANCH_STACK)),
	[CELL_REGS_USER_ABI] = U64("regs_user_abi", "0 no user registers, 1 32-bit, 2 64-bit", SAMPLED(SAMPLE_REGS_USER)),
	[CELL_REGS_USER] = ARRAY("regs_user", 8, "One value for each bit of the event's sample_regs_user",
				 COUNTED("regs_user_count"),
				 WHEN(HAS("sample_type", SAMPLE_REGS_USER), AT_LEAST("regs_user_abi", 1))),
	[CELL_STACK_USER] = BYTES("stack_user", "Memory from the user stack pointer up", PREFIXED(8),
				  SAMPLED(SAMPLE_STACK_USER), .flags = FIELD_PADDED),
	[CELL_STACK_DYN_SIZE] = U64("stack_dyn_size", "How many bytes of stack_user are valid",
				    WHEN(HAS("sample_type", SAMPLE_STACK_USER), AT_LEAST("stack_user", 1))),
	[CELL_WEIGHT] = U64("weight", "Cost of the sampled event, such as its latency", SAMPLED(SAMPLE_WEIGHT)),
	[CELL_WEIGHT_STRUCT] = WORD("weight_struct", 8,
				    WHEN(HAS("sample_type", SAMPLE_WEIGHT_STRUCT), LACKS("sample_type", SAMPLE_WEIGHT))),
	[CELL_VAR1_DW] = BITS("var1_dw", 0, 32, "The weight, where it comes in three parts"),
	[CELL_VAR2_W] = BITS("var2_w", 32, 16, "Instruction latency on x86 and powerpc"),
	[CELL_VAR3_W] = BITS("var3_w", 48, 16, "Retire latency on x86; pipeline-stage cycles on powerpc"),
	[CELL_DATA_SRC] = U64("data_src", "perf_mem_data_src: where the data came from", SAMPLED(SAMPLE_DATA_SRC)),
	[CELL_TRANSACTION] = U64("transaction_flags", "PERF_TXN_* flags, with the abort code in the upper half",
				 SAMPLED(SAMPLE_TRANSACTION)),
	[CELL_REGS_INTR_ABI] = U64("regs_intr_abi", "0 no interrupt registers, 1 32-bit, 2 64-bit",
				   SAMPLED(SAMPLE_REGS_INTR)),
	[CELL_REGS_INTR] = ARRAY("regs_intr", 8, "One value for each bit of the event's sample_regs_intr",
				 COUNTED("regs_intr_count"),
				 WHEN(HAS("sample_type", SAMPLE_REGS_INTR), AT_LEAST("regs_intr_abi", 1))),
	[CELL_PHYS_ADDR] = U64("phys_addr", "Physical data address", SAMPLED(SAMPLE_PHYS_ADDR)),
	[CELL_CGROUP] = U64("cgroup", "Id of a row of cgroups", SAMPLED(SAMPLE_CGROUP)),
	[CELL_DATA_PAGE_SIZE] = U64("data_page_size", "Bytes in the page at addr", SAMPLED(SAMPLE_DATA_PAGE_SIZE)),
	[CELL_CODE_PAGE_SIZE] = U64("code_page_size", "Bytes in the page at ip", SAMPLED(SAMPLE_CODE_PAGE_SIZE)),
	[CELL_AUX] = BYTES("aux", "Snapshot of the AUX area", PREFIXED(8), SAMPLED(SAMPLE_AUX), .flags = FIELD_PADDED),
	[CELL_TAIL] = TAIL(8));

#define MMAP2 IS("record_type", RECORD_MMAP2)
#define BY_INODE WHEN(MMAP2, LACKS("misc", MISC_MMAP_BUILD_ID))
LAYOUT(mmaps, "MMAP and MMAP2 records: memory mapped by a process or the kernel",
	TASK,
	U64("start", "First address", ESSENTIAL),
	U64("len", "Length in bytes", ESSENTIAL),
	U64("pgoff", "File offset of the first address; for the kernel, the address of the symbol in its name"),
	U32("maj", "Major number of the file's device", BY_INODE),
	U32("min", "Minor number of the file's device", BY_INODE),
	U64("ino", "The file's inode", BY_INODE),
	U64("ino_generation", "The inode's generation", BY_INODE),
	TEXT("build_id", "Lowercase hex, where the record has it in place of the inode", FIXED(24),
	     .form = &mmap_build_id_form, WHEN(MMAP2, HAS("misc", MISC_MMAP_BUILD_ID))),
	U32("prot", "PROT_* bits", WHEN(MMAP2), .fallback = 5),
	U32("flags", "MAP_* bits", WHEN(MMAP2), .fallback = 2),
	CSTR("filename", "Path, or a name such as [vdso] or //anon", ESSENTIAL),
	TASK_TRAILER);

LAYOUT(lost, "LOST records: records dropped because the ring buffer was full",
	U64("id", "Sample id of the event that lost them"),
	U64("lost", "How many"),
	TAIL(8), TRAILER("", "", "sample_", ""));

LAYOUT(comms, "COMM records: a thread gets a name",
	TASK,
	CSTR("comm", "The name", ESSENTIAL),
	TASK_TRAILER);

#define TASK_CHANGE \
	ID32("pid", "Process"), \
	ID32("ppid", "Parent process"), \
	ID32("tid", "Thread"), \
	ID32("ptid", "Parent thread"), \
	U64("time", "Nanoseconds on the recording's clock"), \
	TAIL(8), TRAILER("sample_", "sample_", "", "")
LAYOUT(forks, "FORK records: a thread or process starts", TASK_CHANGE);
LAYOUT(exits, "EXIT records: a thread ends", TASK_CHANGE);

#define THROTTLING \
	U64("time", "Nanoseconds on the recording's clock"), \
	U64("id", "Sample id of the event"), \
	U64("stream_id", "Id of the event, even where it is inherited"), \
	TAIL(8), TRAILER("", "sample_", "sample_", "sample_")
LAYOUT(throttles, "THROTTLE records: the kernel pauses an event that samples too often", THROTTLING);
LAYOUT(unthrottles, "UNTHROTTLE records: the event resumes", THROTTLING);

static LAYOUT(read_values, "The counters of a READ record", READ_VALUE(0));
LAYOUT(reads, "READ records: a thread's counts",
	TASK,
	READ_BLOCK(read_values_layout, IS("record_type", RECORD_READ)),
	TAIL(8), TASK_TRAILER);

LAYOUT(aux_records, "AUX records: new data in the AUX area",
	U64("aux_offset", "Where it starts"),
	U64("aux_size", "Its size in bytes"),
	U64("flags", "1 truncated, 2 overwrite, 4 partial, 8 collision; the format in 0xff00"),
	TAIL(8), PLAIN_TRAILER);

LAYOUT(itrace_starts, "ITRACE_START records: instruction tracing starts for a thread", TASK, TAIL(8), TASK_TRAILER);

LAYOUT(lost_samples, "LOST_SAMPLES records: samples dropped by the hardware or a filter, and perf's own totals",
	U64("lost", "How many"),
	TAIL(8), PLAIN_TRAILER);

#define CPU_WIDE WHEN(IS("record_type", RECORD_SWITCH_CPU_WIDE))
LAYOUT(switches, "SWITCH and SWITCH_CPU_WIDE records: a thread leaves or gets a CPU",
	ID32("next_prev_pid", "The process that comes next on a switch out, or came before on a switch in", CPU_WIDE),
	ID32("next_prev_tid", "Its thread", CPU_WIDE),
	TAIL(8), PLAIN_TRAILER);

static LAYOUT(namespace_links, "A thread's namespaces, by position: net, uts, ipc, pid, user, mnt, cgroup",
	U64("dev", "Device of the namespace's file"),
	U64("inode", "Its inode"));
LAYOUT(namespaces, "NAMESPACES records",
	TASK,
	GROUP("links", namespace_links_layout, PREFIXED(8)),
	TAIL(8), TASK_TRAILER);

LAYOUT(ksymbols, "KSYMBOL records: kernel code, such as a BPF program, appears or goes",
	U64("addr", "First address"),
	U32("len", "Length in bytes"),
	U16("ksym_type", "1 BPF, 2 out-of-line code"),
	U16("flags", "1 if the symbol is removed"),
	CSTR("name", "The symbol"),
	PLAIN_TRAILER);

LAYOUT(bpf_events, "BPF_EVENT records: a BPF program is loaded or unloaded",
	U16("type", "1 load, 2 unload"),
	U16("flags", "Flags"),
	U32("id", "The program's id"),
	BYTES("tag", "The program's tag", FIXED(8)),
	TAIL(8), TRAILER("", "", "sample_", ""));

LAYOUT(cgroups, "CGROUP records",
	U64("id", "What samples.cgroup refers to"),
	CSTR("path", "Path in the cgroup hierarchy"),
	TRAILER("", "", "sample_", ""));

LAYOUT(text_pokes, "TEXT_POKE records: the kernel changes its own code",
	U64("addr", "Where"),
	COUNT("old_len", 2),
	COUNT("new_len", 2),
	BYTES("old_bytes", "The code before", COUNTED("old_len")),
	BYTES("new_bytes", "The code after", COUNTED("new_len")),
	TAIL(8), PLAIN_TRAILER);

LAYOUT(aux_output_hw_ids, "AUX_OUTPUT_HW_ID records",
	U64("hw_id", "How the hardware marks this event in the AUX area"),
	TAIL(8), PLAIN_TRAILER);

LAYOUT(deferred_callchains, "CALLCHAIN_DEFERRED records: the user frames of earlier samples of the thread",
	U64("cookie", "The last entry of those samples' call chains"),
	ARRAY("ips", 8, "Addresses, leaf first", PREFIXED(8), .flags = FIELD_PACKED),
	TAIL(8), PLAIN_TRAILER);
/* clang-format on */
