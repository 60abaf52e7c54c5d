/* Reads perf.data in any of its containers as a source of records. It never holds the file in memory. */
#pragma once

#include "formats/perf/stream.h"
#include "formats/util/diagnostics.h"
#include "formats/util/input_file.h"

/* Whether these first bytes of a file are a perf.data magic, or a cut one. */
bool perf_has_magic(struct span start);

/*
 * Takes over `file`. If it is the `data` of a directory recording, `directory` is that directory, else NULL.
 * With `salvage`, damage ends the records instead of failing. Thread maps come as they are stored: see
 * thread_map.h. `error` must not be NULL. The recording's `compression` is known after one whole pass.
 */
struct source *perf_reader_open(struct input_file *file, const char *directory, bool salvage,
				struct diagnostics *diagnostics, GError **error);
