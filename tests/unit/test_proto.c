/* The wire format, the bindings, and PerfDataProto in both directions. */
#include "formats/perf/features.h"
#include "formats/util/wire.h"
#include "proto/binding.h"
#include "tests/support/builder.h"
#include "tests/support/proto_trip.h"
#include "tests/support/unit.h"

#define BYTES_OF(literal) ((struct span){ (const uint8_t *)(literal), sizeof(literal) - 1 })

static void varints_have_the_documented_bytes(void **state G_GNUC_UNUSED)
{
	auto_buffer out = { 0 };

	wire_put_varint(&out, 1, 150);
	wire_put_bytes(&out, 1000, span_of_string("hi"));
	wire_put_varint(&out, 2, UINT64_MAX);
	assert_true(span_equal(buffer_span(&out), BYTES_OF("\x08\x96\x01\xc2\x3e\x02hi"
							   "\x10\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01")));
}

static void varints_of_every_length_come_back(void **state G_GNUC_UNUSED)
{
	for (unsigned bits = 1; bits <= 64; bits++) {
		uint64_t value = BIT(bits - 1) | (UINT64_C(0x9e3779b97f4a7c15) & low_bits_mask(bits)), loaded;
		uint8_t bytes[2 * WIRE_MAX_VARINT_BYTES] = { 0 };
		const uint8_t *end = wire_store_varint(bytes, value);

		assert_int_equal(end - bytes, (bits + 6) / 7);
		assert_ptr_equal(wire_load_varint(bytes, end, &loaded), end);
		assert_int_equal(loaded, value);
		assert_ptr_equal(wire_load_varint(bytes, bytes + sizeof(bytes), &loaded), end);
		assert_int_equal(loaded, value);
		assert_null(wire_load_varint(bytes, end - 1, &loaded));
	}
}

/* Whether a slot other than a text's original or digest holds the cell, or a quirk may. */
static bool has_place(const struct binding *binding, size_t cell)
{
	for (size_t i = 0; i < binding->slot_count; i++) {
		const struct slot *slot = &binding->slots[i];

		if (slot->kind == SLOT_PART ? has_place(slot->inner, cell)
					    : !slot->is_extra && slot->cell == cell)
			return true;
	}
	return binding->quirk && binding->quirk->settle &&
	       !shape_field_path(binding->message->short_name, binding->layout, cell);
}

static void check_places(const struct binding *binding, size_t field_count)
{
	for (size_t cell = 0; cell < field_count; cell++)
		if (field_is_stored(&binding->layout->fields[cell]) && !has_place(binding, cell))
			g_error("%s has no place", binding->layout->fields[cell].name);
}

/* Binding aborts at a field of a nested group that has none. */
static void every_field_has_its_place(void **state G_GNUC_UNUSED)
{
	g_autoptr(Binding) attr = binding_create_for_attr();
	struct record_bindings records = { 0 };

	check_places(attr, attr_layout.field_count);
	for (uint32_t type = 0; type < RECORD_TYPE_LIMIT; type++)
		if (record_kind_of(type))
			check_places(record_bindings_get(&records, record_kind_of(type))->binding,
				     record_kind_of(type)->layout->field_count);
	record_bindings_deinit(&records);
	for (enum feature_id id = 0; id < FEATURE_ID_COUNT; id++) {
		if (!feature_kind_of(id) || id == FEATURE_NRCPUS || id == FEATURE_TOTAL_MEM)
			continue; /* Those two are lists of numbers. */

		g_autoptr(Binding) feature = binding_create_for_feature(id);

		check_places(feature, feature->layout->field_count - 1); /* The tail is in its Feature. */
	}
}

/* Mostly small words, so that counts fit and the bytes often parse. */
static struct span random_body(GRand *random, bool big_endian, struct buffer *out)
{
	size_t words = g_rand_int_range(random, 0, g_rand_boolean(random) ? 12 : 110);
	int sparseness = g_rand_int_range(random, 1, 8);

	out->size = 0;
	for (size_t i = 0; i < words; i++) {
		int dice = g_rand_int_range(random, 0, 4 * sparseness);

		buffer_append_uint(out, 4, big_endian,
				   dice == 0  ? g_rand_int(random)
				   : dice < 4 ? BIT(dice - 1)
					      : 0);
	}
	return buffer_span(out);
}

static struct builder *builder_with_random_event(GRand *random, bool big_endian)
{
	struct builder *builder = builder_create(big_endian);

	builder_add_event(builder, "random",
			  SETTINGS({ "sample_type",
				     .number = g_rand_int(random) & g_rand_int(random) & SAMPLE_KNOWN_BITS },
				   { "read_format", .number = g_rand_int(random) & READ_KNOWN_BITS },
				   { "branch_sample_type", .number = g_rand_int(random) & BRANCH_KNOWN_BITS },
				   { "sample_regs_user", .number = g_rand_int(random) & 7 },
				   { "sample_regs_intr", .number = g_rand_int(random) & 7 },
				   { "sample_id_all", .number = g_rand_boolean(random) },
				   { "watermark", .number = g_rand_boolean(random) },
				   { "wakeup_events", .number = g_rand_int(random) },
				   { "clockid", .number = g_rand_int_range(random, -9, 9) },
				   { "config1", .number = g_rand_int(random) }));
	return builder;
}

static void random_records_and_features_survive(void **state G_GNUC_UNUSED)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(7);
	unsigned decoded[RECORD_TYPE_LIMIT] = { 0 };
	auto_buffer body = { 0 };

	for (int round = 0; round < 300; round++) {
		bool big_endian = round % 2;
		struct builder *builder = builder_with_random_event(random, big_endian);
		g_autoptr(Source) source = &builder->source;

		for (enum feature_id id = 1; id < FEATURE_ID_COUNT; id++)
			if (id != FEATURE_EVENT_DESC && (feature_kind_of(id) || id == 200))
				recording_set_feature(source->recording, id,
						      random_body(random, big_endian, &body));
		recording_prepare(source->recording);
		for (uint32_t i = 0; i < 4 * RECORD_TYPE_LIMIT; i++) {
			struct record record = { .type = i % 8 ? i / 4 : RECORD_SAMPLE,
						 .misc = g_rand_int(random) };
			struct row row;

			if (!record_kind_of(record.type) && record.type != 100)
				continue;
			record.body = random_body(random, big_endian, &body);
			record.has_payload = record.type == RECORD_AUXTRACE;
			record_attribute(source->recording, &record);
			decoded[record.type] += codec_decode(builder->codec, &record, &row, NULL);
			builder_add_encoded(builder, record);
		}
		assert_true(check_proto_trip(source));
	}
	for (uint32_t type = 0; type < RECORD_TYPE_LIMIT; type++)
		if (record_kind_of(type) && !decoded[type])
			g_error("no random %s parsed", record_kind_of(type)->name);
}

/* Two events, and records of each of the sorts that are stored differently. */
static struct source *small_recording(void)
{
	struct builder *builder = builder_create(false);
	const struct setting *attr = SETTINGS(
		{ "sample_type", .number = SAMPLE_IDENTIFIER | SAMPLE_ID | SAMPLE_IP | SAMPLE_CALLCHAIN },
		{ "sample_id_all", .number = true });
	struct event *first = builder_add_event(builder, "first", attr);
	struct event *second = builder_add_event(builder, "second", attr);

	first->desc_name = g_bytes_new_static("first\0\xff", 7);
	first->desc_ids = g_bytes_new(NULL, 0);
	builder_set_feature(builder, FEATURE_HOSTNAME, SETTINGS({ "hostname", .text = "h\xf6st" }));
	builder_add(builder, RECORD_FINISHED_INIT, 0, NULL, NULL);
	builder_add(builder, RECORD_COMM, 0, second,
		    SETTINGS({ "pid", .number = 1 }, { "tid", .number = 1 }, { "comm", .text = "sh" }));
	builder_add(builder, RECORD_SAMPLE, 0, second,
		    SETTINGS({ "ip", .number = 1 }, { "callchain", WORDS(CONTEXT_USER, 1, 2) }));
	builder_add(builder, RECORD_SAMPLE, 0, first,
		    SETTINGS({ "ip", .number = 2 }, { "id", .number = 101 }));
	builder_add(builder, RECORD_SAMPLE, 0, first,
		    SETTINGS({ "ip", .number = 3 }, { "identifier", .number = 5 }));
	builder_add_encoded(builder, (struct record){ .type = 200, .body = BYTES_OF("12345678") });
	builder_add(builder, RECORD_FINISHED_ROUND, 0, NULL, NULL);
	return &builder->source;
}

static struct source *reopen(struct source *source)
{
	g_autoptr(GBytes) proto = proto_of_source(source);

	return proto_reader_open(file_holding(span_of_bytes(proto)), NULL, NULL);
}

static void ids_and_overrides_survive(void **state G_GNUC_UNUSED)
{
	g_autoptr(Source) source = small_recording();

	assert_true(check_proto_trip(source));
}

static void check_pass(struct source *source, enum pass pass, const char *expected)
{
	g_autoptr(GString) seen = g_string_new(NULL);
	GError *error = NULL;
	struct record record;

	assert_true(source_rewind(source, pass, &error));
	while (source_next(source, &record, &error))
		g_string_append_printf(seen, "%" PRIu64 ":%u ", record.seq, record.type);
	assert_null(error);
	assert_string_equal(seen->str, expected);
}

static void passes_skip_records_but_keep_their_seq(void **state G_GNUC_UNUSED)
{
	g_autoptr(Source) original = small_recording();
	g_autoptr(Source) source = reopen(original);

	check_pass(source, PASS_SIDE_BAND, "1:82 2:3 6:200 7:68 ");
	check_pass(source, PASS_ALL, "1:82 2:3 3:9 4:9 5:9 6:200 7:68 ");
}

static void a_pipe_streams_announcements_keep_their_place(void **state G_GNUC_UNUSED)
{
	g_autoptr(Source) original = small_recording();
	GArray *records = ((struct builder *)original)->records;

	for (size_t i = 0; i < records->len; i++)
		g_array_index(records, struct record, i).seq *= 10;
	original->recording->pipe_mode = true;
	recording_event(original->recording, 0)->seq = 2;
	original->recording->features[FEATURE_EVENT_DESC].seq = 1;
	recording_event(original->recording, 1)->seq = 15;
	recording_event(original->recording, 1)->misc = 3;
	original->recording->features[FEATURE_HOSTNAME].seq = 99;
	original->recording->features[FEATURE_HOSTNAME].misc = 4;

	g_autoptr(Source) source = reopen(original);

	assert_int_equal(source->recording->features[FEATURE_EVENT_DESC].seq, 1);
	assert_int_equal(recording_event(source->recording, 0)->seq, 2);
	assert_int_equal(recording_event(source->recording, 1)->seq, 4);
	assert_int_equal(recording_event(source->recording, 1)->misc, 3);
	check_pass(source, PASS_ALL, "3:82 5:3 6:9 7:9 8:9 9:200 10:68 ");
	assert_int_equal(source->recording->features[FEATURE_HOSTNAME].seq, 11);
	assert_int_equal(source->recording->features[FEATURE_HOSTNAME].misc, 4);
}

static void a_cut_at_any_length_is_recognised_and_refused(void **state G_GNUC_UNUSED)
{
	g_autoptr(Source) source = small_recording();
	g_autoptr(GBytes) proto = proto_of_source(source);

	for (struct span cut = span_of_bytes(proto); --cut.size > 0;) {
		g_autoptr(GError) error = NULL;

		assert_int_equal(kind_of_bytes(cut), PROTO_PERF_DATA);
		assert_null(proto_reader_open(file_holding(cut), NULL, &error));
		assert_non_null(strstr(error->message, "cut short"));
	}
}

static void an_input_that_shrinks_is_an_error(void **state G_GNUC_UNUSED)
{
	g_autoptr(Source) original = small_recording();
	g_autoptr(GBytes) proto = proto_of_source(original);
	struct input_file *file = file_holding(span_of_bytes(proto));
	g_autoptr(Source) source = proto_reader_open(file, NULL, NULL);
	g_autoptr(GError) error = NULL;
	struct record record;

	assert_int_equal(ftruncate(file->fd, 10), 0);
	assert_false(source_next(source, &record, &error));
	assert_non_null(strstr(error->message, "shrank"));
}

static void passing_2_gib_is_reported(void **state G_GNUC_UNUSED)
{
	g_autoptr(Recording) recording = recording_create();
	g_autoptr(Diagnostics) diagnostics = diagnostics_create();
	struct sink sink;

	sink_init(&sink, memfd_create("output", MFD_CLOEXEC));

	g_autoptr(Writer) writer = proto_writer_create(recording, &sink, diagnostics, NULL);

	sink.flushed_bytes = INT32_MAX;
	assert_true(writer->ops->finish(writer, NULL));
	close(sink.fd);
	sink_deinit(&sink);

	g_autoptr(GPtrArray) list = diagnostics_list(diagnostics);

	assert_int_equal(list->len, 1);
	assert_string_equal(((const struct diagnostic *)list->pdata[0])->kind, "large_protobuf");
}

static void other_content_is_not_taken_for_a_protobuf(void **state G_GNUC_UNUSED)
{
	static const char *const texts[] = {
		"",
		"\n",
		"\n\n\n\n\n\n\n\n\n\n\n\n\n",
		"\n\n# A comment\n\nand more of it\n",
		"2\n",
		"PERFILE2",
		"SQLite format 3",
		"  sh 7 [001] 1.5: cycles: ffff main\n",
		"ZZZZZZZZZZZZZZZZZZZZZZZZZZZZ",
	};
	g_autoptr(GRand) random = g_rand_new_with_seed(9);

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		assert_int_equal(kind_of_bytes(span_of_string(texts[i])), PROTO_NONE);
	for (int round = 0; round < 5000; round++) {
		uint8_t noise[300];

		for (size_t i = 0; i < sizeof(noise); i++)
			noise[i] = g_rand_int(random);
		noise[0] = round % 2 ? noise[0] : '\n'; /* the tag with which both formats usually start */
		assert_int_equal(kind_of_bytes((struct span){ noise, sizeof(noise) }), PROTO_NONE);
	}
}

static void the_formats_are_told_apart_in_any_order(void **state G_GNUC_UNUSED)
{
	assert_int_equal(kind_of_bytes(BYTES_OF("\x0a\x04\x08\x01\x10\x02\x32\x00")), PROTO_PPROF);
	assert_int_equal(kind_of_bytes(BYTES_OF("\x32\x00\x12\x05\x0a\x01\x08\x10\x01\x0a\x02\x08\x01")),
			 PROTO_PPROF);
	/* A sample whose locations are 8 and 1 reads like an event whose header has the type 1. */
	assert_int_equal(kind_of_bytes(BYTES_OF("\x12\x07\x0a\x02\x08\x01\x12\x01\x05\x0a\x02\x08\x01")),
			 PROTO_PPROF);
	assert_int_equal(kind_of_bytes(BYTES_OF("\x0a\x04\x0a\x02\x08\x01")), PROTO_PERF_DATA);
	assert_int_equal(kind_of_bytes(BYTES_OF("\x12\x04\x0a\x02\x08\x44")), PROTO_PERF_DATA);
}

static void check_refused(struct span proto, const char *cause)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(Source) source = proto_reader_open(file_holding(proto), NULL, &error);
	struct record record;

	while (source && source_next(source, &record, &error))
		continue;
	if (!error || !strstr(error->message, cause))
		g_error("expected '%s', got '%s'", cause, error ? error->message : "success");
}

static void damage_is_named(void **state G_GNUC_UNUSED)
{
#define SAMPLE(size, inner_size, fields) BYTES_OF("\x12" size "\x0a\x02\x08\x09\x1a" inner_size fields)
	check_refused(SAMPLE("\x08", "\x02", "\x0a\x00"),
		      "(SAMPLE) at offset 0: ip: has the wrong wire type");
	check_refused(SAMPLE("\x09", "\x03", "\x5a\x01\x80"), "callchain: a number is damaged");
	check_refused(SAMPLE("\x0b", "\x05", "\x5d\0\0\0\0"), "callchain: has the wrong wire type");
	check_refused(SAMPLE("\x08", "\x02", "\x60\x00"), "branch_stack: has the wrong wire type");
	check_refused(SAMPLE("\x09", "\x03", "\x62\x01\x08"), "branch_stack: item 0: a field is damaged");
	check_refused(SAMPLE("\x0e", "\x08", "\x62\x00\x62\x00\x62\x00\x62\x00"), "no event has its id");
	check_refused(BYTES_OF("\x12\x02\x50\x00"), "has no header");
	check_refused(BYTES_OF("\x12\x03\x0a\x01\x08"), "header: is damaged");
	check_refused(BYTES_OF("\x0a\x01\x08"), "a PerfFileAttr is damaged");
	check_refused(BYTES_OF("\x0f\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"),
		      "no protobuf field starts at offset 0");
#undef SAMPLE
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(varints_have_the_documented_bytes),
		cmocka_unit_test(varints_of_every_length_come_back),
		cmocka_unit_test(every_field_has_its_place),
		cmocka_unit_test(random_records_and_features_survive),
		cmocka_unit_test(ids_and_overrides_survive),
		cmocka_unit_test(passes_skip_records_but_keep_their_seq),
		cmocka_unit_test(a_pipe_streams_announcements_keep_their_place),
		cmocka_unit_test(a_cut_at_any_length_is_recognised_and_refused),
		cmocka_unit_test(an_input_that_shrinks_is_an_error),
		cmocka_unit_test(passing_2_gib_is_reported),
		cmocka_unit_test(other_content_is_not_taken_for_a_protobuf),
		cmocka_unit_test(the_formats_are_told_apart_in_any_order),
		cmocka_unit_test(damage_is_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
