/*
 * A thread map may take several THREAD_MAP records, or have overflowed the one that perf gave it. This
 * assembles and repairs maps for every reader, and splits them for every writer.
 */
#pragma once

#include "formats/perf/stream.h"
#include "formats/util/diagnostics.h"

enum {
	THREAD_MAP_RECORD_ENTRIES = 2729 /* the most that fit one record */
};

/*
 * Takes over a source, and gives one in which each map is a single record, at the place of its first part. A
 * map with no final record is an error unless `salvage` is set. `error` must not be NULL.
 */
struct source *thread_maps_assemble(struct source *inner, bool salvage, struct diagnostics *diagnostics,
				    GError **error);

/* How many records a whole map takes. 1 for a record that is not a sound map. */
size_t thread_map_part_count(const struct record *map, bool big_endian);
/* One of those records. Its body may be put in `scratch`. */
struct record thread_map_part(const struct record *map, bool big_endian, size_t part, struct buffer *scratch);
