/* When a record takes effect. File order is not time order, since perf drains its ring buffers in turn. */
#pragma once

#include "formats/perf/sample.h"

struct moment {
	uint64_t time; /* 0 where there is no usable time, which leaves file order */
	uint64_t seq;
};

#define MOMENT_END ((struct moment){ UINT64_MAX, UINT64_MAX })

static inline bool moment_before(struct moment a, struct moment b)
{
	return a.time < b.time || (a.time == b.time && a.seq < b.seq);
}

/* For sorting structures that start with their moment. */
static inline int moment_compare(const void *a, const void *b)
{
	const struct moment *first = a;
	const struct moment *second = b;

	return moment_before(*second, *first) - moment_before(*first, *second);
}

/* Times can order a recording only if samples and side-band records all have them. */
static inline bool recording_is_timed(const struct recording *recording)
{
	for (size_t i = 0; i < recording->events->len; i++) {
		const struct event *event = recording_event(recording, i);

		if (!event->sample_id_all || !(event->sample_type & SAMPLE_TIME))
			return false;
	}
	return true;
}

/* Of a decoded kernel record other than a sample. Those that perf made up have time 0, so they come first. */
static inline struct moment moment_of_side_band(bool timed, const struct record *record, struct row row)
{
	uint64_t time = timed ? cell_number_or(row_trailer(row, TRAILER_TIME), 0) : 0;

	return (struct moment){ time == UINT64_MAX ? 0 : time, record->seq };
}
