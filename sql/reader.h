/* Reads one of our databases, edited or not, as a source of records and stored names. */
#pragma once

#include "formats/perf/stream.h"

/* Whether these first bytes of a file are SQLite's magic, or a cut one. */
bool sql_has_magic(struct span start);

/* Opens it read-only, and reads one snapshot throughout. `error` must not be NULL. */
struct source *sql_reader_open(const char *path, GError **error);
