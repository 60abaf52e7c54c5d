/* The tracing data lists the names of threads again, out of reach of any edit or selection. */
#pragma once

#include "formats/perf/stream.h"
#include "formats/util/diagnostics.h"

/* Takes over the source. If its recording's threads were altered, that list is emptied. */
struct source *saved_names_drop(struct source *source, struct diagnostics *diagnostics);
