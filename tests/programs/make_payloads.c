/* Writes, in the current directory, recordings that perf cannot make on an ordinary test machine. */
#include "tests/support/payloads.h"

static void finish(struct builder *builder, const char *path)
{
	builder_write(builder, path);
	source_destroy(&builder->source);
}

/* The first two samples have registers that a real processor gave; the third is cut short. */
static void write_ibs(void)
{
	struct builder *builder = builder_create(false);
	const struct event *op = payloads_add_event(builder, IBS_OP_TYPE, 0);
	const struct event *fetch = payloads_add_event(builder, IBS_FETCH_TYPE, 0);
	struct arena *arena = &builder->arena;

	payloads_set_amd(builder, "AuthenticAMD,23,49,0", NULL);
	payloads_add_sample(builder, op, 7, 10, 0,
			    REGISTERS(arena, 0x3ff, 0x9e009e8968, 0xffffffff81000000, 0xb0002, 2, 0xc60002,
				      0x7000, 0x9000, 0));
	payloads_add_sample(builder, fetch, 7, 20, 0,
			    REGISTERS(arena, 0x3ff, 0x02170007ffffffff, 0x401000, 0x9000, 5));
	payloads_add_sample(builder, op, 7, 30, 0, REGISTERS(arena, 0x3ff, 0x9e009e8968));
	finish(builder, "ibs.data");
}

static void write_odd_names(void)
{
	/* clang-format off */
	static const struct test_tracepoint tracepoints[] = {
		{ "x\"; DROP TABLE samples; --", "it's %s",
		  FIELD_LINE("u8 cpu", 8, 1, 0)
		  FIELD_LINE("u8 a\");--", 9, 1, 0)
		  FIELD_LINE("u8 select", 10, 1, 0)
		  FIELD_LINE("u8 true", 11, 1, 0)
		  FIELD_LINE("char text[4]", 12, 4, 0)
		  FIELD_LINE("s16 array[2]", 16, 4, 1)
		  FIELD_LINE("struct odd bytes", 16, 3, 0)
		  FIELD_LINE("__data_loc char[] outside", 16, 4, 0) },
		{ "never", "sampled", FIELD_LINE("int a", 8, 4, 1) },
	};
	/* clang-format on */
	static const uint8_t payload[20] = { [8] = 1, 2, 3, 4, 'h', 'i', 0, 0, 0xff, 0xfe, 0, 9 };
	struct builder *builder = builder_create(true);

	payloads_set_tracepoints(builder, tracepoints, G_N_ELEMENTS(tracepoints));
	payloads_add_sample(builder, recording_event(builder->source.recording, 0), 7, 10, 5,
			    (struct span){ payload, sizeof(payload) });
	finish(builder, "odd-names.data");
}

/* Thread 7 calls close three times, and records are lost during the last call. Thread 8 is a 32-bit process.
 */
static void write_syscalls(void)
{
	static const struct test_tracepoint tracepoints[] = {
		{ "raw_syscalls", "sys_enter", FIELD_LINE("int id", 8, 4, 1) },
		{ "raw_syscalls", "sys_exit", FIELD_LINE("int id", 8, 4, 1) FIELD_LINE("int ret", 12, 4, 1) },
	};
	static const uint8_t bytes[20] = { [8] = 3, [12] = 0xf7, 0xff, 0xff, 0xff };
	struct span payload = { bytes, sizeof(bytes) };
	struct builder *builder = builder_create(false);

	builder_set_feature(builder, FEATURE_ARCH, SETTINGS({ "arch", .text = "x86_64" }));
	payloads_set_tracepoints(builder, tracepoints, G_N_ELEMENTS(tracepoints));

	const struct event *enter = recording_event(builder->source.recording, 0);
	const struct event *leave = recording_event(builder->source.recording, 1);

	builder_add(builder, RECORD_MMAP, CPUMODE_USER, enter,
		    SETTINGS({ "pid", 8 }, { "tid", 8 }, { "start", 0xf7f00000 }, { "len", 0x2000 },
			     { "filename", .text = "[vdso]" }));
	for (uint64_t time = 100; time <= 400; time += 100) {
		uint32_t tid = time == 400 ? 8 : 7;

		payloads_add_sample(builder, enter, tid, time, 0, payload);
		if (time == 300)
			builder_add(builder, RECORD_LOST, 0, enter,
				    SETTINGS({ "lost", 2 }, { "time", time + 5 }));
		payloads_add_sample(builder, leave, tid, time + 5, 0, payload);
	}
	finish(builder, "syscalls.data");
}

int main(void)
{
	write_ibs();
	write_odd_names();
	write_syscalls();
	return 0;
}
