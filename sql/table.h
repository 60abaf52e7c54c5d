/*
 * The SQL table of a field table. A row has a head, which its owner fills with keys and the like, and then
 * the layout's fields. Each group has a table of its own, keyed by its parent's keys and a position.
 */
#pragma once

#include "sql/column.h"

enum {
	TABLE_MAX_KEYS = 3
};

struct table {
	const char *name; /* NULL if only its groups have tables */
	const char *doc;
	const struct layout *layout;
	size_t key_count;   /* the first cells of the head */
	GArray *columns;    /* struct column, in the order of the table */
	GArray *used;	    /* those that are inserted or selected; their names are borrowed */
	GPtrArray *groups;  /* struct table */
	size_t group_index; /* of its field in the parent's layout */

	sqlite3 *db;
	bool is_bare; /* for now it is defined with only its first columns, and no key or types */
	bool big_endian;
	struct worker *thread; /* for its inserter and its groups', or NULL */
	struct inserter *inserter;
	uint64_t row_count; /* inserted so far */
	sqlite3_stmt *select;
	bool has_row; /* the statement stands on one */
};

struct table_plan {
	const struct layout *layout; /* NULL if the head is all */
	const struct layout *head;   /* NULL for none; it names the table if the layout does not */
	size_t key_count;
	bool without_tail; /* the owner keeps it elsewhere */
	bool without_groups;
};

struct table *table_create(sqlite3 *db, bool big_endian, struct table_plan plan);
void table_destroy(struct table *table);

typedef struct table Table;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_destroy)

/* Puts the named columns first. The list ends at NULL. */
void table_order_columns(struct table *table, const char *const *names);
/* Limits inserting or selecting to the columns that pass; at first all are used. Flush before. */
void table_use_columns(struct table *table, bool (*passes)(const struct column *column, const void *data),
		       const void *data);
/* The used columns, separated by commas. The caller frees it. */
char *table_used_names(const struct table *table);

/* The CREATE TABLE statement with any `extra` columns. The caller frees it.
 */
char *table_definition(const struct table *table, const GArray *extra);
/* Creates the tables of its groups, and its own from `definition`, or in full if that is NULL. */
bool table_define(const struct table *table, const char *definition, GError **error);

/* A column that is computed, for table_definition(). */
struct extra_column {
	const char *name;
	char type[48];
	const char *doc;
};

/* Inserts the row, and its groups' rows. */
bool table_insert(struct table *table, const struct value *head, const struct value *cells, GError **error);
bool table_flush(struct table *table, GError **error);

/* Starts reading it and its groups from their first rows, in key order. `error` must not be NULL. */
bool table_start(struct table *table, GError **error);
/* Loads the row that it stands on, with its groups, and steps on. Cells of unused columns are left alone. */
bool table_read(struct table *table, struct arena *arena, struct value *head, struct value *cells,
		GError **error);
/* After the last row: fails if a group has rows that no row claimed. */
bool table_check_end(const struct table *table, GError **error);
