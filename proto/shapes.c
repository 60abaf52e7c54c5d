#include "proto/shapes.h"

#include "formats/perf/features.h"
#include "formats/perf/sample.h"
#include "formats/util/text.h"

/* The names that differ. A NULL path leaves the field to the message's quirk. */
static const struct alias {
	const char *message; /* NULL for any */
	const char *field;
	const char *path;
} aliases[] = {
	{ NULL, "reserved", "reserved_bits" }, /* a keyword in .proto files */
	{ "PerfEventAttr", "size", NULL },
	{ "PerfEventAttr", "sample_period", NULL },
	{ "PerfEventAttr", "wakeup_events", NULL },
	{ "PerfEventAttr", "config1", NULL },
	{ "PerfEventAttr", "config2", NULL },
	{ "SampleEvent", "time", "sample_time_ns" },
	{ "SampleEvent", "read_values", "read_info.read_value" },
	{ "SampleEvent", "time_enabled", "read_info.time_enabled" },
	{ "SampleEvent", "time_running", "read_info.time_running" },
	{ "SampleEvent", "hw_idx", NULL },
	{ "SampleEvent", "branches", "branch_stack" },
	{ "SampleEvent", "var1_dw", "weight_struct.var1_dw" },
	{ "SampleEvent", "var2_w", "weight_struct.var2_w" },
	{ "SampleEvent", "var3_w", "weight_struct.var3_w" },
	{ "SampleEvent", "transaction_flags", "transaction" },
	{ "SampleEvent", "phys_addr", "physical_addr" },
	{ "BranchStackEntry", "mispred", "mispredicted" },
	{ "BranchStackEntry", "in_tx", "in_transaction" },
	{ "ForkEvent", "time", "fork_time_ns" },
	{ "LostSamplesEvent", "lost", "num_lost" },
	{ "ThrottleEvent", "time", "time_ns" },
	{ "NamespacesEvent", "links", "link_info" },
	{ "PerfNamespacesLinkInfo", "inode", "ino" },
	{ "BpfMetadataEvent", "entries", "metadata" },
	{ "AuxEvent", "flags", NULL },
	{ "AuxtraceInfoEvent", "priv", "unparsed_binary_blob_priv_data" },
	{ "AuxtraceEvent", "data", "trace_data" },
	{ "ThreadMapEventEntry", "tid", "pid" },
	{ "EventUpdateEvent", "map_type", "cpu_map.map_type" },
	{ "EventUpdateEvent", "cpus", "cpu_map.cpus" },
	{ "EventUpdateEvent", "long_size", "cpu_map.long_size" },
	{ "EventUpdateEvent", "mask32", "cpu_map.mask32" },
	{ "EventUpdateEvent", "mask_pad", "cpu_map.mask_pad" },
	{ "EventUpdateEvent", "mask64", "cpu_map.mask64" },
	{ "EventUpdateEvent", "any_cpu", "cpu_map.any_cpu" },
	{ "EventUpdateEvent", "range_pad", "cpu_map.range_pad" },
	{ "EventUpdateEvent", "start_cpu", "cpu_map.start_cpu" },
	{ "EventUpdateEvent", "end_cpu", "cpu_map.end_cpu" },
	{ "StatConfigEvent", "terms", "data" },
	{ "StatEvent", "val", "value" },
	{ "StatEvent", "ena", "enabled" },
	{ "StatEvent", "run", "running" },
	{ "PerfTracingMetadata", "data", "tracing_data" },
	{ "PerfBuildID", "build_id", NULL },
	{ "StringAndMd5sumPrefix", NULL, "value" },
	{ "PerfCPUTopologyMetadata", "packages", "core_siblings" },
	{ "PerfCPUTopologyMetadata", "cores", "thread_siblings" },
	{ "PerfCPUTopologyMetadata", "dies", "die_siblings" },
	{ "PerfCPUTopologyMetadata", "cpus", "available_cpus" },
	{ "PerfNodeTopologyMetadata", "node", "id" },
	{ "PerfNodeTopologyMetadata", "mem_total", "total_memory" },
	{ "PerfNodeTopologyMetadata", "mem_free", "free_memory" },
	{ "PerfNodeTopologyMetadata", "cpus", "cpu_list" },
	{ "PerfGroupDescMetadata", "nr_members", "num_members" },
};

static const char *const trailer_paths[TRAILER_FIELD_COUNT] = {
	[TRAILER_PID] = "sample_info.pid",
	[TRAILER_TID] = "sample_info.tid",
	[TRAILER_TIME] = "sample_info.sample_time_ns",
	[TRAILER_ID] = "sample_info.id",
	[TRAILER_STREAM_ID] = "sample_info.stream_id",
	[TRAILER_CPU] = "sample_info.cpu",
	[TRAILER_CPU_RESERVED] = "sample_info.cpu_reserved",
	[TRAILER_IDENTIFIER] = "sample_info.identifier",
};

static bool matches(const char *pattern, const char *name)
{
	return !pattern || strcmp(pattern, name) == 0;
}

const char *shape_field_path(const char *message, const struct layout *layout, size_t cell)
{
	const struct field *field = &layout->fields[cell];

	if (field->flags & FIELD_TRAILER)
		return trailer_paths[cell + TRAILER_FIELD_COUNT - layout->field_count];
	for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++)
		if (matches(aliases[i].message, message) && matches(aliases[i].field, field->name))
			return aliases[i].path;
	return field->name;
}

char *shape_feature_path(enum feature_id id)
{
	static const char *const paths[FEATURE_ID_COUNT] = {
		[FEATURE_BUILD_ID] = "build_ids",
		[FEATURE_HOSTNAME] = "string_metadata.hostname",
		[FEATURE_OSRELEASE] = "string_metadata.kernel_version",
		[FEATURE_VERSION] = "string_metadata.perf_version",
		[FEATURE_ARCH] = "string_metadata.architecture",
		[FEATURE_CPUDESC] = "string_metadata.cpu_description",
		[FEATURE_CPUID] = "string_metadata.cpu_id",
		[FEATURE_CMDLINE] = "string_metadata.perf_command_line_token",
		[FEATURE_EVENT_TYPES] = "legacy_event_types",
	};
	const struct feature_kind *kind = feature_kind_of(id);

	if (id == FEATURE_NRCPUS || id == FEATURE_TOTAL_MEM || kind->layout->fields[0].kind == FIELD_TAIL)
		return NULL;
	return paths[id] ? g_strdup(paths[id]) : g_ascii_strdown(kind->name, -1);
}

char *shape_record_name(const struct record_kind *kind)
{
	static const char *const names[RECORD_TYPE_LIMIT] = {
		[RECORD_MMAP2] = "mmap",
		[RECORD_UNTHROTTLE] = "throttle",
		[RECORD_READ] = "counter_read",
		[RECORD_SWITCH] = "context_switch",
		[RECORD_SWITCH_CPU_WIDE] = "context_switch",
	};

	return names[kind->type] ? g_strdup(names[kind->type]) : g_ascii_strdown(kind->name, -1);
}

/* quipper has a field for each member of the attr's unions, and its own struct always has 96 bytes. */
enum {
	QUIPPER_ATTR_BYTES = 96
};

enum attr_extra {
	ATTR_SIZE,
	ATTR_RECORDED_SIZE,
	ATTR_SAMPLE_PERIOD,
	ATTR_SAMPLE_FREQ,
	ATTR_WAKEUP_EVENTS,
	ATTR_WAKEUP_WATERMARK,
	ATTR_BP_ADDR,
	ATTR_CONFIG1,
	ATTR_BP_LEN,
	ATTR_CONFIG2,
};

static void derive_attr(struct row row, struct value *extras,
			const struct shape_context *context G_GNUC_UNUSED)
{
	extras[ATTR_SIZE] = value_of_number(QUIPPER_ATTR_BYTES);
	extras[ATTR_RECORDED_SIZE] = *row_cell(row, "size");
	extras[ATTR_SAMPLE_PERIOD] = *row_cell(row, "sample_period");
	extras[row_number(row, "watermark") ? ATTR_WAKEUP_WATERMARK : ATTR_WAKEUP_EVENTS] =
		*row_cell(row, "wakeup_events");
	extras[ATTR_BP_ADDR] = *row_cell(row, "config1");
	extras[ATTR_BP_LEN] = *row_cell(row, "config2");
}

static struct value either(struct value first, struct value second)
{
	return first.present && (first.number || !second.present) ? first : second;
}

static bool settle_attr(struct row row, const struct value *extras,
			const struct shape_context *context G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
	row_set_number(row, "size", cell_number_or(&extras[ATTR_RECORDED_SIZE], QUIPPER_ATTR_BYTES));
	*row_cell(row, "sample_period") = either(extras[ATTR_SAMPLE_PERIOD], extras[ATTR_SAMPLE_FREQ]);
	*row_cell(row, "wakeup_events") = either(extras[ATTR_WAKEUP_EVENTS], extras[ATTR_WAKEUP_WATERMARK]);
	*row_cell(row, "config1") = either(extras[ATTR_BP_ADDR], extras[ATTR_CONFIG1]);
	*row_cell(row, "config2") = either(extras[ATTR_BP_LEN], extras[ATTR_CONFIG2]);
	return true;
}

enum sample_extra {
	SAMPLE_RAW_SIZE,
	SAMPLE_NO_HW_IDX,
	SAMPLE_HW_IDX,
};

static void derive_sample(struct row row, struct value *extras, const struct shape_context *context)
{
	if (row.cells[CELL_RAW].present)
		extras[SAMPLE_RAW_SIZE] = value_of_number(row.cells[CELL_RAW].bytes.size);
	if (context->event->sample_type & SAMPLE_BRANCH_STACK) {
		extras[SAMPLE_NO_HW_IDX] = value_of_number(!row.cells[CELL_HW_IDX].present);
		extras[SAMPLE_HW_IDX] = value_of_number(cell_number_or(&row.cells[CELL_HW_IDX], 0));
	}
}

static bool settle_sample(struct row row, const struct value *extras, const struct shape_context *context,
			  GError **error)
{
	if (extras[SAMPLE_HW_IDX].present && !cell_number_or(&extras[SAMPLE_NO_HW_IDX], false))
		row.cells[CELL_HW_IDX] = extras[SAMPLE_HW_IDX];
	if (!extras[SAMPLE_RAW_SIZE].present || row.cells[CELL_RAW].present)
		return true;

	uint64_t size = extras[SAMPLE_RAW_SIZE].number;

	if (size > RECORD_MAX_BODY_BYTES)
		return fail(error, ERROR_LIMIT, "raw_size: %" PRIu64 " bytes do not fit in a record", size);
	row.cells[CELL_RAW] = value_of_bytes((struct span){ arena_alloc_zeroed(context->arena, size), size });
	return true;
}

/* The first extras are the lowest bits of the flags. */
enum {
	AUX_NAMED_FLAGS = 3
};

static void derive_aux(struct row row, struct value *extras,
		       const struct shape_context *context G_GNUC_UNUSED)
{
	uint64_t flags = row_number(row, "flags");
	uint64_t others = flags & ~low_bits_mask(AUX_NAMED_FLAGS);

	for (unsigned bit = 0; bit < AUX_NAMED_FLAGS; bit++)
		extras[bit] = value_of_number(flags >> bit & 1);
	extras[AUX_NAMED_FLAGS] = (struct value){ .present = others != 0, .number = others };
}

static bool settle_aux(struct row row, const struct value *extras,
		       const struct shape_context *context G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
	uint64_t flags = cell_number_or(&extras[AUX_NAMED_FLAGS], 0);

	for (unsigned bit = 0; bit < AUX_NAMED_FLAGS; bit++)
		flags |= cell_number_or(&extras[bit], false) ? BIT(bit) : 0;
	row_set_number(row, "flags", flags);
	return true;
}

static void derive_switch(struct row row G_GNUC_UNUSED, struct value *extras,
			  const struct shape_context *context)
{
	extras[0] = value_of_number((context->misc & MISC_SWITCH_OUT) != 0);
}

static void derive_auxtrace(struct row row, struct value *extras,
			    const struct shape_context *context G_GNUC_UNUSED)
{
	extras[0] = value_of_number(row_bytes(row, "data").size);
}

enum build_id_extra {
	BUILD_ID_HASH,
	BUILD_ID_SIZE,
	BUILD_ID_ORIGINAL,
};

/* quipper stores the id in whole words of 4 bytes, without those at its end that are zero. */
static void derive_build_id(struct row row, struct value *extras, const struct shape_context *context)
{
	const struct value *text = row_cell(row, "build_id");
	uint8_t *padded = arena_alloc_zeroed(context->arena, BUILD_ID_MAX_BYTES);

	struct span id;

	text_from_hex(text->bytes, context->arena, &id, NULL); /* The text was made from such bytes. */
	memcpy(padded, id.data, id.size);
	extras[BUILD_ID_HASH] =
		value_of_bytes(build_id_without_padding((struct span){ padded, BUILD_ID_MAX_BYTES }));
	if (row_number(row, "misc") & MISC_BUILD_ID_SIZE)
		extras[BUILD_ID_SIZE] = value_of_number(id.size);
	if (text->original.data)
		extras[BUILD_ID_ORIGINAL] = value_of_bytes(text->original);
}

static bool settle_build_id(struct row row, const struct value *extras, const struct shape_context *context,
			    GError **error)
{
	struct span hash = extras[BUILD_ID_HASH].present ? extras[BUILD_ID_HASH].bytes : span_of_string("");
	uint64_t size = cell_number_or(&extras[BUILD_ID_SIZE], BUILD_ID_MAX_BYTES);
	uint8_t padded[BUILD_ID_MAX_BYTES] = { 0 };

	if (MAX(hash.size, size) > BUILD_ID_MAX_BYTES)
		return fail(error, ERROR_LIMIT, "build_id_hash: perf.data holds at most 20 bytes");
	memcpy(padded, hash.data, hash.size);
	row_set_bytes(row, "build_id", text_to_hex((struct span){ padded, size }, context->arena));
	if (extras[BUILD_ID_ORIGINAL].present)
		row_cell(row, "build_id")->original = extras[BUILD_ID_ORIGINAL].bytes;
	return true;
}

static const struct quirk quirks[] = {
	{ "PerfEventAttr",
	  { "size", "recorded_size", "sample_period", "sample_freq", "wakeup_events", "wakeup_watermark",
	    "bp_addr", "config1", "bp_len", "config2" },
	  derive_attr,
	  settle_attr },
	{ "SampleEvent", { "raw_size", "no_hw_idx", "branch_stack_hw_idx" }, derive_sample, settle_sample },
	{ "AuxEvent",
	  { "is_truncated", "is_overwrite", "is_partial", "other_flags" },
	  derive_aux,
	  settle_aux },
	{ "ContextSwitchEvent", { "is_out" }, derive_switch, NULL },
	{ "AuxtraceEvent", { "size" }, derive_auxtrace, NULL },
	{ "PerfBuildID", { "build_id_hash", "size", "build_id_original" }, derive_build_id, settle_build_id },
};

const struct quirk *shape_quirk(const char *message)
{
	for (size_t i = 0; i < G_N_ELEMENTS(quirks); i++)
		if (strcmp(quirks[i].message, message) == 0)
			return &quirks[i];
	return NULL;
}
