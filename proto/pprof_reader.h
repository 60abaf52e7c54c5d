/* A pprof profile as a recording. */
#pragma once

#include "formats/perf/stream.h"
#include "formats/util/diagnostics.h"
#include "formats/util/input_file.h"

/*
 * Reads an uncompressed profile, and takes over the file, also on failure. Each sample type becomes an event,
 * with its unit in an EVENT_UPDATE record, and each value that is not zero a sample. Function names travel as
 * KSYMBOL records; labels, lines and inlined calls are in the source's stored profile. Diagnostics of the
 * kind "perf_only" tell what only a perf.data output loses.
 */
struct source *pprof_reader_open(struct input_file *file, struct diagnostics *diagnostics, GError **error);
