#include "sql/profile_writer.h"

#include "formats/util/json_array.h"
#include "sql/inserter.h"

static void put_string(struct inserter *rows, const struct profile *profile, uint32_t id)
{
	if (id)
		inserter_text(rows, span_of_string(profile_string(profile, id)));
	else
		inserter_null(rows);
}

bool profile_write_stacks(sqlite3 *db, const struct profile *profile, GError **error)
{
	g_autoptr(Inserter) rows = inserter_create(db, "stacks", "id, location_id, caller_ids", 3);
	auto_buffer json = { 0 };

	for (uint32_t id = 1; id <= profile->stacks.count; id++) {
		size_t depth;
		const uint32_t *locations = profile_stack(profile, id, &depth);

		inserter_integer(rows, id);
		inserter_id(rows, depth ? locations[0] : 0);
		if (depth > 1) {
			json.size = 0;
			json_array_append(&json,
					  (struct span){ (const uint8_t *)(locations + 1),
							 (depth - 1) * sizeof(*locations) },
					  sizeof(*locations), G_BYTE_ORDER == G_BIG_ENDIAN);
			inserter_text(rows, buffer_span(&json));
		} else {
			inserter_null(rows);
		}
		if (!inserter_end_row(rows, error))
			return false;
	}
	return inserter_flush(rows, error);
}

static bool write_dsos(sqlite3 *db, const struct profile *profile, GError **error)
{
	g_autoptr(Inserter) rows =
		inserter_create(db, "dsos", "id, path, build_id, start, stop, file_offset, flags", 7);

	for (uint32_t id = 1; id <= profile->mappings->len; id++) {
		const struct profile_mapping *mapping = profile_mapping(profile, id);

		inserter_integer(rows, id);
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
static bool write_strings(sqlite3 *db, const struct profile *profile, const char *table, const char *columns,
			  GHashTable *ids, GError **error)
{
	g_autoptr(Inserter) rows = inserter_create(db, table, columns, 2);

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

static bool write_functions(sqlite3 *db, const struct profile *profile, GError **error)
{
	g_autoptr(Inserter) rows =
		inserter_create(db, "functions", "id, name, system_name, file_id, start_line", 5);
	g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);

	for (uint32_t id = 1; id <= profile->functions.count; id++) {
		const struct profile_function *function = profile_function(profile, id);

		inserter_integer(rows, id);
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
	       write_strings(db, profile, "source_files", "id, path", files, error);
}

/* Lists are stored end to end, so a frame's id is its place among all frames. */
static int64_t frame_id(const struct profile *profile, const struct profile_frame *frame)
{
	return frame - (const struct profile_frame *)profile->frame_lists.keys.data + 1;
}

static bool write_frames(sqlite3 *db, const struct profile *profile, GError **error)
{
	g_autoptr(Inserter) rows = inserter_create(db, "frames", "id, function_id, line, line_column", 4);
	const struct profile_frame *frames = (const struct profile_frame *)profile->frame_lists.keys.data;

	for (size_t i = 0; i < profile->frame_lists.keys.size / sizeof(*frames); i++) {
		inserter_integer(rows, frame_id(profile, &frames[i]));
		inserter_integer(rows, frames[i].function);
		inserter_id(rows, frames[i].line);
		inserter_id(rows, frames[i].column);
		if (!inserter_end_row(rows, error))
			return false;
	}
	return inserter_flush(rows, error);
}

static bool write_locations(sqlite3 *db, const struct profile *profile, GError **error)
{
	g_autoptr(Inserter) rows =
		inserter_create(db, "locations", "id, dso_id, address, frame_id, inline_depth", 5);

	for (uint32_t id = 1; id <= profile->locations.count; id++) {
		size_t count;
		const struct profile_frame *frames = profile_frames(profile, id, &count);

		inserter_integer(rows, id);
		inserter_id(rows, profile_location(profile, id)->mapping);
		inserter_integer(rows, profile_location(profile, id)->address);
		inserter_id(rows, count ? frame_id(profile, frames) : 0);
		inserter_integer(rows, count ? count - 1 : 0);
		if (!inserter_end_row(rows, error))
			return false;
	}
	return inserter_flush(rows, error);
}

static bool write_labels(sqlite3 *db, const struct profile *profile, GError **error)
{
	g_autoptr(Inserter) rows =
		inserter_create(db, "labels", "label_set_id, position, key, text, number, unit", 6);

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

bool profile_write_names(sqlite3 *db, const struct profile *profile, GHashTable *comms, GError **error)
{
	return write_dsos(db, profile, error) && write_functions(db, profile, error) &&
	       write_frames(db, profile, error) && write_locations(db, profile, error) &&
	       write_labels(db, profile, error) &&
	       write_strings(db, profile, "thread_names", "id, comm", comms, error);
}
