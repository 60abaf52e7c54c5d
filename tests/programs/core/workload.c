/* A few processes and threads that spin, fault pages in and sleep, for tests to record. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
	ROUNDS = 8,
	ROUND_NS = 8000000,
	TOUCHED_BYTES = 1 << 20,
};

static long long cpu_time_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

__attribute__((noinline)) static void spin(void)
{
	for (long long end = cpu_time_ns() + ROUND_NS; cpu_time_ns() < end;)
		for (volatile int i = 0; i < 50000; i++)
			continue;
}

__attribute__((noinline)) static void *work(void *name)
{
	char *memory = malloc(ROUNDS * TOUCHED_BYTES);

	prctl(PR_SET_NAME, name);
	for (int round = 0; memory && round < ROUNDS; round++) {
		explicit_bzero(memory + round * TOUCHED_BYTES, TOUCHED_BYTES);
		spin();
		usleep(1000);
	}
	free(memory);
	return NULL;
}

int main(void)
{
	static char *const names[] = { "first-child", "second-child" };
	pthread_t thread;

	for (int i = 0; i < 2; i++)
		if (fork() == 0)
			_exit(work(names[i]) != NULL);
	pthread_create(&thread, NULL, work, "helper-thread");
	work("parent");
	pthread_join(thread, NULL);
	while (wait(NULL) > 0)
		continue;
	return 0;
}
