#include "convert/resolve/timeline.h"

struct change {
	struct moment from;
	uint32_t value;
};

static void clear_history(void *history)
{
	buffer_deinit(history);
}

void timeline_init(struct timeline *timeline)
{
	*timeline = (struct timeline){ .histories = g_array_new(false, true, sizeof(struct buffer)) };
	g_array_set_clear_func(timeline->histories, clear_history);
	interner_init(&timeline->tasks, sizeof(int32_t));
}

void timeline_deinit(struct timeline *timeline)
{
	interner_deinit(&timeline->tasks);
	g_array_unref(timeline->histories);
}

void timeline_set(struct timeline *timeline, int32_t task, struct moment from, uint32_t value)
{
	struct change change = { from, value };
	uint32_t id = interner_add(&timeline->tasks, &task, sizeof(task));

	g_array_set_size(timeline->histories, timeline->tasks.count);
	buffer_append(&g_array_index(timeline->histories, struct buffer, id - 1), &change, sizeof(change));
}

uint32_t timeline_get(struct timeline *timeline, int32_t task, struct moment moment)
{
	if (task != timeline->recent_task || !timeline->recent_id) {
		timeline->recent_task = task;
		timeline->recent_id = interner_find(&timeline->tasks, &task, sizeof(task));
		if (!timeline->recent_id)
			return 0;
	}

	const struct buffer *history =
		&g_array_index(timeline->histories, struct buffer, timeline->recent_id - 1);
	const struct change *changes = (const struct change *)history->data;
	size_t low = 0;
	size_t high = history->size / sizeof(*changes) - 1;

	if (!moment_before(moment, changes[high].from))
		return changes[high].value;
	while (low < high) {
		size_t middle = (low + high) / 2;

		if (moment_before(moment, changes[middle].from))
			high = middle;
		else
			low = middle + 1;
	}
	return low ? changes[low - 1].value : 0;
}
