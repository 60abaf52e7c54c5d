/* Pairing the halves of system calls, and naming them. */
#include "formats/perf/sample.h"
#include "formats/raw/syscall_halves.h"
#include "formats/raw/syscall_names.h"
#include "formats/raw/syscalls.h"
#include "tests/support/payloads.h"
#include "tests/support/unit.h"

enum step_kind {
	ENTER,
	EXIT,
	NAMED_ENTER,
	NAMED_EXIT,
	LOSS,
};

/* An exit returns its own time, which shows what was paired. */
struct step {
	enum step_kind kind;
	uint32_t tid;
	uint64_t time;
	int64_t number;
	uint32_t cpu;
};

#define STEPS(...) ((const struct step[]){ __VA_ARGS__, { 0 } })

static const struct test_tracepoint tracepoints[] = {
	[ENTER] = { "raw_syscalls", "sys_enter", FIELD_LINE("long id", 8, 8, 1) },
	[EXIT] = { "raw_syscalls", "sys_exit",
		   FIELD_LINE("long id", 8, 8, 1) FIELD_LINE("long ret", 16, 8, 1) },
	[NAMED_ENTER] = { "syscalls", "sys_enter_inner", FIELD_LINE("int __syscall_nr", 8, 4, 1) },
	[NAMED_EXIT] = { "syscalls", "sys_exit_inner",
			 FIELD_LINE("int nr", 8, 4, 1) FIELD_LINE("long ret", 16, 8, 1) },
};

static struct builder *record_steps(const struct step *steps, bool with_raw_syscalls)
{
	struct builder *builder = builder_create(false);
	size_t first = with_raw_syscalls ? ENTER : NAMED_ENTER;

	builder_set_feature(builder, FEATURE_ARCH, SETTINGS({ "arch", .text = "x86_64" }));
	payloads_set_tracepoints(builder, tracepoints + first, G_N_ELEMENTS(tracepoints) - first);
	for (const struct step *step = steps; step->time; step++) {
		const uint64_t payload[] = { 0, htole64(step->number), htole64(step->time), 0 };

		if (step->kind == LOSS)
			builder_add(builder, RECORD_LOST, 0, recording_event(builder->source.recording, 0),
				    SETTINGS({ "lost", 2 }, { "time", step->time }, { "cpu", step->cpu }));
		else
			payloads_add_sample(builder,
					    recording_event(builder->source.recording, step->kind - first),
					    step->tid, step->time, step->cpu,
					    (struct span){ (const uint8_t *)payload, 28 });
	}
	return builder;
}

static void feed(struct builder *builder, const struct raw_decoders *decoders, struct syscalls *syscalls)
{
	for (size_t i = 0; i < builder->records->len; i++) {
		const struct record *record = &g_array_index(builder->records, struct record, i);
		struct value cells[8];
		struct row row;

		assert_true(codec_decode(builder->codec, record, &row, NULL));
		if (record->type == RECORD_LOST) {
			syscalls_add_loss(syscalls, row);
			continue;
		}
		assert_true(raw_decode(raw_decoder_of(decoders, record->event), row.cells[CELL_RAW].bytes,
				       cells, &builder->arena));
		assert_true(syscalls_add_sample(syscalls, record, row, cells, NULL));
	}
}

/* `expected` is name=ret for each call, then the diagnostics. It destroys the builder. */
static void check(struct builder *builder, const char *expected)
{
	RawDecoders *decoders = raw_decoders_create(builder->source.recording, NULL);
	Syscalls *syscalls = syscalls_create(builder->source.recording, decoders);
	g_autoptr(Diagnostics) diagnostics = diagnostics_create();
	g_autoptr(GString) text = g_string_new(NULL);
	GError *error = NULL;
	struct syscall call;

	feed(builder, decoders, syscalls);
	while (syscalls_next(syscalls, &call, &error)) {
		g_string_append(text, syscalls_name(syscalls, call.number) ?: "NULL");
		g_string_append_printf(text, call.has_exit ? "=%" PRId64 " " : "=? ", call.ret);
	}

	assert_null(error);
	syscalls_report(syscalls, diagnostics);

	g_autofree char *report = payloads_dup_report(diagnostics);

	assert_string_equal(g_strchomp(g_string_append(text, report)->str), expected);
	syscalls_destroy(syscalls);
	raw_decoders_destroy(decoders);
	source_destroy(&builder->source);
}

#define assert_pairs(expected, ...) check(record_steps(STEPS(__VA_ARGS__), true), expected)
#define DOUBTFUL "system calls have no duration, since records were lost while they ran"
#define UNPAIRABLE "system call samples were not paired: that takes a period of 1, times and threads"

static void test_pairs_by_thread_and_time(void **state G_GNUC_UNUSED)
{
	assert_pairs("read=40 read=30", { ENTER, 1, 10 }, { ENTER, 2, 20 }, { EXIT, 2, 30 }, { EXIT, 1, 40 });
	/* The thread moved, and the other CPU's buffer was written first. */
	assert_pairs("read=40 read=20", { EXIT, 1, 20, 0, 1 }, { ENTER, 1, 30, 0, 1 }, { ENTER, 1, 10 },
		     { EXIT, 1, 40 });
	assert_pairs("read=10 write=10", { ENTER, 1, 10 }, { EXIT, 1, 10 }, { ENTER, 1, 10, 1 },
		     { EXIT, 1, 10, 1 });
	assert_pairs("rt_sigreturn=20", { ENTER, 1, 10, 15 }, { EXIT, 1, 20, -1 });
}

static void test_stray_halves(void **state G_GNUC_UNUSED)
{
	assert_pairs("read=? read=40", { EXIT, 1, 10 }, { ENTER, 1, 20 }, { ENTER, 1, 30 }, { EXIT, 1, 40 },
		     { EXIT, 1, 50 });
	assert_pairs("read=?", { ENTER, 1, 10 }, { EXIT, 1, 20, 1 });
	assert_pairs("read=?", { ENTER, 1, 10 }, { EXIT, 1, 20, -1 });
	assert_pairs("read=?", { ENTER, 1, 10 }, { EXIT, 2, 20 });
	assert_pairs("read=? " UNPAIRABLE " (2)", { ENTER, 0, 10 }, { EXIT, 0, 20 });
}

static void test_losses(void **state G_GNUC_UNUSED)
{
	assert_pairs("read=? " DOUBTFUL " (1)", { ENTER, 1, 10 }, { LOSS, 1, 41 }, { EXIT, 1, 40 });
	assert_pairs("read=20 read=50", { ENTER, 1, 10 }, { EXIT, 1, 20 }, { LOSS, 1, 41 }, { ENTER, 1, 40 },
		     { EXIT, 1, 50 });
	/* CPU 1 was losing records from 15 on, but says so only after the call on CPU 0. */
	assert_pairs("read=12 read=? read=120 " DOUBTFUL " (1)", { ENTER, 1, 10 }, { EXIT, 1, 12 },
		     { ENTER, 1, 20 }, { EXIT, 1, 30 }, { EXIT, 2, 50, 0, 2 }, { LOSS, 2, 60, 0, 2 },
		     { EXIT, 3, 15, 0, 1 }, { LOSS, 3, 100, 0, 1 }, { ENTER, 1, 110 }, { EXIT, 1, 120 });
}

static void test_sampled_calls_are_not_paired(void **state G_GNUC_UNUSED)
{
	struct builder *builder = record_steps(STEPS({ ENTER, 1, 10 }, { EXIT, 1, 20 }), true);

	recording_event(builder->source.recording, EXIT)->sample_period = 10;
	check(builder, "read=? " UNPAIRABLE " (1)");
}

static void test_named_tracepoints(void **state G_GNUC_UNUSED)
{
	check(record_steps(
		      STEPS({ NAMED_ENTER, 1, 10, 5 }, { NAMED_EXIT, 1, 20, 5 }, { NAMED_ENTER, 1, 30, 999 }),
		      false),
	      "fstat=20 inner=?");
	assert_pairs("read=20 NULL=?", { ENTER, 1, 10 }, { NAMED_ENTER, 1, 11 }, { NAMED_EXIT, 1, 19 },
		     { EXIT, 1, 20 }, { ENTER, 1, 30, 999 });
}

static void test_names(void **state G_GNUC_UNUSED)
{
	static const struct {
		const char *arch;
		int64_t number;
		const char *name;
	} examples[] = {
		{ "x86_64", 257, "openat" },
		{ "x86_64", 334, "rseq" },
		{ "x86_64", 400, NULL },
		{ "x86_64", 435, "clone3" },
		{ "x86_64", 462, "mseal" },
		{ "x86_64", 469, "file_setattr" },
		{ "x86_64", -1, NULL },
		{ "aarch64", 56, "openat" },
		{ "aarch64", 79, "newfstatat" },
		{ "aarch64", 243, "recvmmsg" },
		{ "aarch64", 244, NULL },
		{ "arm64", 293, "rseq" },
		{ "aarch64", 435, "clone3" },
		{ "i686", 1, NULL },
		{ NULL, 1, NULL },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
		g_autofree char *name = syscall_dup_name(examples[i].arch, examples[i].number);

		assert_string_equal(name ?: "none", examples[i].name ?: "none");
	}
}

/* Far more than stay in memory, from CPUs whose buffers are drained in turn; one is hardly ever drained. */
static void test_halves_come_back_in_order(void **state G_GNUC_UNUSED)
{
	enum {
		COUNT = 100000
	};
	__attribute__((cleanup(halves_deinit))) struct halves halves = { 0 };
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	uint64_t times[3] = { 0 };
	struct half previous = { 0 };
	size_t given = 0, calls = 0;

	for (uint32_t seq = 1, cpu = 0; seq <= COUNT; seq++) {
		cpu = g_rand_int_range(random, 0, 2000) ? cpu : !cpu;
		times[cpu] += g_rand_int_range(random, 0, 3);
		assert_true(
			halves_add(&halves, &(struct half){ times[seq == COUNT / 3 ? 2 : cpu], seq }, NULL));
	}
	for (; !halves_are_done(&halves); calls++) {
		const struct half *next;
		size_t count;

		assert_true(halves_next(&halves, &next, &count, NULL));
		for (size_t i = 0; i < count; previous = next[i++], given++)
			assert_true(next[i].time > previous.time ||
				    (next[i].time == previous.time && next[i].seq > previous.seq));
	}
	assert_int_equal(given, COUNT);
	assert_true(calls > 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_pairs_by_thread_and_time),
		cmocka_unit_test(test_halves_come_back_in_order),
		cmocka_unit_test(test_stray_halves),
		cmocka_unit_test(test_losses),
		cmocka_unit_test(test_sampled_calls_are_not_paired),
		cmocka_unit_test(test_named_tracepoints),
		cmocka_unit_test(test_names),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
