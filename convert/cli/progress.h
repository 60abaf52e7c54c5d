/* A progress bar for long runs. */
#pragma once

#include "formats/perf/stream.h"

/* Takes over the source. If stderr is a terminal, passes that start or last beyond a second draw a bar there.
 */
struct source *progress_show(struct source *source);
