/*
 * Limits how many of the process's threads work at once, whatever steps they belong to. A thread holds a core
 * while it works, and gives it back while it waits for another thread.
 */
#pragma once

#include <glib.h>

/* Call it before any thread starts. The caller then holds one of them. Without it there is no limit. */
void cores_limit(unsigned count);

/* Around a thread pool's job, and the other way round to wait for the pool. */
void cores_take(void);
void cores_give(void);

/* GLib's calls, with the above around them. */
GThread *cores_start_thread(const char *name, GThreadFunc function, void *argument);
void *cores_join(GThread *thread);
void *cores_pop(GAsyncQueue *queue);
