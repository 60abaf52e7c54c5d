/* Several stages each take a pass over the side-band records. This makes all but the first of them free. */
#pragma once

#include "formats/perf/stream.h"

/* Takes over the source. If the records are too many to keep, every pass reads the source. */
struct source *side_band_cache(struct source *source);
