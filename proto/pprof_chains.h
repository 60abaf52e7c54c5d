/*
 * A profile's stacks as perf's call chains. perf.data has no place for names but the KSYMBOL record, so each
 * function, inlined or not, gets a made-up kernel address. A location with no name keeps its place in its
 * binary, for perf to name.
 */
#pragma once

#include "formats/util/diagnostics.h"
#include "proto/pprof_parser.h"

enum {
	CHAIN_SYMBOL_BYTES = 16
};

struct chain_symbol {
	uint32_t name; /* string id */
	bool dropped;  /* by the profile's drop_frames */
};

struct chains {
	const struct profile *profile;
	GArray *symbols;	  /* struct chain_symbol */
	uint64_t *mapping_starts; /* by mapping id, where it is mapped; 0 if no chain has an address in it */
	uint32_t *first_ips;	  /* by location id - 1, and one more: where its addresses are in `ips` */
	GArray *ips;		  /* uint64_t */
	bool drops_frames;
};

/* It adds names to the profile's strings, and borrows it. */
void chains_init(struct chains *chains, struct pprof *pprof, struct diagnostics *diagnostics);
void chains_deinit(struct chains *chains);

uint64_t chain_symbol_start(size_t index);
/* The mapping that a location's address in a chain lies in, or 0 if a symbol stands for it. */
uint32_t chains_mapping_of(const struct chains *chains, uint32_t location);

/*
 * Replaces `out` by the stack's addresses and context markers, as little-endian u64s. One that is too deep
 * for a record loses its outermost frames, and gives false.
 */
bool chains_build(const struct chains *chains, uint32_t stack, struct buffer *out);
