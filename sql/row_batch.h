/* Rows that wait in memory, and the statements that put many of them into a table at once. */
#pragma once

#include "formats/util/arena.h"
#include "sql/database.h"

struct batch_cell {
	int type; /* SQLITE_INTEGER and so on */
	uint32_t size;
	union {
		int64_t integer;
		double real;
		const void *data;
	};
};

/* Zero-initialise it. */
struct row_batch {
	struct batch_cell *cells; /* row after row */
	struct batch_cell *end;
	struct arena arena; /* holds their text and blobs */
	size_t arena_bytes;
};

/* `columns` is the SQL list of `column_count` names, already quoted where they need it; `table` is not. */
struct batch_target *batch_target_create(sqlite3 *db, const char *table, const char *columns,
					 size_t column_count);
void batch_target_destroy(struct batch_target *target);

/*
 * The first column is to become the INTEGER PRIMARY KEY, but is not declared so yet: it then stays NULL, as
 * SQLite stores such a key, and values go to the rowid. That spares a check of each key that SQLite chose
 * itself.
 */
void batch_target_set_bare_key(struct batch_target *target);

/* A bit for each of the first 64 columns that it pays to insert as a constant. */
uint64_t row_batch_constants(const struct row_batch *batch, size_t column_count);

/* It is fastest if the columns are the table's first, in order. */
bool batch_target_insert(struct batch_target *target, const struct row_batch *batch, uint64_t constants,
			 GError **error);
