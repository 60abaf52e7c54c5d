/* Inlined calls two deep, a cold part, a call through the PLT, aliases, and a function to discard. */
#include <stdio.h>
#include <stdlib.h>

static volatile unsigned long sink;

static inline __attribute__((always_inline)) void innermost(unsigned long value)
{
	sink += value * value;
	if (__builtin_expect(sink == 42, 0))
		abort();
}

static inline __attribute__((always_inline)) void middle(unsigned long count)
{
	for (unsigned long i = 0; i < count; i++)
		innermost(i);
}

void discarded(void);
void outer(unsigned long count);
void outer_weak_alias(unsigned long count) __attribute__((weak, alias("outer")));

void discarded(void)
{
	__asm__ volatile(".fill 20000, 1, 0"); /* enough to overlap real code once moved to address 0 */
	middle(7);
}

__attribute__((noinline)) void outer(unsigned long count)
{
	middle(count);
	sink = 0;
}

int main(int argc, char **argv)
{
	outer(argc > 1 ? strtoul(argv[1], NULL, 10) : 1);
	puts("done");
	return 0;
}
