#include "formats/util/cores.h"

#include <errno.h>
#include <semaphore.h>
#include <stdbool.h>
#include <unistd.h>

static sem_t free_cores;
static bool is_limited;

void cores_limit(unsigned count)
{
	is_limited = sem_init(&free_cores, false, count - 1) == 0;
}

void cores_take(void)
{
	if (is_limited)
		TEMP_FAILURE_RETRY(sem_wait(&free_cores));
}

void cores_give(void)
{
	if (is_limited)
		sem_post(&free_cores);
}

struct start {
	GThreadFunc function;
	void *argument;
};

static void *run_on_a_core(void *data)
{
	g_autofree struct start *start = data;

	cores_take();

	void *result = start->function(start->argument);

	cores_give();
	return result;
}

GThread *cores_start_thread(const char *name, GThreadFunc function, void *argument)
{
	return g_thread_new(name, run_on_a_core,
			    g_memdup2(&(struct start){ function, argument }, sizeof(struct start)));
}

void *cores_join(GThread *thread)
{
	cores_give();

	void *result = g_thread_join(thread);

	cores_take();
	return result;
}

void *cores_pop(GAsyncQueue *queue)
{
	cores_give();

	void *item = g_async_queue_pop(queue);

	cores_take();
	return item;
}
