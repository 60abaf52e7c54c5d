#include "convert/stages/selection.h"

#include "convert/resolve/event_kinds.h"
#include "convert/resolve/threads.h"
#include "convert/stages/stat_selection.h"
#include "formats/perf/codec.h"
#include "formats/perf/container.h"
#include "formats/perf/counters.h"
#include "formats/perf/sample.h"

struct selection {
	struct source source;
	struct filter *filter;
	struct codec *codec;
	struct threads *threads;
	struct lineage *lineage;
	struct stat_selection *stats;
	/* What the kept records refer to. */
	struct interner cookies;
	struct interner cgroups;
	struct interner paths;
	uint64_t sample_count;
	uint64_t kept_count;

	struct counters *read_totals;
	struct counters *written_totals;
};

/* Who did something, where and when. What a record lacks is -1, or 0 for the time. */
struct activity {
	int32_t pid;
	int32_t tid;
	uint64_t cpu;
	uint64_t time;
};

static struct activity activity_of(const struct selection *selection, const struct record *record,
				   struct row row)
{
	struct off_cpu_payload off_cpu;

	if (record->type != RECORD_SAMPLE)
		return (struct activity){ cell_number_or(row_trailer(row, TRAILER_PID), -1),
					  cell_number_or(row_trailer(row, TRAILER_TID), -1),
					  cell_number_or(row_trailer(row, TRAILER_CPU), -1),
					  cell_number_or(row_trailer(row, TRAILER_TIME), 0) };

	struct activity activity = { cell_number_or(&row.cells[CELL_PID], -1),
				     cell_number_or(&row.cells[CELL_TID], -1),
				     cell_number_or(&row.cells[CELL_CPU], -1),
				     cell_number_or(&row.cells[CELL_TIME], 0) };

	if (off_cpu_payload_read(selection->source.recording, record->event, row, &off_cpu)) {
		activity.pid = off_cpu.pid;
		activity.tid = off_cpu.tid;
	}
	return activity;
}

static bool admits(const struct selection *selection, const struct record *record, struct activity activity)
{
	const struct filter *filter = selection->filter;

	return set_admits(filter->pids, activity.pid) && set_admits(filter->tids, activity.tid) &&
	       ranges_admit(filter->cpus, activity.cpu) && ranges_admit(filter->times, activity.time) &&
	       (!filter->comms || filter_admits_comm(filter, threads_comm(selection->threads, activity.tid,
									  activity.time, record->seq)));
}

/* A grouped read stands for a sample of each member, so the others are silenced by adding nothing. */
static bool admits_some_event(const struct selection *selection, const struct record *record,
			      struct row sample)
{
	const struct value *values = &sample.cells[CELL_READ_VALUES];
	bool admitted = false;

	if (!selection->filter->events || !values->present || !(record->event->read_format & READ_ID))
		return filter_admits_event(selection->filter, record->unattributed ? NULL : record->event);
	for (size_t i = 0; i < values->rows.count; i++) {
		struct value *cells = sample_group_item(sample, CELL_READ_VALUES, i);

		if (filter_admits_event(selection->filter, recording_event_of_id(selection->source.recording,
										 cells[READ_CELL_ID].number)))
			admitted |= cells[READ_CELL_VALUE].number != cells[READ_CELL_VALUE].previous;
		else
			cells[READ_CELL_VALUE].number = cells[READ_CELL_VALUE].previous;
	}
	return admitted;
}

static bool keeps_sample(const struct selection *selection, const struct record *record, struct row sample)
{
	return admits(selection, record, activity_of(selection, record, sample)) &&
	       admits_some_event(selection, record, sample);
}

static bool holds(const struct interner *set, uint64_t number)
{
	return interner_find_number(set, number) != 0;
}

static bool holds_path(const struct selection *selection, struct row row)
{
	struct span path = row_bytes(row, "filename");

	return interner_find(&selection->paths, path.data, path.size) != 0;
}

/* Records that describe a task are kept for its sake, whenever and wherever they were written. */
static bool keeps_description(const struct selection *selection, const struct record *record, struct row row)
{
	int32_t pid = row_number(row, "pid");
	uint64_t time = activity_of(selection, record, row).time;

	if (!filter_picks_tasks(selection->filter) || pid == -1)
		return true;
	if (record->type == RECORD_MMAP || record->type == RECORD_MMAP2)
		return (record->misc & MISC_CPUMODE_MASK) == CPUMODE_KERNEL ||
		       lineage_needs_process(selection->lineage, pid, time);
	return lineage_needs_thread(selection->lineage, row_number(row, "tid"), time);
}

static bool keeps(const struct selection *selection, const struct record *record, struct row row)
{
	switch (record->type) {
	case RECORD_SAMPLE:
		return keeps_sample(selection, record, row);
	case RECORD_MMAP:
	case RECORD_MMAP2:
	case RECORD_COMM:
	case RECORD_FORK:
	case RECORD_EXIT:
	case RECORD_NAMESPACES:
	case RECORD_ITRACE_START:
	case RECORD_READ:
		return keeps_description(selection, record, row);
	case RECORD_SWITCH:
	case RECORD_SWITCH_CPU_WIDE:
	case RECORD_LOST:
	case RECORD_LOST_SAMPLES:
	case RECORD_THROTTLE:
	case RECORD_UNTHROTTLE:
		return admits(selection, record, activity_of(selection, record, row));
	case RECORD_CALLCHAIN_DEFERRED:
		return holds(&selection->cookies, row_number(row, "cookie"));
	case RECORD_CGROUP:
		return holds(&selection->cgroups, row_number(row, "id"));
	case RECORD_HEADER_BUILD_ID:
		return (record->misc & MISC_CPUMODE_MASK) == CPUMODE_KERNEL || holds_path(selection, row);
	case RECORD_STAT:
	case RECORD_STAT_ROUND:
		return stat_selection_keeps(selection->stats, record, row);
	default:
		return true;
	}
}

static bool selection_rewind(struct source *source, enum pass pass, GError **error)
{
	struct selection *selection = (struct selection *)source;

	counters_destroy(selection->read_totals);
	counters_destroy(selection->written_totals);
	selection->read_totals = counters_create();
	selection->written_totals = counters_create();
	return source_rewind(source->inner, pass, error);
}

static bool decode(const struct selection *selection, const struct record *record, struct row *row)
{
	if (!codec_decode(selection->codec, record, row, NULL))
		return false;
	if (record_has_counters(record))
		counters_advance(selection->read_totals, record, *row);
	return true;
}

static bool selection_next(struct source *source, struct record *record, GError **error)
{
	struct selection *selection = (struct selection *)source;
	struct row row;

	while (source_next(source->inner, record, error)) {
		if (!decode(selection, record, &row)) {
			if (record->type == RECORD_SAMPLE)
				continue;
			return true;
		}
		if (!keeps(selection, record, row))
			continue;
		if (record->type == RECORD_THREAD_MAP)
			stat_selection_trim_map(selection->stats, record, row);
		else if (record_has_counters(record))
			counters_rebase(selection->written_totals, record, row);
		else
			return true;
		return codec_encode(selection->codec, row, 0, record, error);
	}
	return false;
}

typedef void record_visitor(struct selection *selection, const struct record *record, struct row row,
			    void *data);

/* One pass over the unselected records that decode. */
static bool visit(struct selection *selection, enum pass pass, record_visitor *visitor, void *data,
		  GError **error)
{
	struct record record;
	struct row row;

	selection->sample_count = 0;
	if (!selection_rewind(&selection->source, pass, error))
		return false;
	while (source_next(selection->source.inner, &record, error)) {
		selection->sample_count += record.type == RECORD_SAMPLE;
		if (decode(selection, &record, &row))
			visitor(selection, &record, row, data);
	}
	return !*error;
}

static void learn_tasks(struct selection *selection, const struct record *record, struct row row,
			void *unused G_GNUC_UNUSED)
{
	threads_add(selection->threads, record, row);
	stat_selection_survey(selection->stats, record, row);
	if (record->type == RECORD_FORK)
		lineage_add_fork(selection->lineage, record, row);
}

static void learn_time_range(struct selection *selection G_GNUC_UNUSED, const struct record *record,
			     struct row row, void *data)
{
	struct range *range = data;

	if (record->type == RECORD_SAMPLE &&
	    cell_number_or(&row.cells[CELL_TIME], FIRST_FAKE_TIME) < FIRST_FAKE_TIME)
		*range = (struct range){ MIN(range->first, row.cells[CELL_TIME].number),
					 MAX(range->last, row.cells[CELL_TIME].number) };
}

static void learn_sample_needs(struct selection *selection, struct row sample)
{
	const struct value *chain = &sample.cells[CELL_CALLCHAIN];
	uint64_t cookie;

	selection->kept_count++;
	if (sample.cells[CELL_CGROUP].present)
		interner_add(&selection->cgroups, &sample.cells[CELL_CGROUP].number, sizeof(uint64_t));
	if (chain->present &&
	    callchain_cookie(chain->bytes, selection->source.recording->big_endian, &cookie))
		interner_add(&selection->cookies, &cookie, sizeof(cookie));
}

static void learn_needs(struct selection *selection, const struct record *record, struct row row,
			void *unused G_GNUC_UNUSED)
{
	const struct filter *filter = selection->filter;

	if (record->type == RECORD_COMM) {
		/* A task counts even with no samples, as in a hardware trace. */
		g_autofree char *comm = row_dup_original_text(row, "comm");

		if (set_admits(filter->pids, row_number(row, "pid")) &&
		    set_admits(filter->tids, row_number(row, "tid")) && filter_admits_comm(filter, comm))
			lineage_keep(selection->lineage, row_number(row, "pid"), row_number(row, "tid"));
	} else if ((record->type == RECORD_SAMPLE || record->type == RECORD_SWITCH ||
		    record->type == RECORD_SWITCH_CPU_WIDE) &&
		   keeps(selection, record, row)) {
		lineage_keep(selection->lineage, activity_of(selection, record, row).pid,
			     activity_of(selection, record, row).tid);
		if (record->type == RECORD_SAMPLE)
			learn_sample_needs(selection, row);
	}
}

static void learn_paths(struct selection *selection, const struct record *record, struct row row,
			void *unused G_GNUC_UNUSED)
{
	if ((record->type == RECORD_MMAP || record->type == RECORD_MMAP2) && keeps(selection, record, row))
		interner_add(&selection->paths, row_bytes(row, "filename").data,
			     row_bytes(row, "filename").size);
}

static bool prune_build_ids(const struct selection *selection, GError **error)
{
	struct recording *recording = selection->source.recording;
	auto_arena arena = { 0 };
	size_t kept = 0;
	struct row list;

	if (!filter_picks_tasks(selection->filter) ||
	    !feature_decode(recording, FEATURE_BUILD_ID, &arena, &list, NULL))
		return true;
	for (size_t i = 0; i < row_group_size(list, "entries"); i++) {
		struct row entry = row_group_item(list, "entries", i);

		if ((row_number(entry, "misc") & MISC_CPUMODE_MASK) == CPUMODE_KERNEL ||
		    holds_path(selection, entry))
			memmove(row_group_item(list, "entries", kept++).cells, entry.cells,
				entry.layout->field_count * sizeof(struct value));
	}
	row_cell(list, "entries")->rows.count = kept;
	return feature_encode(recording, FEATURE_BUILD_ID, list, ENCODE_FRESH_PADDING, error);
}

/* Selecting by something that was not recorded would silently keep nothing. */
static bool check_recorded(const struct selection *selection, bool has_counts, GError **error)
{
	const struct recording *recording = selection->source.recording;
	const struct filter *filter = selection->filter;
	uint64_t recorded = 0;

	if (has_counts)
		return !filter->pids || fail(error, ERROR_UNSUPPORTED,
					     "--pid: perf stat records threads, not processes: use --tid");
	for (size_t i = 0; i < recording->events->len; i++)
		recorded |= recording_event(recording, i)->sample_type;
	if (filter->cpus && !(recorded & SAMPLE_CPU))
		return fail(error, ERROR_UNSUPPORTED,
			    "--cpu: the samples have no CPU; perf record --sample-cpu adds it");
	if (filter->times && !(recorded & SAMPLE_TIME))
		return fail(error, ERROR_UNSUPPORTED, "--time: the samples have no time");
	return !filter_picks_tasks(filter) || recorded & SAMPLE_TID ||
	       fail(error, ERROR_UNSUPPORTED, "--pid, --tid and --comm: the samples have no thread");
}

static bool prepare(struct selection *selection, struct diagnostics *diagnostics, GError **error)
{
	struct recording *recording = selection->source.recording;
	struct range times;

	if (!visit(selection, PASS_COUNTS, learn_tasks, NULL, error))
		return false;
	threads_finish(selection->threads);

	bool has_counts = stat_selection_has_counts(selection->stats, &times);

	if (!check_recorded(selection, has_counts, error))
		return false;
	if (selection->filter->relative) {
		times.first = has_counts ? 0 : UINT64_MAX;
		if (!has_counts && !visit(selection, PASS_ALL, learn_time_range, &times, error))
			return false;
		filter_bind_times(selection->filter, times);
	}
	if (!visit(selection, PASS_ALL, learn_needs, NULL, error))
		return false;
	lineage_finish(selection->lineage);
	diagnostics_add(diagnostics, "selection", selection->sample_count > 0,
			"the selection keeps %" PRIu64 " of %" PRIu64 " samples", selection->kept_count,
			selection->sample_count);
	recording->altered = true;
	recording->threads_altered |= filter_picks_tasks(selection->filter);
	recording_forget_unused_bytes(recording);
	return visit(selection, PASS_SIDE_BAND, learn_paths, NULL, error) &&
	       prune_build_ids(selection, error);
}

static void selection_destroy(struct source *source)
{
	struct selection *selection = (struct selection *)source;

	stat_selection_destroy(selection->stats);
	lineage_destroy(selection->lineage);
	threads_destroy(selection->threads);
	codec_destroy(selection->codec);
	filter_destroy(selection->filter);
	interner_deinit(&selection->cookies);
	interner_deinit(&selection->cgroups);
	interner_deinit(&selection->paths);
	counters_destroy(selection->read_totals);
	counters_destroy(selection->written_totals);
	g_free(selection);
}

struct source *selection_apply(struct source *inner, const struct selection_options *options,
			       struct diagnostics *diagnostics, GError **error)
{
	static const struct source_ops ops = { .rewind = selection_rewind,
					       .next = selection_next,
					       .destroy = selection_destroy };
	const struct recording *recording = inner->recording;

	if (!selection_is_given(options))
		return inner;

	struct selection *selection = g_new0(struct selection, 1);
	g_autoptr(Source) source = source_wrap(&selection->source, &ops, inner);

	selection->filter = filter_create(options, error);
	selection->codec = codec_create(recording);
	selection->threads = threads_create(recording);
	selection->lineage = lineage_create();
	selection->stats = stat_selection_create(recording, selection->filter, selection->lineage);
	interner_init(&selection->cookies, sizeof(uint64_t));
	interner_init(&selection->cgroups, sizeof(uint64_t));
	interner_init(&selection->paths, 0);
	if (!selection->filter || !filter_bind_events(selection->filter, options->events, recording, error) ||
	    !prepare(selection, diagnostics, error))
		return NULL;
	return g_steal_pointer(&source);
}
