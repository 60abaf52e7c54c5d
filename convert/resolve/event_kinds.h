/* The software events that are not just counters of something. */
#pragma once

#include "formats/perf/sample.h"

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

struct off_cpu_payload {
	uint64_t pid;
	uint64_t tid;
	uint64_t blocked_ns;
	struct span chain;
	uint64_t cgroup;
};

/* Since perf 6.16 an off-CPU sample is written by whoever woke the thread, and its payload is the truth. */
static inline bool off_cpu_payload_read(const struct recording *recording, const struct event *event,
					struct row sample, struct off_cpu_payload *out)
{
	if (!sample.cells[CELL_RAW].present || !event_is_off_cpu(event))
		return false;

	struct cursor payload = cursor_over(sample.cells[CELL_RAW].bytes, recording->big_endian);
	uint64_t count;

	if (!cursor_uint(&payload, 4, &out->pid, NULL) || !cursor_uint(&payload, 4, &out->tid, NULL) ||
	    !cursor_uint(&payload, 8, &out->blocked_ns, NULL) || !cursor_uint(&payload, 8, &count, NULL) ||
	    !cursor_take_array(&payload, count, 8, &out->chain, NULL))
		return false;
	if (!cursor_uint(&payload, 8, &out->cgroup, NULL))
		out->cgroup = 0;
	return true;
}
