/* The user frames that CALLCHAIN_DEFERRED records give to earlier samples, by thread and cookie. */
#pragma once

#include "formats/perf/record.h"

struct deferred_chains {
	struct interner keys;
	struct interner chains;
	GArray *chain_of_key; /* uint32_t, by key id */
};

void deferred_chains_init(struct deferred_chains *deferred);
void deferred_chains_deinit(struct deferred_chains *deferred);

/* Takes the row of such a record. */
void deferred_chains_add(struct deferred_chains *deferred, struct row row);

/* The addresses, in the recording's byte order. Empty if their record never came. */
struct span deferred_chains_find(const struct deferred_chains *deferred, int32_t tid, uint64_t cookie);
