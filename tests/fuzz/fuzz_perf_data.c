/* perf.data: whatever decodes must encode to the same bytes, and a sound file must regenerate to itself. */
#include "formats/perf/codec.h"
#include "formats/perf/reader.h"
#include "tests/fuzz/scratch.h"

static void check_records(void)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(Source) source =
		perf_reader_open(input_file_open("in.data", NULL), NULL, true, NULL, &error);
	g_autoptr(Codec) codec = source ? codec_create(source->recording) : NULL;
	struct record record;
	struct row row;

	if (!source || !source_rewind(source, PASS_ALL, &error))
		return;
	while (source_next(source, &record, &error)) {
		struct record again = record;

		if (!codec_decode(codec, &record, &row, NULL) || !codec_encode(codec, row, 0, &again, NULL))
			continue;
		g_assert_true(span_equal(record.body, again.body) &&
			      span_equal(record.payload, again.payload));
	}
}

/* It is sound if nothing was repaired. Compressed files come back with the same records, not the same bytes.
 */
static bool is_sound(struct diagnostics *diagnostics)
{
	g_autoptr(GPtrArray) repairs = diagnostics_list(diagnostics);
	g_autoptr(GError) error = NULL;
	g_autoptr(Source) source =
		perf_reader_open(input_file_open("in.data", NULL), NULL, false, diagnostics, &error);
	struct record record;

	if (!source || repairs->len > 0 || !source_rewind(source, PASS_ALL, &error))
		return false;
	while (source_next(source, &record, &error))
		continue;
	return !source->recording->compression;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	enum {
		SLOW_PATH_ODDS = 16 /* A database takes a hundred times as long as the rest. */
	};
	g_autoptr(Diagnostics) diagnostics = diagnostics_create();
	g_autoptr(GError) error = NULL;
	g_autoptr(GBytes) bytes = g_bytes_new_static(data, size);

	if (size < 8 || !perf_has_magic((struct span){ data, size }))
		return 0;
	write_file("in.data", (struct span){ data, size });
	check_records();
	if (!convert_file("in.data", "out.data", FORMAT_PERF, diagnostics, &error))
		return 0;

	bool sound = is_sound(diagnostics);

	g_assert_true(!sound || files_are_equal("in.data", "out.data"));
	fuzz_convert("in.data", "out.pprof", FORMAT_PPROF);
	if (!sound)
		return 0;
	fuzz_assert_round_trip("in.data", FORMAT_PROTO);
	if (g_bytes_hash(bytes) % SLOW_PATH_ODDS == 0)
		fuzz_assert_round_trip("in.data", FORMAT_SQLITE);
	return 0;
}
