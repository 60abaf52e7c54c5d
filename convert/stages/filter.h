/* The selection options, parsed, and whether a record's task, CPU, time and event pass them. */
#pragma once

#include "convert/options.h"
#include "formats/perf/recording.h"

struct range {
	uint64_t first;
	uint64_t last; /* inclusive */
};

/* A member is NULL where its option was not given. */
struct filter {
	GHashTable *pids; /* sets of GINT_TO_POINTER */
	GHashTable *tids;
	char **comms;
	GArray *cpus;  /* struct range */
	GArray *times; /* struct range: nanoseconds, or millionths of the recording while `relative` */
	bool relative;
	bool *events; /* by index, once bound */
};

/* A failure is ERROR_USAGE. */
struct filter *filter_create(const struct selection_options *options, GError **error);
void filter_destroy(struct filter *filter);

typedef struct filter Filter;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Filter, filter_destroy)

/* Fails if the list has a name that no event has. A name matches with or without its modifiers. */
bool filter_bind_events(struct filter *filter, const char *names, const struct recording *recording,
			GError **error);
/* Turns percentages into times, given the first and last sample's. */
void filter_bind_times(struct filter *filter, struct range recorded);

static inline bool filter_picks_tasks(const struct filter *filter)
{
	return filter->pids || filter->tids || filter->comms;
}

static inline bool set_admits(GHashTable *set, int32_t id)
{
	return !set || g_hash_table_contains(set, GINT_TO_POINTER(id));
}

bool ranges_admit(const GArray *ranges, uint64_t number);

static inline bool filter_admits_comm(const struct filter *filter, const char *comm)
{
	return !filter->comms || g_strv_contains((const char *const *)filter->comms, comm);
}

static inline bool filter_admits_event(const struct filter *filter, const struct event *event)
{
	return !filter->events || (event && filter->events[event->index]);
}
