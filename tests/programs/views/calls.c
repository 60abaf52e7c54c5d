/* Recursion and an inlined call. Its argument goes on the stack and into the name of its thread. */
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
	ROUNDS = 12,
	SPINS = 400000
};

static volatile long counter;

__attribute__((always_inline)) static inline void spin(void)
{
	for (int i = 0; i < SPINS; i++)
		counter++;
}

__attribute__((noinline)) static void pong(int depth);

/* NOLINTNEXTLINE(misc-no-recursion) */
__attribute__((noinline)) static void ping(int depth)
{
	spin();
	if (depth)
		pong(depth - 1);
	counter++;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void pong(int depth)
{
	ping(depth);
	spin();
}

int main(int argc, char **argv)
{
	char secret[16] = "";

	strncpy(secret, argv[argc - 1], sizeof(secret) - 1);
	if (argc > 1)
		prctl(PR_SET_NAME, secret);
	for (int round = 0; round < ROUNDS; round++) {
		ping(round % 5);
		usleep(2000);
	}
	return secret[0] == 0;
}
