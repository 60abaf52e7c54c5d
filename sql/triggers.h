/* The triggers through which every edit takes effect or is refused. The shell has foreign keys off. */
#pragma once

#include "sql/catalog.h"

/*
 * Call it once the recording's own tables are complete: rows inserted there from then on are edits, and come
 * after `last_seq`. This connection may still fill the derived tables, as long as it changes no schema.
 */
bool triggers_create(const struct catalog *catalog, uint64_t last_seq, GError **error);
