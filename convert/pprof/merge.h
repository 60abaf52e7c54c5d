/* Merges the named tallies of several inputs. A binary with a build id is the same on every host. */
#pragma once

#include "convert/pprof/tally.h"

struct merger {
	struct tally *sum;
	struct interner mapping_keys; /* by mapping id in the sum */
};

void merger_init(struct merger *merger);
void merger_deinit(struct merger *merger);

void merger_add(struct merger *merger, struct tally *tally);
