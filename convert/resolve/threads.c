#include "convert/resolve/threads.h"

#include "convert/resolve/timeline.h"

#define MOMENT_START ((struct moment){ 0 })

/* A COMM record, or a FORK if `comm` is 0. */
struct thread_change {
	struct moment moment;
	int32_t tid;
	int32_t parent_tid;
	uint32_t comm;
};

struct threads {
	bool timed;
	GArray *changes;       /* until they are replayed */
	struct interner comms; /* each with its NUL */
	/* Its values index `names`, so that a thread's first name can be filled in afterwards. */
	struct timeline timeline;
	GArray *names; /* uint32_t comm number; 0 while there is none */
};

static uint32_t add_comm(struct threads *threads, struct span text)
{
	g_autofree char *terminated = g_strndup(text.size ? (const char *)text.data : "", text.size);

	return interner_add(&threads->comms, terminated, text.size + 1);
}

static uint32_t add_name(struct threads *threads, int32_t tid, struct moment from, uint32_t comm)
{
	timeline_set(&threads->timeline, tid, from, threads->names->len);
	return g_array_append_val(threads->names, comm)->len - 1;
}

static uint32_t *name_at(struct threads *threads, int32_t tid, struct moment moment)
{
	uint32_t index = timeline_get(&threads->timeline, tid, moment);

	if (!index)
		index = add_name(threads, tid, MOMENT_START, 0);
	return &g_array_index(threads->names, uint32_t, index);
}

struct threads *threads_create(const struct recording *recording)
{
	struct threads *threads = g_new(struct threads, 1);

	threads->timed = recording_is_timed(recording);
	threads->changes = g_array_new(false, false, sizeof(struct thread_change));
	interner_init(&threads->comms, 0);
	timeline_init(&threads->timeline);
	threads->names = g_array_set_size(g_array_new(false, true, sizeof(uint32_t)), 1);
	add_name(threads, 0, MOMENT_START, add_comm(threads, span_of_string("swapper")));
	return threads;
}

void threads_destroy(struct threads *threads)
{
	if (!threads)
		return;
	g_array_unref(threads->changes);
	interner_deinit(&threads->comms);
	timeline_deinit(&threads->timeline);
	g_array_unref(threads->names);
	g_free(threads);
}

void threads_add(struct threads *threads, const struct record *record, struct row row)
{
	if (record->type != RECORD_COMM && record->type != RECORD_FORK)
		return;

	struct thread_change change = {
		.moment = moment_of_side_band(threads->timed, record, row),
		.tid = row_number(row, "tid"),
	};

	if (record->type == RECORD_COMM)
		change.comm = add_comm(threads, row_bytes(row, "comm"));
	else
		change.parent_tid = row_number(row, "ptid");
	g_array_append_val(threads->changes, change);
}

static void replay(struct threads *threads, const struct thread_change *change)
{
	uint32_t *current = name_at(threads, change->tid, MOMENT_END);

	if (!change->comm)
		add_name(threads, change->tid, change->moment,
			 *name_at(threads, change->parent_tid, MOMENT_END));
	else if (*current)
		add_name(threads, change->tid, change->moment, change->comm);
	else
		*current = change->comm; /* The first name also covers earlier samples. */
}

void threads_finish(struct threads *threads)
{
	g_array_sort(threads->changes, moment_compare);
	for (size_t i = 0; i < threads->changes->len; i++)
		replay(threads, &g_array_index(threads->changes, struct thread_change, i));
	g_array_set_size(threads->changes, 0);
}

uint32_t threads_comm_number(struct threads *threads, int32_t tid, uint64_t time, uint64_t seq)
{
	uint32_t *name = name_at(threads, tid, (struct moment){ threads->timed ? time : 0, seq });

	if (!*name) {
		g_autofree char *text = g_strdup_printf(":%" PRId32, tid);

		*name = add_comm(threads, span_of_string(text));
	}
	return *name;
}

const char *threads_comm_text(const struct threads *threads, uint32_t number)
{
	return (const char *)interner_key(&threads->comms, number).data;
}

const char *threads_comm(struct threads *threads, int32_t tid, uint64_t time, uint64_t seq)
{
	return threads_comm_text(threads, threads_comm_number(threads, tid, time, seq));
}
