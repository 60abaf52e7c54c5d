/*
 * Pairs the entry of each system call with its exit, from raw_syscalls or from syscalls:sys_enter_* and
 * sys_exit_*. A thread's samples are spread over the CPUs' buffers, so pairing waits for the end of the file.
 */
#pragma once

#include "formats/perf/record.h"
#include "formats/raw/decoder.h"

struct syscall {
	uint64_t enter_seq;
	int32_t number;
	bool has_exit; /* false if it did not return, or if its exit is not certain */
	uint64_t exit_seq;
	int64_t ret;
};

/* It borrows its arguments. */
struct syscalls *syscalls_create(const struct recording *recording, const struct raw_decoders *decoders);
void syscalls_destroy(struct syscalls *syscalls);

typedef struct syscalls Syscalls;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Syscalls, syscalls_destroy)

/* Give it, in file order, every decoded payload and every LOST record. It ignores other kinds of payload. */
bool syscalls_add_sample(struct syscalls *syscalls, const struct record *record, struct row sample,
			 const struct value *payload, GError **error);
void syscalls_add_loss(struct syscalls *syscalls, struct row lost);

/*
 * After the last addition: gives the calls, mostly in order of enter_seq. False at the end, or on failure:
 * `error` must not be NULL, and tells which.
 */
bool syscalls_next(struct syscalls *syscalls, struct syscall *call, GError **error);

/* After that: sums up the calls that could not be paired. */
void syscalls_report(const struct syscalls *syscalls, struct diagnostics *diagnostics);

/* The name of the number of one of the calls, or NULL. */
const char *syscalls_name(const struct syscalls *syscalls, int32_t number);
