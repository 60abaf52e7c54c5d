/* Keeps decoded payloads in step with edits. `tables` names the tables whose rows belong to a sample by seq.
 */
#pragma once

#include "sql/database.h"

/* SQL cannot decode a payload, so an edit withdraws what was decoded from it, and notes that in
 * edited_payloads. */
bool payload_triggers_follow_samples(sqlite3 *db, const GPtrArray *tables, GError **error);

/* Refuses every other write to them. */
bool payload_triggers_guard(sqlite3 *db, const GPtrArray *tables, GError **error);
