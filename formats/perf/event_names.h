/* The name that perf gives to an event when the recording holds none. */
#pragma once

#include "formats/perf/recording.h"

/* Such as "cycles:u" or "L1-dcache-load-misses". The caller frees it. */
char *event_name_from_attr(const struct recording *recording, const struct event *event);
