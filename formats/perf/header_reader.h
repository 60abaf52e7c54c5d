/* Reads the start of a perf.data file, and in file mode its events and features. */
#pragma once

#include "formats/perf/container.h"
#include "formats/util/diagnostics.h"
#include "formats/util/input_file.h"

/* Where a file's records are. */
struct record_range {
	uint64_t start;
	uint64_t end;
	bool open_ended; /* nothing says where they end, so the last may be cut */
	bool unfinished; /* a file-mode recording that perf never completed */
};

/* With `salvage`, a file that was cut short gives the records and features that are still there. */
bool header_read(struct input_file *file, bool salvage, struct recording *recording,
		 struct record_range *records, struct diagnostics *diagnostics, GError **error);

/* Appends the u64 ids in `bytes` to the event's. */
bool event_add_ids(const struct recording *recording, struct event *event, struct span bytes, GError **error);
