/* Reads a table and its groups side by side, each in one scan. */
#include "formats/layout/plan.h"
#include "sql/table.h"

static bool step(struct table *table, GError **error)
{
	table->has_row = statement_step(table->select, error);
	return table->has_row || !*error || fail_within(error, "%s", table->name);
}

static bool prepare(struct table *table, GError **error)
{
	static const char *const orders[TABLE_MAX_KEYS + 1] = { "rowid", "1", "1, 2", "1, 2, 3" };
	g_autofree char *names = table_used_names(table);

	table->select = database_prepare(table->db, error, "SELECT %s FROM %s ORDER BY %s", names,
					 table->name, orders[table->key_count]);
	return table->select || fail_within(error, "%s", table->name);
}

bool table_start(struct table *table, GError **error)
{
	for (size_t i = 0; i < table->groups->len; i++)
		if (!table_start(g_ptr_array_index(table->groups, i), error))
			return false;
	if (!table->name)
		return true;
	sqlite3_reset(table->select);
	return (table->select || prepare(table, error)) && step(table, error);
}

/* Names the row that the statement stands on. */
static bool fail_at_row(const struct table *table, GError **error)
{
	g_autoptr(GString) place = g_string_new(table->name);

	for (size_t i = 0; i < table->key_count; i++)
		g_string_append_printf(place, "%s %s %lld", i ? "," : ": row with",
				       g_array_index(table->used, struct column, i).name,
				       sqlite3_column_int64(table->select, (int)i));
	return fail_within(error, "%s", place->str);
}

static bool fail_orphan(const struct table *group, GError **error)
{
	g_set_error(error, PERFCONV_ERROR, ERROR_MALFORMED, "%s: there is no such row for it to belong to",
		    g_array_index(group->used, struct column, 0).name);
	return fail_at_row(group, error);
}

/* How the keys of the group's current row compare with its parent's. */
static int compare_keys(const struct table *group, const struct value *head)
{
	for (size_t i = 0; i + 1 < group->key_count; i++) {
		int64_t key = sqlite3_column_int64(group->select, (int)i);

		if (key != (int64_t)head[i].number)
			return key < (int64_t)head[i].number ? -1 : 1;
	}
	return 0;
}

static bool read_group(struct table *group, const struct value *head, struct arena *arena, struct value *cell,
		       GError **error)
{
	size_t row_bytes = group->layout->field_count * sizeof(struct value);
	auto_buffer rows = { 0 };
	struct value keys[TABLE_MAX_KEYS] = { 0 };

	while (group->has_row && compare_keys(group, head) <= 0) {
		if (compare_keys(group, head) < 0)
			return fail_orphan(group, error);
		if (rows.size == MAX_GROUP_ROWS * row_bytes)
			return fail(error, ERROR_LIMIT, "%s: more than %u rows belong to one record",
				    group->name, MAX_GROUP_ROWS);
		if (!table_read(group, arena, keys, memset(buffer_extend(&rows, row_bytes), 0, row_bytes),
				error))
			return false;
	}
	cell->present = rows.size > 0;
	if (cell->present) {
		cell->rows.cells = memcpy(arena_alloc(arena, rows.size), rows.data, rows.size);
		cell->rows.count = rows.size / row_bytes;
	}
	return true;
}

bool table_read(struct table *table, struct arena *arena, struct value *head, struct value *cells,
		GError **error)
{
	const struct column *columns = (const struct column *)table->used->data;

	for (size_t i = 0, count = table->used->len; i < count; i++)
		if (!column_load(&columns[i], sqlite3_column_value(table->select, (int)i), table->big_endian,
				 arena, &(columns[i].in_head ? head : cells)[columns[i].index], error))
			return fail_at_row(table, error);
	for (size_t i = 0; i < table->groups->len; i++) {
		struct table *group = g_ptr_array_index(table->groups, i);

		cells[group->group_index].present = false;
		if (group->has_row && !read_group(group, head, arena, &cells[group->group_index], error))
			return false;
	}
	return !table->name || step(table, error);
}

bool table_check_end(const struct table *table, GError **error)
{
	for (size_t i = 0; i < table->groups->len; i++) {
		const struct table *group = g_ptr_array_index(table->groups, i);

		if (group->has_row)
			return fail_orphan(group, error);
		if (!table_check_end(group, error))
			return false;
	}
	return true;
}
