/* The events and features of a recording, to and from their tables. */
#pragma once

#include "formats/util/diagnostics.h"
#include "sql/catalog.h"

bool header_tables_write(struct catalog *catalog, const struct recording *recording,
			 struct diagnostics *diagnostics, GError **error);

/*
 * The recording's flags must be set. `event_numbers` gets the events.id of each event, as int64_t, and
 * `flags` are plan_encode's. `error` must not be NULL.
 */
bool header_tables_read(struct catalog *catalog, unsigned flags, struct recording *recording,
			GArray *event_numbers, GError **error);
