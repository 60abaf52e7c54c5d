/* Rewrites a recording so that perf 6.1 reads it. */
#pragma once

#include "formats/perf/stream.h"
#include "formats/util/diagnostics.h"

/* Fails with ERROR_USAGE for a version that we cannot write for. */
bool older_perf_check_version(const char *version, GError **error);

/* Takes over the source, and reports what it gives up. `error` must not be NULL. */
struct source *older_perf_rewrite(struct source *inner, struct diagnostics *diagnostics, GError **error);
