/* The process, thread, name and CPU that a profile's labels give its samples. */
#pragma once

#include "formats/profile/profile.h"

struct pprof_task {
	uint32_t pid;
	uint32_t tid;
	uint32_t cpu;  /* UINT32_MAX if no label gives it */
	uint32_t comm; /* string id */
	bool has_other_labels;
};

/*
 * One task for each label set, by its id, 0 included; the caller frees the array. A task with no name gets
 * the main binary's, and tasks with no pid or tid get one for each name.
 */
struct pprof_task *pprof_tasks_create(struct profile *profile);
