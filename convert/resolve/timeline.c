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

	timeline->recent = (struct timeline_span){ 0 };
	g_array_set_size(timeline->histories, timeline->tasks.count);
	buffer_append(&g_array_index(timeline->histories, struct buffer, id - 1), &change, sizeof(change));
}

/* Moments are wider than the keys of count_keys_up_to(). */
static size_t count_changes_up_to(const struct change *changes, size_t count, struct moment moment)
{
	size_t low = 0;

	for (size_t high = count; low < high;) {
		size_t middle = (low + high) / 2;

		if (moment_before(moment, changes[middle].from))
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

static struct timeline_span find_span(const struct timeline *timeline, int32_t task, struct moment moment)
{
	static const struct buffer no_history = { 0 };
	uint32_t id = interner_find(&timeline->tasks, &task, sizeof(task));
	const struct buffer *history =
		id ? &g_array_index(timeline->histories, struct buffer, id - 1) : &no_history;
	const struct change *changes = (const struct change *)history->data;
	size_t count = history->size / sizeof(*changes);
	size_t next = count_changes_up_to(changes, count, moment);

	return (struct timeline_span){ .task = task,
				       .value = next ? changes[next - 1].value : 0,
				       .from = next ? changes[next - 1].from : (struct moment){ 0 },
				       .until = next < count ? changes[next].from : MOMENT_END };
}

uint32_t timeline_get(struct timeline *timeline, int32_t task, struct moment moment)
{
	struct timeline_span *recent = &timeline->recent;

	if (task != recent->task || moment_before(moment, recent->from) ||
	    !moment_before(moment, recent->until))
		*recent = find_span(timeline, task, moment);
	return recent->value;
}
