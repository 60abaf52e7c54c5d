/* Runs whole conversions inside a test or a fuzz target, in a scratch directory. */
#pragma once

#include "convert/options.h"
#include "formats/util/diagnostics.h"

/* cmocka group fixtures: the first makes a temporary directory the current one, and the second removes it. */
int scratch_enter(void **state);
int scratch_leave(void **state);

/* With default options, but replacing the output and reading no binaries. `diagnostics` may be NULL. */
bool convert_file(const char *input, const char *output, enum format format, struct diagnostics *diagnostics,
		  GError **error);

/* These abort on failure. */
void write_file(const char *path, struct span bytes);
GBytes *read_file(const char *path);

bool files_are_equal(const char *a, const char *b);
