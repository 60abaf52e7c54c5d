/* Which thread and which binary a sample belongs to. */
#include "convert/resolve/map_trees.h"
#include "formats/perf/features.h"
#include "tests/support/resolving.h"

static const char *comm_at(const struct resolution *resolved, size_t position)
{
	return profile_string(resolved->profile, sample_at(resolved, position)->comm);
}

static const char *build_id_of(const struct resolution *resolved, uint32_t mapping)
{
	return profile_string(resolved->profile, profile_mapping(resolved->profile, mapping)->build_id);
}

static void names_follow_time_not_file_order(void **state G_GNUC_UNUSED)
{
	struct builder *builder = timed_recording(0);

	add_sample(builder, 5, 1, 0);
	add_sample(builder, 35, 1, 0);
	add_sample(builder, 35, 2, 0);
	add_sample(builder, 45, 2, 0);
	add_sample(builder, 45, 0, 0);
	add_sample(builder, 55, 1, 0);
	add_comm(builder, 30, 1, "second");
	add_comm(builder, 10, 1, "first");
	add_fork(builder, 20, 1, 2, 2);
	add_fork(builder, 40, 9, 2, 2);
	add_comm(builder, 50, 1, "bad\xff");

	g_autoptr(Resolution) resolved = resolve_all(builder);

	assert_string_equal(comm_at(resolved, 0), "first");
	assert_string_equal(comm_at(resolved, 1), "second");
	assert_string_equal(comm_at(resolved, 2), "first");
	assert_string_equal(comm_at(resolved, 3), ":2");
	assert_string_equal(comm_at(resolved, 4), "swapper");
	assert_string_equal(comm_at(resolved, 5), "bad\uFFFD");
	source_destroy(&builder->source);
}

static void file_order_serves_without_times(void **state G_GNUC_UNUSED)
{
	struct builder *builder = builder_create(false);
	struct event *event = builder_add_event(
		builder, "old",
		SETTINGS(N("sample_type", SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME), N("sample_period", 7)));

	for (uint64_t i = 0; i < 2; i++) {
		builder_add(builder, RECORD_MMAP, CPUMODE_USER, event,
			    SETTINGS(N("pid", 1), N("tid", 1), N("start", 0x1000), N("len", 0x1000),
				     { "filename", .text = i ? "/b" : "/a" }));
		builder_add(builder, RECORD_SAMPLE, CPUMODE_USER, event,
			    SETTINGS(N("pid", 1), N("tid", 1), N("ip", 0x1001), N("time", 9 - i)));
	}

	g_autoptr(Resolution) resolved = resolve_all(builder);

	assert_string_equal(stack_at(resolved, 0), "/a+1");
	assert_string_equal(stack_at(resolved, 1), "/b+1");
	assert_int_equal(sample_at(resolved, 0)->period, 7);
	source_destroy(&builder->source);
}

static void a_new_map_cuts_the_old_one(void **state G_GNUC_UNUSED)
{
	struct builder *builder = timed_recording(0);

	add_sample(builder, 5, 1, 0x2000);
	add_sample(builder, 15, 1, 0x2000);
	add_sample(builder, 25, 1, 0x1fff);
	add_sample(builder, 25, 1, 0x2000);
	add_sample(builder, 25, 1, 0x3000);
	add_sample(builder, 25, 1, 0x4000);
	add_sample(builder, 25, 1, UINT64_C(0x7fffffffffffffff));
	add_map(builder, 20, 1, 0x2000, 0x1000, 0, "/new");
	add_map(builder, 10, 1, 0x1000, 0x3000, 0x10000, "/old");
	add_map(builder, 10, 1, 0x4000, 0, 0, "/empty");
	add_map(builder, 10, 1, UINT64_C(0x7ffffffffffffff0), UINT64_MAX, 0, "/endless");

	g_autoptr(Resolution) resolved = resolve_all(builder);

	assert_string_equal(stack_at(resolved, 0), "?2000");
	assert_string_equal(stack_at(resolved, 1), "/old+11000");
	assert_string_equal(stack_at(resolved, 2), "/old+10fff");
	assert_string_equal(stack_at(resolved, 3), "/new+0");
	assert_string_equal(stack_at(resolved, 4), "/old+12000");
	assert_string_equal(stack_at(resolved, 5), "?4000");
	assert_string_equal(stack_at(resolved, 6), "/endless+f");
	assert_int_equal(diagnosed(resolved->diagnostics, "unmapped"), 2);
	assert_int_equal(diagnosed(resolved->diagnostics, "unresolved"), 5);
	source_destroy(&builder->source);
}

static void a_fork_takes_the_maps_of_its_moment(void **state G_GNUC_UNUSED)
{
	struct builder *builder = timed_recording(0);

	add_map(builder, 10, 1, 0x1000, 0x1000, 0, "/before");
	add_fork(builder, 20, 1, 2, 2);
	add_fork(builder, 20, 1, 1, 3);
	add_map(builder, 30, 1, 0x1000, 0x1000, 0, "/after");
	builder_add(builder, RECORD_FORK, MISC_FORK_EXEC, recording_event(builder->source.recording, 0),
		    SETTINGS(N("sample_time", 40), N("ppid", 1), N("ptid", 1), N("pid", 4), N("tid", 4)));
	add_sample(builder, 50, 2, 0x1000);
	add_sample(builder, 50, 1, 0x1000);
	add_sample(builder, 50, 4, 0x1000);

	g_autoptr(Resolution) resolved = resolve_all(builder);

	assert_string_equal(stack_at(resolved, 0), "/before+0");
	assert_string_equal(stack_at(resolved, 1), "/after+0");
	assert_string_equal(stack_at(resolved, 2), "?1000");
	source_destroy(&builder->source);
}

static void processes_share_binaries_but_not_generated_code(void **state G_GNUC_UNUSED)
{
	struct builder *builder = timed_recording(0);

	for (int32_t pid = 1; pid <= 2; pid++) {
		add_map(builder, 0, pid, 0x100000 * pid, 0x1000 * pid, 0x3000 - 0x1000 * pid, "/pie");
		add_map(builder, 0, pid, 0x900000, 0x1000, 0, "//anon");
		add_map(builder, 0, pid, 0xa00000 * pid, 0x1000, 0x77000, "[vdso]");
		add_sample(builder, 1, pid, 0x100000 * pid + 0x1000 * (pid - 1));
		add_sample(builder, 1, pid, 0x900010);
		add_sample(builder, 1, pid, 0xa00000 * pid + 4);
	}

	g_autoptr(Resolution) resolved = resolve_all(builder);

	assert_string_equal(stack_at(resolved, 0), "/pie+2000");
	assert_string_equal(stack_at(resolved, 1), "/tmp/perf-1.map+900010");
	assert_string_equal(stack_at(resolved, 2), "[vdso]+4");
	assert_string_equal(stack_at(resolved, 4), "/tmp/perf-2.map+900010");
	assert_int_equal(sample_at(resolved, 3)->stack, sample_at(resolved, 0)->stack);
	assert_int_equal(sample_at(resolved, 5)->stack, sample_at(resolved, 2)->stack);
	source_destroy(&builder->source);
}

static void a_listed_build_id_belongs_to_the_last_file_at_its_path(void **state G_GNUC_UNUSED)
{
	static const uint64_t generations[] = { 0, 5, 6 };
	struct builder *builder = timed_recording(0);

	const struct event *event = recording_event(builder->source.recording, 0);

	for (int32_t pid = 1; pid <= 3; pid++) {
		builder_add(builder, RECORD_MMAP2, CPUMODE_USER, event,
			    SETTINGS(N("time", pid), N("pid", pid), N("tid", pid), N("start", 0x1000),
				     N("len", 0x1000), N("ino", 9), N("ino_generation", generations[pid - 1]),
				     { "filename", .text = "/conftest" }));
		add_sample(builder, 9, pid, 0x1000);
	}
	builder_add(
		builder, RECORD_HEADER_BUILD_ID, CPUMODE_USER, NULL,
		SETTINGS({ "filename", .text = "/conftest" }, { "build_id", .text = "0123456789abcd00" }));

	g_autoptr(Resolution) resolved = resolve_all(builder);

	assert_int_equal(resolved->profile->mappings->len, 2);
	assert_string_equal(build_id_of(resolved, 1), "");
	assert_string_equal(build_id_of(resolved, 2), "0123456789abcd00");
	source_destroy(&builder->source);
}

static void modules_and_ksymbols_lie_over_the_kernel(void **state G_GNUC_UNUSED)
{
	struct builder *builder = timed_recording(0);

	const struct event *event = recording_event(builder->source.recording, 0);

	add_kernel_map(builder, KERNEL_TEXT + 0x1000, 0x1000, "[module]");
	add_kernel_map(builder, KERNEL_TEXT, 0x9000, "[kernel.kallsyms]_text");
	for (uint64_t removed = 0; removed <= 1; removed++)
		builder_add(builder, RECORD_KSYMBOL, 0, event,
			    SETTINGS(N("time", 10 + 10 * removed), N("addr", KERNEL_TEXT + 0x3000),
				     N("len", 16), N("flags", removed), { "name", .text = "bpf_prog" }));
	for (uint64_t time = 5; time < 30; time += 10)
		add_sample(builder, time, 1, KERNEL_TEXT + 0x3004);
	add_sample(builder, 30, 1, KERNEL_TEXT + 0x1008);
	add_sample(builder, 30, 1, KERNEL_TEXT + 0x9000);
	add_sample(builder, 30, 1, KERNEL_TEXT - 1);
	builder_add(builder, RECORD_SAMPLE, CPUMODE_GUEST_KERNEL, event,
		    SETTINGS(N("time", 30), N("pid", 1), N("tid", 1), N("ip", KERNEL_TEXT), N("period", 1)));
	builder_set_feature(builder, FEATURE_OSRELEASE, SETTINGS({ "osrelease", .text = "another" }));

	g_autoptr(Resolution) resolved = resolve_all(builder);

	assert_string_equal(stack_at(resolved, 0), "[kernel.kallsyms]+3004");
	assert_string_equal(stack_at(resolved, 1), "bpf_prog+4=bpf_prog");
	assert_string_equal(stack_at(resolved, 2), "[kernel.kallsyms]+3004");
	assert_string_equal(stack_at(resolved, 3), "[module]+8");
	assert_string_equal(stack_at(resolved, 4), "?ffffffff81009000");
	assert_string_equal(stack_at(resolved, 5), "?ffffffff80ffffff");
	assert_string_equal(stack_at(resolved, 6), "?ffffffff81000000");
	source_destroy(&builder->source);
}

/* If forks copied maps, or searched their ancestors, this would not end. */
static void many_processes_share_many_maps(void **state G_GNUC_UNUSED)
{
	enum {
		COUNT = 100000
	};
	struct builder *builder = timed_recording(0);

	for (int32_t i = 1; i <= COUNT; i++) {
		add_map(builder, i, 1, UINT64_C(0x2000) * (i * UINT64_C(7919) % COUNT), 0x1000, 0, "/lib");
		add_fork(builder, COUNT + i, i, i + 1, i + 1);
		add_sample(builder, 3 * COUNT, i + 1, UINT64_C(0x2000) * (i - 1) + 1);
	}

	g_autoptr(Resolution) resolved = resolve_all(builder);

	assert_int_equal(resolved->profile->stacks.count, 1);
	assert_string_equal(stack_at(resolved, COUNT - 1), "/lib+1");
	source_destroy(&builder->source);
}

static void every_tree_agrees_with_a_plain_array(void **state G_GNUC_UNUSED)
{
	enum {
		VERSIONS = 400,
		ADDRESSES = 64
	};
	static uint64_t owners[VERSIONS][ADDRESSES];
	uint32_t roots[VERSIONS] = { 0 };
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	struct map_trees trees;

	map_trees_init(&trees);
	for (int version = 1; version < VERSIONS; version++) {
		int base = g_rand_int_range(random, MAX(version - 4, 0), version);
		struct map map = { .start = g_rand_int_range(random, 0, ADDRESSES - 8),
				   .to_offset = version,
				   .binary = (struct binary *)&trees };

		map.end = map.start + g_rand_int_range(random, 1, 9);
		roots[version] = map_trees_add(&trees, roots[base], map);
		for (uint64_t address = 0; address < ADDRESSES; address++)
			owners[version][address] = map.start <= address && address < map.end
							   ? map.to_offset
							   : owners[base][address];
	}
	for (int version = 0; version < VERSIONS; version++)
		for (uint64_t address = 0; address < ADDRESSES; address++) {
			struct map map = map_trees_find(&trees, roots[version], address);

			assert_in_range(address, map.start, map.end - 1);
			for (uint64_t covered = map.start; covered < MIN(map.end, ADDRESSES); covered++)
				assert_int_equal(map.to_offset, owners[version][covered]);
		}
	map_trees_deinit(&trees);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_follow_time_not_file_order),
		cmocka_unit_test(file_order_serves_without_times),
		cmocka_unit_test(a_new_map_cuts_the_old_one),
		cmocka_unit_test(a_fork_takes_the_maps_of_its_moment),
		cmocka_unit_test(processes_share_binaries_but_not_generated_code),
		cmocka_unit_test(a_listed_build_id_belongs_to_the_last_file_at_its_path),
		cmocka_unit_test(modules_and_ksymbols_lie_over_the_kernel),
		cmocka_unit_test(many_processes_share_many_maps),
		cmocka_unit_test(every_tree_agrees_with_a_plain_array),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
