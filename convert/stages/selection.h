/* Keeps the samples and counts that the selection options name, and what those need to be resolved. */
#pragma once

#include "convert/options.h"
#include "formats/perf/stream.h"
#include "formats/util/diagnostics.h"

/* Takes over the source, whose events must be named. `error` must not be NULL. */
struct source *selection_apply(struct source *inner, const struct selection_options *options,
			       struct diagnostics *diagnostics, GError **error);
