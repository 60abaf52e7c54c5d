/* The profiles that recordings give, as protobuf-c reads them. */
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "convert/pprof/export.h"
#include "formats/perf/features.h"
#include "formats/util/gzip.h"
#include "proto/profile.pb-c.h"
#include "tests/support/resolving.h"

typedef Perftools__Profiles__Profile Message;

struct exported {
	GBytes *file;
	Message *message;
	struct diagnostics *diagnostics;
	GString *text;
};

static void exported_deinit(struct exported *exported)
{
	g_bytes_unref(exported->file);
	perftools__profiles__profile__free_unpacked(exported->message, NULL);
	diagnostics_destroy(exported->diagnostics);
	g_string_free(exported->text, true);
}

#define auto_exported __attribute__((cleanup(exported_deinit))) struct exported

static void unpack(struct exported *exported, int fd)
{
	g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(fd, false, NULL);
	auto_buffer plain = { 0 };
	int count;

	exported->file = g_mapped_file_get_bytes(mapped);
	assert_int_equal(lseek(fd, 0, SEEK_SET), 0);

	gzFile file = gzdopen(fd, "r");

	while ((count = gzread(file, buffer_reserve(&plain, 1 << 16), 1 << 16)) > 0)
		plain.size += count;
	assert_int_equal(count, 0);
	assert_int_equal(gzclose(file), Z_OK);
	exported->message = perftools__profiles__profile__unpack(NULL, plain.size, plain.data);
	assert_non_null(exported->message);
}

/* It destroys each input once that is added. The second may be NULL. */
static struct exported export_with(unsigned jobs, unsigned labels, struct builder *first,
				   struct builder *second)
{
	struct options options = { .jobs = jobs, .labels = labels, .symbols.level = SYMBOLS_LINES };
	struct exported exported = { .diagnostics = diagnostics_create(), .text = g_string_new("") };
	g_autoptr(PprofExport) export = pprof_export_create(&options, exported.diagnostics);
	struct builder *inputs[] = { first, second, NULL };
	GError *error = NULL;
	struct sink sink;

	for (struct builder **input = inputs; *input; input++) {
		assert_true(pprof_export_add(export, &(*input)->source, &error));
		source_destroy(&(*input)->source);
	}
	sink_init(&sink, memfd_create("profile", MFD_CLOEXEC));
	assert_true(pprof_export_finish(export, &sink, &error));
	unpack(&exported, sink.fd);
	sink_deinit(&sink);
	return exported;
}

static const char *text_of(const struct exported *exported, int64_t index)
{
	assert_in_range(index, 0, exported->message->n_string_table - 1);
	return exported->message->string_table[index];
}

/* Each as "type/unit=total", with a star for the default. */
static const char *types_of(struct exported *exported)
{
	const Message *message = exported->message;

	g_string_truncate(exported->text, 0);
	for (size_t i = 0; i < message->n_sample_type; i++) {
		int64_t total = 0;

		for (size_t n = 0; n < message->n_sample; n++)
			total += message->sample[n]->value[i];
		g_string_append_printf(exported->text, "%s%s%s/%s=%" PRId64, i ? " " : "",
				       message->sample_type[i]->type == message->default_sample_type ? "*"
												     : "",
				       text_of(exported, message->sample_type[i]->type),
				       text_of(exported, message->sample_type[i]->unit), total);
	}
	return exported->text->str;
}

static const char *labels_of(struct exported *exported, size_t position)
{
	const Perftools__Profiles__Sample *sample = exported->message->sample[position];

	g_string_truncate(exported->text, 0);
	for (size_t i = 0; i < sample->n_label; i++) {
		const Perftools__Profiles__Label *label = sample->label[i];

		g_string_append_printf(exported->text, "%s=%s", text_of(exported, label->key),
				       text_of(exported, label->str));
		if (!label->str)
			g_string_append_printf(exported->text, "%" PRId64 "%s", label->num,
					       text_of(exported, label->num_unit));
		g_string_append_c(exported->text, ';');
	}
	return exported->text->str;
}

static struct event *add_event(struct builder *builder, const char *name, uint64_t type, uint64_t config)
{
	return builder_add_event(builder, name,
				 SETTINGS(N("type", type), N("config", config),
					  N("sample_type", TIMED_SAMPLE), N("sample_id_all", 1)));
}

static void add_samples(struct builder *builder, const struct event *event, int count, uint64_t period)
{
	for (int i = 1; i <= count; i++)
		builder_add(builder, RECORD_SAMPLE, CPUMODE_USER, event,
			    SETTINGS(N("time", 1000 * i), N("pid", 1), N("tid", 1), N("ip", 1),
				     N("period", period)));
}

static void each_event_with_samples_has_a_count_and_a_sum(void **state G_GNUC_UNUSED)
{
	struct builder *builder = builder_create(false);
	struct event *atom = add_event(builder, "cpu_atom/cycles:ppp/", EVENT_HARDWARE, 0);
	struct event *twin = add_event(builder, "cpu_atom/cycles:ppp/", EVENT_HARDWARE, 0);
	struct event *clock = add_event(builder, "task-clock", EVENT_SOFTWARE, 1);

	add_event(builder, "idle", EVENT_HARDWARE, 1);
	add_samples(builder, atom, 1, 9000);
	add_samples(builder, twin, 3, 20);
	add_samples(builder, clock, 2, 5);
	builder_set_feature(builder, FEATURE_CLOCK_DATA,
			    SETTINGS(N("wall_clock_ns", 50000), N("clockid_time_ns", 400)));

	auto_exported exported = export_with(2, 0, builder, NULL);

	assert_string_equal(types_of(&exported),
			    "cpu_atom_cycles_ppp_samples/count=1 cpu_atom_cycles_ppp/count=9000 "
			    "cpu_atom_cycles_ppp_samples_3/count=3 *cpu_atom_cycles_ppp_4/count=60 "
			    "task_clock_samples/count=2 task_clock/nanoseconds=10");
	assert_int_equal(exported.message->n_sample, 1);
	assert_int_equal(exported.message->period, 20);
	assert_int_equal(exported.message->time_nanos, 50600);
	assert_int_equal(exported.message->duration_nanos, 2000);
}

static void lost_samples_count_once_and_have_no_period(void **state G_GNUC_UNUSED)
{
	for (int has_totals = 0; has_totals <= 1; has_totals++) {
		struct builder *builder = builder_create(false);
		struct event *dummy = add_event(builder, "dummy", EVENT_SOFTWARE, 9);
		struct event *cycles = add_event(builder, "cycles", EVENT_HARDWARE, 0);

		add_samples(builder, cycles, 2, 10);
		builder_add(builder, RECORD_LOST, 0, dummy,
			    SETTINGS(N("id", 100), N("lost", 7), N("time", 5)));
		builder_add(builder, RECORD_LOST_SAMPLES, MISC_LOST_SAMPLES_BPF, cycles,
			    SETTINGS(N("lost", 90)));
		if (has_totals)
			builder_add(builder, RECORD_LOST_SAMPLES, 0, cycles, SETTINGS(N("lost", 7)));

		auto_exported exported = export_with(1, 0, builder, NULL);

		assert_string_equal(types_of(&exported), "samples/count=9 *cycles/count=20");
		assert_string_equal(text_of(&exported, exported.message->function[0]->name), "[lost]");
	}
}

static void an_empty_recording_gives_a_valid_profile_and_a_reason(void **state G_GNUC_UNUSED)
{
	struct builder *builder = timed_recording(0);

	builder_add(builder, RECORD_AUXTRACE, 0, NULL, NULL);

	auto_exported exported = export_with(1, 0, builder, NULL);

	assert_string_equal(types_of(&exported), "samples/count=0 *cpu/nanoseconds=0");
	assert_int_equal(diagnosed(exported.diagnostics, "empty_profile"), 1);
}

static void every_label_can_be_chosen(void **state G_GNUC_UNUSED)
{
	enum {
		LOAD_HIT_L1 = 0x2 | 0xa << 5
	};
	struct builder *builder = timed_recording(SAMPLE_CPU | SAMPLE_CGROUP | SAMPLE_DATA_SRC);

	const struct event *event = recording_event(builder->source.recording, 0);

	builder_add(builder, RECORD_CGROUP, 0, event, SETTINGS(N("id", 3), { "path", .text = "/slice" }));
	builder_add(builder, RECORD_SAMPLE, CPUMODE_USER, event,
		    SETTINGS(N("time", 1), N("pid", 4), N("tid", 5), N("ip", 1), N("period", 1), N("cpu", 0),
			     N("cgroup", 3), N("data_src", LOAD_HIT_L1)));

	auto_exported exported = export_with(1, ~0U, builder, NULL);

	assert_string_equal(labels_of(&exported, 0),
			    "pid=4;tid=5;comm=:5;cpu=0cpu;cgroup=/slice;mode=user;data_src=load L1 hit;");
}

static void counts_are_scaled_by_interval(void **state G_GNUC_UNUSED)
{
	static const uint64_t totals[][3] = { { 100, 10, 10 }, { 110, 30, 15 }, { 999, 40, 15 } };
	struct builder *builder = builder_create(false);
	struct row map = builder_row(builder, RECORD_THREAD_MAP, NULL);

	add_event(builder, "power/energy-pkg/", 9, 2);
	add_event(builder, "never", EVENT_HARDWARE, 0);
	builder_add(builder, RECORD_EVENT_UPDATE, 0, NULL,
		    SETTINGS(N("type", EVENT_UPDATE_UNIT), N("id", 100), { "unit", .text = "Joules" }));

	struct row scale = builder_row(builder, RECORD_EVENT_UPDATE,
				       SETTINGS(N("type", EVENT_UPDATE_SCALE), N("id", 100)));

	*row_cell(scale, "scale") = (struct value){ .present = true, .real = 0.5 };
	builder_add_row(builder, RECORD_EVENT_UPDATE, 0, NULL, scale);
	row_set_group(map, "entries", 1, &builder->arena);
	row_apply(row_group_item(map, "entries", 0), SETTINGS(N("tid", 8), { "comm", .text = "worker" }));
	builder_add_row(builder, RECORD_THREAD_MAP, 0, NULL, map);
	for (size_t i = 0; i < G_N_ELEMENTS(totals); i++) {
		builder_add(builder, RECORD_STAT, 0, NULL,
			    SETTINGS(N("id", 100), N("cpu", -1), N("val", totals[i][0]),
				     N("ena", totals[i][1]), N("run", totals[i][2])));
		builder_add(builder, RECORD_STAT, 0, NULL, SETTINGS(N("id", 101), N("thread", 77)));
		builder_add(builder, RECORD_STAT_ROUND, 0, NULL, SETTINGS(N("time", 1000 * (i + 1))));
	}

	auto_exported exported = export_with(2, ~0U, builder, NULL);

	assert_string_equal(types_of(&exported), "*power_energy_pkg/microJoules=70000000 never/count=0");
	assert_string_equal(labels_of(&exported, 0), "tid=8;comm=worker;");
	assert_string_equal(text_of(&exported, exported.message->function[0]->name), "worker-8");
	assert_int_equal(exported.message->duration_nanos, 3000);
}

static struct builder *host(uint64_t load_address, const char *generated_name)
{
	struct builder *builder = timed_recording(0);

	add_map(builder, 0, 1, load_address, 0x1000, 0, "/lib.so");
	add_map(builder, 0, 1, 0x1000, 0x1000, 0, "/program");
	builder_add(builder, RECORD_KSYMBOL, 0, recording_event(builder->source.recording, 0),
		    SETTINGS(N("addr", KERNEL_TEXT), N("len", 16), { "name", .text = generated_name }));
	add_sample(builder, 1, 1, load_address + 1);
	add_sample(builder, 2, 1, load_address + 1);
	add_sample(builder, 3, 1, KERNEL_TEXT);
	add_sample(builder, 4, 1, 0x1001);
	add_sample(builder, 5, 1, 0x99);
	return builder;
}

static void hosts_share_what_is_the_same(void **state G_GNUC_UNUSED)
{
	auto_exported exported = export_with(2, LABEL_COMM, host(0x10000, "one"), host(0x20000, "other"));
	const Message *message = exported.message;

	assert_string_equal(types_of(&exported), "samples/count=10 *cpu/nanoseconds=100");
	assert_int_equal(message->n_sample, 5);
	assert_int_equal(message->n_function, 2);
	assert_int_equal(message->duration_nanos, 8);
	assert_string_equal(text_of(&exported, message->mapping[0]->filename), "/program");
	for (size_t i = 0; i < message->n_mapping; i++)
		assert_int_equal(message->mapping[i]->id, i + 1);
	for (size_t i = 0; i < message->n_location; i++)
		assert_int_equal(message->location[i]->id, i + 1);
}

enum {
	BIG_SAMPLES = 150000,
	BIG_STACKS = 40000
};

static struct builder *big_recording(void)
{
	struct builder *builder = timed_recording(SAMPLE_CALLCHAIN);

	for (uint64_t i = 0; i < BIG_SAMPLES; i++) {
		uint64_t ip = i * 7919 % BIG_STACKS + 1;

		add_chain(builder, CPUMODE_USER, ip, CHAIN(ip, ip / 3, ip / 100));
	}
	return builder;
}

static void many_batches_and_blocks_give_the_same_bytes_on_any_number_of_threads(void **state G_GNUC_UNUSED)
{
	auto_exported alone = export_with(1, LABEL_TID, big_recording(), NULL);
	auto_exported together = export_with(4, LABEL_TID, big_recording(), NULL);

	assert_string_equal(types_of(&alone), "samples/count=150000 *cpu/nanoseconds=1500000");
	assert_int_equal(alone.message->n_sample, BIG_STACKS);
	assert_true(perftools__profiles__profile__get_packed_size(alone.message) > 2 * GZIP_BLOCK_BYTES);
	assert_true(g_bytes_equal(alone.file, together.file));
}

static void a_failed_write_is_an_error(void **state G_GNUC_UNUSED)
{
	struct options options = { .jobs = 3 };
	g_autoptr(PprofExport) export = pprof_export_create(&options, NULL);
	g_autoptr(Source) source = &big_recording()->source;
	g_autoptr(GError) error = NULL;
	struct sink sink;

	sink_init(&sink, -1);
	assert_true(pprof_export_add(export, source, &error));
	assert_false(pprof_export_finish(export, &sink, &error));
	assert_true(g_error_matches(error, PERFCONV_ERROR, ERROR_IO));
	sink_deinit(&sink);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_event_with_samples_has_a_count_and_a_sum),
		cmocka_unit_test(lost_samples_count_once_and_have_no_period),
		cmocka_unit_test(an_empty_recording_gives_a_valid_profile_and_a_reason),
		cmocka_unit_test(every_label_can_be_chosen),
		cmocka_unit_test(counts_are_scaled_by_interval),
		cmocka_unit_test(hosts_share_what_is_the_same),
		cmocka_unit_test(many_batches_and_blocks_give_the_same_bytes_on_any_number_of_threads),
		cmocka_unit_test(a_failed_write_is_an_error),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
