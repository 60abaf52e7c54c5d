/* Changes a recording's container: file or pipe mode, compressed or not. */
#pragma once

#include "convert/options.h"
#include "formats/perf/stream.h"
#include "formats/util/diagnostics.h"

/* Takes over the source, which must have been surveyed. Only the perf.data writer may follow. */
struct source *reshape(struct source *inner, const struct perf_options *options,
		       struct diagnostics *diagnostics, GError **error);
