/* Keeps decoded payloads in step with edits. `tables` names the tables whose rows belong to a sample by seq.
 */
#pragma once

#include "sql/database.h"

/* SQL cannot decode a payload, so an edit withdraws what was decoded from it, and notes that in
 * edited_payloads. */
bool payload_triggers_follow_samples(sqlite3 *db, const GPtrArray *tables, GError **error);

/* Refuses every other write to them. */
bool payload_triggers_guard(sqlite3 *db, const GPtrArray *tables, GError **error);

/*
 * A view with no rows needs to say what to edit only for an insert. The usual three triggers would outweigh a
 * recording of hundreds of idle tracepoints.
 */
bool payload_triggers_guard_empty_view(sqlite3 *db, const char *view, GError **error);
