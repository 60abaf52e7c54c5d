/* The triggers through which every edit takes effect or is refused. The shell has foreign keys off. */
#pragma once

#include "sql/catalog.h"

/* Call it last: after it, inserting is slow or refused. Rows inserted from then on come after `last_seq`. */
bool triggers_create(const struct catalog *catalog, uint64_t last_seq, GError **error);
