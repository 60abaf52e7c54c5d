/* A recording as a PerfDataProto: see perf_data.proto. */
#pragma once

#include "formats/perf/stream.h"
#include "formats/util/diagnostics.h"
#include "formats/util/input_file.h"
#include "formats/util/sink.h"

/* Reads our protobuf or quipper's. It takes over the file, also on failure. */
struct source *proto_reader_open(struct input_file *file, struct diagnostics *diagnostics, GError **error);

/* The writer never seeks, and flushes the sink when it finishes. It borrows all three arguments. */
struct writer *proto_writer_create(const struct recording *recording, struct sink *sink,
				   struct diagnostics *diagnostics, GError **error);
