/* Runs a writer on a thread of its own. */
#pragma once

#include "formats/perf/stream.h"

/*
 * Takes over the writer, and gives one that copies records to it in batches. The writer's failure shows at a
 * later call. If no thread can be had, it gives the writer itself.
 */
struct writer *relay_create(struct writer *writer);
