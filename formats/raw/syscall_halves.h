/*
 * Takes the entries and exits of system calls in file order, and gives them back in order of time. They wait
 * in a temporary file, so memory goes only to those that overtook others.
 */
#pragma once

#include "formats/util/spill.h"

struct half {
	uint64_t time;
	uint64_t seq : 63;
	uint64_t is_exit : 1;
	uint32_t tid;
	int32_t number;
	int64_t ret; /* of an exit */
};

/* Zero-initialise it. */
struct halves {
	struct spill spill;
	struct buffer chunk;	/* the latest, which is not in the file */
	struct buffer earliest; /* uint64_t: the lowest time in each chunk of the file */
	size_t next_chunk;
	struct buffer window; /* read back, and not yet given */
	size_t given_bytes;   /* from the start of the window */
	struct buffer spare;
};

void halves_deinit(struct halves *halves);
bool halves_add(struct halves *halves, const struct half *half, GError **error);

/* After the last addition: lends the next few until the next call. File order settles equal times. */
bool halves_next(struct halves *halves, const struct half **next, size_t *count, GError **error);

/* Whether halves_next() has given them all. */
static inline bool halves_are_done(const struct halves *halves)
{
	return halves->next_chunk > halves->earliest.size / sizeof(uint64_t);
}
