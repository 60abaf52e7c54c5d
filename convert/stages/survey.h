/* Completes a recording with what only its records say. */
#pragma once

#include "formats/perf/stream.h"

/* Takes one pass to find the tracing data and simpleperf's later sample ids, and to name every event. */
bool survey_recording(struct source *source, GError **error);
