/* The software events that are not just counters of something. */
#pragma once

#include "formats/perf/recording.h"

enum software_event {
	SOFTWARE_CPU_CLOCK = 0,
	SOFTWARE_TASK_CLOCK = 1,
	SOFTWARE_DUMMY = 9,
	SOFTWARE_BPF_OUTPUT = 10,
};

static inline bool event_is_software(const struct event *event, enum software_event which)
{
	return event->type == EVENT_SOFTWARE && event->config == which;
}

/* It counts nanoseconds on a CPU. */
static inline bool event_is_clock(const struct event *event)
{
	return event_is_software(event, SOFTWARE_CPU_CLOCK) || event_is_software(event, SOFTWARE_TASK_CLOCK);
}

/* It counts nanoseconds spent blocked. */
static inline bool event_is_off_cpu(const struct event *event)
{
	return event_is_software(event, SOFTWARE_BPF_OUTPUT) && g_str_has_prefix(event->name, "offcpu-time");
}
