/* Stores the resolved stacks and their names: see schema/derived.sql. */
#pragma once

#include "formats/profile/profile.h"
#include "formats/util/worker.h"
#include "sql/database.h"

/*
 * Gives the row of `locations` for each location id, for g_free(). Common callers get short numbers, which
 * takes a quarter off `stacks`. It reads only the stacks, so the names may be added meanwhile.
 */
uint32_t *profile_rank_locations(const struct profile *profile);
/* `comms` is the set of string ids that samples use as a thread's name. `thread` may be NULL. */
bool profile_write(sqlite3 *db, struct worker *thread, const struct profile *profile,
		   const uint32_t *location_rows, GHashTable *comms, GError **error);
