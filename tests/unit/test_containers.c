/* perf.data's containers, whole and damaged, and our other formats cut short. */
#include <unistd.h>
#include <zstd.h>

#include "formats/perf/compression.h"
#include "formats/perf/container.h"
#include "formats/perf/reader.h"
#include "tests/support/builder.h"
#include "tests/support/convert.h"
#include "tests/support/unit.h"

enum {
	SAMPLE_COUNT = 5,
	SAMPLE_BYTES = 24,
	AT_DATA_OFFSET = 40,
	AT_DATA_SIZE = 48,
	AT_BITMAP = 72,
};

static struct builder *with_event(bool big_endian, bool pipe_mode)
{
	struct builder *builder = builder_create(big_endian);

	builder->source.recording->pipe_mode = pipe_mode;
	builder_add_event(builder, "cpu-clock",
			  SETTINGS({ "sample_type", SAMPLE_IP | SAMPLE_TIME }, { "sample_period", 1 }));
	builder_set_feature(builder, FEATURE_HOSTNAME, SETTINGS({ "hostname", .text = "host" }));
	return builder;
}

static void add_samples(struct builder *builder, size_t count)
{
	for (size_t i = 0; i < count; i++)
		builder_add(builder, RECORD_SAMPLE, CPUMODE_USER,
			    recording_event(builder->source.recording, 0),
			    SETTINGS({ "ip", 4096 + i }, { "time", i + 1 }));
}

/* Ends the builder, and leaves the recording in in.data too. */
static struct buffer finish(struct builder *builder)
{
	struct buffer copy = { 0 };

	builder_write(builder, "in.data");
	source_destroy(&builder->source);

	g_autoptr(GBytes) bytes = read_file("in.data");

	memcpy(buffer_extend(&copy, g_bytes_get_size(bytes)), g_bytes_get_data(bytes, NULL),
	       g_bytes_get_size(bytes));
	return copy;
}

static struct buffer small_recording(bool big_endian, bool pipe_mode)
{
	struct builder *builder = with_event(big_endian, pipe_mode);

	add_samples(builder, SAMPLE_COUNT);
	return finish(builder);
}

struct reading {
	int samples; /* -1 on failure */
	unsigned warnings;
	char message[256];
};

static struct reading read_bytes(struct span bytes, bool salvage)
{
	g_autoptr(Diagnostics) diagnostics = diagnostics_create();
	g_autoptr(GError) error = NULL;
	struct reading reading = { 0 };
	struct record record;

	write_file("in.data", bytes);

	g_autoptr(Source) source =
		perf_reader_open(input_file_open("in.data", NULL), NULL, salvage, diagnostics, &error);

	for (int pass = 0; pass < 2 && !error && source_rewind(source, PASS_ALL, &error); pass++)
		for (reading.samples = 0; source_next(source, &record, &error);)
			reading.samples += record.type == RECORD_SAMPLE;

	g_autoptr(GPtrArray) list = diagnostics_list(diagnostics);

	for (size_t i = 0; i < list->len; i++)
		reading.warnings += ((struct diagnostic *)g_ptr_array_index(list, i))->count;
	reading.samples = error ? -1 : reading.samples;
	g_strlcpy(reading.message, error ? error->message : "", sizeof(reading.message));
	return reading;
}

static void assert_round_trip(struct span bytes)
{
	g_autoptr(GError) error = NULL;

	write_file("in.data", bytes);
	(void)(convert_file("in.data", "in.db", FORMAT_SQLITE, NULL, &error) &&
	       convert_file("in.db", "out.data", FORMAT_PERF, NULL, &error));
	g_assert_no_error(error);
	assert_true(files_are_equal("in.data", "out.data"));
}

static void test_finished_file_cut_anywhere(void **state G_GNUC_UNUSED)
{
	auto_buffer file = small_recording(false, false);
	size_t data_offset = load_uint(file.data + AT_DATA_OFFSET, 8, false);

	for (size_t size = 1; size < file.size; size++) {
		struct reading strict = read_bytes((struct span){ file.data, size }, false);

		assert_int_equal(strict.samples, -1);
		assert_non_null(strstr(strict.message, "cut short"));
		assert_non_null(strstr(strict.message, "offset"));
		if (size < data_offset)
			continue;
		assert_non_null(strstr(strict.message, "--salvage"));
		assert_int_equal(read_bytes((struct span){ file.data, size }, true).samples,
				 MIN((size - data_offset) / SAMPLE_BYTES, SAMPLE_COUNT));
	}
}

static void test_unfinished_file_cut_anywhere(void **state G_GNUC_UNUSED)
{
	auto_buffer file = small_recording(false, false);
	size_t data_offset = load_uint(file.data + AT_DATA_OFFSET, 8, false);

	store_uint(file.data + AT_DATA_SIZE, 8, false, 0);
	for (size_t size = 0; size <= SAMPLE_COUNT * SAMPLE_BYTES; size++) {
		struct reading reading = read_bytes((struct span){ file.data, data_offset + size }, false);

		assert_int_equal(reading.samples, size / SAMPLE_BYTES);
		assert_int_equal(reading.warnings, 1);
	}
}

static void test_stream_cut_anywhere(void **state G_GNUC_UNUSED)
{
	auto_buffer file = small_recording(true, true);
	size_t first_sample = file.size - SAMPLE_COUNT * SAMPLE_BYTES;

	for (size_t size = 0; size <= SAMPLE_COUNT * SAMPLE_BYTES; size++) {
		struct reading reading = read_bytes((struct span){ file.data, first_sample + size }, false);

		assert_int_equal(reading.samples, size / SAMPLE_BYTES);
		assert_int_equal(reading.warnings, size % SAMPLE_BYTES != 0);
	}
	assert_round_trip((struct span){ file.data, file.size - 3 });
}

static void test_stream_that_ends_in_long_text(void **state G_GNUC_UNUSED)
{
	auto_buffer file = small_recording(false, true);

	for (size_t i = 0; i < 4000; i++)
		buffer_append(&file, "[ perf record: Woken up ]\n", 26);
	assert_int_equal(read_bytes(buffer_span(&file), false).samples, SAMPLE_COUNT);
	assert_int_equal(read_bytes(buffer_span(&file), false).warnings, 1);
	assert_round_trip(buffer_span(&file));
}

static void test_impossible_size(void **state G_GNUC_UNUSED)
{
	for (int pipe_mode = 0; pipe_mode < 2; pipe_mode++) {
		auto_buffer file = small_recording(false, pipe_mode);
		size_t first_sample = pipe_mode ? file.size - SAMPLE_COUNT * SAMPLE_BYTES
						: load_uint(file.data + AT_DATA_OFFSET, 8, false);

		store_uint(file.data + first_sample + 2 * SAMPLE_BYTES + 6, 2, false, 0);
		assert_non_null(
			strstr(read_bytes(buffer_span(&file), false).message, "a size of 0 is impossible"));
		assert_int_equal(read_bytes(buffer_span(&file), true).samples, 2);
	}
}

static void test_file_with_no_records(void **state G_GNUC_UNUSED)
{
	auto_buffer file = finish(with_event(false, false));

	assert_int_equal(read_bytes(buffer_span(&file), false).warnings, 0);
	assert_round_trip(buffer_span(&file));
}

/* perf record --threads marks the file whose samples are in others. An altered recording has no others. */
static void test_only_an_unaltered_file_claims_a_directory(void **state G_GNUC_UNUSED)
{
	for (int altered = 0; altered < 2; altered++) {
		struct builder *builder = with_event(false, false);

		builder->source.recording->altered = altered;
		builder_set_feature(builder, FEATURE_DIR_FORMAT, SETTINGS({ "version", 1 }));
		builder_add(builder, RECORD_FINISHED_INIT, 0, NULL, NULL);

		auto_buffer file = finish(builder);
		struct reading reading = read_bytes(buffer_span(&file), false);

		assert_int_equal(reading.samples, altered ? 0 : -1);
		assert_true(altered || strstr(reading.message, "files named data.N"));
	}
}

static void test_old_magic_and_32_bit_bitmap(void **state G_GNUC_UNUSED)
{
	auto_buffer file = small_recording(true, false);
	auto_buffer stream = small_recording(true, true);

	store_uint(file.data + AT_BITMAP, 8, true, load_uint(file.data + AT_BITMAP, 8, true) << 32);
	assert_int_equal(read_bytes(buffer_span(&file), false).samples, SAMPLE_COUNT);
	assert_round_trip(buffer_span(&file));
	memcpy(file.data, MAGIC_VERSION_1, MAGIC_BYTES);
	memcpy(stream.data, MAGIC_VERSION_1, MAGIC_BYTES);
	assert_int_equal(read_bytes(buffer_span(&stream), false).samples, SAMPLE_COUNT);
	assert_round_trip(buffer_span(&file));
	assert_round_trip(buffer_span(&stream));
}

/* As perf inject leaves them: the attrs come last, and what stood in their place stays as a gap. */
static void test_attrs_after_the_features(void **state G_GNUC_UNUSED)
{
	auto_buffer file = small_recording(false, false);
	g_autoptr(GBytes) attrs = g_bytes_new(file.data + load_uint(file.data + 24, 8, false),
					      load_uint(file.data + 32, 8, false));

	store_uint(file.data + 24, 8, false, file.size);
	buffer_append(&file, span_of_bytes(attrs).data, span_of_bytes(attrs).size);
	buffer_append(&file, "end", 3);
	assert_round_trip(buffer_span(&file));
}

/* Cuts one zstd stream into compressed records of `step` bytes, with another record after each. */
static struct buffer compressed_recording(uint32_t type, struct span plain, size_t step)
{
	struct builder *builder = with_event(false, false);
	auto_buffer packed = { 0 };

	packed.size = ZSTD_compress(buffer_reserve(&packed, ZSTD_compressBound(plain.size)),
				    ZSTD_compressBound(plain.size), plain.data, plain.size, 1);
	for (size_t at = 0; at < packed.size; at += step) {
		auto_buffer body = { 0 };

		if (type == RECORD_COMPRESSED2)
			buffer_append_uint(&body, 8, false, MIN(step, packed.size - at));
		buffer_append(&body, packed.data + at, MIN(step, packed.size - at));
		buffer_append_zeros(&body, type == RECORD_COMPRESSED2 ? -body.size & 7 : 0);
		builder_add_encoded(builder, (struct record){ .type = type, .body = buffer_span(&body) });
		builder_add(builder, RECORD_FINISHED_ROUND, 0, NULL, NULL);
	}
	return finish(builder);
}

static void test_records_straddle_compressed_ones(void **state G_GNUC_UNUSED)
{
	enum {
		MANY = 20000
	};
	struct builder *builder = with_event(false, true);

	add_samples(builder, MANY);

	auto_buffer stream = finish(builder);
	struct span samples = { stream.data + stream.size - MANY * SAMPLE_BYTES, MANY * SAMPLE_BYTES };

	for (uint32_t type = RECORD_COMPRESSED; type <= RECORD_COMPRESSED2; type += 2) {
		auto_buffer file = compressed_recording(type, samples, 1001);
		g_autoptr(GError) error = NULL;

		assert_int_equal(read_bytes(buffer_span(&file), false).samples, MANY);
		assert_true(convert_file("in.data", "out.data", FORMAT_PERF, NULL, &error));

		g_autoptr(GBytes) again = read_file("out.data");

		assert_int_equal(read_bytes(span_of_bytes(again), false).samples, MANY);
		assert_true(g_bytes_get_size(again) < samples.size / 2);
		file.data[load_uint(file.data + AT_DATA_OFFSET, 8, false) +
			  (type == RECORD_COMPRESSED ? 8 : 16)] ^= 1;
		assert_non_null(strstr(read_bytes(buffer_span(&file), false).message, "compressed data"));
	}
}

static void test_decompression_is_limited(void **state G_GNUC_UNUSED)
{
	auto_buffer plain = { 0 };
	auto_buffer zeros = { 0 };

	buffer_append_zeros(&zeros, 65520);
	while (plain.size < 2 * UNPACK_FREE_BYTES)
		frame_append(&plain, &(struct record){ .type = RECORD_SAMPLE, .body = buffer_span(&zeros) },
			     false);

	auto_buffer file = compressed_recording(RECORD_COMPRESSED, buffer_span(&plain), 60000);

	assert_non_null(strstr(read_bytes(buffer_span(&file), true).message, "past the limit"));
}

static void test_input_that_shrinks(void **state G_GNUC_UNUSED)
{
	struct builder *builder = with_event(false, false);
	g_autoptr(GError) error = NULL;
	struct record record;

	add_samples(builder, 50000);

	auto_buffer file = finish(builder);
	g_autoptr(Source) source =
		perf_reader_open(input_file_open("in.data", NULL), NULL, true, NULL, &error);

	assert_int_equal(truncate("in.data", file.size / 2), 0);
	while (source_next(source, &record, &error))
		continue;
	assert_non_null(strstr(error->message, "shrank"));
}

static void test_our_other_formats_cut_anywhere(void **state G_GNUC_UNUSED)
{
	auto_buffer file = small_recording(false, false);

	for (enum format format = FORMAT_SQLITE; format <= FORMAT_PROTO; format++) {
		g_autoptr(GError) error = NULL;

		assert_true(convert_file("in.data", "whole", format, NULL, &error));

		g_autoptr(GBytes) whole = read_file("whole");

		unlink("whole");
		/* A database is large: try its first and last bytes, and a prime stride between them. */
		for (size_t size = g_bytes_get_size(whole); size-- > 0;
		     size -= size > 2000 && size + 200 < g_bytes_get_size(whole) ? 1020 : 0) {
			write_file("part", (struct span){ span_of_bytes(whole).data, size });
			if (convert_file("part", "never.data", FORMAT_PERF, NULL, &error))
				g_error("format %d, cut to %zu bytes, was accepted", format, size);
			if (size > 16 && !strstr(error->message, "cut"))
				g_error("format %d, cut to %zu bytes: %s", format, size, error->message);
			assert_false(g_file_test("never.data", G_FILE_TEST_EXISTS));
			g_clear_error(&error);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_finished_file_cut_anywhere),
		cmocka_unit_test(test_unfinished_file_cut_anywhere),
		cmocka_unit_test(test_stream_cut_anywhere),
		cmocka_unit_test(test_stream_that_ends_in_long_text),
		cmocka_unit_test(test_impossible_size),
		cmocka_unit_test(test_file_with_no_records),
		cmocka_unit_test(test_only_an_unaltered_file_claims_a_directory),
		cmocka_unit_test(test_old_magic_and_32_bit_bitmap),
		cmocka_unit_test(test_attrs_after_the_features),
		cmocka_unit_test(test_records_straddle_compressed_ones),
		cmocka_unit_test(test_decompression_is_limited),
		cmocka_unit_test(test_input_that_shrinks),
		cmocka_unit_test(test_our_other_formats_cut_anywhere),
	};

	return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
