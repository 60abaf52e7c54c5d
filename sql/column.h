/* How a field's value is kept in SQL columns. */
#pragma once

#include "formats/layout/layout.h"
#include "sql/inserter.h"

enum column_role {
	COLUMN_VALUE,
	COLUMN_ORIGINAL, /* NAME_raw, beside text */
	COLUMN_PREVIOUS, /* NAME_before, beside a running total */
};

struct column {
	const struct field *field;
	enum column_role role;
	bool is_plain_integer;
	bool in_head;	/* its cell is in the table's head, not in the layout's row */
	uint16_t index; /* of that cell */
	char *name;
};

/* Appends the columns of a field, if it has any, to an array of struct column. */
void columns_append(GArray *columns, const struct field *field, bool in_head, size_t index);

const char *column_type(const struct column *column);
/* The caller frees it. */
char *column_doc(const struct column *column);

void column_store_other(const struct column *column, const struct value *cell, bool big_endian,
			struct inserter *inserter);
bool column_load_other(const struct column *column, sqlite3_value *stored, bool big_endian,
		       struct arena *arena, struct value *cell, GError **error);

static inline void column_store(const struct column *column, const struct value *cell, bool big_endian,
				struct inserter *inserter)
{
	if (!cell->present)
		inserter_null(inserter);
	else if (column->is_plain_integer)
		inserter_integer(inserter, (int64_t)cell->number);
	else
		column_store_other(column, cell, big_endian, inserter);
}

/* Text and bytes are copied to the arena. A field's value column must be loaded before its others. */
static inline bool column_load(const struct column *column, sqlite3_value *stored, bool big_endian,
			       struct arena *arena, struct value *cell, GError **error)
{
	if (!column->is_plain_integer || sqlite3_value_type(stored) != SQLITE_INTEGER)
		return column_load_other(column, stored, big_endian, arena, cell, error);
	cell->present = true;
	cell->has_previous = false;
	cell->number = sqlite3_value_int64(stored);
	return true;
}
