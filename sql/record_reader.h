/* Merges the record tables by seq, and encodes each row from its columns. */
#pragma once

#include "formats/perf/stream.h"
#include "sql/catalog.h"

/* What the database says about itself. */
struct database_state {
	int64_t last_seq;      /* rows beyond it were inserted */
	char **sample_columns; /* those that may hold a value, or NULL for all */
	GArray *event_numbers; /* the events.id of each event, as int64_t, rising */
	unsigned flags;	       /* for plan_encode */
	bool samples_edited;
	bool events_edited;
	bool names_are_stale;
	const struct profile *profile; /* once someone has asked for it */
};

/* It borrows its arguments. `error` must not be NULL, here or below. */
struct record_reader *record_reader_create(struct catalog *catalog, const struct recording *recording,
					   const struct database_state *state, GError **error);
void record_reader_destroy(struct record_reader *reader);

bool record_reader_rewind(struct record_reader *reader, enum pass pass, GError **error);
bool record_reader_next(struct record_reader *reader, struct record *record, GError **error);
double record_reader_progress(const struct record_reader *reader);
