/* Puts each record into its table. */
#pragma once

#include "formats/util/diagnostics.h"
#include "sql/catalog.h"
#include "sql/inserter.h"

/* Creates the record tables. It borrows its arguments. `thread` may be NULL; else nothing but this may use
 * the database until the finish. */
struct record_writer *record_writer_create(struct catalog *catalog, struct worker *thread,
					   const struct recording *recording, struct diagnostics *diagnostics,
					   GError **error);
void record_writer_destroy(struct record_writer *writer);

bool record_writer_write(struct record_writer *writer, const struct record *record, GError **error);
/* Completes the tables, and reports the records that stayed opaque. */
bool record_writer_finish(struct record_writer *writer, GError **error);

uint64_t record_writer_last_seq(const struct record_writer *writer);
/* A set of the profile's string ids, as GUINT_TO_POINTER, that samples have as their comm. */
GHashTable *record_writer_comms(const struct record_writer *writer);
