/* Tracing data, format texts and the payloads that they describe. */
#include "formats/raw/tracing_data.h"
#include "tests/support/payloads.h"
#include "tests/support/unit.h"

#define COMMON "\0\0\1\2\0\0\0\0"
#define PAYLOAD(literal) ((struct span){ (const uint8_t *)(COMMON literal), sizeof(COMMON literal) - 1 })

static void check(bool big_endian, const char *fields, struct span payload, const char *expected)
{
	struct builder *builder = builder_create(big_endian);

	payloads_set_tracepoints(builder, &(struct test_tracepoint){ "a", "b", fields }, 1);
	assert_decodes(builder, recording_event(builder->source.recording, 0), payload, expected);
	source_destroy(&builder->source);
}

/* clang-format off */
static void test_integers(void **state G_GNUC_UNUSED)
{
	const char *fields =
		FIELD_LINE("int a", 8, 4, 1)
		FIELD_LINE("unsigned int b", 8, 4, 0)
		FIELD_LINE("char c", 8, 1, 1)
		FIELD_LINE("const char *pointer", 8, 8, 0)
		FIELD_LINE("struct odd d", 8, 3, 0)
		"\tfield:short old;\toffset:8;\tsize:2;\n";
	struct span payload = PAYLOAD("\xfb\xff\xff\xff\1\0\0\0");

	check(false, fields, payload, "a=-5, b=4294967291, c=-5, pointer=0x1fffffffb, d=X'fbffff', old=65531, "
				      "common_flags=1, common_preempt_count=2, common_pid=0");
	check(true, fields, payload, "a=-67108865, b=0xfbffffff, c=-5, pointer=0xfbffffff01000000, old=0xfbff");
	check(false, fields, PAYLOAD("1234567"), "declined");
}

static void test_fixed_arrays(void **state G_GNUC_UNUSED)
{
	struct span payload = PAYLOAD("\xff\xff\2\0\3\0\0\x80");

	check(false, FIELD_LINE("s16 a[4]", 8, 8, 1), payload, "a=[-1,2,3,-32768]");
	check(true, FIELD_LINE("mystery a[4]", 8, 8, 0), payload, "a=[65535,512,768,128]");
	check(false, FIELD_LINE("__u8 a[sizeof(x[0]) + 1]", 8, 4, 0), payload, "a=[255,255,2,0]");
	check(false, FIELD_LINE("unsigned long a[N]", 8, 8, 0), payload, "a=[-9223372023969677313]");
	check(false, FIELD_LINE("void * a[N]", 8, 8, 0), payload, "a=[-9223372023969677313]");
	check(false, FIELD_LINE("u16 a[2][2]", 8, 8, 0), payload, "a=[65535,2,3,32768]");
	check(false, FIELD_LINE("mystery a[N]", 8, 2, 0), payload, "a=X'ffff'");
	check(false, FIELD_LINE("u32 a[0]", 8, 4, 0), payload, "a=[196607]");
	check(false, FIELD_LINE("u16 a[]", 12, 0, 0), payload, "a=[3,32768]");
	check(false, FIELD_LINE("u16 a[]", 16, 0, 0), payload, "a=[]");
}

static void test_strings(void **state G_GNUC_UNUSED)
{
	check(false, FIELD_LINE("char a[TASK_COMM_LEN]", 8, 8, 1), PAYLOAD("ab\0stale"), "a=ab");
	check(false, FIELD_LINE("char a[4]", 8, 4, 0), PAYLOAD("abcdefgh"), "a=abcd");
	check(false, FIELD_LINE("char a[4]", 8, 4, 0), PAYLOAD("a\xffz\0"), "a=a\xef\xbf\xbdz");
	check(false, FIELD_LINE("const char a[]", 8, 0, 0), PAYLOAD("rest"), "a=rest");
}

static void test_dynamic_fields(void **state G_GNUC_UNUSED)
{
	const char *absolute = FIELD_LINE("__data_loc char[] a", 8, 4, 0);
	const char *relative = FIELD_LINE("__rel_loc char[] a", 8, 4, 0);

	check(false, absolute, PAYLOAD("\15\0\3\0-hi\0"), "a=hi");
	check(true, absolute, PAYLOAD("\0\3\0\15-hi\0"), "a=hi");
	check(false, relative, PAYLOAD("\1\0\3\0-hi\0"), "a=hi");
	check(false, absolute, PAYLOAD("\15\0\4\0-hi\0"), "a=NULL");
	check(false, relative, PAYLOAD("\xff\xff\xff\xff-hi\0"), "a=NULL");
	check(false, absolute, PAYLOAD("\0\0\0\0"), "a=");
	check(false, FIELD_LINE("__data_loc s16[] a", 8, 4, 1), PAYLOAD("\14\0\5\0\xfe\xff\1\0\1"), "a=[-2,1]");
	check(false, FIELD_LINE("__data_loc cpumask_t a", 8, 4, 0), PAYLOAD("\14\0\10\0\3\0\0\0\0\0\0\0"), "a=[3]");
	check(false, FIELD_LINE("__data_loc mystery[] a", 8, 4, 0), PAYLOAD("\14\0\2\0" "AB"), "a=X'4142'");
}

static void test_overlapping_fields_cannot_multiply_a_payload(void **state G_GNUC_UNUSED)
{
	check(false, FIELD_LINE("u8 a[]", 6, 0, 0) FIELD_LINE("u8 b[]", 0, 0, 0), PAYLOAD(""), "a=[0,0], b=NULL");
}

static void test_colliding_columns(void **state G_GNUC_UNUSED)
{
	const char *fields =
		FIELD_LINE("u8 cpu", 8, 1, 0)
		FIELD_LINE("u8 TIME", 9, 1, 0)
		FIELD_LINE("u8 x", 10, 1, 0)
		FIELD_LINE("u8 X", 11, 1, 0)
		FIELD_LINE("u8 field_cpu", 12, 1, 0)
		FIELD_LINE("u8 a\"b;\x1b\xff", 13, 1, 0);

	check(false, fields, PAYLOAD("\1\2\3\4\5\6"),
	      "field_cpu_2=1, field_TIME=2, x=3, field_X=4, field_cpu=5, a\"b;\\x1b\xef\xbf\xbd=6");
}
/* clang-format on */

static void test_tables(void **state G_GNUC_UNUSED)
{
	static const struct test_tracepoint tracepoints[] = { { "a_b", "c", "" }, { "a", "B_c", "" } };
	struct builder *builder = builder_create(false);
	const struct recording *recording = builder->source.recording;

	payloads_set_tracepoints(builder, tracepoints, 2);

	const struct event *again = payloads_add_event(builder, EVENT_TRACEPOINT, 1);
	RawDecoders *decoders = raw_decoders_create(recording, NULL);
	g_autoptr(GHashTable) names = tracing_data_event_names(span_of_bytes(recording->tracing_data));

	assert_int_equal(raw_decoders_count(decoders), 2);
	assert_string_equal(raw_decoder_of(decoders, again)->layout->name, "tp_a_b_c");
	assert_string_equal(raw_decoder_of(decoders, recording_event(recording, 1))->layout->name,
			    "tp_a_B_c_2");
	assert_string_equal(g_hash_table_lookup(names, &(uint64_t){ 2 }), "a:B_c");
	raw_decoders_destroy(decoders);
	source_destroy(&builder->source);
}

static void assert_reports(const struct builder *builder, const char *expected)
{
	g_autoptr(Diagnostics) diagnostics = diagnostics_create();

	raw_decoders_destroy(raw_decoders_create(builder->source.recording, diagnostics));

	g_autofree char *report = payloads_dup_report(diagnostics);

	assert_string_equal(report, expected);
}

static void test_bad_formats_are_reported(void **state G_GNUC_UNUSED)
{
	static const char *const lines[] = {
		"field:int a;",
		"field:int a offset:8; size:4;",
		"field:int a; offset:8;",
		"field:int a; offset:-8; size:4;",
		"field:int a; offset:65536; size:4;",
		"field:int a; offset:8; size:18446744073709551620;",
		"field:int *; offset:8; size:4;",
		"field:__data_loc char[] a; offset:8; size:2;",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
		struct builder *builder = builder_create(false);

		payloads_set_tracepoints(builder, &(struct test_tracepoint){ "a", "b", lines[i] }, 1);
		assert_reports(builder,
			       "a:b was not decoded: its format: line 9 does not describe a field (1)\n");
		source_destroy(&builder->source);
	}
}

static void test_limits(void **state G_GNUC_UNUSED)
{
	enum {
		COUNT = 4099
	};
	struct builder *builder = builder_create(false);
	g_autofree struct test_tracepoint *tracepoints = g_new(struct test_tracepoint, COUNT);
	g_autoptr(GStringChunk) names = g_string_chunk_new(4096);
	g_autoptr(GString) fields = g_string_new(NULL);

	for (int i = 0; i < 500; i++)
		g_string_append(fields, FIELD_LINE("int a", 8, 4, 0));
	for (int i = 0; i < COUNT; i++) {
		g_autofree char *name = g_strdup_printf("e%d", i);

		tracepoints[i] = (struct test_tracepoint){ "a", g_string_chunk_insert(names, name),
							   i ? "" : fields->str };
	}
	payloads_set_tracepoints(builder, tracepoints, COUNT);
	assert_reports(builder, "tracepoints after the first 4096 were not decoded (2)\n"
				"a:e0 was not decoded: its format: more than 500 fields (1)\n");
	source_destroy(&builder->source);
}

static void test_missing_formats_are_reported(void **state G_GNUC_UNUSED)
{
	struct builder *builder = builder_create(false);

	payloads_add_event(builder, EVENT_TRACEPOINT, 1);
	assert_reports(builder,
		       "tracepoints were not decoded, since the recording lacks their formats (1)\n");
	builder->source.recording->tracing_data = g_bytes_new_static("junk", 4);
	assert_reports(builder,
		       "tracepoints were not decoded, since the tracing data is damaged: no signature (1)\n");
	source_destroy(&builder->source);
}

static void test_removing_command_lines(void **state G_GNUC_UNUSED)
{
	struct builder *builder = builder_create(true);

	payloads_set_tracepoints(builder, &(struct test_tracepoint){ "a", "b", "" }, 1);

	struct span whole = span_of_bytes(builder->source.recording->tracing_data);
	size_t without = whole.size - strlen("7 secret\n");
	auto_buffer padded = { 0 };

	buffer_append(&padded, whole.data, whole.size);
	buffer_append_zeros(&padded, ROUND_UP(whole.size, 8) - whole.size);
	for (size_t size = 0; size <= padded.size; size++) {
		g_autoptr(GBytes) copy =
			tracing_data_without_command_lines((struct span){ padded.data, size });
		struct span result = span_of_bytes(copy);
		auto_tracing_data data;

		assert_int_equal(tracing_data_init(&data, result, NULL), size >= whole.size);
		if (size < whole.size) {
			assert_true(span_equal(result, (struct span){ whole.data, size }));
			continue;
		}
		assert_int_equal(result.size, size % 8 ? without : ROUND_UP(without, 8));
		assert_int_equal(data.tracepoints->len, 1);
		assert_int_equal(data.command_lines.size, 8);
	}
	source_destroy(&builder->source);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_integers),
		cmocka_unit_test(test_fixed_arrays),
		cmocka_unit_test(test_strings),
		cmocka_unit_test(test_dynamic_fields),
		cmocka_unit_test(test_overlapping_fields_cannot_multiply_a_payload),
		cmocka_unit_test(test_colliding_columns),
		cmocka_unit_test(test_tables),
		cmocka_unit_test(test_bad_formats_are_reported),
		cmocka_unit_test(test_limits),
		cmocka_unit_test(test_missing_formats_are_reported),
		cmocka_unit_test(test_removing_command_lines),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
