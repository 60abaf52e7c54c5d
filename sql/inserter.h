/* Inserts rows many to a statement, which is over twice as fast as one at a time. */
#pragma once

#include "formats/util/arena.h"
#include "sql/database.h"

struct inserter_cell {
	int type; /* SQLITE_INTEGER and so on */
	uint32_t size;
	union {
		int64_t integer;
		double real;
		const void *data;
	};
};

enum {
	INSERTER_BATCH_CELLS = 4096,
	INSERTER_BATCH_BYTES = 256 << 10,
};

struct inserter_batch {
	struct inserter_cell *next;
	struct inserter_cell *cells;
	struct arena arena; /* holds their text and blobs */
	size_t arena_bytes;
};

struct inserter {
	struct inserter_batch waiting;
	/* If set, full batches run there, and nothing else may use the database until a flush. */
	struct insert_thread *thread;
	const struct inserter_batch *running;
	sqlite3 *db;
	char *module_name;
	char *sql;
	size_t column_count;
	int64_t last_key;
	sqlite3_stmt *statement;
};

/* `columns` is the SQL list of `column_count` names, already quoted where they need it; `table` is not. */
struct inserter *inserter_create(sqlite3 *db, const char *table, const char *columns, size_t column_count);
void inserter_destroy(struct inserter *inserter);

typedef struct inserter Inserter;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inserter, inserter_destroy)

/* Inserts the waiting rows. Call it before anything reads the table. */
bool inserter_flush(struct inserter *inserter, GError **error);

/* Give one value for each column, in order, then end the row. */

static inline void inserter_null(struct inserter *inserter)
{
	inserter->waiting.next++->type = SQLITE_NULL;
}

static inline void inserter_integer(struct inserter *inserter, int64_t integer)
{
	*inserter->waiting.next++ = (struct inserter_cell){ .type = SQLITE_INTEGER, .integer = integer };
}

/*
 * For the INTEGER PRIMARY KEY of a table whose keys rise. SQLite appends a fifth faster if it numbers the row
 * itself, so a key that follows the last one is left to it.
 */
static inline void inserter_key(struct inserter *inserter, int64_t key)
{
	*inserter->waiting.next++ =
		(struct inserter_cell){ .type = key == inserter->last_key + 1 ? SQLITE_NULL : SQLITE_INTEGER,
					.integer = key };
	inserter->last_key = key;
}

/* NULL for an id of 0. */
static inline void inserter_id(struct inserter *inserter, int64_t id)
{
	*inserter->waiting.next++ =
		(struct inserter_cell){ .type = id ? SQLITE_INTEGER : SQLITE_NULL, .integer = id };
}

static inline void inserter_real(struct inserter *inserter, double real)
{
	*inserter->waiting.next++ = (struct inserter_cell){ .type = SQLITE_FLOAT, .real = real };
}

/* Gives room for a SQLITE_TEXT or SQLITE_BLOB value, for the caller to fill. */
static inline uint8_t *inserter_reserve(struct inserter *inserter, int type, size_t size)
{
	uint8_t *data = arena_alloc(&inserter->waiting.arena, size);

	inserter->waiting.arena_bytes += size;
	*inserter->waiting.next++ =
		(struct inserter_cell){ .type = type, .size = MIN(size, INT32_MAX), .data = data };
	return data;
}

static inline void inserter_copy(struct inserter *inserter, int type, struct span bytes)
{
	uint8_t *data = inserter_reserve(inserter, type, bytes.size);

	if (bytes.size)
		memcpy(data, bytes.data, bytes.size);
}

/* The text must be valid UTF-8. */
static inline void inserter_text(struct inserter *inserter, struct span text)
{
	inserter_copy(inserter, SQLITE_TEXT, text);
}

/* The same for text that is in the inserter's arena already. */
static inline void inserter_borrow_text(struct inserter *inserter, struct span text)
{
	inserter->waiting.arena_bytes += text.size;
	*inserter->waiting.next++ = (struct inserter_cell){ .type = SQLITE_TEXT,
							    .size = MIN(text.size, INT32_MAX),
							    .data = text.data };
}

static inline void inserter_blob(struct inserter *inserter, struct span bytes)
{
	inserter_copy(inserter, SQLITE_BLOB, bytes);
}

/* For this file and insert_thread.c. */
void inserter_batch_init(struct inserter_batch *batch);
void inserter_batch_deinit(struct inserter_batch *batch);
bool inserter_submit(struct inserter *inserter, GError **error);
/* Inserts the batch, and empties it. */
bool inserter_run(struct inserter *inserter, struct inserter_batch *batch, GError **error);

static inline bool inserter_end_row(struct inserter *inserter, GError **error)
{
	const struct inserter_batch *waiting = &inserter->waiting;

	return (waiting->next - waiting->cells + inserter->column_count <= INSERTER_BATCH_CELLS &&
		waiting->arena_bytes < INSERTER_BATCH_BYTES) ||
	       inserter_submit(inserter, error);
}
