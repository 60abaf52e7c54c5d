#include "sql/column.h"

#include <math.h>

#include "formats/util/json_array.h"

void columns_append(GArray *columns, const struct field *field, bool in_head, size_t index)
{
	struct column column = { field, COLUMN_VALUE, field_is_integer(field), in_head, index, NULL };

	if (!field_is_stored(field) || field->kind == FIELD_GROUP)
		return;
	column.name = g_strdup(field->name);
	g_array_append_val(columns, column);
	if (field->kind != FIELD_TEXT && !(field->flags & FIELD_CUMULATIVE))
		return;
	column.is_plain_integer = false;
	column.role = field->kind == FIELD_TEXT ? COLUMN_ORIGINAL : COLUMN_PREVIOUS;
	column.name = g_strconcat(field->name, column.role == COLUMN_ORIGINAL ? "_raw" : "_before", NULL);
	g_array_append_val(columns, column);
}

static int storage_class(const struct column *column)
{
	const struct field *field = column->field;

	if (field_is_integer(field))
		return SQLITE_INTEGER;
	if (field->kind == FIELD_DOUBLE)
		return SQLITE_FLOAT;
	if (field->kind == FIELD_TEXT ? column->role == COLUMN_VALUE
				      : field->kind == FIELD_ARRAY && !(field->flags & FIELD_PACKED))
		return SQLITE_TEXT;
	return SQLITE_BLOB;
}

const char *column_type(const struct column *column)
{
	static const char *const names[] = { [SQLITE_INTEGER] = "INTEGER",
					     [SQLITE_FLOAT] = "ANY",
					     [SQLITE_TEXT] = "TEXT",
					     [SQLITE_BLOB] = "BLOB" };

	return names[storage_class(column)];
}

char *column_doc(const struct column *column)
{
	const struct field *field = column->field;

	if (column->role == COLUMN_ORIGINAL)
		return g_strdup_printf(
			"The stored bytes, if %s would not give them; unused once it is edited", field->name);
	if (column->role == COLUMN_PREVIOUS)
		return g_strdup_printf("%s in this counter's previous record; writing keeps the difference",
				       field->name);
	if (field->kind == FIELD_ARRAY)
		return g_strconcat(
			field->doc,
			field->flags & FIELD_PACKED ? ": 8 bytes each, big-endian" : ": a JSON array", NULL);
	return g_strdup(field->doc);
}

/* Big-endian, so that hex() of a part is the address. */
static void reorder_words(uint8_t *to, struct span from, bool big_endian)
{
	for (size_t at = 0; at + 8 <= from.size; at += 8)
		store_uint(to + at, 8, true, load_uint(from.data + at, 8, big_endian));
}

static void store_array(const struct field *field, struct span items, bool big_endian,
			struct inserter *inserter)
{
	if (field->flags & FIELD_PACKED) {
		reorder_words(inserter_reserve(inserter, SQLITE_BLOB, items.size), items, big_endian);
		return;
	}

	inserter_borrow_text(inserter,
			     json_array_of(items, field->width, big_endian, false, &inserter->waiting.arena));
}

void column_store_other(const struct column *column, const struct value *cell, bool big_endian,
			struct inserter *inserter)
{
	const struct field *field = column->field;

	if (column->role == COLUMN_PREVIOUS && cell->has_previous)
		inserter_integer(inserter, (int64_t)cell->previous);
	else if (column->role == COLUMN_ORIGINAL && cell->original.data)
		inserter_blob(inserter, cell->original);
	else if (column->role != COLUMN_VALUE)
		inserter_null(inserter);
	else if (field->kind == FIELD_ARRAY)
		store_array(field, cell->bytes, big_endian, inserter);
	else if (field->kind != FIELD_DOUBLE)
		inserter_copy(inserter, storage_class(column), cell->bytes);
	else if (isnan(cell->real)) /* SQLite would make it NULL. */
		store_uint(inserter_reserve(inserter, SQLITE_BLOB, 8), 8, true, cell->number);
	else
		inserter_real(inserter, cell->real);
}

static bool load_array(const struct field *field, struct span stored, bool big_endian, struct arena *arena,
		       struct span *items, GError **error)
{
	if (!(field->flags & FIELD_PACKED))
		return json_array_parse(stored, field->width, big_endian, arena, items, error);
	if (stored.size % 8)
		return fail_malformed(error, "is not a whole number of 8-byte addresses");

	uint8_t *words = arena_alloc(arena, stored.size);

	reorder_words(words, stored, big_endian);
	*items = (struct span){ words, stored.size };
	return true;
}

static bool load_real(sqlite3_value *stored, struct value *cell, GError **error)
{
	int type = sqlite3_value_type(stored);

	if (type == SQLITE_INTEGER || type == SQLITE_FLOAT)
		cell->real = sqlite3_value_double(stored);
	else if (type == SQLITE_BLOB && value_bytes(stored).size == 8)
		cell->number = load_uint(value_bytes(stored).data, 8, true);
	else
		return fail_malformed(error, "is not a number");
	return true;
}

static bool load(const struct column *column, sqlite3_value *stored, bool big_endian, struct arena *arena,
		 struct value *cell, GError **error)
{
	const struct field *field = column->field;
	int type = sqlite3_value_type(stored);

	if (column->role == COLUMN_VALUE)
		*cell = (struct value){ .present = type != SQLITE_NULL };
	if (type == SQLITE_NULL)
		return true;
	if (field->kind == FIELD_DOUBLE)
		return load_real(stored, cell, error);
	if (type != storage_class(column))
		return fail_malformed(error, "is not of the type %s", column_type(column));
	if (column->role == COLUMN_PREVIOUS) {
		cell->has_previous = true;
		cell->previous = sqlite3_value_int64(stored);
		return true;
	}
	if (field->kind == FIELD_ARRAY)
		return load_array(field, value_bytes(stored), big_endian, arena, &cell->bytes, error);
	*(column->role == COLUMN_ORIGINAL ? &cell->original : &cell->bytes) =
		arena_copy(arena, value_bytes(stored));
	return true;
}

bool column_load_other(const struct column *column, sqlite3_value *stored, bool big_endian,
		       struct arena *arena, struct value *cell, GError **error)
{
	return load(column, stored, big_endian, arena, cell, error) || fail_within(error, "%s", column->name);
}
