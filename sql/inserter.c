#include "sql/inserter.h"

enum {
	JOB_COUNT = 16
};

struct job {
	struct batch_target *target;
	struct row_batch batch;
	uint64_t constants;
};

static void batch_deinit(struct row_batch *batch)
{
	arena_deinit(&batch->arena);
	g_free(batch->cells);
}

static void batch_empty(struct row_batch *batch)
{
	batch->end = batch->cells = batch->cells ?: g_new(struct batch_cell, INSERTER_BATCH_CELLS);
	batch->arena_bytes = 0;
	arena_reset(&batch->arena);
}

static bool run_job(void *data, void *context G_GNUC_UNUSED, GError **error)
{
	const struct job *job = data;

	return batch_target_insert(job->target, &job->batch, job->constants, error);
}

static void job_deinit(void *job)
{
	batch_deinit(&((struct job *)job)->batch);
}

struct worker *inserter_create_thread(void)
{
	return worker_create((struct worker_plan){ .run = run_job,
						   .deinit_batch = job_deinit,
						   .batch_size = sizeof(struct job),
						   .batch_count = JOB_COUNT,
						   .threaded = true });
}

struct inserter *inserter_create(sqlite3 *db, struct worker *thread, const char *table, const char *columns,
				 size_t column_count)
{
	struct inserter *inserter = g_new0(struct inserter, 1);

	inserter->target = batch_target_create(db, table, columns, column_count);
	inserter->thread = thread;
	inserter->column_count = column_count;
	inserter->last_key = -2;
	batch_empty(&inserter->waiting);
	return inserter;
}

void inserter_destroy(struct inserter *inserter)
{
	if (!inserter)
		return;
	if (inserter->thread)
		worker_wait(inserter->thread, NULL);
	batch_target_destroy(inserter->target);
	batch_deinit(&inserter->waiting);
	g_free(inserter);
}

/* Leaves the inserter with a batch that the thread has done with. */
static bool hand_over(struct inserter *inserter, uint64_t constants, GError **error)
{
	struct job *job = worker_batch(inserter->thread);
	struct row_batch spent = job->batch;

	*job = (struct job){ inserter->target, inserter->waiting, constants };
	inserter->waiting = spent;
	return worker_submit(inserter->thread, error);
}

bool inserter_submit(struct inserter *inserter, GError **error)
{
	if (inserter->waiting.end == inserter->waiting.cells)
		return true;

	uint64_t constants = row_batch_constants(&inserter->waiting, inserter->column_count);
	bool done = inserter->thread
			    ? hand_over(inserter, constants, error)
			    : batch_target_insert(inserter->target, &inserter->waiting, constants, error);

	batch_empty(&inserter->waiting);
	return done;
}

bool inserter_flush(struct inserter *inserter, GError **error)
{
	return inserter_submit(inserter, error) &&
	       (!inserter->thread || worker_wait(inserter->thread, error));
}
