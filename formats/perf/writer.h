/* Writes perf.data in the mode, byte order and compression that the recording states. */
#pragma once

#include "formats/perf/stream.h"
#include "formats/util/diagnostics.h"
#include "formats/util/sink.h"

/*
 * In file mode the sink must be a new regular file. The writer brings the recording's AUXTRACE index and
 * sample time range up to date if it was altered.
 */
struct writer *perf_writer_create(struct recording *recording, struct sink *sink,
				  struct diagnostics *diagnostics, GError **error);
