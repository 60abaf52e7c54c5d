/* Every table that holds the recording itself, for the writer, the reader and the triggers. */
#pragma once

#include "formats/perf/features.h"
#include "formats/perf/record.h"
#include "sql/table.h"

/* The head of a record's row. Only tables that several types share have the type; only samples the rest. */
enum record_head {
	HEAD_SEQ,
	HEAD_MISC,
	HEAD_TYPE,
	HEAD_OPAQUE_BYTES,
	HEAD_OPAQUE_PAYLOAD,
	HEAD_EVENT_ID = HEAD_TYPE,
	HEAD_STACK_ID,
	HEAD_COMM_ID,
	HEAD_LABEL_SET_ID,
	HEAD_CELL_COUNT,
};

struct record_table {
	struct table *table;
	const struct record_kind *kind; /* the first of its types; NULL for opaque_records */
	bool shared;			/* it has a record_type column */
};

extern const struct layout event_head_layout, event_ids_layout, features_layout, pmu_caps_layout,
	stored_thread_layout;

struct catalog {
	GArray *records; /* struct record_table, with opaque_records first and samples last */
	struct record_table *by_type[RECORD_TYPE_LIMIT];
	struct table *opaque_records;
	struct table *samples;
	struct table *thread_map_entries;

	struct table *events;
	struct table *event_ids;
	struct table *features;
	struct table *pmu_caps;
	struct table *by_feature[FEATURE_ID_COUNT]; /* NULL for an unknown one, and for those in pmu_caps */

	GPtrArray *all; /* owns them */
};

struct catalog *catalog_create(sqlite3 *db, bool big_endian);
void catalog_destroy(struct catalog *catalog);

typedef struct catalog Catalog;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Catalog, catalog_destroy)

/* The CREATE TABLE statement of a record table, with a computed column for each misc flag. The caller frees
 * it. */
char *record_table_definition(const struct record_table *records);
