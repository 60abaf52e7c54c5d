#include "convert/resolve/side_band.h"

#include "formats/perf/codec.h"
#include "formats/perf/features.h"
#include "formats/perf/sample.h"
#include "formats/perf/simpleperf.h"

/* simpleperf's symbols wait for the locator, which cannot be made before the kernel's map is known. */
struct embedded {
	enum embedded_kind kind;
	struct span bytes;
};

struct reading {
	struct side_band *side_band;
	struct codec *codec;
	GArray *embedded;
	struct arena arena;
};

static void reading_deinit(struct reading *reading)
{
	codec_destroy(reading->codec);
	g_array_unref(reading->embedded);
	arena_deinit(&reading->arena);
}

static void add_row(struct side_band *side_band, const struct record *record, struct row row)
{
	threads_add(side_band->threads, record, row);
	if (record->type == RECORD_HEADER_BUILD_ID)
		binaries_add_build_id(&side_band->binaries, record->misc, row);
	else if (record->type == RECORD_CALLCHAIN_DEFERRED)
		deferred_chains_add(&side_band->deferred, row);
	else if (record->type == RECORD_CGROUP)
		g_hash_table_insert(side_band->cgroups,
				    g_memdup2(&row_cell(row, "id")->number, sizeof(uint64_t)),
				    row_dup_original_text(row, "path"));
	else if (record->type != RECORD_COMM)
		spaces_add(&side_band->spaces, record, row,
			   moment_of_side_band(side_band->timed, record, row));
}

static void keep_embedded(struct reading *reading, enum embedded_kind kind, struct span bytes)
{
	struct embedded embedded = { kind, bytes };

	g_array_append_val(reading->embedded, embedded);
}

static void add_record(struct reading *reading, const struct record *record)
{
	static const enum embedded_kind embedded_kinds[] = { EMBEDDED_KALLSYMS, EMBEDDED_DSO,
							     EMBEDDED_SYMBOL };
	struct row row;

	switch (record->type) {
	case RECORD_SIMPLEPERF_KERNEL_SYMBOL ... RECORD_SIMPLEPERF_SYMBOL:
		keep_embedded(reading, embedded_kinds[record->type - RECORD_SIMPLEPERF_KERNEL_SYMBOL],
			      arena_copy(&reading->arena, record->body));
		break;
	case RECORD_MMAP:
	case RECORD_MMAP2:
	case RECORD_COMM:
	case RECORD_FORK:
	case RECORD_KSYMBOL:
	case RECORD_CGROUP:
	case RECORD_CALLCHAIN_DEFERRED:
	case RECORD_HEADER_BUILD_ID:
		if (codec_decode(reading->codec, record, &row, NULL))
			add_row(reading->side_band, record, row);
	}
}

static void add_features(struct reading *reading, const struct recording *recording)
{
	GBytes *files = recording->features[FEATURE_SIMPLEPERF_FILE].body;
	GBytes *newer_files = recording->features[FEATURE_SIMPLEPERF_FILE2].body;
	struct row ids;

	if (files)
		keep_embedded(reading, EMBEDDED_FILE_FEATURE, span_of_bytes(files));
	if (newer_files)
		keep_embedded(reading, EMBEDDED_FILE2_FEATURE, span_of_bytes(newer_files));
	if (!feature_decode(recording, FEATURE_BUILD_ID, &reading->arena, &ids, NULL))
		return;
	for (size_t i = 0; i < row_group_size(ids, "entries"); i++) {
		struct row entry = row_group_item(ids, "entries", i);

		binaries_add_build_id(&reading->side_band->binaries, row_number(entry, "misc"), entry);
	}
}

static bool is_on_perf_clock(const struct recording *recording)
{
	for (size_t i = 0; i < recording->events->len; i++)
		if (recording_event(recording, i)->use_clockid)
			return false;
	return true;
}

static struct symbol_locator *create_locator(const struct reading *reading, const struct recording *recording,
					     const struct symbol_options *options,
					     struct diagnostics *diagnostics)
{
	const struct binaries *binaries = &reading->side_band->binaries;
	const struct binary *kernel = binaries->kernel.binary;
	g_autofree char *hostname = feature_dup_text(recording, FEATURE_HOSTNAME);
	g_autofree char *release = feature_dup_text(recording, FEATURE_OSRELEASE);
	struct recording_facts facts = {
		.hostname = hostname,
		.kernel_release = release,
		.kernel_build_id = kernel ? kernel->identity.build_id : (struct span){ 0 },
		.kernel_reference_symbol =
			binaries->kernel_reference_symbol[0] ? binaries->kernel_reference_symbol : NULL,
		.kernel_reference_address = kernel ? kernel->file_offset : 0,
		.kallsyms_copy = recording->origin.kallsyms_path,
		.written_at = recording->origin.written_at,
		.wall_clock_offset_ns = feature_wall_clock_offset(recording),
		.is_on_perf_clock = is_on_perf_clock(recording),
		.owner = recording->origin.owner,
	};
	struct symbol_locator *locator = symbol_locator_create(options, &facts);

	for (size_t i = 0; i < reading->embedded->len; i++) {
		const struct embedded *embedded = &g_array_index(reading->embedded, struct embedded, i);

		if (!symbol_locator_add_embedded(locator, embedded->kind, embedded->bytes, NULL))
			diagnostics_add(diagnostics, "damaged_symbols", 1,
					"symbols inside the recording are damaged");
	}
	return locator;
}

/* 0 if there is none. A source that fails here fails again in the pass over its samples. */
static uint64_t first_sample_time(const struct reading *reading, struct source *source)
{
	g_autoptr(GError) failure = NULL;
	struct record record;
	struct row sample;

	if (!reading->side_band->timed || !source_rewind(source, PASS_ALL, &failure))
		return 0;
	while (source_next(source, &record, &failure))
		if (record.type == RECORD_SAMPLE)
			return codec_decode(reading->codec, &record, &sample, NULL)
				       ? sample.cells[CELL_TIME].number
				       : 0;
	return 0;
}

static bool read_source(struct side_band *side_band, struct source *source,
			const struct symbol_options *options, struct diagnostics *diagnostics, GError **error)
{
	__attribute__((cleanup(reading_deinit))) struct reading reading = {
		.side_band = side_band,
		.codec = codec_create(source->recording),
		.embedded = g_array_new(false, false, sizeof(struct embedded)),
	};
	auto_buffer parts = { 0 };
	GError *failure = NULL;
	struct record record;

	if (!source_rewind(source, PASS_SIDE_BAND, error))
		return false;
	while (source_next(source, &record, &failure))
		if (simpleperf_join(&parts, source->recording->big_endian, &record))
			add_record(&reading, &record);
	if (failure) {
		g_propagate_error(error, failure);
		return false;
	}
	add_features(&reading, source->recording);
	threads_finish(side_band->threads);
	binaries_finish(&side_band->binaries, first_sample_time(&reading, source));
	spaces_finish(&side_band->spaces);
	side_band->locator = create_locator(&reading, source->recording, options, diagnostics);
	return true;
}

struct side_band *side_band_create(struct source *source, const struct symbol_options *options,
				   struct diagnostics *diagnostics, GError **error)
{
	g_autoptr(SideBand) side_band = g_new0(struct side_band, 1);

	side_band->timed = recording_is_timed(source->recording);
	side_band->threads = threads_create(source->recording);
	binaries_init(&side_band->binaries);
	spaces_init(&side_band->spaces, &side_band->binaries);
	side_band->cgroups = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
	deferred_chains_init(&side_band->deferred);
	return read_source(side_band, source, options, diagnostics, error) ? g_steal_pointer(&side_band)
									   : NULL;
}

void side_band_destroy(struct side_band *side_band)
{
	if (!side_band)
		return;
	threads_destroy(side_band->threads);
	spaces_deinit(&side_band->spaces);
	binaries_deinit(&side_band->binaries);
	symbol_locator_destroy(side_band->locator);
	g_hash_table_unref(side_band->cgroups);
	deferred_chains_deinit(&side_band->deferred);
	g_free(side_band);
}

const char *side_band_cgroup(const struct side_band *side_band, uint64_t id)
{
	return g_hash_table_lookup(side_band->cgroups, &id);
}
