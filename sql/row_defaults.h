/* Completes rows that a user inserted with only their main columns, so that perf takes them as they were
 * meant. */
#pragma once

#include "formats/perf/record.h"

/* For a table that two types share: the simpler one, unless the row sets a field that only the other has. */
uint32_t row_default_type(const struct record_kind *first, struct row row);

/* Fills in sample ids, a sample's call chain and counters, and with `needs_misc` the record's misc. */
void row_apply_defaults(const struct recording *recording, struct record *record, bool needs_misc,
			struct row row, struct arena *arena);

/* perf stops at an id that no event has, so a record of a deleted event is given to the first one. */
void row_adopt_if_orphaned(const struct recording *recording, uint32_t type, struct row row);
