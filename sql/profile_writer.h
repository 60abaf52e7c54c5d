/* Stores the resolved stacks and their names: see schema/derived.sql. */
#pragma once

#include "formats/profile/profile.h"
#include "sql/database.h"

/* Reads only the stacks, so the names may be added meanwhile. */
bool profile_write_stacks(sqlite3 *db, const struct profile *profile, GError **error);
/* All the rest. `comms` is the set of string ids that samples use as a thread's name. */
bool profile_write_names(sqlite3 *db, const struct profile *profile, GHashTable *comms, GError **error);
