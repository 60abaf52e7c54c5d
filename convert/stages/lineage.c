#include "convert/stages/lineage.h"

#include "formats/util/sorted.h"

struct fork {
	uint64_t time;
	int32_t pid;
	int32_t ppid;
	int32_t tid;
	int32_t ptid;
	bool inherits_maps;
};

struct need {
	uint64_t until;
	bool kept;
};

struct lineage {
	GArray *forks;
	GHashTable *threads; /* to struct need */
	GHashTable *processes;
};

struct lineage *lineage_create(void)
{
	struct lineage *lineage = g_new(struct lineage, 1);

	lineage->forks = g_array_new(false, false, sizeof(struct fork));
	lineage->threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	lineage->processes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return lineage;
}

void lineage_destroy(struct lineage *lineage)
{
	if (!lineage)
		return;
	g_array_unref(lineage->forks);
	g_hash_table_unref(lineage->threads);
	g_hash_table_unref(lineage->processes);
	g_free(lineage);
}

void lineage_add_fork(struct lineage *lineage, const struct record *record, struct row fork)
{
	/* The trailer's time is the later of the two, and the one that perf sorts by. */
	struct fork entry = { MAX(row_number(fork, "time"), row_number(fork, "sample_time")),
			      row_number(fork, "pid"),
			      row_number(fork, "ppid"),
			      row_number(fork, "tid"),
			      row_number(fork, "ptid"),
			      !(record->misc & MISC_FORK_EXEC) };

	g_array_append_val(lineage->forks, entry);
}

static struct need *need_until(GHashTable *needs, int32_t id, uint64_t time)
{
	struct need *need = g_hash_table_lookup(needs, GINT_TO_POINTER(id));

	if (!need) {
		need = g_new0(struct need, 1);
		g_hash_table_insert(needs, GINT_TO_POINTER(id), need);
	}
	need->until = MAX(need->until, time);
	return need;
}

static bool is_needed(GHashTable *needs, int32_t id, uint64_t time)
{
	const struct need *need = g_hash_table_lookup(needs, GINT_TO_POINTER(id));

	return need && time <= need->until;
}

void lineage_keep(struct lineage *lineage, int32_t pid, int32_t tid)
{
	need_until(lineage->threads, tid, UINT64_MAX)->kept = true;
	need_until(lineage->processes, pid, UINT64_MAX);
	need_until(lineage->threads, pid,
		   UINT64_MAX); /* The first thread's FORK brings the process's maps. */
}

static int compare_forks(const void *left, const void *right)
{
	const struct fork *a = left;
	const struct fork *b = right;

	return COMPARE(a->time, b->time);
}

void lineage_finish(struct lineage *lineage)
{
	g_array_sort(lineage->forks, compare_forks);
	for (size_t i = lineage->forks->len; i-- > 0;) {
		const struct fork *fork = &g_array_index(lineage->forks, struct fork, i);

		if (!is_needed(lineage->threads, fork->tid, fork->time))
			continue;
		need_until(lineage->threads, fork->ptid, fork->time);
		if (fork->pid != fork->ppid && fork->inherits_maps) {
			need_until(lineage->processes, fork->ppid, fork->time);
			need_until(lineage->threads, fork->ppid, fork->time);
		}
	}
}

bool lineage_keeps_thread(const struct lineage *lineage, int32_t tid)
{
	const struct need *need = g_hash_table_lookup(lineage->threads, GINT_TO_POINTER(tid));

	return need && need->kept;
}

bool lineage_needs_thread(const struct lineage *lineage, int32_t tid, uint64_t time)
{
	return is_needed(lineage->threads, tid, time);
}

bool lineage_needs_process(const struct lineage *lineage, int32_t pid, uint64_t time)
{
	return is_needed(lineage->processes, pid, time);
}
