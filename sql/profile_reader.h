/* Loads the stored stacks and names, so that a database converts without its binaries. */
#pragma once

#include "formats/profile/profile.h"
#include "sql/database.h"

/* Stacks and label sets keep their ids. Without `with_stacks` there are only names. `error` must not be NULL.
 */
struct profile *profile_read(sqlite3 *db, bool with_stacks, GError **error);
