/*
 * The views that show decoded payloads. Each joins `samples` to a store: a table of seq, decoder and the
 * cells c0, c1, ..., which holds a tracepoint's fields or the words of a register dump.
 */
#pragma once

#include "formats/raw/registers.h"
#include "sql/database.h"

/* Where the rows of one view are. */
struct payload_source {
	const char *store; /* NULL if the recording has no such payloads */
	uint32_t decoder;
};

bool payload_view_of_fields(sqlite3 *db, const struct layout *layout, struct payload_source source,
			    GError **error);
bool payload_view_of_registers(sqlite3 *db, const struct register_set *set, struct payload_source source,
			       GError **error);
