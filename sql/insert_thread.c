#include "sql/insert_thread.h"

enum {
	JOB_COUNT = 16
};

struct job {
	struct inserter *inserter;
	struct inserter_batch batch;
};

struct insert_thread {
	GThreadPool *pool;
	GAsyncQueue *idle;
	struct job jobs[JOB_COUNT];
	GError *error; /* the thread's, to be read once `failed` is set */
	int failed;
};

static void run_job(void *data, void *context)
{
	struct job *job = data;
	struct insert_thread *thread = context;

	if (!thread->error && !inserter_run(job->inserter, &job->batch, &thread->error))
		g_atomic_int_set(&thread->failed, true);
	g_async_queue_push_front(thread->idle, job); /* The latest is still in the cache. */
}

struct insert_thread *insert_thread_create(void)
{
	struct insert_thread *thread = g_new0(struct insert_thread, 1);

	thread->pool = g_thread_pool_new(run_job, thread, 1, true, NULL);
	thread->idle = g_async_queue_new();
	for (size_t i = 0; i < JOB_COUNT; i++) {
		inserter_batch_init(&thread->jobs[i].batch);
		g_async_queue_push(thread->idle, &thread->jobs[i]);
	}
	return thread;
}

void insert_thread_destroy(struct insert_thread *thread)
{
	if (!thread)
		return;
	g_thread_pool_free(thread->pool, false, true);
	g_async_queue_unref(thread->idle);
	for (size_t i = 0; i < JOB_COUNT; i++)
		inserter_batch_deinit(&thread->jobs[i].batch);
	g_clear_error(&thread->error);
	g_free(thread);
}

static bool check(struct insert_thread *thread, GError **error)
{
	if (!g_atomic_int_get(&thread->failed))
		return true;
	g_propagate_error(error, g_error_copy(thread->error));
	return false;
}

bool insert_thread_submit(struct insert_thread *thread, struct inserter *inserter, GError **error)
{
	struct job *job = g_async_queue_pop(thread->idle);
	struct inserter_batch spent = job->batch;

	/* After a failure batches come back unspent. */
	if (!check(thread, error)) {
		g_async_queue_push(thread->idle, job);
		return false;
	}
	*job = (struct job){ inserter, inserter->waiting };
	inserter->waiting = spent;
	g_thread_pool_push(thread->pool, job, NULL);
	return true;
}

bool insert_thread_wait(struct insert_thread *thread, GError **error)
{
	struct job *jobs[JOB_COUNT];

	for (size_t i = 0; i < JOB_COUNT; i++)
		jobs[i] = g_async_queue_pop(thread->idle);
	for (size_t i = JOB_COUNT; i-- > 0;)
		g_async_queue_push_front(thread->idle, jobs[i]);
	return check(thread, error);
}
