#include "formats/util/worker.h"

#include "formats/util/bytes.h"
#include "formats/util/cores.h"

struct worker {
	struct worker_plan plan;
	uint8_t *batches;
	void *filling;
	GThread *thread;
	GAsyncQueue *full; /* batches, and at the end the worker itself */
	GAsyncQueue *idle;
	GError *error; /* the thread's, to be read once `failed` is set */
	int failed;
};

static void run_batch(struct worker *worker, void *batch)
{
	if (!worker->error && !worker->plan.run(batch, worker->plan.context, &worker->error))
		g_atomic_int_set(&worker->failed, true);
	g_async_queue_push_front(worker->idle, batch); /* The latest is still in the cache. */
}

static void *run_batches(void *argument)
{
	struct worker *worker = argument;

	for (void *batch; (batch = cores_pop(worker->full)) != worker;)
		run_batch(worker, batch);
	return NULL;
}

struct worker *worker_create(struct worker_plan plan)
{
	struct worker *worker = g_new0(struct worker, 1);

	worker->plan = plan;
	worker->plan.batch_size = ROUND_UP(plan.batch_size, 8) + CACHE_LINE_BYTES;
	worker->filling = worker->batches = g_malloc0_n(plan.batch_count, worker->plan.batch_size);
	worker->full = g_async_queue_new();
	worker->idle = g_async_queue_new();
	for (size_t i = 1; i < plan.batch_count; i++)
		g_async_queue_push(worker->idle, worker->batches + i * worker->plan.batch_size);
	worker->thread = plan.threaded ? cores_start_thread("worker", run_batches, worker) : NULL;
	return worker;
}

void worker_destroy(struct worker *worker)
{
	if (!worker)
		return;
	if (worker->thread) {
		g_async_queue_push(worker->full, worker);
		cores_join(worker->thread);
	}
	for (size_t i = 0; i < worker->plan.batch_count; i++)
		worker->plan.deinit_batch(worker->batches + i * worker->plan.batch_size);
	g_async_queue_unref(worker->full);
	g_async_queue_unref(worker->idle);
	g_clear_error(&worker->error);
	g_free(worker->batches);
	g_free(worker);
}

void *worker_batch(const struct worker *worker)
{
	return worker->filling;
}

static bool check(struct worker *worker, GError **error)
{
	if (!g_atomic_int_get(&worker->failed))
		return true;
	g_propagate_error(error, g_error_copy(worker->error));
	return false;
}

bool worker_submit(struct worker *worker, GError **error)
{
	if (worker->thread)
		g_async_queue_push(worker->full, worker->filling);
	else
		run_batch(worker, worker->filling);
	worker->filling = cores_pop(worker->idle);
	return check(worker, error);
}

bool worker_wait(struct worker *worker, GError **error)
{
	size_t count = worker->plan.batch_count - 1;
	g_autofree void **others = g_new(void *, count);

	for (size_t i = 0; i < count; i++)
		others[i] = cores_pop(worker->idle);
	while (count > 0)
		g_async_queue_push_front(worker->idle, others[--count]);
	return check(worker, error);
}
