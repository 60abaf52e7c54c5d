#include "proto/pprof_tasks.h"

#define UNLABELLED UINT32_MAX
#define MAX_ID_DIGITS 10

/* False if the label is no such number. Some profilers write numbers as text. */
static bool take_id(const struct profile *profile, const struct profile_label *label, uint32_t *id)
{
	const char *text = profile_string(profile, label->text);
	gint64 number = label->number;

	if (label->text && (strnlen(text, MAX_ID_DIGITS + 1) > MAX_ID_DIGITS ||
			    !g_ascii_string_to_signed(text, 10, 0, INT32_MAX, &number, NULL)))
		return false;
	if (number < 0 || number > INT32_MAX)
		return false;
	*id = number;
	return true;
}

/* False if the label says nothing of the task. */
static bool take_label(const struct profile *profile, const struct profile_label *label,
		       struct pprof_task *task)
{
	const char *key = profile_string(profile, label->key);

	if (strcmp(key, "pid") == 0)
		return take_id(profile, label, &task->pid);
	if (strcmp(key, "tid") == 0)
		return take_id(profile, label, &task->tid);
	if (strcmp(key, "cpu") == 0)
		return take_id(profile, label, &task->cpu);
	/* Beside thread_comm, comm is the name of the process. */
	if (strcmp(key, "thread_comm") == 0)
		task->comm = label->text;
	else if (strcmp(key, "comm") == 0)
		task->comm = task->comm ?: label->text;
	else
		return false;
	return label->text != 0;
}

static uint32_t add_program_name(struct profile *profile)
{
	uint32_t path = profile->mappings->len ? profile_mapping(profile, 1)->path : 0;
	g_autofree char *name = g_path_get_basename(path ? profile_string(profile, path) : "pprof");

	return profile_add_string(profile, span_of_string(name));
}

struct pprof_task *pprof_tasks_create(struct profile *profile)
{
	struct pprof_task *tasks = g_new(struct pprof_task, profile->label_sets.count + 1);
	uint32_t program = add_program_name(profile);
	uint32_t highest_id = 0;
	struct interner unnumbered;

	for (uint32_t set = 0; set <= profile->label_sets.count; set++) {
		struct pprof_task *task = &tasks[set];
		size_t count;
		const struct profile_label *labels = profile_label_set(profile, set, &count);

		*task = (struct pprof_task){ .pid = UNLABELLED, .tid = UNLABELLED, .cpu = UNLABELLED };
		for (size_t i = 0; i < count; i++)
			task->has_other_labels |= !take_label(profile, &labels[i], task);
		task->comm = task->comm ?: program;
		task->pid = task->pid == UNLABELLED ? task->tid : task->pid;
		task->tid = task->tid == UNLABELLED ? task->pid : task->tid;
		if (task->pid != UNLABELLED)
			highest_id = MAX(highest_id, MAX(task->pid, task->tid));
	}
	interner_init(&unnumbered, sizeof(uint32_t));
	for (uint32_t set = 0; set <= profile->label_sets.count; set++)
		if (tasks[set].pid == UNLABELLED)
			tasks[set].pid = tasks[set].tid =
				highest_id + interner_add(&unnumbered, &tasks[set].comm, sizeof(uint32_t));
	interner_deinit(&unnumbered);
	return tasks;
}
