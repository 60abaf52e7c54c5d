/*
 * Thread maps, to and from thread_map_entries. Each entry has an id of its own, to which counts refer, so
 * they stay with their thread whatever happens to the positions.
 */
#pragma once

#include "sql/catalog.h"

/* Entries get the ids 0, 1, 2, ..., which in the first map are the indexes that STAT records use. */
bool thread_map_table_write(struct table *entries, uint64_t seq, struct row map, GError **error);

/* Loads every entry. `error` must not be NULL. */
struct stored_thread_maps *stored_thread_maps_load(struct catalog *catalog, GError **error);
void stored_thread_maps_destroy(struct stored_thread_maps *maps);

/* Sets the entries of a row of thread_maps. */
void stored_thread_maps_fill(const struct stored_thread_maps *maps, int64_t seq, struct row map,
			     struct arena *arena);
/* Turns the entry's id in a row of stats into its index. */
bool stored_thread_maps_renumber(const struct stored_thread_maps *maps, struct row stat, GError **error);
