/* What a recording says apart from its samples, indexed so that samples can be resolved in any order. */
#pragma once

#include "convert/resolve/spaces.h"
#include "convert/resolve/threads.h"
#include "formats/perf/deferred_chains.h"
#include "formats/perf/stream.h"
#include "formats/util/diagnostics.h"

struct side_band {
	bool timed;
	struct threads *threads;
	struct binaries binaries;
	struct spaces spaces;
	struct symbol_locator *locator;

	GHashTable *cgroups; /* id to path */
	struct deferred_chains deferred;
};

/* Makes one pass over the source. */
struct side_band *side_band_create(struct source *source, const struct symbol_options *options,
				   struct diagnostics *diagnostics, GError **error);
void side_band_destroy(struct side_band *side_band);

typedef struct side_band SideBand;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SideBand, side_band_destroy)

/* The path, or NULL. */
const char *side_band_cgroup(const struct side_band *side_band, uint64_t id);
