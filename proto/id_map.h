/* From the ids of one of a pprof profile's tables, which may be any numbers, to those of the model. */
#pragma once

#include "formats/util/interner.h"

struct id_map {
	struct interner file_ids;
	GArray *model_ids; /* uint32_t */
};

static inline void id_map_init(struct id_map *map)
{
	interner_init(&map->file_ids, sizeof(uint64_t));
	map->model_ids = g_array_new(false, false, sizeof(uint32_t));
}

static inline void id_map_deinit(struct id_map *map)
{
	interner_deinit(&map->file_ids);
	g_array_unref(map->model_ids);
}

static inline bool id_map_add(struct id_map *map, uint64_t file_id, uint32_t model_id, GError **error)
{
	if (file_id == 0 || interner_add(&map->file_ids, &file_id, sizeof(file_id)) <= map->model_ids->len)
		return fail_malformed(error, "id %" PRIu64 " is zero or used twice", file_id);
	g_array_append_val(map->model_ids, model_id);
	return true;
}

/* 0 if there is none. */
static inline uint32_t id_map_find(const struct id_map *map, uint64_t file_id)
{
	/* Most writers number a table from 1 in order, which saves hashing. */
	bool in_order = file_id - 1 < map->model_ids->len &&
			*(const uint64_t *)interner_key(&map->file_ids, file_id).data == file_id;
	uint32_t position = in_order ? file_id : interner_find_number(&map->file_ids, file_id);

	return position ? g_array_index(map->model_ids, uint32_t, position - 1) : 0;
}
