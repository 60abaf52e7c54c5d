/*
 * Writes a gzipped pprof profile. Only what the samples use is written, and it is numbered afresh, so the
 * bytes do not depend on the ids in the profile.
 */
#pragma once

#include "formats/profile/profile.h"
#include "formats/util/sink.h"

enum pprof_part {
	PPROF_COUNT,
	PPROF_SUM,
	PPROF_PART_COUNT,
};

/* What one event, or other series of values, adds up to at one stack. */
struct pprof_total {
	uint32_t stack;
	uint32_t label_set;
	uint32_t series;
	uint64_t parts[PPROF_PART_COUNT]; /* signed in the profile; sums wrap */
};

/* The sample type that gets each part of a series' totals, from 1; 0 leaves it out. */
struct pprof_series {
	uint32_t types[PPROF_PART_COUNT];
};

struct pprof_samples {
	/* Neighbours with the same stack and labels become one sample. */
	const struct pprof_total *totals;
	size_t total_count;
	const struct pprof_series *series;
	size_t type_count;
};

struct pprof_value_type {
	const char *type;
	const char *unit;
};

/* Text may be NULL. */
struct pprof_header {
	const struct pprof_value_type *sample_types; /* as many as the samples' type_count */
	const char *default_sample_type;
	struct pprof_value_type period_type;
	int64_t period;
	int64_t time_nanos;
	int64_t duration_nanos;
	const char *drop_frames;
	const char *keep_frames;
	const char *doc_url;
	const GPtrArray *comments;
	uint32_t main_mapping; /* or 0 */
};

/* Borrows its arguments. The profile's stacks, locations and label sets must be complete. */
struct pprof_writer *pprof_writer_create(const struct profile *profile, const struct pprof_samples *samples,
					 struct sink *sink, unsigned jobs, GError **error);
void pprof_writer_destroy(struct pprof_writer *writer);

typedef struct pprof_writer PprofWriter;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PprofWriter, pprof_writer_destroy)

/* Of the profile it reads only the stacks, so another thread may add names meanwhile. */
bool pprof_writer_write_samples(struct pprof_writer *writer, GError **error);
/* Writes the rest, and flushes the sink. */
bool pprof_writer_finish(struct pprof_writer *writer, const struct pprof_header *header, GError **error);
