#include "sql/profile_writer.h"

#include "formats/util/json_array.h"
#include "formats/util/sorted.h"
#include "sql/inserter.h"

static void put_string(struct inserter *rows, const struct profile *profile, uint32_t id)
{
	if (id)
		inserter_text(rows, span_of_string(profile_string(profile, id)));
	else
		inserter_null(rows);
}

struct ranked {
	uint32_t location;
	uint32_t uses;
};

static inline uint64_t most_used_first(const void *item)
{
	return UINT32_MAX - ((const struct ranked *)item)->uses;
}

uint32_t *profile_rank_locations(const struct profile *profile)
{
	uint32_t count = profile->locations.count;
	uint32_t *uses = g_new0(uint32_t, count + (size_t)1);
	auto_buffer ranking = { 0 };
	auto_buffer spare = { 0 };

	for (uint32_t id = 1; id <= profile->stacks.count; id++) {
		size_t depth;
		const uint32_t *locations = profile_stack(profile, id, &depth);

		for (size_t i = 1; i < depth; i++)
			uses[locations[i]]++;
	}
	for (uint32_t id = 1; id <= count; id++)
		buffer_append(&ranking, &(struct ranked){ id, uses[id] }, sizeof(struct ranked));
	sort_by_key(&ranking, &spare, sizeof(struct ranked), most_used_first);

	uint32_t *rows = uses;

	for (uint32_t i = 0; i < count; i++)
		rows[((const struct ranked *)ranking.data)[i].location] = i + 1;
	return rows;
}

static bool write_stacks(sqlite3 *db, struct worker *thread, const struct profile *profile,
			 const uint32_t *location_rows, GError **error)
{
	g_autoptr(Inserter) rows = inserter_create(db, thread, "stacks", "id, location_id, caller_ids", 3);
	auto_buffer callers = { 0 };
	auto_buffer json = { 0 };

	for (uint32_t id = 1; id <= profile->stacks.count; id++) {
		size_t depth;
		const uint32_t *locations = profile_stack(profile, id, &depth);

		inserter_key(rows, id);
		inserter_id(rows, depth ? location_rows[locations[0]] : 0);
		if (depth > 1) {
			callers.size = json.size = 0;
			for (size_t i = 1; i < depth; i++)
				buffer_append_uint(&callers, sizeof(uint32_t), false,
						   location_rows[locations[i]]);
			json_array_append(&json, buffer_span(&callers), sizeof(uint32_t), false);
			inserter_text(rows, buffer_span(&json));
		} else {
			inserter_null(rows);
		}
		if (!inserter_end_row(rows, error))
			return false;
	}
	return inserter_flush(rows, error);
}

static bool write_dsos(sqlite3 *db, struct worker *thread, const struct profile *profile, GError **error)
{
	g_autoptr(Inserter) rows =
		inserter_create(db, thread, "dsos", "id, path, build_id, start, stop, file_offset, flags", 7);

	for (uint32_t id = 1; id <= profile->mappings->len; id++) {
		const struct profile_mapping *mapping = profile_mapping(profile, id);

		inserter_key(rows, id);
		put_string(rows, profile, mapping->path);
		put_string(rows, profile, mapping->build_id);
		inserter_integer(rows, mapping->start);
		inserter_integer(rows, mapping->limit);
		inserter_integer(rows, mapping->file_offset);
		inserter_integer(rows, mapping->flags);
		if (!inserter_end_row(rows, error))
			return false;
	}
	return inserter_flush(rows, error);
}

/* The rows keep the strings' ids, so their order does not follow the hash table's. */
static bool write_strings(sqlite3 *db, struct worker *thread, const struct profile *profile,
			  const char *table, const char *columns, GHashTable *ids, GError **error)
{
	g_autoptr(Inserter) rows = inserter_create(db, thread, table, columns, 2);

	for (uint32_t id = 1; id <= profile->strings.count; id++) {
		if (!g_hash_table_contains(ids, GUINT_TO_POINTER(id)))
			continue;
		inserter_integer(rows, id);
		put_string(rows, profile, id);
		if (!inserter_end_row(rows, error))
			return false;
	}
	return inserter_flush(rows, error);
}

static bool write_functions(sqlite3 *db, struct worker *thread, const struct profile *profile, GError **error)
{
	g_autoptr(Inserter) rows =
		inserter_create(db, thread, "functions", "id, name, system_name, file_id, start_line", 5);
	g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);

	for (uint32_t id = 1; id <= profile->functions.count; id++) {
		const struct profile_function *function = profile_function(profile, id);

		inserter_key(rows, id);
		inserter_text(rows, span_of_string(profile_string(profile, function->name)));
		if (function->system_name == function->name)
			inserter_null(rows);
		else
			inserter_text(rows, span_of_string(profile_string(profile, function->system_name)));
		inserter_id(rows, function->file);
		inserter_id(rows, function->start_line);
		g_hash_table_add(files, GUINT_TO_POINTER(function->file));
		if (!inserter_end_row(rows, error))
			return false;
	}
	return inserter_flush(rows, error) &&
	       write_strings(db, thread, profile, "source_files", "id, path", files, error);
}

/* Lists are stored end to end, so a frame's id is its place among all frames. */
static int64_t frame_id(const struct profile *profile, const struct profile_frame *frame)
{
	return frame - (const struct profile_frame *)profile->frame_lists.keys.data + 1;
}

static bool write_frames(sqlite3 *db, struct worker *thread, const struct profile *profile, GError **error)
{
	g_autoptr(Inserter) rows =
		inserter_create(db, thread, "frames", "id, function_id, line, line_column", 4);
	const struct profile_frame *frames = (const struct profile_frame *)profile->frame_lists.keys.data;

	for (size_t i = 0; i < profile->frame_lists.keys.size / sizeof(*frames); i++) {
		inserter_key(rows, frame_id(profile, &frames[i]));
		inserter_integer(rows, frames[i].function);
		inserter_id(rows, frames[i].line);
		inserter_id(rows, frames[i].column);
		if (!inserter_end_row(rows, error))
			return false;
	}
	return inserter_flush(rows, error);
}

static bool write_locations(sqlite3 *db, struct worker *thread, const struct profile *profile,
			    const uint32_t *location_rows, GError **error)
{
	g_autoptr(Inserter) rows =
		inserter_create(db, thread, "locations", "id, dso_id, address, frame_id, inline_depth", 5);
	g_autofree uint32_t *ids = g_new0(uint32_t, profile->locations.count + (size_t)1);

	for (uint32_t id = 1; id <= profile->locations.count; id++)
		ids[location_rows[id]] = id;
	for (uint32_t row = 1; row <= profile->locations.count; row++) {
		uint32_t id = ids[row];
		size_t count;
		const struct profile_frame *frames = profile_frames(profile, id, &count);

		inserter_key(rows, row);
		inserter_id(rows, profile_location(profile, id)->mapping);
		inserter_integer(rows, profile_location(profile, id)->address);
		inserter_id(rows, count ? frame_id(profile, frames) : 0);
		inserter_integer(rows, count ? count - 1 : 0);
		if (!inserter_end_row(rows, error))
			return false;
	}
	return inserter_flush(rows, error);
}

static bool write_labels(sqlite3 *db, struct worker *thread, const struct profile *profile, GError **error)
{
	g_autoptr(Inserter) rows =
		inserter_create(db, thread, "labels", "label_set_id, position, key, text, number, unit", 6);

	for (uint32_t id = 1; id <= profile->label_sets.count; id++) {
		size_t count;
		const struct profile_label *labels = profile_label_set(profile, id, &count);

		for (size_t i = 0; i < count; i++) {
			inserter_integer(rows, id);
			inserter_integer(rows, i);
			put_string(rows, profile, labels[i].key);
			put_string(rows, profile, labels[i].text);
			if (labels[i].text)
				inserter_null(rows);
			else
				inserter_integer(rows, labels[i].number);
			put_string(rows, profile, labels[i].unit);
			if (!inserter_end_row(rows, error))
				return false;
		}
	}
	return inserter_flush(rows, error);
}

bool profile_write(sqlite3 *db, struct worker *thread, const struct profile *profile,
		   const uint32_t *location_rows, GHashTable *comms, GError **error)
{
	return write_stacks(db, thread, profile, location_rows, error) &&
	       write_dsos(db, thread, profile, error) && write_functions(db, thread, profile, error) &&
	       write_frames(db, thread, profile, error) &&
	       write_locations(db, thread, profile, location_rows, error) &&
	       write_labels(db, thread, profile, error) &&
	       write_strings(db, thread, profile, "thread_names", "id, comm", comms, error);
}
