/* Turns the counts of perf stat record into a profile by thread. */
#include "convert/pprof/input.h"
#include "formats/perf/sample.h"

enum {
	STAT_CONFIG_SCALE = 2
};

static void add_thread_map(struct input *input, struct row row)
{
	if (input->stat_threads->len) /* As in perf, the first map wins. */
		return;
	for (size_t i = 0; i < row_group_size(row, "entries"); i++) {
		struct row entry = row_group_item(row, "entries", i);
		struct stat_thread thread = {
			.tid = cell_number_or(row_cell(entry, "tid"), UNKNOWN_TID),
			.comm = profile_add_string(input->tally->profile, row_bytes(entry, "comm")),
		};

		g_array_append_val(input->stat_threads, thread);
	}
}

/* Named as in the output of perf stat --per-thread. */
static char *thread_name(const struct input *input, const struct stat_thread *thread)
{
	if (thread->tid == -1)
		return g_strdup("[all threads]");
	if (thread->tid == UNKNOWN_TID)
		return g_strdup("[unknown thread]");
	return g_strdup_printf("%s-%" PRId32,
			       thread->comm ? profile_string(input->tally->profile, thread->comm) : "thread",
			       thread->tid);
}

static struct stat_thread thread_at(struct input *input, uint64_t position)
{
	struct stat_thread unknown = { .tid = UNKNOWN_TID };
	bool is_listed = position < input->stat_threads->len;
	struct stat_thread *thread =
		is_listed ? &g_array_index(input->stat_threads, struct stat_thread, position) : &unknown;

	if (!input->stat_mapping)
		input->stat_mapping = tally_made_up_mapping(input->tally, "[threads]");
	if (!thread->stack) {
		g_autofree char *name = thread_name(input, thread);

		thread->stack = tally_made_up_stack(input->tally, input->stat_mapping, position + 1, name);
	}
	return *thread;
}

static uint64_t increase_of(const struct value *cell)
{
	return cell->number - cell->previous;
}

static uint64_t multiply(uint64_t count, double factor)
{
	double product = count * factor;

	if (factor == 1)
		return count;
	return product > 0 ? (product < 0x1p63 ? (uint64_t)product : INT64_MAX) : 0;
}

/* A counter that had to share the hardware is scaled up to the whole interval, as perf stat does. */
static uint64_t scaled_count(const struct input *input, struct row row)
{
	uint64_t count = increase_of(&row.cells[STAT_CELL_VAL]);
	uint64_t enabled = increase_of(&row.cells[STAT_CELL_ENA]);
	uint64_t running = increase_of(&row.cells[STAT_CELL_RUN]);

	if (input->stat_is_unscaled || running >= enabled)
		return running || input->stat_is_unscaled ? count : 0;
	return running ? multiply(1, (double)count * enabled / running) : 0;
}

static void add_count(struct input *input, const struct record *record, struct row row)
{
	const struct event *event = recording_event_of_id(input->recording, row.cells[STAT_CELL_ID].number);

	if (!event)
		return;
	counters_advance(input->counters, record, row);
	input->events[event->index].is_counted = true;

	uint64_t count = multiply(scaled_count(input, row), input_stat_factor(input, event));

	if (count == 0)
		return;

	struct stat_thread thread = thread_at(input, row.cells[STAT_CELL_THREAD].number);
	struct label_facts facts = {
		.pid = -1,
		.tid = thread.tid == UNKNOWN_TID ? -1 : thread.tid,
		.cpu = row.cells[STAT_CELL_CPU].number,
		.comm = thread.comm,
	};

	tally_series_at(input->tally, event->index)->sum += count;
	tally_add(input->tally, (struct pprof_total){ thread.stack, labeller_label(&input->labeller, facts),
						      event->index, .parts[PPROF_SUM] = count });
}

static void add_config(struct input *input, struct row row)
{
	for (size_t i = 0; i < row_group_size(row, "terms"); i++) {
		struct row term = row_group_item(row, "terms", i);

		if (row_number(term, "tag") == STAT_CONFIG_SCALE)
			input->stat_is_unscaled = !row_number(term, "val");
	}
}

void input_add_stat_record(struct input *input, const struct record *record, struct row row)
{
	if (record->type == RECORD_THREAD_MAP)
		add_thread_map(input, row);
	else if (record->type == RECORD_STAT_CONFIG)
		add_config(input, row);
	else if (record->type == RECORD_STAT)
		add_count(input, record, row);
	else
		input->stat_duration_ns = MAX(input->stat_duration_ns, row_number(row, "time"));
}
