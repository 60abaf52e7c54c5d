/* A value for each pid or tid that changes over time. */
#pragma once

#include "convert/resolve/moment.h"

/* The time between two changes of one task. */
struct timeline_span {
	int32_t task;
	uint32_t value;
	struct moment from;
	struct moment until; /* exclusive */
};

struct timeline {
	struct interner tasks;	     /* int32_t */
	GArray *histories;	     /* struct buffer of changes, by task id - 1 */
	struct timeline_span recent; /* Consecutive samples mostly get the same answer. */
};

void timeline_init(struct timeline *timeline);
void timeline_deinit(struct timeline *timeline);

/* Changes must come in order of their moments. */
void timeline_set(struct timeline *timeline, int32_t task, struct moment from, uint32_t value);
/* 0 before the task's first change. */
uint32_t timeline_get(struct timeline *timeline, int32_t task, struct moment moment);
