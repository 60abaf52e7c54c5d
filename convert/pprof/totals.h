/*
 * Sums values by stack, label set and series. Addends are collected, sorted and merged in, which reads memory
 * in order: a hash table spent most of a conversion waiting for the cache.
 */
#pragma once

#include "proto/pprof_writer.h"

/* Zero-initialise it. */
struct totals {
	struct buffer sums; /* struct pprof_total: sorted, each key once */
	struct buffer addends;
	struct buffer spare;
};

void totals_deinit(struct totals *totals);

void totals_add(struct totals *totals, struct pprof_total addend);
/* The sums so far, in order of stack, label set and series. Valid until the next add. */
const struct pprof_total *totals_list(struct totals *totals, size_t *count);

static inline bool totals_are_empty(const struct totals *totals)
{
	return totals->sums.size == 0 && totals->addends.size == 0;
}
