/* Spends time in user code, inlined code and the kernel. With an argument it also forks, without an exec. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifndef SPIN
#define SPIN spin
#endif

static volatile unsigned sink;

static inline __attribute__((always_inline)) unsigned mix(unsigned value)
{
	return value * 31 + (value >> 3) + sink;
}

/* The call to clock() makes compilers give it a frame. */
static __attribute__((noinline)) void SPIN(void)
{
	for (clock_t end = clock() + CLOCKS_PER_SEC / 20; clock() < end;)
		for (unsigned i = 0; i < 200000; i++)
			sink = mix(i);
}

static __attribute__((noinline)) void read_random(void)
{
	static char bytes[1 << 20];
	int fd = open("/dev/urandom", O_RDONLY);

	for (int i = 0; i < 16; i++)
		sink = read(fd, bytes, sizeof(bytes));
}

static __attribute__((noinline)) void in_child(void)
{
	SPIN();
	sink = 0;
}

static __attribute__((noinline, noreturn)) void spin_and_exit(void)
{
	SPIN();
	exit(0);
}

/* The call is its last instruction, so the return address lies outside it. */
static __attribute__((noinline)) void ends_in_call(void)
{
	sink = 1;
	spin_and_exit(); /* the last call */
}

int main(int count, char **arguments __attribute__((unused)))
{
	if (count > 1 && fork() == 0) {
		in_child();
		return 0;
	}
	wait(NULL);
	read_random();
	ends_in_call();
}
