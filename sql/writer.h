/* Writes a recording, and the profile resolved from it, as a SQLite database. */
#pragma once

#include "formats/perf/stream.h"
#include "formats/profile/profile.h"
#include "formats/util/diagnostics.h"

/*
 * `path` is an empty file, which is useless after a failure. Samples should come with `resolved` set. The
 * profile must have its stacks at end_records and its names at finish, which also stores the diagnostics. It
 * borrows its arguments. `error` must not be NULL, here or in the writer's calls.
 */
struct writer *sql_writer_create(const char *path, const struct recording *recording,
				 const struct profile *profile, bool threaded,
				 struct diagnostics *diagnostics, GError **error);
