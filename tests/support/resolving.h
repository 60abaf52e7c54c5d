/* Shorthand for tests that build a recording and look at what its samples resolve to. */
#pragma once

#include "convert/resolve/resolver.h"
#include "tests/support/builder.h"
#include "tests/support/unit.h"

#define N(name, value) \
	{ \
		name, .number = (value) \
	}
#define KERNEL_TEXT UINT64_C(0xffffffff81000000)
#define TIMED_SAMPLE (SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_PERIOD)

/* A recording with one event, whose samples have these fields as well as those of TIMED_SAMPLE. */
struct builder *timed_recording(uint64_t sample_type);

/* These add records of the first event. A thread is its process's leader unless a tid is given. */
void add_map(struct builder *builder, uint64_t time, int32_t pid, uint64_t start, uint64_t len,
	     uint64_t pgoff, const char *path);
void add_kernel_map(struct builder *builder, uint64_t start, uint64_t len, const char *name);
void add_fork(struct builder *builder, uint64_t time, int32_t parent, int32_t pid, int32_t tid);
void add_comm(struct builder *builder, uint64_t time, int32_t tid, const char *comm);
/* Its mode follows from the ip. */
void add_sample(struct builder *builder, uint64_t time, int32_t pid, uint64_t ip);
void add_chain(struct builder *builder, enum cpumode mode, uint64_t ip, struct setting chain);
#define CHAIN(...) ((struct setting){ "callchain", WORDS(__VA_ARGS__) })

struct resolution {
	struct profile *profile;
	struct diagnostics *diagnostics;
	GArray *samples; /* struct resolved_sample */
	GString *text;
};

/* Resolves and names every sample. The builder stays the caller's. */
struct resolution *resolve_all(struct builder *builder);
void resolution_destroy(struct resolution *resolution);

typedef struct resolution Resolution;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Resolution, resolution_destroy)

const struct resolved_sample *sample_at(const struct resolution *resolution, size_t position);
/* Its frames, leaf first: "/bin/a+10" for a file offset in hex, "?10" if unmapped, and "=NAME" if named. */
const char *stack_at(struct resolution *resolution, size_t position);
/* The sum of the counts of one kind. */
uint64_t diagnosed(struct diagnostics *diagnostics, const char *kind);
