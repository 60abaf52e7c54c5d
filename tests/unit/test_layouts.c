/*
 * Every record and feature against bytes written by hand from the format, in both byte orders. A round trip
 * cannot catch a wrong table; this can.
 */
#include "formats/perf/features.h"
#include "tests/support/builder.h"
#include "tests/support/convert.h"
#include "tests/support/unit.h"

/*
 * `bytes` is a list of WIDTH:NUMBER, tSIZE:TEXT for text in a field of that size, and s:TEXT for perf's
 * string. `fields` is every value that they decode to.
 */
struct example {
	uint32_t type;
	const char *bytes;
	const char *fields;
	uint16_t misc;
};

/* clang-format off */
#define TRAILER " 4:7 4:8 8:900 4:3 4:0 8:100"
#define OWN_TASK " sample_pid=7 sample_tid=8"
#define WHEN_WHERE " time=900 cpu=3 identifier=100"
#define TASK " pid=7 tid=8"
#define ID_BYTES "1:0xab 1:0xcd t18:"

static const struct example records[] = {
	{ RECORD_MMAP, "4:-1 4:2 8:4096 8:8192 8:5 t8:/bin/x" TRAILER, "pid=-1 tid=2 start=4096 len=8192 pgoff=5 filename=/bin/x" OWN_TASK WHEN_WHERE },
	{ RECORD_MMAP2, "4:1 4:2 8:3 8:4 8:5 4:6 4:7 8:8 8:9 4:5 4:2 t16:12345678" TRAILER,
	  "pid=1 tid=2 start=3 len=4 pgoff=5 maj=6 min=7 ino=8 ino_generation=9 prot=5 flags=2 filename=12345678" OWN_TASK WHEN_WHERE },
	{ RECORD_MMAP2, "4:1 4:2 8:3 8:4 8:5 1:2 t3: " ID_BYTES " 4:5 4:2 t8:x" TRAILER,
	  "pid=1 tid=2 start=3 len=4 pgoff=5 build_id=abcd prot=5 flags=2 filename=x" OWN_TASK WHEN_WHERE, MISC_MMAP_BUILD_ID },
	{ RECORD_LOST, "8:100 8:12" TRAILER, "id=100 lost=12" TASK WHEN_WHERE },
	{ RECORD_COMM, "4:1 4:2 t3:sh t5:junk" TRAILER, "pid=1 tid=2 comm=sh(raw)" OWN_TASK WHEN_WHERE },
	{ RECORD_COMM, "4:1 4:2 1:0xff t7:a" TRAILER, "pid=1 tid=2 comm=\xef\xbf\xbd" "a(raw)" OWN_TASK WHEN_WHERE },
	{ RECORD_EXIT, "4:1 4:2 4:3 4:4 8:5" TRAILER, "pid=1 ppid=2 tid=3 ptid=4 time=5" OWN_TASK " sample_time=900 cpu=3 identifier=100" },
	{ RECORD_FORK, "4:1 4:2 4:3 4:4 8:5 t8:more" TRAILER,
	  "pid=1 ppid=2 tid=3 ptid=4 time=5 tail=8B" OWN_TASK " sample_time=900 cpu=3 identifier=100" },
	{ RECORD_THROTTLE, "8:1 8:2 8:3" TRAILER, "time=1 id=2 stream_id=3" TASK " sample_time=900 cpu=3 identifier=100" },
	{ RECORD_UNTHROTTLE, "8:1 8:2 8:3" TRAILER, "time=1 id=2 stream_id=3" TASK " sample_time=900 cpu=3 identifier=100" },
	{ RECORD_READ, "4:1 4:2 8:30 8:40 8:50 8:100 8:6" TRAILER,
	  "pid=1 tid=2 read_values={value=30 id=100 lost=6} time_enabled=40 time_running=50" OWN_TASK WHEN_WHERE },
	{ RECORD_SAMPLE, "8:100 8:4096 4:7 4:8 8:900 4:3 4:0", "identifier=100 ip=4096 pid=7 tid=8 time=900 cpu=3" },
	{ RECORD_AUX, "8:1 8:2 8:3" TRAILER, "aux_offset=1 aux_size=2 flags=3" TASK WHEN_WHERE },
	{ RECORD_ITRACE_START, "4:1 4:2" TRAILER, "pid=1 tid=2" OWN_TASK WHEN_WHERE },
	{ RECORD_LOST_SAMPLES, "8:4" TRAILER, "lost=4" TASK WHEN_WHERE },
	{ RECORD_SWITCH, TRAILER, TASK WHEN_WHERE },
	{ RECORD_SWITCH_CPU_WIDE, "4:1 4:2" TRAILER, "next_prev_pid=1 next_prev_tid=2" TASK WHEN_WHERE },
	{ RECORD_NAMESPACES, "4:1 4:2 8:2 8:3 8:4 8:5 8:6" TRAILER, "pid=1 tid=2 links={dev=3 inode=4}{dev=5 inode=6}" OWN_TASK WHEN_WHERE },
	{ RECORD_KSYMBOL, "8:1 4:2 2:1 2:0 t8:bpf_x" TRAILER, "addr=1 len=2 ksym_type=1 flags=0 name=bpf_x" TASK WHEN_WHERE },
	{ RECORD_BPF_EVENT, "2:1 2:0 4:9 t8:tag" TRAILER, "type=1 flags=0 id=9 tag=8B" TASK WHEN_WHERE },
	{ RECORD_CGROUP, "8:5 t8:/a" TRAILER, "id=5 path=/a" TASK WHEN_WHERE },
	{ RECORD_TEXT_POKE, "8:1 2:2 2:3 t2:a t3:bb t7:" TRAILER, "addr=1 old_bytes=2B new_bytes=3B" TASK WHEN_WHERE },
	{ RECORD_AUX_OUTPUT_HW_ID, "8:6" TRAILER, "hw_id=6" TASK WHEN_WHERE },
	{ RECORD_CALLCHAIN_DEFERRED, "8:77 8:2 8:10 8:20" TRAILER, "cookie=77 ips=[10,20]" TASK WHEN_WHERE },
	{ RECORD_HEADER_ATTR, "t72:", "attr_and_ids=72B" },
	{ RECORD_HEADER_EVENT_TYPE, "8:1 t8:cycles", "event_id=1 name=cycles" },
	{ RECORD_HEADER_TRACING_DATA, "4:20 t20:inside", "inline_data=20B" },
	{ RECORD_HEADER_BUILD_ID, "4:-1 " ID_BYTES " 1:2 t3: t64:/x", "pid=-1 build_id=abcd filename=/x", MISC_BUILD_ID_SIZE },
	{ RECORD_FINISHED_ROUND, "", "" },
	{ RECORD_ID_INDEX, "8:1 8:100 8:0 8:-1 8:8", "entries={id=100 idx=0 cpu=-1 tid=8}" },
	{ RECORD_ID_INDEX, "8:2 8:1 8:2 8:3 8:4 8:5 8:6 8:7 8:8 8:9 8:10 8:11 8:12",
	  "entries={id=1 idx=2 cpu=3 tid=4 machine_pid=9 vcpu=10}{id=5 idx=6 cpu=7 tid=8 machine_pid=11 vcpu=12}" },
	{ RECORD_AUXTRACE_INFO, "4:1 4:0 8:5 8:6", "type=1 priv=[5,6]" },
	{ RECORD_AUXTRACE, "8:0 8:1 8:2 4:3 4:-1 4:5 4:0", "offset=1 reference=2 idx=3 tid=-1 cpu=5 data=0B" },
	{ RECORD_AUXTRACE_ERROR, "4:1 4:2 4:3 4:4 4:5 4:0 8:6 t8:bad", "type=1 code=2 cpu=3 pid=4 tid=5 fmt=0 ip=6 msg=bad" },
	{ RECORD_AUXTRACE_ERROR, "4:1 4:2 4:3 4:4 4:5 4:2 8:6 8:7 t64:bad 4:8 4:9",
	  "type=1 code=2 cpu=3 pid=4 tid=5 fmt=2 ip=6 time=7 guest_msg=bad machine_pid=8 vcpu=9" },
	{ RECORD_THREAD_MAP, "8:2 8:-1 t16: 8:5 t16:sixteen-bytes-ok", "entries={tid=-1 comm=}{tid=5 comm=sixteen-bytes-ok}" },
	{ RECORD_CPU_MAP, "2:0 2:2 2:1 2:0xffff", "map_type=0 cpus=[1,65535]" },
	{ RECORD_CPU_MAP, "2:1 2:1 2:4 4:5 t2:", "map_type=1 long_size=4 mask32=[5] tail=2B" },
	{ RECORD_CPU_MAP, "2:1 2:1 2:8 4:0 8:5 t6:", "map_type=1 long_size=8 mask64=[5]" },
	{ RECORD_CPU_MAP, "2:2 1:1 1:0 2:0 2:7", "map_type=2 any_cpu=1 start_cpu=0 end_cpu=7" },
	{ RECORD_STAT_CONFIG, "8:1 8:2 8:1", "terms={tag=2 val=1}" },
	{ RECORD_STAT, "8:100 4:-1 4:0 8:3 8:4 8:5", "id=100 cpu=-1 thread=0 val=3 ena=4 run=5" },
	{ RECORD_STAT_ROUND, "8:1 8:2", "type=1 time=2" },
	{ RECORD_EVENT_UPDATE, "8:0 8:100 t8:msec", "type=0 id=100 unit=msec" },
	{ RECORD_EVENT_UPDATE, "8:1 8:100 8:0x3fe0000000000000", "type=1 id=100 scale=0.5" },
	{ RECORD_EVENT_UPDATE, "8:1 8:100 8:0x7ff8000000000001", "type=1 id=100 scale=nan" },
	{ RECORD_EVENT_UPDATE, "8:2 8:100 t8:name", "type=2 id=100 name=name" },
	{ RECORD_EVENT_UPDATE, "8:3 8:100 2:2 1:0 1:0 2:1 2:2", "type=3 id=100 map_type=2 any_cpu=0 start_cpu=1 end_cpu=2" },
	{ RECORD_TIME_CONV, "8:1 8:2 8:3", "time_shift=1 time_mult=2 time_zero=3" },
	{ RECORD_TIME_CONV, "8:1 8:2 8:3 8:4 8:5 1:1 1:0 t6:",
	  "time_shift=1 time_mult=2 time_zero=3 time_cycles=4 time_mask=5 cap_user_time_zero=1 cap_user_time_short=0" },
	{ RECORD_HEADER_FEATURE, "8:32", "feat_id=32" },
	{ RECORD_FINISHED_INIT, "", "" },
	{ RECORD_BPF_METADATA, "t16:prog 8:1 t64:k t256:v", "prog_name=prog entries={key=k value=v}" },
	{ RECORD_SCHEDSTAT_CPU, "8:1 4:2 2:17 2:0 4:3 4:4 4:5 4:6 4:7 4:8 8:9 8:10 8:11",
	  "timestamp=1 cpu=2 version=17 yld_count=3 array_exp=4 sched_count=5 sched_goidle=6 ttwu_count=7 ttwu_local=8 "
	  "rq_cpu_time=9 run_delay=10 pcount=11" },
	{ RECORD_SCHEDSTAT_DOMAIN, "8:1 4:2 2:17 2:3 4:4 4:5", "timestamp=1 cpu=2 version=17 domain=3 counters=[4,5]" },
};

static const struct example features[] = {
	{ FEATURE_TRACING_DATA, "t5:abc", "data=5B" },
	{ FEATURE_BUILD_ID, "4:0 2:0x8002 2:100 4:-1 " ID_BYTES " 1:2 t3: t64:/x 4:0 2:1 2:44 4:-1 " ID_BYTES " t4: t8:k",
	  "entries={misc=32770 pid=-1 build_id=abcd filename=/x}{misc=1 pid=-1 build_id=abcd000000000000000000000000000000000000 filename=k(raw)}" },
	{ FEATURE_HOSTNAME, "s:host", "hostname=host" },
	{ FEATURE_OSRELEASE, "4:4 t4:7.3", "osrelease=7.3(raw)" },
	{ FEATURE_VERSION, "s:6.1 t4:", "perf_version=6.1 tail=4B" },
	{ FEATURE_ARCH, "s:ppc64", "arch=ppc64" },
	{ FEATURE_NRCPUS, "4:2 4:1", "available=2 online=1" },
	{ FEATURE_CPUDESC, "", "" },
	{ FEATURE_CPUID, "s:id", "cpuid=id" },
	{ FEATURE_TOTAL_MEM, "8:5", "total_mem=5" },
	{ FEATURE_CMDLINE, "4:2 s:perf s:record", "entries={arg=perf}{arg=record}" },
	{ FEATURE_EVENT_DESC, "4:2 4:8 t8: 4:1 s:a 8:9 t8: 4:0 s:b", "attr_size=8 entries={attr=8B name=a ids=[9]}{attr=8B name=b ids=[]}" },
	{ FEATURE_CPU_TOPOLOGY, "4:1 s:0-1 4:1 s:0 t4:", "packages={cpus=0-1} cores={cpus=0} tail=4B" },
	{ FEATURE_CPU_TOPOLOGY, "4:0 4:0 4:1 4:2 4:3 4:-1", "packages= cores= cpus={core_id=1 socket_id=2}{core_id=3 socket_id=-1}" },
	{ FEATURE_CPU_TOPOLOGY, "4:0 4:0 4:1 4:2 4:3 4:4 4:1 s:0-1 4:5 4:6",
	  "packages= cores= cpus={core_id=1 socket_id=2 die_id=5}{core_id=3 socket_id=4 die_id=6} dies={cpus=0-1}" },
	{ FEATURE_NUMA_TOPOLOGY, "4:1 4:0 8:9 8:8 s:0-1", "entries={node=0 mem_total=9 mem_free=8 cpus=0-1}" },
	{ FEATURE_BRANCH_STACK, "", "" },
	{ FEATURE_PMU_MAPPINGS, "4:1 4:4 s:cpu", "entries={type=4 name=cpu}" },
	{ FEATURE_GROUP_DESC, "4:1 s:g 4:0 4:2", "entries={name=g leader_idx=0 nr_members=2}" },
	{ FEATURE_AUXTRACE, "8:1 8:4096 8:48", "entries={file_offset=4096 size=48}" },
	{ FEATURE_STAT, "", "" },
	{ FEATURE_CACHE, "4:1 4:1 4:2 4:64 4:8 4:4 s:Data s:32K s:0", "version=1 entries={level=2 line_size=64 sets=8 ways=4 type=Data size=32K map=0}" },
	{ FEATURE_SAMPLE_TIME, "8:1 8:2", "first_sample_time=1 last_sample_time=2" },
	{ FEATURE_MEM_TOPOLOGY, "8:1 8:2 8:1 8:0 8:65 8:65 8:3 8:1", "version=1 block_size=2 entries={node=0 size=65 nbits=65 words=[3,1]}" },
	{ FEATURE_CLOCKID, "8:1", "resolution_ns=1" },
	{ FEATURE_DIR_FORMAT, "8:1", "version=1" },
	{ FEATURE_BPF_PROG_INFO, "4:1 4:3 4:2 8:7 t3: t2:", "entries={arrays=7 info=3B data=2B}" },
	{ FEATURE_BPF_BTF, "4:1 4:9 4:3 t3:", "entries={id=9 data=3B}" },
	{ FEATURE_COMPRESSED, "4:0 4:1 4:3 4:4 4:5", "version=0 type=1 level=3 ratio=4 mmap_len=5" },
	{ FEATURE_CPU_PMU_CAPS, "4:1 s:branches s:32", "entries={name=branches value=32}" },
	{ FEATURE_CLOCK_DATA, "4:1 4:2 8:3 8:4", "version=1 clockid=2 wall_clock_ns=3 clockid_time_ns=4" },
	{ FEATURE_HYBRID_TOPOLOGY, "4:1 s:cpu_atom s:4-7", "entries={pmu_name=cpu_atom cpus=4-7}" },
	{ FEATURE_PMU_CAPS, "4:1 4:2 s:a s:1 s:b s:2 s:ibs_op", "entries={caps={name=a value=1}{name=b value=2} pmu=ibs_op}" },
	{ FEATURE_CPU_DOMAIN_INFO, "4:16 4:1 4:0 4:1 4:0 s:3 s:0-1", "schedstat_version=16 max_domains=1 entries={cpu=0 domains={domain=0 cpumask=3 cpulist=0-1}}" },
	{ FEATURE_CPU_DOMAIN_INFO, "4:17 4:1 4:0 4:1 4:0 s:MC s:3 s:0-1 4:1 4:0",
	  "schedstat_version=17 max_domains=1 entries={cpu=0 domains={domain=0 name=MC cpumask=3 cpulist=0-1}}{cpu=1 domains=}" },
	{ FEATURE_E_MACHINE, "4:0x9026 4:0", "e_machine=36902 e_flags=0" },
	{ FEATURE_CLN_SIZE, "4:64", "size=64" },
	{ FEATURE_EVENT_TYPES, "8:0 t64:cycles", "entries={event_id=0 name=cycles}" },
};
/* clang-format on */

static void assemble(const char *notation, bool big_endian, struct buffer *out)
{
	g_auto(GStrv) words = g_strsplit(notation, " ", -1);

	for (char **word = words; *word; word++) {
		const char *value = strchr(*word, ':');
		size_t size = **word == 's' ? 64 : strtoul(*word + (**word == 't'), NULL, 10);

		if (!value++)
			continue;
		if (**word == 's')
			buffer_append_uint(out, 4, big_endian, size);
		if (g_ascii_isdigit(**word)) {
			buffer_append_uint(out, size, big_endian, strtoull(value, NULL, 0));
		} else {
			buffer_append(out, value, strlen(value));
			buffer_append_zeros(out, size - strlen(value));
		}
	}
}

static void describe_row(GString *text, struct row row, bool big_endian);

static void describe_value(GString *text, struct row row, const struct field *field, const struct value *cell,
			   bool big_endian)
{
	if (field_is_integer(field)) {
		g_string_append_printf(text, "%" PRId64, cell->number);
	} else if (field->kind == FIELD_DOUBLE) {
		g_string_append_printf(text, "%g", cell->real);
	} else if (field->kind == FIELD_TEXT) {
		g_string_append_printf(text, "%.*s%s", (int)cell->bytes.size, cell->bytes.data,
				       cell->original.data ? "(raw)" : "");
	} else if (field->kind == FIELD_ARRAY) {
		g_string_append_c(text, '[');
		for (size_t at = 0; at < cell->bytes.size; at += field->width)
			g_string_append_printf(text, "%s%" PRIu64, at ? "," : "",
					       load_uint(cell->bytes.data + at, field->width, big_endian));
		g_string_append_c(text, ']');
	} else if (field->kind != FIELD_GROUP) {
		g_string_append_printf(text, "%zuB", cell->bytes.size);
	}
	for (size_t i = 0; field->kind == FIELD_GROUP && i < cell->rows.count; i++) {
		g_string_append_c(text, '{');
		describe_row(text, row_group_item(row, field->name, i), big_endian);
		g_string_append_c(text, '}');
	}
}

static void describe_row(GString *text, struct row row, bool big_endian)
{
	const char *separator = "";

	for (size_t i = 0; i < row.layout->field_count; i++) {
		const struct field *field = &row.layout->fields[i];

		if (!field_is_stored(field) || !row.cells[i].present)
			continue;
		g_string_append_printf(text, "%s%s=", separator, field->name);
		describe_value(text, row, field, &row.cells[i], big_endian);
		separator = " ";
	}
}

static void assert_fields(struct row row, bool big_endian, const char *expected)
{
	g_autoptr(GString) text = g_string_new(NULL);

	describe_row(text, row, big_endian);
	assert_string_equal(text->str, expected + (*expected == ' '));
}

static struct builder *recording_with(bool big_endian, const struct setting *attr)
{
	struct builder *builder = builder_create(big_endian);

	builder_add_event(builder, "event", attr);
	return builder;
}

static struct builder *plain_recording(bool big_endian)
{
	return recording_with(big_endian,
			      SETTINGS({ "sample_type", SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_TID |
								SAMPLE_TIME | SAMPLE_CPU },
				       { "read_format", READ_KNOWN_BITS & ~READ_GROUP },
				       { "sample_id_all", true }));
}

static void check_record(struct builder *builder, struct example example)
{
	bool big_endian = builder->source.recording->big_endian;
	g_autoptr(GError) error = NULL;
	auto_buffer body = { 0 };
	struct row row;

	assemble(example.bytes, big_endian, &body);
	builder_add_encoded(builder, (struct record){ .type = example.type,
						      .misc = example.misc,
						      .body = buffer_span(&body),
						      .has_payload = example.type == RECORD_AUXTRACE });

	struct record record = g_array_index(builder->records, struct record, builder->records->len - 1);

	codec_decode(builder->codec, &record, &row, &error);
	g_assert_no_error(error);
	assert_fields(row, big_endian, example.fields);
	assert_true(codec_encode(builder->codec, row, 0, &record, NULL));
	assert_true(span_equal(record.body, buffer_span(&body)));
}

/* Ends the builder. */
static void assert_survives_storage(struct builder *builder)
{
	g_autoptr(GError) error = NULL;

	builder_write(builder, "in.data");
	source_destroy(&builder->source);
	for (enum format format = FORMAT_SQLITE; format <= FORMAT_PROTO;
	     format += FORMAT_PROTO - FORMAT_SQLITE) {
		(void)(convert_file("in.data", "stored", format, NULL, &error) &&
		       convert_file("stored", "out.data", FORMAT_PERF, NULL, &error));
		g_assert_no_error(error);
		assert_true(files_are_equal("in.data", "out.data"));
	}
}

static void test_records(void **state G_GNUC_UNUSED)
{
	for (int big_endian = 0; big_endian < 2; big_endian++) {
		struct builder *builder = plain_recording(big_endian);

		for (size_t i = 0; i < G_N_ELEMENTS(records); i++)
			check_record(builder, records[i]);
		assert_survives_storage(builder);
	}
}

static void check_feature(struct recording *recording, struct example example)
{
	g_autoptr(GError) error = NULL;
	auto_buffer body = { 0 };
	auto_arena arena = { 0 };
	struct row row;

	assemble(example.bytes, recording->big_endian, &body);
	recording_set_feature(recording, example.type, buffer_span(&body));
	feature_decode(recording, example.type, &arena, &row, &error);
	g_assert_no_error(error);
	assert_fields(row, recording->big_endian, example.fields);
	assert_true(feature_encode(recording, example.type, row, 0, NULL));
	assert_true(span_equal(span_of_bytes(recording->features[example.type].body), buffer_span(&body)));
}

static void test_features(void **state G_GNUC_UNUSED)
{
	for (int big_endian = 0; big_endian < 2; big_endian++) {
		struct builder *builder = plain_recording(big_endian);

		builder->source.recording->event_desc_derived = false;
		for (size_t i = 0; i < G_N_ELEMENTS(features); i++)
			check_feature(builder->source.recording, features[i]);
		builder_add(builder, RECORD_FINISHED_ROUND, 0, NULL, NULL);
		assert_survives_storage(builder);
	}
}

static bool has_example(const struct example *examples, size_t count, uint32_t type)
{
	while (count > 0 && examples[count - 1].type != type)
		count--;
	return count > 0;
}

static void test_every_table_has_an_example(void **state G_GNUC_UNUSED)
{
	for (uint32_t type = 0; type < RECORD_TYPE_LIMIT; type++)
		assert_int_equal(record_kind_of(type) != NULL,
				 has_example(records, G_N_ELEMENTS(records), type));
	for (uint32_t id = 0; id <= FEATURE_EVENT_TYPES; id++)
		assert_int_equal(feature_kind_of(id) != NULL,
				 has_example(features, G_N_ELEMENTS(features), id));
}

/* A big-endian compiler fills bit fields from the top, so the same flags are other bits of the word. */
static void test_sample_with_every_field(void **state G_GNUC_UNUSED)
{
	for (int big_endian = 0; big_endian < 2; big_endian++) {
		struct builder *builder = recording_with(
			big_endian, SETTINGS({ "sample_type", SAMPLE_KNOWN_BITS & ~SAMPLE_WEIGHT },
					     { "read_format", READ_KNOWN_BITS },
					     { "branch_sample_type", BRANCH_HW_INDEX | BRANCH_COUNTERS },
					     { "sample_regs_user", 0x11 }, { "sample_regs_intr", 0x100 }));
		/* mispred, 7 cycles, type 8, spec 2, new_type 3 and priv 5 */
		uint64_t flags =
			big_endian ? BIT(63) | 7ull << 44 | 8ull << 40 | 2ull << 38 | 3ull << 34 | 5ull << 31
				   : 1 | 7 << 4 | 8 << 20 | 2 << 24 | 3 << 26 | 5ull << 30;
		g_autofree char *bytes = g_strdup_printf(
			"8:100 8:1 4:2 4:3 8:4 8:5 8:100 8:6 4:7 4:0 8:8 8:2 8:9 8:10 8:11 8:100 8:0 8:12 8:101 8:1 8:2 8:13 8:14 4:4 t4:raw"
			" 8:1 8:15 8:16 8:17 8:%" PRIu64
			" 8:18 8:2 8:19 8:20 8:8 t8:stack 8:5 8:0x0003000200000001 8:21 8:22 8:1 8:23"
			" 8:24 8:25 8:26 8:27 8:16 t16:aux",
			flags);

		check_record(
			builder,
			(struct example){
				RECORD_SAMPLE, bytes,
				"identifier=100 ip=1 pid=2 tid=3 time=4 addr=5 id=100 stream_id=6 cpu=7 period=8"
				" read_values={value=11 id=100 lost=0}{value=12 id=101 lost=1} time_enabled=9 time_running=10"
				" callchain=[13,14] raw=4B hw_idx=15 branches={from_ip=16 to_ip=17 mispred=1 predicted=0"
				" in_tx=0 abort=0 cycles=7 type=8 spec=2 new_type=3 priv=5 counters=18} regs_user_abi=2"
				" regs_user=[19,20] stack_user=8B stack_dyn_size=5 var1_dw=1 var2_w=2 var3_w=3 data_src=21"
				" transaction_flags=22 regs_intr_abi=1 regs_intr=[23] phys_addr=24 cgroup=25"
				" data_page_size=26 code_page_size=27 aux=16B" });
		assert_survives_storage(builder);
	}
}

static void test_sample_with_empty_parts(void **state G_GNUC_UNUSED)
{
	struct builder *builder = recording_with(
		false, SETTINGS({ "sample_type", SAMPLE_BRANCH_STACK | SAMPLE_REGS_USER | SAMPLE_STACK_USER |
							 SAMPLE_WEIGHT },
				{ "branch_sample_type", BRANCH_HW_INDEX }, { "sample_regs_user", 0xff }));

	check_record(builder,
		     (struct example){ RECORD_SAMPLE, "8:0 8:-1 8:0 8:0 8:9",
				       "hw_idx=-1 branches= regs_user_abi=0 stack_user=0B weight=9" });
	check_record(builder, (struct example){ RECORD_SAMPLE, "8:0 8:0 8:0 8:9",
						"branches= regs_user_abi=0 stack_user=0B weight=9" });
	assert_survives_storage(builder);
}

static void test_attr_flags(void **state G_GNUC_UNUSED)
{
	static const char *const set[] = { "disabled", "inherit_thread", "sigtrap", "defer_output",
					   "aux_pause" };

	for (int big_endian = 0; big_endian < 2; big_endian++) {
		g_autoptr(Recording) recording = recording_create();
		uint64_t flags = big_endian ? BIT(63) | 1ull << 47 | BIT(28) | BIT(26) | BIT(24)
					    : BIT(0) | 1 << 15 | BIT(35) | BIT(37) | BIT(39);
		g_autofree char *notation =
			g_strdup_printf("4:1 4:144 t32: 8:%" PRIu64 " t44: 4:-2 t20: 4:%u 8:77 8:3 8:4",
					flags, big_endian ? 1u << 30 : 2);
		auto_buffer bytes = { 0 };
		auto_arena arena = { 0 };

		recording->big_endian = big_endian;
		assemble(notation, big_endian, &bytes);

		struct row attr = event_attr(
			recording, recording_add_event(recording, buffer_span(&bytes), NULL), &arena);

		for (size_t i = 0; i < G_N_ELEMENTS(set); i++)
			assert_int_equal(row_number(attr, set[i]), 1);
		assert_int_equal(row_number(attr, "remove_on_exec"), 0);
		assert_int_equal(row_number(attr, "precise_ip"), 1);
		assert_int_equal(row_number(attr, "clockid"), -2);
		assert_int_equal(row_number(attr, "sig_data"), 77);
		assert_int_equal(row_number(attr, "config4"), 4);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_records),
		cmocka_unit_test(test_features),
		cmocka_unit_test(test_every_table_has_an_example),
		cmocka_unit_test(test_sample_with_every_field),
		cmocka_unit_test(test_sample_with_empty_parts),
		cmocka_unit_test(test_attr_flags),
	};

	return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
