/* How the parts of a sample become its stack, and the samples that perf prints. */
#include "formats/perf/sample.h"
#include "tests/support/resolving.h"

#define K(offset) (KERNEL_TEXT + (offset))

static const struct event *first_event(const struct builder *builder)
{
	return recording_event(builder->source.recording, 0);
}

static struct builder *with_maps(struct builder *builder)
{
	add_kernel_map(builder, KERNEL_TEXT, 0x1000, "[k]");
	add_map(builder, 0, 1, 0x1000, 0x1000, 0, "/u");
	return builder;
}

static struct builder *recording_with(const char *event_name, const struct setting *attr)
{
	struct builder *builder = builder_create(false);

	builder_add_event(builder, event_name, attr);
	return with_maps(builder);
}

#define RECORDING_WITH(name, fields, ...) \
	recording_with(name, SETTINGS(N("sample_type", TIMED_SAMPLE | (fields)), N("sample_id_all", 1), \
				      __VA_ARGS__))
#define SAMPLE_AT(ip, ...) \
	SETTINGS(N("time", 1), N("pid", 1), N("tid", 1), N("period", 1), N("ip", ip), __VA_ARGS__)

static void only_return_addresses_move_back(void **state G_GNUC_UNUSED)
{
	struct builder *builder = with_maps(timed_recording(SAMPLE_CALLCHAIN));

	add_chain(builder, CPUMODE_KERNEL, K(0x10),
		  CHAIN(CONTEXT_KERNEL, K(0x10), K(0x20), CONTEXT_USER, 0x1030, 0x2000));
	add_chain(builder, CPUMODE_USER, 0x1010, CHAIN(0x1010, 0x1010, 0));
	add_chain(builder, CPUMODE_KERNEL, K(0x10), CHAIN(CONTEXT_USER, 0x1030));
	add_chain(builder, CPUMODE_USER, 0x1010, CHAIN(CONTEXT_USER, 0x1014, 0x1020));
	add_chain(builder, CPUMODE_USER | MISC_EXACT_IP, 0x1010, CHAIN(CONTEXT_USER, 0x1014, 0x1020));

	g_autoptr(Resolution) resolved = resolve_all(builder);

	assert_string_equal(stack_at(resolved, 0), "[k]+10 [k]+1f /u+30 /u+fff");
	assert_string_equal(stack_at(resolved, 1), "/u+10 /u+f ?0");
	assert_string_equal(stack_at(resolved, 2), "[k]+10 /u+30");
	assert_string_equal(stack_at(resolved, 3), "/u+10 /u+14 /u+1f");
	assert_string_equal(stack_at(resolved, 4), "/u+10 /u+1f");
	source_destroy(&builder->source);
}

/* Each sample has the chain of the one before it. */
static void a_repeated_chain_is_resolved_in_its_own_circumstances(void **state G_GNUC_UNUSED)
{
	struct builder *builder = with_maps(timed_recording(SAMPLE_CALLCHAIN));
	static const uint64_t chain[] = { CONTEXT_USER, 0x1014, 0x1020, 0x3001 };
	static const struct {
		uint16_t misc;
		uint32_t pid;
		uint64_t time, ip;
		const char *stack;
	} samples[] = {
		{ CPUMODE_USER, 1, 1, 0x1010, "/u+10 /u+14 /u+1f ?3000" },
		{ CPUMODE_USER, 1, 2, 0x1010, "/u+10 /u+14 /u+1f ?3000" },
		{ CPUMODE_USER, 1, 2, 0x1011, "/u+11 /u+14 /u+1f ?3000" },
		{ CPUMODE_USER | MISC_EXACT_IP, 1, 2, 0x1011, "/u+11 /u+1f ?3000" },
		{ CPUMODE_USER | MISC_EXACT_IP, 1, 9, 0x1011, "/u+11 /u+1f /late+0" },
		{ CPUMODE_KERNEL | MISC_EXACT_IP, 1, 9, 0x1011, "?1011 /u+14 /u+1f /late+0" },
		{ CPUMODE_KERNEL | MISC_EXACT_IP, 2, 9, 0x1011, "?1011 ?1014 ?101f ?3000" },
	};

	add_map(builder, 5, 1, 0x3000, 0x1000, 0, "/late");
	for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
		struct row row = builder_row(builder, RECORD_SAMPLE,
					     SETTINGS(N("time", samples[i].time), N("pid", samples[i].pid),
						      N("tid", samples[i].pid), N("period", 1),
						      N("ip", samples[i].ip)));
		auto_buffer bytes = { 0 };

		for (size_t k = 0; k < G_N_ELEMENTS(chain); k++)
			buffer_append_uint(&bytes, 8, false, chain[k]);
		row_set_bytes(row, "callchain", buffer_span(&bytes));
		builder_add_row(builder, RECORD_SAMPLE, samples[i].misc, first_event(builder), row);
	}

	g_autoptr(Resolution) resolved = resolve_all(builder);

	for (size_t i = 0; i < G_N_ELEMENTS(samples); i++)
		assert_string_equal(stack_at(resolved, i), samples[i].stack);
	source_destroy(&builder->source);
}

static void simpleperf_has_moved_them_already(void **state G_GNUC_UNUSED)
{
	struct builder *builder = with_maps(timed_recording(SAMPLE_CALLCHAIN));

	recording_set_feature(builder->source.recording, FEATURE_SIMPLEPERF_META_INFO, span_of_string(""));
	add_chain(builder, CPUMODE_USER, 0x1010, CHAIN(CONTEXT_USER, 0x1010, 0x1020));

	g_autoptr(Resolution) resolved = resolve_all(builder);

	assert_string_equal(stack_at(resolved, 0), "/u+10 /u+20");
	source_destroy(&builder->source);
}

static void other_modes_get_no_host_names(void **state G_GNUC_UNUSED)
{
	struct builder *builder = with_maps(timed_recording(SAMPLE_CALLCHAIN));

	add_chain(builder, CPUMODE_GUEST_USER, 0x1010,
		  CHAIN(CONTEXT_GUEST_USER, 0x1010, CONTEXT_GUEST, CONTEXT_GUEST_KERNEL, 0x1020, CONTEXT_HV,
			0x1030, CONTEXT_USER, 0x1040, UINT64_MAX, 0x1050));

	g_autoptr(Resolution) resolved = resolve_all(builder);

	assert_string_equal(stack_at(resolved, 0), "?1010 ?1020 ?1030 /u+40 ?1050");
	source_destroy(&builder->source);
}

static void deferred_frames_join_their_samples(void **state G_GNUC_UNUSED)
{
	struct builder *builder = with_maps(timed_recording(SAMPLE_CALLCHAIN));

	for (uint64_t cookie = 7; cookie <= 8; cookie++)
		add_chain(builder, CPUMODE_KERNEL, K(1),
			  CHAIN(CONTEXT_KERNEL, K(1), CONTEXT_USER_DEFERRED, cookie));
	for (int32_t tid = 1; tid <= 2; tid++)
		builder_add(builder, RECORD_CALLCHAIN_DEFERRED, 0, first_event(builder),
			    SETTINGS(N("tid", tid), N("cookie", 6 + tid), { "ips", WORDS(0x1010, 0x1020) }));

	g_autoptr(Resolution) resolved = resolve_all(builder);

	assert_string_equal(stack_at(resolved, 0), "[k]+1 /u+10 /u+1f");
	assert_string_equal(stack_at(resolved, 1), "[k]+1");
	assert_int_equal(diagnosed(resolved->diagnostics, "incomplete_stacks"), 1);
	source_destroy(&builder->source);
}

static void add_branches(struct builder *builder, enum cpumode mode, uint64_t ip, struct setting chain)
{
	struct row row = builder_row(builder, RECORD_SAMPLE, SAMPLE_AT(ip, chain));

	row_set_group(row, "branches", 2, &builder->arena);
	for (uint64_t i = 0; i < 2; i++)
		row_apply(row_group_item(row, "branches", i),
			  SETTINGS(N("from_ip", 0x1100 + i), N("to_ip", 0x1200 + i)));
	builder_add_row(builder, RECORD_SAMPLE, mode, first_event(builder), row);
}

static void branch_records_replace_the_user_callers(void **state G_GNUC_UNUSED)
{
	struct builder *builder = RECORDING_WITH("cycles", SAMPLE_CALLCHAIN | SAMPLE_BRANCH_STACK,
						 N("branch_sample_type", BRANCH_CALL_STACK));

	add_branches(builder, CPUMODE_USER, 0x1010, CHAIN(CONTEXT_USER, 0x1010, 0xbad));
	add_branches(builder, CPUMODE_KERNEL, K(1), CHAIN(CONTEXT_KERNEL, K(1), CONTEXT_USER, 0x1010, 0xbad));
	add_branches(builder, CPUMODE_KERNEL, K(1), CHAIN(CONTEXT_KERNEL, K(1)));

	g_autoptr(Resolution) resolved = resolve_all(builder);

	assert_string_equal(stack_at(resolved, 0), "/u+10 /u+100 /u+101");
	assert_string_equal(stack_at(resolved, 1), "[k]+1 /u+10 /u+100 /u+101");
	assert_string_equal(stack_at(resolved, 2), "[k]+1 /u+200 /u+100 /u+101");
	source_destroy(&builder->source);
}

static void generated_code_unwinds_by_its_frame_pointer(void **state G_GNUC_UNUSED)
{
	enum {
		BP_SP_IP = 7 << 6
	};
	struct builder *builder = RECORDING_WITH("cycles", SAMPLE_REGS_USER | SAMPLE_STACK_USER,
						 N("sample_regs_user", BP_SP_IP));

	builder_set_feature(builder, FEATURE_ARCH, SETTINGS({ "arch", .text = "x86_64" }));
	add_map(builder, 0, 1, 0x5000, 0x1000, 0, "//anon");
	for (uint64_t abi = 1; abi <= 2; abi++)
		builder_add(builder, RECORD_SAMPLE, CPUMODE_KERNEL, first_event(builder),
			    SAMPLE_AT(K(1), N("regs_user_abi", abi),
				      { "regs_user", WORDS(0x9000, 0x9000, 0x5010) },
				      { "stack_user", WORDS(0x9010, 0x1020, 0, 0x1030) },
				      N("stack_dyn_size", 16)));

	g_autoptr(Resolution) resolved = resolve_all(builder);

	assert_string_equal(stack_at(resolved, 0), "[k]+1");
	assert_string_equal(stack_at(resolved, 1), "[k]+1 /tmp/perf-1.map+5010 /u+1f");
	assert_int_equal(diagnosed(resolved->diagnostics, "incomplete_stacks"), 1);
	source_destroy(&builder->source);
}

static void an_off_cpu_payload_overrides_the_record(void **state G_GNUC_UNUSED)
{
	struct builder *builder = RECORDING_WITH("offcpu-time", SAMPLE_RAW, N("config", 10));

	add_comm(builder, 0, 5, "sleeper");
	builder_add(builder, RECORD_CGROUP, 0, first_event(builder),
		    SETTINGS(N("id", 3), { "path", .text = "/slice" }));
	builder_add(builder, RECORD_SAMPLE, CPUMODE_KERNEL, first_event(builder),
		    SAMPLE_AT(K(1), { "raw", WORDS(UINT64_C(5) << 32 | 1, 900, 3, CONTEXT_USER, 0x1010,
						   0x1020, 3) }));
	builder_add(builder, RECORD_SAMPLE, CPUMODE_KERNEL, first_event(builder),
		    SAMPLE_AT(K(1), { "raw", WORDS(0, 900, 99) }));

	g_autoptr(Resolution) resolved = resolve_all(builder);

	assert_string_equal(stack_at(resolved, 0), "/u+10 /u+1f");
	assert_int_equal(sample_at(resolved, 0)->tid, 5);
	assert_int_equal(sample_at(resolved, 0)->period, 900);
	assert_string_equal(profile_string(resolved->profile, sample_at(resolved, 0)->comm), "sleeper");
	assert_string_equal(profile_string(resolved->profile, sample_at(resolved, 0)->cgroup), "/slice");
	assert_string_equal(stack_at(resolved, 1), "[k]+1");
	source_destroy(&builder->source);
}

static void a_grouped_read_gives_a_sample_for_each_increase(void **state G_GNUC_UNUSED)
{
	static const uint64_t totals[][3] = { { 10, 4, 1 }, { 25, 4, 1 }, { 25, 4, 1 }, { 25, 6, 1 } };
	struct builder *builder = builder_create(false);

	for (int i = 0; i < 2; i++)
		builder_add_event(builder, "member",
				  SETTINGS(N("sample_type", TIMED_SAMPLE | SAMPLE_READ),
					   N("read_format", READ_GROUP | READ_ID)));
	for (size_t i = 0; i < G_N_ELEMENTS(totals); i++) {
		struct row row = builder_row(builder, RECORD_SAMPLE, SAMPLE_AT(1, N("period", 999)));

		row_set_group(row, "read_values", 3, &builder->arena);
		for (size_t n = 0; n < 3; n++)
			row_apply(row_group_item(row, "read_values", n),
				  SETTINGS(N("value", totals[i][n]), N("id", 100 + n)));
		builder_add_row(builder, RECORD_SAMPLE, CPUMODE_USER, first_event(builder), row);
	}
	builder_add_encoded(builder, (struct record){ .type = RECORD_SAMPLE });

	g_autoptr(Resolution) resolved = resolve_all(builder);

	assert_int_equal(resolved->samples->len, 4);
	for (size_t i = 0; i < 4; i++) {
		assert_int_equal(sample_at(resolved, i)->event->index, i % 2);
		assert_int_equal(sample_at(resolved, i)->period, ((uint64_t[]){ 10, 4, 15, 2 })[i]);
	}
	assert_int_equal(diagnosed(resolved->diagnostics, "uncounted_samples"), 2);
	source_destroy(&builder->source);
}

static void a_sample_without_an_address_has_a_stack(void **state G_GNUC_UNUSED)
{
	struct builder *builder = builder_create(true);

	builder_add(builder, RECORD_SAMPLE, 0,
		    builder_add_event(builder, "bare", SETTINGS(N("sample_type", SAMPLE_CPU))),
		    SETTINGS(N("cpu", 0)));

	g_autoptr(Resolution) resolved = resolve_all(builder);

	assert_string_equal(stack_at(resolved, 0), "?0");
	assert_int_equal(sample_at(resolved, 0)->pid, -1);
	source_destroy(&builder->source);
}

/* A builder whose source also has a stored profile. */
struct storing_ops {
	struct source_ops ops;
	struct profile *profile;
};

static const struct profile *stored_profile(struct source *source, GError **error G_GNUC_UNUSED)
{
	return ((const struct storing_ops *)source->ops)->profile;
}

static uint32_t store_stack(struct profile *profile, const char *path, const char *build_id, const char *name)
{
	struct profile_mapping mapping = { profile_add_string(profile, span_of_string(path)),
					   profile_add_string(profile, span_of_string(build_id)),
					   0x7000,
					   0x8000,
					   0,
					   0 };
	uint32_t location = profile_add_location(profile, profile_add_mapping(profile, mapping), 0x7010);
	struct profile_function function = { .name = profile_add_string(profile, span_of_string(name)) };

	profile_set_frames(profile, location,
			   &(struct profile_frame){ .function = profile_add_function(profile, function) }, 1);
	return profile_add_stack(profile, &location, 1);
}

static void stored_names_come_first_where_the_binary_is_the_same(void **state G_GNUC_UNUSED)
{
	g_autoptr(Profile) profile = profile_create();
	struct builder *builder = with_maps(timed_recording(0));
	struct storing_ops storing = { *builder->source.ops, profile };

	storing.ops.stored_profile = stored_profile;
	builder->source.ops = &storing.ops;
	store_stack(profile, "/unused", "", "unused");
	store_stack(profile, "/u", "aa", "kept");
	store_stack(profile, "/rebuilt", "bb", "stale");
	builder_add(builder, RECORD_MMAP2, CPUMODE_USER | MISC_MMAP_BUILD_ID, first_event(builder),
		    SETTINGS(N("pid", 1), N("tid", 1), N("start", 0x3000), N("len", 0x1000),
			     { "build_id", .text = "cc" }, { "filename", .text = "/rebuilt" }));
	add_sample(builder, 1, 1, 0x1010);
	add_sample(builder, 1, 1, 0x1011);
	add_sample(builder, 1, 1, 0x3010);
	add_sample(builder, 1, 1, 0x1010);
	g_array_index(builder->records, struct record, builder->records->len - 1).stack_id =
		store_stack(profile, "/unrecorded", "", "as_stored");

	g_autoptr(Resolution) resolved = resolve_all(builder);

	assert_string_equal(stack_at(resolved, 0), "/u+10=kept");
	assert_string_equal(stack_at(resolved, 1), "/u+11");
	assert_string_equal(stack_at(resolved, 2), "/rebuilt+10");
	assert_string_equal(stack_at(resolved, 3), "/unrecorded+10=as_stored");
	assert_int_equal(resolved->profile->mappings->len, 3);
	assert_string_equal(
		profile_string(resolved->profile, profile_mapping(resolved->profile, 1)->build_id), "aa");
	source_destroy(&builder->source);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_return_addresses_move_back),
		cmocka_unit_test(a_repeated_chain_is_resolved_in_its_own_circumstances),
		cmocka_unit_test(simpleperf_has_moved_them_already),
		cmocka_unit_test(other_modes_get_no_host_names),
		cmocka_unit_test(deferred_frames_join_their_samples),
		cmocka_unit_test(branch_records_replace_the_user_callers),
		cmocka_unit_test(generated_code_unwinds_by_its_frame_pointer),
		cmocka_unit_test(an_off_cpu_payload_overrides_the_record),
		cmocka_unit_test(a_grouped_read_gives_a_sample_for_each_increase),
		cmocka_unit_test(a_sample_without_an_address_has_a_stack),
		cmocka_unit_test(stored_names_come_first_where_the_binary_is_the_same),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
