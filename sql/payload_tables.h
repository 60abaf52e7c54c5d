/* Decoded RAW payloads in the database: profileme, ibs_op, ibs_fetch and one view for each tracepoint. */
#pragma once

#include "formats/perf/record.h"
#include "formats/util/diagnostics.h"
#include "sql/inserter.h"

/*
 * Creates the tables and views. Call it for every database, inside the writer's transaction, once `samples`
 * exists and before the files of SQL_VIEWS run. The events must be named and `tracing_data` set. It borrows
 * its arguments.
 */
struct payload_tables *payload_tables_create(sqlite3 *database, struct worker *thread,
					     const struct recording *recording,
					     struct diagnostics *diagnostics, GError **error);
void payload_tables_destroy(struct payload_tables *tables);

typedef struct payload_tables PayloadTables;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PayloadTables, payload_tables_destroy)

/*
 * For each sample that has RAW and each LOST record, with its decoded row, in order of seq and on the thread
 * that uses the database. It ignores any other record.
 */
bool payload_tables_add(struct payload_tables *tables, const struct record *record, struct row row,
			GError **error);

/*
 * Call it once every sample is inserted and before diagnostics are stored: it adds triggers to `samples`.
 * `error` must not be NULL.
 */
bool payload_tables_finish(struct payload_tables *tables, GError **error);
