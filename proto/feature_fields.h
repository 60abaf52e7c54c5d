/* The features of a recording as top-level fields of a PerfDataProto. */
#pragma once

#include "formats/perf/recording.h"

void features_put(const struct recording *recording, struct buffer *out);
/* As for description_get(). Set the recording's byte order first. */
bool features_get(struct recording *recording, struct span fields, bool own, GError **error);
