/* The totals of one input, or of several that were merged, by stack, labels and series. */
#pragma once

#include "convert/pprof/totals.h"

enum series_kind {
	SERIES_EVENT,	 /* has a count of samples and a sum of periods */
	SERIES_CLOCK,	 /* the same, where the periods are CPU time */
	SERIES_VALUE,	 /* has only a sum, such as a perf stat counter */
	SERIES_VERBATIM, /* the same, from a pprof input, whose names must not change */
};

/* Inputs share a series if all of this is equal. */
struct series_key {
	enum series_kind kind;
	uint32_t name; /* string ids */
	uint32_t unit;
	uint32_t repeat; /* tells apart the events of one input that have the same name */
};

struct series {
	struct series_key key;
	bool shown; /* it gets sample types */
	uint64_t samples;
	uint64_t sum;
};

/* What a pprof input says of itself, as string ids; a recording leaves it to be derived. */
enum stated_text {
	STATED_DEFAULT_TYPE,
	STATED_PERIOD_TYPE,
	STATED_PERIOD_UNIT,
	STATED_DROP_FRAMES,
	STATED_KEEP_FRAMES,
	STATED_DOC_URL,
	STATED_TEXT_COUNT,
};

struct tally {
	struct profile *profile;
	GArray *series; /* struct series */
	struct totals totals;

	int64_t time_nanos; /* 0 if unknown */
	uint64_t duration_nanos;
	uint64_t lost_samples;
	uint32_t stated[STATED_TEXT_COUNT];
	int64_t stated_period;
	struct interner comments; /* uint32_t string ids */

	struct interner series_keys;
};

struct tally *tally_create(void);
void tally_destroy(struct tally *tally);

typedef struct tally Tally;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tally, tally_destroy)

/* Finds or adds it, and gives its position. */
uint32_t tally_series(struct tally *tally, struct series_key key);
void tally_add(struct tally *tally, struct pprof_total addend);
void tally_add_comment(struct tally *tally, uint32_t string);
uint32_t tally_made_up_mapping(struct tally *tally, const char *name);
/* A stack of one made-up function in a made-up mapping. Each address needs a name of its own. */
uint32_t tally_made_up_stack(struct tally *tally, uint32_t mapping, uint64_t address, const char *name);

static inline struct series *tally_series_at(const struct tally *tally, size_t position)
{
	return &g_array_index(tally->series, struct series, position);
}

static inline uint32_t tally_comment(const struct tally *tally, uint32_t id)
{
	return *(const uint32_t *)interner_key(&tally->comments, id).data;
}

static inline uint32_t tally_string(struct tally *tally, const char *text)
{
	return profile_add_string(tally->profile, span_of_string(text));
}
