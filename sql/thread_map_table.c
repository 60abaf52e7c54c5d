#include "sql/thread_map_table.h"

#include "formats/perf/counters.h"
#include "formats/util/sorted.h"

enum {
	STORED_ID,
	STORED_MAP_ID,
	STORED_POSITION,
	STORED_CELL_COUNT,
};

struct entry {
	int64_t map_id;
	int64_t position;
	int64_t id;
	struct row row;
};

struct stored_thread_maps {
	struct arena arena;
	GArray *entries;       /* by map, then position */
	GHashTable *first_map; /* from id to entry */
};

bool thread_map_table_write(struct table *entries, uint64_t seq, struct row map, GError **error)
{
	for (size_t i = 0; i < row_group_size(map, "entries"); i++) {
		const struct value head[] = { value_of_number(entries->row_count), value_of_number(seq),
					      value_of_number(i) };
		struct row entry = row_group_item(map, "entries", i);

		row_cell(entry, "tid")->present = row_number(entry, "tid") != UNKNOWN_TID;
		if (!table_insert(entries, head, entry.cells, error))
			return false;
	}
	return true;
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left;
	const struct entry *b = right;

	return COMPARE(a->map_id, b->map_id) ?: COMPARE(a->position, b->position);
}

static bool check_entry(const struct value *head, struct row row, GError **error)
{
	uint64_t tid = row_number(row, "tid");

	if (!head[STORED_MAP_ID].present || !head[STORED_POSITION].present)
		return fail_malformed(error, "%s: is not set",
				      head[STORED_MAP_ID].present ? "position" : "map_id");
	if (row_bytes(row, "comm").size > row.layout->fields[layout_find(row.layout, "comm")].size &&
	    !row_cell(row, "comm")->original.data)
		return fail_malformed(error, "comm: is longer than 16 bytes");
	if (!row_cell(row, "tid")->present)
		tid = UNKNOWN_TID;
	row_set_number(row, "tid", tid);
	if (!row_cell(row, "comm")->present)
		row_set_bytes(row, "comm", span_of_string(""));
	return true;
}

static bool load_entries(struct stored_thread_maps *maps, struct table *table, GError **error)
{
	if (!table_start(table, error))
		return false;
	while (table->has_row) {
		struct value head[STORED_CELL_COUNT];
		struct row row = row_create(table->layout, &maps->arena);

		if (!table_read(table, &maps->arena, head, row.cells, error))
			return false;
		if (!check_entry(head, row, error))
			return fail_within(error, "%s: row with id %" PRId64, table->name,
					   head[STORED_ID].number);

		struct entry entry = { head[STORED_MAP_ID].number, head[STORED_POSITION].number,
				       head[STORED_ID].number, row };

		if (g_array_append_val(maps->entries, entry)->len > MAX_GROUP_ROWS)
			return fail(error, ERROR_LIMIT, "%s: has more than %u rows", table->name,
				    MAX_GROUP_ROWS);
	}
	g_array_sort(maps->entries, compare_entries);
	return true;
}

static bool check_maps_exist(sqlite3 *db, GError **error)
{
	g_autoptr(Statement) orphans = database_prepare(
		db, error,
		"SELECT id FROM thread_map_entries WHERE map_id NOT IN (SELECT seq FROM thread_maps)");

	if (orphans && statement_step(orphans, error))
		return fail_malformed(
			error,
			"thread_map_entries: row with id %lld: map_id: is not the seq of a row of thread_maps",
			sqlite3_column_int64(orphans, 0));
	return !*error;
}

struct stored_thread_maps *stored_thread_maps_load(struct catalog *catalog, GError **error)
{
	struct stored_thread_maps *maps = g_new0(struct stored_thread_maps, 1);

	maps->entries = g_array_new(false, false, sizeof(struct entry));
	maps->first_map = g_hash_table_new(g_int64_hash, g_int64_equal);
	if (!load_entries(maps, catalog->thread_map_entries, error) ||
	    !check_maps_exist(catalog->thread_map_entries->db, error)) {
		stored_thread_maps_destroy(maps);
		return NULL;
	}

	struct entry *entries = (struct entry *)maps->entries->data;

	for (size_t i = 0; i < maps->entries->len && entries[i].map_id == entries[0].map_id; i++)
		g_hash_table_insert(maps->first_map, &entries[i].id, &entries[i]);
	return maps;
}

void stored_thread_maps_destroy(struct stored_thread_maps *maps)
{
	if (!maps)
		return;
	g_hash_table_unref(maps->first_map);
	g_array_unref(maps->entries);
	arena_deinit(&maps->arena);
	g_free(maps);
}

/* Signed ids keep their order as unsigned keys. */
static uint64_t map_key(const void *entry)
{
	return leading_key(entry) ^ BIT(63);
}

void stored_thread_maps_fill(const struct stored_thread_maps *maps, int64_t seq, struct row map,
			     struct arena *arena)
{
	const struct entry *entries = (const struct entry *)maps->entries->data;
	size_t end = count_keys_up_to(entries, maps->entries->len, sizeof(*entries), map_key, map_key(&seq));
	size_t first = end;

	while (first > 0 && entries[first - 1].map_id == seq)
		first--;
	row_set_group(map, "entries", end - first, arena);
	for (size_t i = first; i < end; i++)
		memcpy(row_group_item(map, "entries", i - first).cells, entries[i].row.cells,
		       entries[i].row.layout->field_count * sizeof(struct value));
}

bool stored_thread_maps_renumber(const struct stored_thread_maps *maps, struct row stat, GError **error)
{
	struct value *thread = &stat.cells[STAT_CELL_THREAD];
	const struct entry *entry =
		thread->present ? g_hash_table_lookup(maps->first_map, &thread->number) : NULL;

	if (!entry)
		return fail_malformed(error, "thread: is not the id of an entry of the first thread map");
	thread->number = entry - (const struct entry *)maps->entries->data;
	return true;
}
