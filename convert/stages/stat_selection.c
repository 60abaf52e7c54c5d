#include "convert/stages/stat_selection.h"

#include "formats/perf/counters.h"
#include "formats/util/sorted.h"

struct round {
	uint64_t seq;
	uint64_t time;
};

struct stat_selection {
	const struct recording *recording;
	const struct filter *filter;
	const struct lineage *lineage;
	bool has_counts;
	GArray *rounds;
	uint64_t first_map_seq;
	GArray *new_indexes; /* int32_t, or -1, for each entry of the first map */
};

struct stat_selection *stat_selection_create(const struct recording *recording, const struct filter *filter,
					     const struct lineage *lineage)
{
	struct stat_selection *selection = g_new(struct stat_selection, 1);

	*selection = (struct stat_selection){ .recording = recording,
					      .filter = filter,
					      .lineage = lineage,
					      .rounds = g_array_new(false, false, sizeof(struct round)),
					      .new_indexes = g_array_new(false, false, sizeof(int32_t)) };
	return selection;
}

void stat_selection_destroy(struct stat_selection *selection)
{
	if (!selection)
		return;
	g_array_unref(selection->rounds);
	g_array_unref(selection->new_indexes);
	g_free(selection);
}

void stat_selection_survey(struct stat_selection *selection, const struct record *record, struct row row)
{
	selection->has_counts |= record->type == RECORD_STAT;
	if (record->type == RECORD_STAT_ROUND)
		g_array_append_vals(selection->rounds,
				    &(struct round){ record->seq, row_number(row, "time") }, 1);
	if (record->type == RECORD_THREAD_MAP && !selection->first_map_seq)
		selection->first_map_seq = record->seq;
}

bool stat_selection_has_counts(const struct stat_selection *selection, struct range *times)
{
	const GArray *rounds = selection->rounds;

	*times = (struct range){ 0, rounds->len ? g_array_index(rounds, struct round, rounds->len - 1).time
						: 0 };
	return selection->has_counts;
}

static bool keeps_entry(const struct stat_selection *selection, struct row entry)
{
	int32_t tid = row_number(entry, "tid");
	struct span name = row_bytes(entry, "comm");
	g_autofree char *comm = g_strndup((const char *)name.data, name.size);

	if (!selection->has_counts)
		return !filter_picks_tasks(selection->filter) || tid == -1 ||
		       lineage_keeps_thread(selection->lineage, tid);
	return set_admits(selection->filter->tids, tid) && filter_admits_comm(selection->filter, comm);
}

void stat_selection_trim_map(struct stat_selection *selection, const struct record *record, struct row map)
{
	bool is_first = record->seq == selection->first_map_seq;
	int32_t kept = 0;

	if (is_first)
		g_array_set_size(selection->new_indexes, 0);
	for (size_t i = 0; i < row_group_size(map, "entries"); i++) {
		struct row entry = row_group_item(map, "entries", i);
		int32_t new_index = keeps_entry(selection, entry) ? kept++ : -1;

		if (new_index >= 0)
			memmove(row_group_item(map, "entries", new_index).cells, entry.cells,
				entry.layout->field_count * sizeof(struct value));
		if (is_first)
			g_array_append_val(selection->new_indexes, new_index);
	}
	row_cell(map, "entries")->rows.count = kept;
}

/* A count belongs to the next round. perf closes the last batch with none, and that counts as the last
 * round's. */
static uint64_t time_of(const struct stat_selection *selection, uint64_t seq)
{
	const struct round *rounds = (const struct round *)selection->rounds->data;
	size_t count = selection->rounds->len;

	return count ? rounds[count_keys_up_to(rounds, count - 1, sizeof(*rounds), leading_key, seq - 1)].time
		     : 0;
}

bool stat_selection_keeps(const struct stat_selection *selection, const struct record *record, struct row row)
{
	const struct filter *filter = selection->filter;

	if (!ranges_admit(filter->times, time_of(selection, record->seq)))
		return false;
	if (record->type == RECORD_STAT_ROUND)
		return true;

	struct value *thread = &row.cells[STAT_CELL_THREAD];

	if (thread->number >= selection->new_indexes->len ||
	    g_array_index(selection->new_indexes, int32_t, thread->number) < 0)
		return false;
	thread->number = g_array_index(selection->new_indexes, int32_t, thread->number);
	return ranges_admit(filter->cpus, row.cells[STAT_CELL_CPU].number) &&
	       filter_admits_event(
		       filter, recording_event_of_id(selection->recording, row.cells[STAT_CELL_ID].number));
}
