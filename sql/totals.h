/* Fills the tables behind function_totals and call_edges: see views/totals.sql. Call these in order. */
#pragma once

#include "formats/perf/record.h"
#include "formats/profile/profile.h"
#include "formats/util/worker.h"
#include "sql/database.h"

/* Borrows its arguments. `thread` is the inserters', and may be NULL. */
struct totals *totals_create(sqlite3 *db, struct worker *thread, const struct recording *recording,
			     const struct profile *profile);
void totals_destroy(struct totals *totals);

/* For each record. */
void totals_add_record(struct totals *totals, const struct record *record);
/* Once the records are stored and the views exist. */
bool totals_end_records(struct totals *totals, GError **error);
/* Once the locations have names. With a thread it returns at once, so that the caller can store the names
 * meanwhile. */
void totals_start_summing(struct totals *totals);
bool totals_write(struct totals *totals, GError **error);
/* After that: the highest path. */
uint32_t totals_path_count(const struct totals *totals);
