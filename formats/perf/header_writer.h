/* Writes the events and features around the records: as sections in file mode, as records in pipe mode. */
#pragma once

#include "formats/perf/container.h"
#include "formats/util/sink.h"

struct header_writer {
	const struct recording *recording;
	struct sink *sink;
	struct file_layout layout; /* file mode */
	GArray *pending;	   /* pipe mode: the events and features, in the order of their seq */
	size_t written;		   /* how many of those, or of the sections */
	uint64_t due_seq;	   /* of the next pending one; UINT64_MAX if there is none */
};

/* Writes what comes before the first record. */
bool header_writer_init(struct header_writer *writer, const struct recording *recording, struct sink *sink,
			GError **error);
void header_writer_deinit(struct header_writer *writer);

/* Writes the events and features of a pipe stream that come before the record with this seq. */
bool header_writer_catch_up(struct header_writer *writer, uint64_t seq, GError **error);
/* Writes what comes after the last record. The recording's features may have changed since the start. */
bool header_writer_finish(struct header_writer *writer, GError **error);
