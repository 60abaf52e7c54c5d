/* Names the locations of a profile, with one binary to a thread, and sums up what stayed without a name. */
#pragma once

#include "convert/options.h"
#include "convert/resolve/stack_batch.h"
#include "convert/resolve/symbol_files.h"
#include "formats/util/diagnostics.h"

struct naming {
	const struct options *options;
	const struct binaries *binaries;
	struct symbol_files *files;
	const struct leaf *leaves; /* by location id */
	struct profile *profile;
	struct diagnostics *diagnostics;
};

/* Locations that have names keep them. It changes neither the profile's locations nor its stacks. */
bool name_locations(const struct naming *naming, GError **error);
