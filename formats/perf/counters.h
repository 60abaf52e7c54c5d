/*
 * READ values in samples and STAT counts are running totals, so each means something only beside the one
 * before it. This keeps the latest total of each counter.
 */
#pragma once

#include "formats/perf/record.h"

/* The cells of a STAT record. */
enum {
	STAT_CELL_ID,
	STAT_CELL_CPU,
	STAT_CELL_THREAD,
	STAT_CELL_VAL,
	STAT_CELL_ENA,
	STAT_CELL_RUN,
};

struct counters *counters_create(void);
void counters_destroy(struct counters *counters);

typedef struct counters Counters;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Counters, counters_destroy)

static inline bool record_has_counters(const struct record *record)
{
	return record->type == RECORD_STAT ||
	       (record->type == RECORD_SAMPLE && record->event && record->event->sample_type & SAMPLE_READ);
}

/* Sets `previous` in each cumulative cell of the row, so that number - previous is what it adds. */
void counters_advance(struct counters *counters, const struct record *record, struct row row);

/*
 * The inverse, for a stream from which records may have been removed: each cell becomes the latest total
 * plus what it adds. A cell with no `previous` keeps its number.
 */
void counters_rebase(struct counters *counters, const struct record *record, struct row row);
