#include "sql/catalog.h"

#include "formats/layout/declare.h"

/* clang-format off */
#define HEAD(name, doc, ...) \
	{ name, doc, (const struct field[]){ __VA_ARGS__ }, sizeof((const struct field[]){ __VA_ARGS__ }) / sizeof(struct field) }
#define SEQ_AND_MISC \
	[HEAD_SEQ] = U64("seq", "Orders the records of all tables; a row inserted without it goes last", ESSENTIAL), \
	[HEAD_MISC] = U16("misc", "header.misc: the cpumode in bits 0-2 (1 kernel, 2 user), and flags")

static const struct layout record_head = HEAD(NULL, NULL, SEQ_AND_MISC);
static const struct layout shared_head = HEAD(NULL, NULL, SEQ_AND_MISC,
	[HEAD_TYPE] = U32("record_type", "header.type"));
static const struct layout opaque_head = HEAD("opaque_records", "Records that could not be decoded, carried as they are",
	SEQ_AND_MISC,
	[HEAD_TYPE] = U32("type", "header.type"),
	[HEAD_OPAQUE_BYTES] = BYTES("bytes", "What follows the 8-byte header"),
	[HEAD_OPAQUE_PAYLOAD] = BYTES("payload", "What follows the record, for the types that have that"));
static const struct layout sample_head = HEAD(NULL, NULL, SEQ_AND_MISC,
	[HEAD_EVENT_ID] = U32("event_id", "Row of events; NULL if no event has the sample's id"),
	[HEAD_STACK_ID] = U32("stack_id", "Derived: row of stacks"),
	[HEAD_COMM_ID] = U32("comm_id", "Derived: row of thread_names"),
	[HEAD_LABEL_SET_ID] = U32("label_set_id", "Derived: rows of labels, for a sample from a pprof profile"));

const struct layout event_head_layout = HEAD("events", "What was counted or sampled: a name and a perf_event_attr",
	U32("id", "Counts from 1, in the order of the file", ESSENTIAL),
	TEXT("name", "As perf shows it"),
	U64("seq", "Place of its HEADER_ATTR record in a pipe stream"),
	U16("misc", "header.misc of that record"),
	BYTES("desc_attr", "Its attr in EVENT_DESC, if that differs"),
	BYTES("desc_ids", "Its ids in EVENT_DESC, if those differ"));

LAYOUT(event_ids, "The sample ids of each event: one for each CPU and thread that it was opened on",
	U32("event_id", "Row of events"),
	U64("position", "Orders the rows; it may have gaps"),
	U64("id", "The sample id"));

LAYOUT(features, "The header features that the recording has. Each known one has its own tables",
	U32("id", "Its bit; from 256 up, other parts of the file"),
	TEXT("name", "perf's name for it, for reading"),
	U64("seq", "Place of its HEADER_FEATURE record in a pipe stream"),
	U16("misc", "header.misc of that record"),
	BYTES("tail", "Bytes after the known fields"),
	BYTES("bytes", "The whole body, if it could not be decoded"));

LAYOUT(pmu_caps, "Capabilities of the core PMU, named cpu, and of all others",
	U64("position", "Orders the rows; it may have gaps"),
	TEXT("pmu", "The PMU"),
	TEXT("name", "The capability"),
	TEXT("value", "Its value"));

const struct layout stored_thread_layout = HEAD(NULL, NULL,
	U64("id", "What stats.thread refers to", ESSENTIAL),
	U64("map_id", "seq of a row of thread_maps"),
	U64("position", "Orders the map's entries from 0; it may have gaps"));
/* clang-format on */

/*
 * Most recordings have only the first few of a sample's columns. SQLite stores nothing for the columns after
 * the last one that a row was written with, so the common ones come first.
 */
static const char *const sample_order[] = { "seq", "event_id",	 "time", "pid",	     "tid",	"cpu",
					    "ip",  "period",	 "misc", "stack_id", "comm_id", "callchain",
					    "id",  "identifier", "raw",	 "addr",     NULL };

static struct table *add(struct catalog *catalog, sqlite3 *db, bool big_endian, struct table_plan plan)
{
	struct table *table = table_create(db, big_endian, plan);

	g_ptr_array_add(catalog->all, table);
	return table;
}

static const struct record_kind *first_kind_with(const struct layout *layout, uint32_t from_type)
{
	for (uint32_t type = from_type; type < RECORD_TYPE_LIMIT; type++)
		if (record_kind_of(type) && record_kind_of(type)->layout == layout)
			return record_kind_of(type);
	return NULL;
}

static struct table *add_records(struct catalog *catalog, sqlite3 *db, bool big_endian,
				 const struct record_kind *kind)
{
	struct record_table records = { .kind = kind,
					.shared = kind && first_kind_with(kind->layout, kind->type + 1) };
	struct table_plan plan = { .head = &opaque_head, .key_count = 1 };

	if (kind) {
		plan.layout = kind->layout;
		plan.head = kind->type == RECORD_SAMPLE ? &sample_head
			    : records.shared		? &shared_head
							: &record_head;
		plan.without_groups = kind->type == RECORD_THREAD_MAP;
	}
	records.table = add(catalog, db, big_endian, plan);
	g_array_append_val(catalog->records, records);
	return records.table;
}

static void add_record_tables(struct catalog *catalog, sqlite3 *db, bool big_endian)
{
	const struct layout *maps = record_kind_of(RECORD_THREAD_MAP)->layout;

	catalog->opaque_records = add_records(catalog, db, big_endian, NULL);
	for (uint32_t type = 0; type < RECORD_TYPE_LIMIT; type++) {
		const struct record_kind *kind = record_kind_of(type);

		if (kind && type != RECORD_SAMPLE && first_kind_with(kind->layout, 0) == kind)
			add_records(catalog, db, big_endian, kind);
	}
	catalog->samples = add_records(catalog, db, big_endian, record_kind_of(RECORD_SAMPLE));
	table_order_columns(catalog->samples, sample_order);
	table_order_columns(catalog->opaque_records, (const char *const[]){ "seq", "type", NULL });
	for (size_t i = 1; i < catalog->records->len; i++) {
		struct record_table *records = &g_array_index(catalog->records, struct record_table, i);

		for (const struct record_kind *kind = records->kind; kind;
		     kind = first_kind_with(kind->layout, kind->type + 1))
			catalog->by_type[kind->type] = records;
	}
	catalog->thread_map_entries =
		add(catalog, db, big_endian,
		    (struct table_plan){ .layout = maps->fields[layout_find(maps, "entries")].rows,
					 .head = &stored_thread_layout,
					 .key_count = 1 });
}

struct catalog *catalog_create(sqlite3 *db, bool big_endian)
{
	struct catalog *catalog = g_new0(struct catalog, 1);

	catalog->all = g_ptr_array_new_with_free_func((GDestroyNotify)table_destroy);
	catalog->records = g_array_new(false, false, sizeof(struct record_table));
	catalog->events = add(
		catalog, db, big_endian,
		(struct table_plan){ .layout = &attr_layout, .head = &event_head_layout, .key_count = 1 });
	table_order_columns(catalog->events, (const char *const[]){ "id", "name", "type", "config", NULL });
	catalog->event_ids = add(catalog, db, big_endian,
				 (struct table_plan){ .head = &event_ids_layout, .key_count = 2 });
	add_record_tables(catalog, db, big_endian);
	catalog->features =
		add(catalog, db, big_endian, (struct table_plan){ .head = &features_layout, .key_count = 1 });
	catalog->pmu_caps =
		add(catalog, db, big_endian, (struct table_plan){ .head = &pmu_caps_layout, .key_count = 1 });
	for (unsigned id = 0; id < FEATURE_ID_COUNT; id++)
		if (feature_kind_of(id) && id != FEATURE_CPU_PMU_CAPS && id != FEATURE_PMU_CAPS)
			catalog->by_feature[id] =
				add(catalog, db, big_endian,
				    (struct table_plan){ .layout = feature_kind_of(id)->layout,
							 .without_tail = true });
	return catalog;
}

void catalog_destroy(struct catalog *catalog)
{
	if (!catalog)
		return;
	g_ptr_array_unref(catalog->all);
	g_array_unref(catalog->records);
	g_free(catalog);
}

char *record_table_definition(const struct record_table *records)
{
	g_autoptr(GArray) flags = g_array_new(false, false, sizeof(struct extra_column));

	/* A computed column would get in the way of INSERT INTO samples SELECT *; sample_details has the
	 * flag. */
	for (size_t i = 0;
	     records->kind && records->kind->type != RECORD_SAMPLE && i < G_N_ELEMENTS(records->kind->flags);
	     i++) {
		const struct misc_flag *flag = &records->kind->flags[i];
		struct extra_column column = { .name = flag->name, .doc = flag->doc };

		g_snprintf(column.type, sizeof(column.type), "INTEGER AS (misc & %u != 0)", flag->mask);
		if (flag->name)
			g_array_append_val(flags, column);
	}
	return table_definition(records->table, flags);
}
