/* Chooses a profile's sample types, their names, and the one that is shown by default. */
#pragma once

#include "convert/pprof/tally.h"

struct sample_types {
	GArray *types;		     /* struct pprof_value_type; never empty */
	struct pprof_series *series; /* by position in the tally */
	/* Of the busiest event. The names are NULL if all inputs were profiles. */
	struct pprof_value_type busiest;
	int64_t period;

	GStringChunk *texts;
	GHashTable *numbers; /* a name to its type's number */
};

/* It copies all its text. */
void sample_types_init(struct sample_types *types, const struct tally *tally);
void sample_types_deinit(struct sample_types *types);
