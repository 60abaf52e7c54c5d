#include "convert/stages/older_perf.h"

#include "formats/perf/codec.h"
#include "formats/perf/deferred_chains.h"
#include "formats/perf/event_desc.h"
#include "formats/perf/features.h"
#include "formats/perf/sample.h"
#include "formats/perf/thread_map.h"

#define TARGET_VERSION "6.1"
#define GAVE_UP(rewriter, count, ...) \
	diagnostics_add((rewriter)->diagnostics, "older_perf", count, \
			"for perf " TARGET_VERSION ": " __VA_ARGS__)

/* What perf 6.1 knows. */
enum {
	ATTR_BYTES = 128,
	LAST_KERNEL_RECORD = RECORD_AUX_OUTPUT_HW_ID,
	LAST_USER_RECORD = RECORD_FINISHED_INIT,
	FEATURE_COUNT = FEATURE_PMU_CAPS + 1,
	BRANCH_TYPE_BITS = BRANCH_COUNTERS - 1,
	STAT_TERM_AGGR_MODE = 0,
	STAT_TERM_COUNT = 3,
};

struct rewriter {
	struct source source;		 /* with a recording of its own, since the attrs change */
	struct diagnostics *diagnostics; /* NULL after the first whole pass */
	struct codec *old_form;
	struct codec *new_form;
	struct deferred_chains deferred;
	struct buffer scratch;
	bool has_counts;
	unsigned newer_aggregations; /* how many modes were added before "core" since 6.1 */
	uint64_t dropped_samples;
	uint64_t dropped_records;
	uint64_t merged_chains;
};

bool older_perf_check_version(const char *version, GError **error)
{
	return strcmp(version, TARGET_VERSION) == 0 || g_str_has_prefix(version, TARGET_VERSION ".") ||
	       fail(error, ERROR_USAGE,
		    "--for-perf: what perf %s reads is not known here; the one known version is " TARGET_VERSION,
		    version);
}

/* A chain that would overflow its record keeps its kernel part, as does one whose user part never came. */
static bool merge_deferred_chain(struct rewriter *rewriter, const struct record *record, struct row sample)
{
	bool big_endian = rewriter->source.recording->big_endian;
	struct value *chain = &sample.cells[CELL_CALLCHAIN];
	uint64_t cookie;

	if (!chain->present || !callchain_cookie(chain->bytes, big_endian, &cookie))
		return false;

	struct span user = deferred_chains_find(&rewriter->deferred,
						cell_number_or(&sample.cells[CELL_TID], -1), cookie);

	rewriter->scratch.size = 0;
	buffer_append(&rewriter->scratch, chain->bytes.data, chain->bytes.size - 2 * sizeof(uint64_t));
	if (user.size && record->body.size + user.size <= RECORD_MAX_BODY_BYTES) {
		buffer_append_uint(&rewriter->scratch, 8, big_endian, CONTEXT_USER);
		buffer_append(&rewriter->scratch, user.data, user.size);
	}
	chain->bytes = buffer_span(&rewriter->scratch);
	rewriter->merged_chains++;
	return true;
}

static bool drop_branch_counters(const struct record *record, struct row sample)
{
	for (size_t i = 0; record->event->branch_counters && i < row_group_size(sample, "branches"); i++)
		row_cell(row_group_item(sample, "branches", i), "counters")->present = false;
	return record->event->branch_counters;
}

static bool rewrite_thread_map(struct rewriter *rewriter, struct row map, GError **error)
{
	size_t count = row_group_size(map, "entries");

	if (count <= THREAD_MAP_RECORD_ENTRIES)
		return true;
	if (rewriter->has_counts)
		return fail(
			error, ERROR_UNSUPPORTED,
			"perf " TARGET_VERSION
			" reads counts for at most %d threads, and the thread map has %zu: choose some with --tid or --comm",
			THREAD_MAP_RECORD_ENTRIES, count);
	GAVE_UP(rewriter, 1, "the thread map is cut from %zu threads to %d; no sample depends on it", count,
		THREAD_MAP_RECORD_ENTRIES);
	row_cell(map, "entries")->rows.count = THREAD_MAP_RECORD_ENTRIES;
	return true;
}

/* The aggregation mode is an enumeration that perf has renumbered. Modes that 6.1 lacks become the global
 * one. */
static void rewrite_stat_config(const struct rewriter *rewriter, struct row config)
{
	enum {
		AGGR_GLOBAL = 1,
		AGGR_CORE = 4
	};
	size_t kept = 0;

	for (size_t i = 0; i < row_group_size(config, "terms"); i++) {
		uint64_t tag = row_number(row_group_item(config, "terms", i), "tag");
		uint64_t value = row_number(row_group_item(config, "terms", i), "val");

		if (tag == STAT_TERM_AGGR_MODE && value >= AGGR_CORE)
			value = value < AGGR_CORE + rewriter->newer_aggregations
					? AGGR_GLOBAL
					: value - rewriter->newer_aggregations;
		row_set_number(row_group_item(config, "terms", kept), "tag", tag);
		row_set_number(row_group_item(config, "terms", kept), "val", value);
		kept += tag < STAT_TERM_COUNT;
	}
	row_cell(config, "terms")->rows.count = kept;
}

enum outcome {
	DROPPED,
	UNCHANGED,
	CHANGED,
	FAILED
};

static enum outcome rewrite(struct rewriter *rewriter, const struct record *record, struct row *row,
			    GError **error)
{
	uint32_t type = record->type;
	bool known = type > 0 && (type <= LAST_KERNEL_RECORD ||
				  (type >= RECORD_FIRST_USER_TYPE && type <= LAST_USER_RECORD));

	if (!known || !codec_decode(rewriter->old_form, record, row, NULL)) {
		rewriter->dropped_samples += type == RECORD_SAMPLE;
		rewriter->dropped_records += type != RECORD_SAMPLE && type != RECORD_CALLCHAIN_DEFERRED;
		return DROPPED;
	}
	switch (type) {
	case RECORD_SAMPLE: {
		bool merged = merge_deferred_chain(rewriter, record, *row);

		return drop_branch_counters(record, *row) || merged ? CHANGED : UNCHANGED;
	}
	case RECORD_THREAD_MAP:
		return rewrite_thread_map(rewriter, *row, error) ? CHANGED : FAILED;
	case RECORD_STAT_CONFIG:
		rewrite_stat_config(rewriter, *row);
		return CHANGED;
	case RECORD_HEADER_FEATURE:
		if (row_cell(*row, "tail")->present)
			return row_number(*row, "feat_id") < FEATURE_COUNT ? UNCHANGED : DROPPED;
		row_set_number(*row, "feat_id", MIN(row_number(*row, "feat_id"), FEATURE_COUNT));
		return CHANGED;
	case RECORD_HEADER_TRACING_DATA: /* simpleperf's form has become the feature. */
		return record->has_payload ? UNCHANGED : DROPPED;
	default:
		return UNCHANGED;
	}
}

static bool rewriter_rewind(struct source *source, enum pass pass G_GNUC_UNUSED, GError **error)
{
	return source_rewind(source->inner, PASS_ALL, error); /* so that the first pass counts everything */
}

static bool rewriter_next(struct source *source, struct record *record, GError **error)
{
	struct rewriter *rewriter = (struct rewriter *)source;
	struct row row;

	while (source_next(source->inner, record, error)) {
		enum outcome outcome = rewrite(rewriter, record, &row, error);

		if (outcome == DROPPED)
			continue;
		if (record->event)
			record->event = recording_event(source->recording, record->event->index);
		return outcome == UNCHANGED ||
		       (outcome == CHANGED && codec_encode(rewriter->new_form, row, 0, record, error));
	}
	GAVE_UP(rewriter, rewriter->dropped_samples, "samples that could not be decoded are dropped");
	GAVE_UP(rewriter, rewriter->dropped_records, "records that it does not know are dropped");
	GAVE_UP(rewriter, rewriter->merged_chains, "deferred call chains are merged into their samples");
	rewriter->diagnostics = NULL;
	return false;
}

static void rewriter_destroy(struct source *source)
{
	struct rewriter *rewriter = (struct rewriter *)source;

	codec_destroy(rewriter->old_form);
	codec_destroy(rewriter->new_form);
	deferred_chains_deinit(&rewriter->deferred);
	buffer_deinit(&rewriter->scratch);
	recording_destroy(source->recording);
	g_free(rewriter);
}

static void keep_bits(struct rewriter *rewriter, struct row attr, const char *name, uint64_t known)
{
	struct value *cell = row_cell(attr, name);

	GAVE_UP(rewriter, cell->present && cell->number & ~known,
		"what it does not know of an event's %s is cleared", name);
	cell->number &= known;
}

static bool rewrite_attr(struct rewriter *rewriter, struct event *event, GError **error)
{
	static const char *const cleared[] = { "defer_callchain", "defer_output",	 "reserved_flags",
					       "reserved",	  "aux_start_paused",	 "aux_pause",
					       "aux_resume",	  "reserved_aux_action", "config3",
					       "config4" };
	struct recording *recording = rewriter->source.recording;
	auto_arena arena = { 0 };
	struct row attr = event_attr(recording, event, &arena);
	auto_buffer bytes = { 0 };

	for (size_t i = 0; i < G_N_ELEMENTS(cleared); i++)
		keep_bits(rewriter, attr, cleared[i], 0);
	keep_bits(rewriter, attr, "sample_type", SAMPLE_KNOWN_BITS);
	keep_bits(rewriter, attr, "read_format", READ_KNOWN_BITS);
	keep_bits(rewriter, attr, "branch_sample_type", BRANCH_TYPE_BITS);
	if (row_number(attr, "size") > ATTR_BYTES) {
		GAVE_UP(rewriter, 1, "attrs are cut from %" PRIu64 " bytes to %d", row_number(attr, "size"),
			ATTR_BYTES);
		row_set_number(attr, "size", ATTR_BYTES);
		row_cell(attr, "config3")->present = row_cell(attr, "config4")->present =
			row_cell(attr, "tail")->present = false;
	}
	return attr_encode(recording, attr, 0, &bytes, error) &&
	       event_set_attr(recording, event, buffer_span(&bytes), error);
}

/* The version says how to read the aggregation mode, so it changes with it. */
static void note_aggregations(struct rewriter *rewriter)
{
	struct recording *recording = rewriter->source.recording;
	g_autofree char *version = feature_dup_text(recording, FEATURE_VERSION);
	auto_arena arena = { 0 };

	if (!rewriter->has_counts || !version || !g_ascii_isdigit(*version))
		return;
	rewriter->newer_aggregations = (strverscmp(version, "6.5") >= 0) + (strverscmp(version, "6.9") >= 0);
	if (!rewriter->newer_aggregations)
		return;

	struct row row = row_create(feature_kind_of(FEATURE_VERSION)->layout, &arena);

	row.cells[0] = value_of_bytes(span_of_string(TARGET_VERSION));
	feature_encode(recording, FEATURE_VERSION, row, 0, NULL);
	GAVE_UP(rewriter, 1, "the aggregation mode of perf %s is renumbered", version);
}

static bool rewrite_header(struct rewriter *rewriter, GError **error)
{
	struct recording *recording = rewriter->source.recording;

	recording->altered = true;
	for (size_t i = 0; i < recording->events->len; i++)
		if (!rewrite_attr(rewriter, recording_event(recording, i), error))
			return false;
	if (recording->events->len > 0)
		event_desc_derive(recording);
	for (unsigned id = FEATURE_COUNT; id < FEATURE_BIT_COUNT; id++) {
		GAVE_UP(rewriter, recording_has_feature(recording, id), "feature %u is dropped", id);
		recording_remove_feature(recording, id);
	}
	if (recording->compression) {
		GAVE_UP(rewriter, 1, "the records are not compressed");
		recording->compression = 0;
		recording_remove_feature(recording, FEATURE_COMPRESSED);
	}
	if (!recording->pipe_mode && recording->tracing_data)
		recording_set_feature(recording, FEATURE_TRACING_DATA,
				      span_of_bytes(recording->tracing_data));
	note_aggregations(rewriter);
	recording_prepare(recording);
	return true;
}

static bool survey(struct rewriter *rewriter, GError **error)
{
	struct record record;
	struct row row;

	if (!source_rewind(rewriter->source.inner, PASS_COUNTS, error))
		return false;
	while (source_next(rewriter->source.inner, &record, error)) {
		rewriter->has_counts |= record.type == RECORD_STAT;
		if (record.type == RECORD_CALLCHAIN_DEFERRED &&
		    codec_decode(rewriter->old_form, &record, &row, NULL))
			deferred_chains_add(&rewriter->deferred, row);
	}
	return !*error;
}

struct source *older_perf_rewrite(struct source *inner, struct diagnostics *diagnostics, GError **error)
{
	static const struct source_ops ops = { .rewind = rewriter_rewind,
					       .next = rewriter_next,
					       .destroy = rewriter_destroy };
	struct rewriter *rewriter = g_new0(struct rewriter, 1);
	g_autoptr(Source) source = source_wrap(&rewriter->source, &ops, inner);

	source->recording = recording_copy(inner->recording);
	rewriter->diagnostics = diagnostics;
	rewriter->old_form = codec_create(inner->recording);
	rewriter->new_form = codec_create(source->recording);
	deferred_chains_init(&rewriter->deferred);
	return survey(rewriter, error) && rewrite_header(rewriter, error) ? g_steal_pointer(&source) : NULL;
}
