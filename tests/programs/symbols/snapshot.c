/*
 * Writes its own registers and stack to stdout, from below a signal handler, a library call, a realigned
 * stack and a call that ends its function. It runs on x86-64 and arm64, also under an emulator, where perf
 * cannot.
 */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "snapshot.h"

#define KEPT __attribute__((noinline))

static const uint8_t *stack_top;
static struct snapshot snapshot;
static int *volatile nowhere;

static void write_snapshot(int number, siginfo_t *information, void *context)
{
	const mcontext_t *machine = &((const ucontext_t *)context)->uc_mcontext;
#ifdef __aarch64__
	const uint8_t *stack = (const uint8_t *)machine->sp;

	snapshot.register_mask = 0x1ffffffff;
	memcpy(snapshot.registers, machine->regs, sizeof(machine->regs));
	snapshot.registers[31] = machine->sp;
	snapshot.registers[32] = machine->pc;
#else
	static const int order[] = { REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RSI, REG_RDI,
				     REG_RBP, REG_RSP, REG_RIP, REG_R8,	 REG_R9,  REG_R10,
				     REG_R11, REG_R12, REG_R13, REG_R14, REG_R15 };
	const uint8_t *stack = (const uint8_t *)machine->gregs[REG_RSP];

	snapshot.register_mask = 0xff01ff;
	for (size_t i = 0; i < sizeof(order) / sizeof(*order); i++)
		snapshot.registers[i] = machine->gregs[order[i]];
#endif
	(void)number;
	(void)information;
	snapshot.stack_size = stack_top - stack;
	if (snapshot.stack_size > sizeof(snapshot.stack))
		_exit(1);
	memcpy(snapshot.stack, stack, snapshot.stack_size);
	_exit(write(STDOUT_FILENO, &snapshot, sizeof(snapshot)) != sizeof(snapshot));
}

static KEPT void leaf(void)
{
	*nowhere = 1;
}

static KEPT int compare(const void *a, const void *b)
{
	leaf();
	return *(const char *)a - *(const char *)b;
}

static KEPT void realigned(int size)
{
	_Alignas(64) char aligned[64] = "ab";
	char sized[size];

	__asm__ volatile("" : : "r"(sized) : "memory");
	qsort(aligned, 2, 1, compare);
}

static KEPT void handler(int number)
{
	struct sigaction action = { .sa_sigaction = write_snapshot, .sa_flags = SA_SIGINFO | SA_NODEFER };

	sigaction(SIGSEGV, &action, NULL);
	realigned(number);
	_exit(1);
}

static KEPT __attribute__((noreturn)) void interrupted(void)
{
	for (;;)
		*(volatile int *)nowhere = 2;
}

static KEPT __attribute__((noreturn)) void ends_in_call(void)
{
	interrupted();
}

int main(int argc, char **argv)
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = SA_NODEFER };

	(void)argc;
	stack_top = (const uint8_t *)argv;
	sigaction(SIGSEGV, &action, NULL);
	ends_in_call();
}
