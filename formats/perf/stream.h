/* The two ends of a conversion: a source of records, and a writer of them. */
#pragma once

#include "formats/perf/record.h"

/* Which records a pass needs. It is a hint that saves work: a source may yield more. */
enum pass {
	PASS_SIDE_BAND, /* all but those that come in bulk: samples, switches, hardware traces and counts */
	PASS_COUNTS,	/* the same, and counts */
	PASS_ALL,
};

static inline bool pass_needs(enum pass pass, uint32_t type)
{
	if (type == RECORD_SAMPLE || type == RECORD_SWITCH || type == RECORD_SWITCH_CPU_WIDE ||
	    type == RECORD_AUXTRACE)
		return pass == PASS_ALL;
	return type != RECORD_STAT || pass >= PASS_COUNTS;
}

struct source;

struct source_ops {
	bool (*rewind)(struct source *source, enum pass pass, GError **error);
	bool (*next)(struct source *source, struct record *record, GError **error);
	void (*destroy)(struct source *source);
	/* Optional. */
	const struct profile *(*stored_profile)(struct source *source, GError **error);
	/* Optional: how much of the current pass is done, from 0 to 1. */
	double (*progress)(const struct source *source);
};

/* An implementation embeds this as its first member. */
struct source {
	const struct source_ops *ops;
	struct recording *recording; /* complete once the source is open */
	struct source *inner;	     /* what a stage reads from, or NULL for a reader */
};

/* Starts a stage that takes over `inner` and shares its recording and stored profile. */
static inline struct source *source_wrap(struct source *stage, const struct source_ops *ops,
					 struct source *inner)
{
	*stage = (struct source){ ops, inner->recording, inner };
	return stage;
}

/* Starts a pass. A source can be read any number of times, and reports its diagnostics only once. */
static inline bool source_rewind(struct source *source, enum pass pass, GError **error)
{
	return source->ops->rewind(source, pass, error);
}

/* False at the end, or on failure: `error` must not be NULL, and tells which. */
static inline bool source_next(struct source *source, struct record *record, GError **error)
{
	return source->ops->next(source, record, error);
}

/*
 * The names, stacks and labels that came with the input, as in a database or a pprof profile; records refer
 * to it. The source owns it. NULL if there is none, or on failure: `error` tells which.
 */
static inline const struct profile *source_stored_profile(struct source *source, GError **error)
{
	while (source->inner && !source->ops->stored_profile)
		source = source->inner;
	return source->ops->stored_profile ? source->ops->stored_profile(source, error) : NULL;
}

/* The rewind of a stage that keeps no state from one record to the next. */
static inline bool source_rewind_inner(struct source *stage, enum pass pass, GError **error)
{
	return source_rewind(stage->inner, pass, error);
}

static inline void source_destroy(struct source *source)
{
	while (source) {
		struct source *inner = source->inner;

		source->ops->destroy(source);
		source = inner;
	}
}

typedef struct source Source;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_destroy)

struct writer;

struct writer_ops {
	bool (*write)(struct writer *writer, const struct record *record, GError **error);
	/* Completes and flushes the output. */
	bool (*finish)(struct writer *writer, GError **error);
	void (*destroy)(struct writer *writer);
	/* Optional. The records have ended and the profile has all its stacks, but no names yet. */
	bool (*end_records)(struct writer *writer, GError **error);
};

/* An implementation embeds this as its first member. It may run on another thread than the source. */
struct writer {
	const struct writer_ops *ops;
};

static inline bool writer_end_records(struct writer *writer, GError **error)
{
	return !writer->ops->end_records || writer->ops->end_records(writer, error);
}

static inline void writer_destroy(struct writer *writer)
{
	if (writer)
		writer->ops->destroy(writer);
}

typedef struct writer Writer;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Writer, writer_destroy)
