/* Opens an input of any format, which is recognised by its content. */
#pragma once

#include "formats/perf/stream.h"
#include "formats/util/diagnostics.h"

/* `path` may be "-", a pipe, a gzipped file or a directory recording. `error` must not be NULL. */
struct source *input_open(const char *path, bool salvage, struct diagnostics *diagnostics, GError **error);
