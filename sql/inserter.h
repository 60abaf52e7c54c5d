/* Inserts rows many to a statement, which is over twice as fast as one at a time. */
#pragma once

#include "formats/util/worker.h"
#include "sql/row_batch.h"

enum {
	INSERTER_BATCH_CELLS = 8192,
	INSERTER_BATCH_BYTES = 256 << 10,
};

struct inserter {
	struct row_batch waiting;
	struct worker *thread;
	struct batch_target *target;
	size_t column_count;
	int64_t last_key;
};

/* A thread on which SQLite works while the next rows are made. Destroy its inserters first. */
struct worker *inserter_create_thread(void);

/*
 * With a `thread`, full batches run there, and nothing else may use the database until a flush. The other
 * arguments are those of batch_target_create().
 */
struct inserter *inserter_create(sqlite3 *db, struct worker *thread, const char *table, const char *columns,
				 size_t column_count);
void inserter_destroy(struct inserter *inserter);

typedef struct inserter Inserter;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inserter, inserter_destroy)

/* Inserts the waiting rows. Call it before anything reads the table. */
bool inserter_flush(struct inserter *inserter, GError **error);

/* Give one value for each column, in order, then end the row. */

static inline void inserter_null(struct inserter *inserter)
{
	inserter->waiting.end++->type = SQLITE_NULL;
}

static inline void inserter_integer(struct inserter *inserter, int64_t integer)
{
	*inserter->waiting.end++ = (struct batch_cell){ .type = SQLITE_INTEGER, .integer = integer };
}

/*
 * For the INTEGER PRIMARY KEY of a table whose keys rise. SQLite appends a fifth faster if it numbers the row
 * itself, so a key that follows the last one is left to it.
 */
static inline void inserter_key(struct inserter *inserter, int64_t key)
{
	*inserter->waiting.end++ =
		(struct batch_cell){ .type = key == inserter->last_key + 1 ? SQLITE_NULL : SQLITE_INTEGER,
				     .integer = key };
	inserter->last_key = key;
}

/* NULL for an id of 0. */
static inline void inserter_id(struct inserter *inserter, int64_t id)
{
	*inserter->waiting.end++ =
		(struct batch_cell){ .type = id ? SQLITE_INTEGER : SQLITE_NULL, .integer = id };
}

static inline void inserter_real(struct inserter *inserter, double real)
{
	*inserter->waiting.end++ = (struct batch_cell){ .type = SQLITE_FLOAT, .real = real };
}

/* Gives room for a SQLITE_TEXT or SQLITE_BLOB value, for the caller to fill. */
static inline uint8_t *inserter_reserve(struct inserter *inserter, int type, size_t size)
{
	uint8_t *data = arena_alloc(&inserter->waiting.arena, size);

	inserter->waiting.arena_bytes += size;
	*inserter->waiting.end++ =
		(struct batch_cell){ .type = type, .size = MIN(size, INT32_MAX), .data = data };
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
	*inserter->waiting.end++ = (struct batch_cell){ .type = SQLITE_TEXT,
							.size = MIN(text.size, INT32_MAX),
							.data = text.data };
}

static inline void inserter_blob(struct inserter *inserter, struct span bytes)
{
	inserter_copy(inserter, SQLITE_BLOB, bytes);
}

/* Starts inserting the waiting rows. */
bool inserter_submit(struct inserter *inserter, GError **error);

static inline bool inserter_end_row(struct inserter *inserter, GError **error)
{
	const struct row_batch *waiting = &inserter->waiting;

	return (waiting->end - waiting->cells + inserter->column_count <= INSERTER_BATCH_CELLS &&
		waiting->arena_bytes < INSERTER_BATCH_BYTES) ||
	       inserter_submit(inserter, error);
}
