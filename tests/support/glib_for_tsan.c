/*
 * GLib's locks are bare futexes in a library that is not instrumented, so ThreadSanitizer cannot see the
 * order that they give. Linked in with --wrap, these tell it: see the threads stage of .ci/run.
 */
#include <glib.h>
#include <sanitizer/tsan_interface.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the linker chooses these names. */
#define WRAP(name) typeof(name) __real_##name, __wrap_##name
WRAP(g_mutex_lock);
WRAP(g_mutex_unlock);
WRAP(g_async_queue_push);
WRAP(g_async_queue_push_front);
WRAP(g_async_queue_pop);
WRAP(g_thread_pool_new);
WRAP(g_thread_pool_push);
WRAP(g_thread_pool_free);

void __wrap_g_mutex_lock(GMutex *mutex)
{
	__real_g_mutex_lock(mutex);
	__tsan_acquire(mutex);
}

void __wrap_g_mutex_unlock(GMutex *mutex)
{
	__tsan_release(mutex);
	__real_g_mutex_unlock(mutex);
}

void __wrap_g_async_queue_push(GAsyncQueue *queue, void *item)
{
	__tsan_release(queue);
	__real_g_async_queue_push(queue, item);
}

void __wrap_g_async_queue_push_front(GAsyncQueue *queue, void *item)
{
	__tsan_release(queue);
	__real_g_async_queue_push_front(queue, item);
}

void *__wrap_g_async_queue_pop(GAsyncQueue *queue)
{
	void *item = __real_g_async_queue_pop(queue);

	__tsan_acquire(queue);
	return item;
}

/* Its address stands for the end of the pool's jobs. */
struct worker {
	GFunc function;
	void *context;
};

static void run_job(void *job, void *context)
{
	struct worker *worker = context;

	__tsan_acquire(job);
	worker->function(job, worker->context);
	__tsan_release(worker);
}

GThreadPool *__wrap_g_thread_pool_new(GFunc function, void *context, int threads, gboolean exclusive,
				      GError **error)
{
	struct worker *worker = g_memdup2(&(struct worker){ function, context }, sizeof(*worker));

	return __real_g_thread_pool_new(run_job, worker, threads, exclusive, error);
}

gboolean __wrap_g_thread_pool_push(GThreadPool *pool, void *job, GError **error)
{
	__tsan_release(job);
	return __real_g_thread_pool_push(pool, job, error);
}

void __wrap_g_thread_pool_free(GThreadPool *pool, gboolean immediate, gboolean wait)
{
	struct worker *worker = pool->user_data;

	__real_g_thread_pool_free(pool, immediate, wait);
	__tsan_acquire(worker);
	g_free(worker);
}
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses) */
