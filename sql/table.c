/* Defining and filling tables. table_reader.c reads them. */
#include "sql/table.h"

#include "formats/layout/declare.h"

static const struct field position_field = U64("position", "Orders the rows; it may have gaps");
static const struct field outer_position_field =
	U64("outer_position", "Position of the row that this one belongs to");

static void column_clear(void *column)
{
	g_free(((struct column *)column)->name);
}

static struct table *create_empty(sqlite3 *db, bool big_endian, const struct layout *named, size_t key_count)
{
	struct table *table = g_new(struct table, 1);

	*table = (struct table){
		.name = named->name,
		.doc = named->doc,
		.key_count = key_count,
		.columns = g_array_new(false, false, sizeof(struct column)),
		.used = g_array_new(false, false, sizeof(struct column)),
		.groups = g_ptr_array_new_with_free_func((GDestroyNotify)table_destroy),
		.db = db,
		.big_endian = big_endian,
	};
	g_array_set_clear_func(table->columns, column_clear);
	return table;
}

static void add_fields(struct table *table, struct table_plan plan);

static void add_group(struct table *parent, size_t index)
{
	const struct layout *rows = parent->layout->fields[index].rows;
	struct table *group = create_empty(parent->db, parent->big_endian, rows, parent->key_count + 1);

	group->group_index = index;
	for (size_t i = 0; i < parent->key_count; i++) {
		const struct field *key = g_array_index(parent->columns, struct column, i).field;

		columns_append(group->columns, key == &position_field ? &outer_position_field : key, true, i);
	}
	columns_append(group->columns, &position_field, true, parent->key_count);
	add_fields(group, (struct table_plan){ .layout = rows });
	g_ptr_array_add(parent->groups, group);
}

static void add_fields(struct table *table, struct table_plan plan)
{
	table->layout = plan.layout;
	for (size_t i = 0; plan.layout && i < plan.layout->field_count; i++) {
		const struct field *field = &plan.layout->fields[i];

		if (field->kind == FIELD_GROUP && !plan.without_groups)
			add_group(table, i);
		else if (field->kind != FIELD_TAIL || !plan.without_tail)
			columns_append(table->columns, field, false, i);
	}
	g_array_append_vals(table->used, table->columns->data, table->columns->len);
}

struct table *table_create(sqlite3 *db, bool big_endian, struct table_plan plan)
{
	const struct layout *named = plan.head && plan.head->name ? plan.head : plan.layout;
	struct table *table = create_empty(db, big_endian, named, plan.key_count);

	for (size_t i = 0; plan.head && i < plan.head->field_count; i++)
		columns_append(table->columns, &plan.head->fields[i], true, i);
	add_fields(table, plan);
	return table;
}

void table_destroy(struct table *table)
{
	if (!table)
		return;
	inserter_destroy(table->inserter);
	sqlite3_finalize(table->select);
	g_ptr_array_unref(table->groups);
	g_array_unref(table->used);
	g_array_unref(table->columns);
	g_free(table);
}

void table_order_columns(struct table *table, const char *const *names)
{
	struct column *columns = (struct column *)table->columns->data;

	for (size_t placed = 0; names[placed]; placed++) {
		size_t found = placed;

		while (strcmp(columns[found].name, names[placed]) != 0)
			found++;

		struct column column = columns[found];

		memmove(&columns[placed + 1], &columns[placed], (found - placed) * sizeof(column));
		columns[placed] = column;
	}
	memcpy(table->used->data, columns, table->columns->len * sizeof(*columns));
}

void table_use_columns(struct table *table, bool (*passes)(const struct column *column, const void *data),
		       const void *data)
{
	g_clear_pointer(&table->inserter, inserter_destroy);
	g_clear_pointer(&table->select, sqlite3_finalize);
	g_array_set_size(table->used, 0);
	for (size_t i = 0; i < table->columns->len; i++)
		if (!passes || passes(&g_array_index(table->columns, struct column, i), data))
			g_array_append_vals(table->used, &g_array_index(table->columns, struct column, i), 1);
}

static char *join_names(const GArray *columns, size_t count)
{
	GString *names = g_string_new(NULL);

	for (size_t i = 0; i < count; i++)
		g_string_append_printf(names, "%s%s", i ? "," : "",
				       g_array_index(columns, struct column, i).name);
	return g_string_free(names, false);
}

char *table_used_names(const struct table *table)
{
	return join_names(table->used, table->used->len);
}

static char *declared_type(const struct column *column, bool is_only_key)
{
	const struct field *field = column->field;

	/* A key that is never given out twice keeps a new row from inheriting another's side rows. */
	if (is_only_key)
		return g_strconcat("INTEGER PRIMARY KEY",
				   field->flags & FIELD_ESSENTIAL ? " AUTOINCREMENT" : "", NULL);
	if (field->fallback && !field->when[0].subject)
		return g_strdup_printf("%s DEFAULT %" PRId64, column_type(column), field->fallback);
	return g_strdup(column_type(column));
}

static void define_column(GString *sql, const char *name, const char *type, bool last, const char *doc)
{
	g_string_append_printf(sql, "  %s %s%s -- %s\n", name, type, last ? "" : ",", doc);
}

char *table_definition(const struct table *table, const GArray *extra)
{
	const struct column *columns = (const struct column *)table->columns->data;
	size_t column_count = table->columns->len;
	size_t extra_count = extra ? extra->len : 0;
	bool composite_key = table->key_count > 1;
	GString *sql = g_string_new(NULL);

	g_string_printf(sql, "CREATE TABLE %s( -- %s\n", table->name, table->doc);
	for (size_t i = 0; i < column_count; i++) {
		g_autofree char *doc = column_doc(&columns[i]);
		g_autofree char *type = declared_type(&columns[i], i == 0 && table->key_count == 1);

		define_column(sql, columns[i].name, type,
			      i + 1 == column_count && !extra_count && !composite_key, doc);
	}
	for (size_t i = 0; i < extra_count; i++) {
		const struct extra_column *column = &g_array_index(extra, struct extra_column, i);

		define_column(sql, column->name, column->type, i + 1 == extra_count, column->doc);
	}
	for (size_t i = 0; composite_key && i < table->key_count; i++)
		g_string_append_printf(sql, "%s%s", i ? ", " : "  PRIMARY KEY (", columns[i].name);
	g_string_append(sql, composite_key ? ")\n) STRICT, WITHOUT ROWID" : ") STRICT");
	return g_string_free(sql, false);
}

bool table_define(const struct table *table, const char *definition, GError **error)
{
	g_autofree char *full = table->name && !definition ? table_definition(table, NULL) : NULL;

	if (table->name && !database_run(table->db, error, "%s", definition ?: full))
		return false;
	for (size_t i = 0; i < table->groups->len; i++)
		if (!table_define(g_ptr_array_index(table->groups, i), NULL, error))
			return false;
	return true;
}

static bool insert_groups(struct table *table, const struct value *head, const struct value *cells,
			  GError **error)
{
	for (size_t i = 0; i < table->groups->len; i++) {
		struct table *group = g_ptr_array_index(table->groups, i);
		const struct value *rows = &cells[group->group_index];

		group->thread = table->thread;
		for (size_t position = 0; rows->present && position < rows->rows.count; position++) {
			struct value keys[TABLE_MAX_KEYS];

			for (size_t key = 0; key < TABLE_MAX_KEYS; key++)
				keys[key] = key < table->key_count ? head[key] : value_of_number(position);
			if (!table_insert(group, keys,
					  rows->rows.cells + position * group->layout->field_count, error))
				return false;
		}
	}
	return true;
}

/* It takes the unused columns before the last used one too, since SQLite would have to reorder the others. */
static void start_inserting(struct table *table)
{
	const char *last = g_array_index(table->used, struct column, table->used->len - 1).name;
	size_t count = 1;

	while (g_array_index(table->columns, struct column, count - 1).name != last)
		count++;

	g_autofree char *names = join_names(table->columns, count);

	table->inserter = inserter_create(table->db, table->thread, table->name, names, count);
	if (table->is_bare)
		batch_target_set_bare_key(table->inserter->target);
}

static bool insert_row(struct table *table, const struct value *head, const struct value *cells,
		       GError **error)
{
	if (G_UNLIKELY(!table->inserter))
		start_inserting(table);

	struct inserter *inserter = table->inserter;
	const struct column *column = (const struct column *)table->columns->data;
	const struct column *end = column + inserter->column_count;

	if (table->key_count == 1) {
		inserter_key(inserter, (int64_t)head[0].number);
		column++;
	}
	for (; column < end; column++)
		column_store(column, &(column->in_head ? head : cells)[column->index], table->big_endian,
			     inserter);
	return inserter_end_row(inserter, error);
}

bool table_insert(struct table *table, const struct value *head, const struct value *cells, GError **error)
{
	table->row_count++;
	return (!table->name || insert_row(table, head, cells, error)) &&
	       insert_groups(table, head, cells, error);
}

bool table_flush(struct table *table, GError **error)
{
	for (size_t i = 0; i < table->groups->len; i++)
		if (!table_flush(g_ptr_array_index(table->groups, i), error))
			return false;
	return !table->inserter || inserter_flush(table->inserter, error);
}
