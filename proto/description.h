/* All of a PerfDataProto but its records: the container's form, the events and the features. */
#pragma once

#include "formats/perf/recording.h"

/* Appends those top-level fields. */
void description_put(const struct recording *recording, struct buffer *out);

/*
 * Fills a new recording from such fields, end to end, and prepares it. `own` says that the file is ours, and
 * so lists its features.
 */
bool description_get(struct recording *recording, struct span fields, bool own, GError **error);
