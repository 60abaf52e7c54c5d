#include "sql/profile_reader.h"

#include "formats/util/json_array.h"

struct loader {
	struct profile *profile;
	sqlite3_stmt *row;
	GArray *function_ids; /* uint32_t, by row id - 1 */
	GArray *frames;	      /* struct profile_frame, by row id - 1 */
	GArray *labels;	      /* of the set being read */
	struct arena scratch;
};

static uint64_t number_at(const struct loader *loader, int column)
{
	return sqlite3_column_int64(loader->row, column);
}

static uint32_t string_at(const struct loader *loader, int column)
{
	return profile_add_string(loader->profile, statement_bytes(loader->row, column));
}

/* Each of these takes one row, whose first column is its id, and is false if it does not fit the rows before.
 */

static bool take_dso(struct loader *loader)
{
	struct profile_mapping mapping = { .path = string_at(loader, 1) };

	mapping.build_id = string_at(loader, 2);
	mapping.start = number_at(loader, 3);
	mapping.limit = number_at(loader, 4);
	mapping.file_offset = number_at(loader, 5);
	mapping.flags = number_at(loader, 6);
	return profile_add_mapping(loader->profile, mapping) == number_at(loader, 0);
}

static bool take_function(struct loader *loader)
{
	struct profile_function function = { .name = string_at(loader, 1) };

	function.system_name = string_at(loader, 2);
	function.file = string_at(loader, 3);
	function.start_line = number_at(loader, 4);

	uint32_t id = profile_add_function(loader->profile, function);

	return g_array_append_val(loader->function_ids, id)->len == number_at(loader, 0);
}

static bool take_frame(struct loader *loader)
{
	uint64_t function = number_at(loader, 1) - 1;

	if (function >= loader->function_ids->len)
		return false;

	struct profile_frame frame = { g_array_index(loader->function_ids, uint32_t, function),
				       number_at(loader, 2), number_at(loader, 3) };

	return g_array_append_val(loader->frames, frame)->len == number_at(loader, 0);
}

static bool take_location(struct loader *loader)
{
	enum {
		MAX_INLINE_DEPTH = 1024
	};
	uint64_t mapping = number_at(loader, 1);
	uint64_t first = number_at(loader, 3);
	uint64_t depth = number_at(loader, 4);

	if (mapping > loader->profile->mappings->len || depth > MAX_INLINE_DEPTH ||
	    first > loader->frames->len || first + depth > loader->frames->len)
		return false;

	uint32_t id = profile_add_location(loader->profile, mapping, number_at(loader, 2));

	if (first)
		profile_set_frames(loader->profile, id,
				   &g_array_index(loader->frames, struct profile_frame, first - 1),
				   depth + 1);
	return id == number_at(loader, 0);
}

static bool take_stack(struct loader *loader)
{
	struct span json = statement_bytes(loader->row, 2);
	uint64_t leaf = number_at(loader, 1);
	struct span callers = span_of_string("");

	arena_reset(&loader->scratch);
	if (leaf > loader->profile->locations.count ||
	    (json.size && !json_array_parse(json, sizeof(uint32_t), G_BYTE_ORDER == G_BIG_ENDIAN,
					    &loader->scratch, &callers, NULL)))
		return false;

	uint32_t *locations = arena_alloc(&loader->scratch, sizeof(*locations) + callers.size);
	size_t depth = leaf ? 1 + callers.size / sizeof(*locations) : 0;

	locations[0] = leaf;
	memcpy(locations + 1, callers.data, callers.size);
	for (size_t i = 0; i < depth; i++)
		if (locations[i] - 1 >= loader->profile->locations.count)
			return false;
	return depth <= MAX_STACK_DEPTH &&
	       profile_add_stack(loader->profile, locations, depth) == number_at(loader, 0);
}

static bool take_label(struct loader *loader)
{
	struct profile_label label = { .key = string_at(loader, 1) };

	label.text = string_at(loader, 2);
	label.number = number_at(loader, 3);
	label.unit = string_at(loader, 4);
	g_array_append_val(loader->labels, label);
	if (!number_at(loader, 5))
		return true;

	uint32_t id = profile_add_label_set(loader->profile, (struct profile_label *)loader->labels->data,
					    loader->labels->len);

	g_array_set_size(loader->labels, 0);
	return id == number_at(loader, 0);
}

static const struct {
	const char *table;
	const char *query;
	bool (*take)(struct loader *loader);
} parts[] = {
	{ "dsos", "SELECT id, path, build_id, start, stop, file_offset, flags FROM dsos ORDER BY id",
	  take_dso },
	{ "functions",
	  "SELECT f.id, name, coalesce(system_name, name), path, start_line FROM functions f"
	  " LEFT JOIN source_files s ON s.id = file_id ORDER BY f.id",
	  take_function },
	{ "frames", "SELECT id, function_id, line, line_column FROM frames ORDER BY id", take_frame },
	{ "locations", "SELECT id, dso_id, address, frame_id, inline_depth FROM locations ORDER BY id",
	  take_location },
	{ "labels",
	  "SELECT label_set_id, key, text, number, unit, lead(label_set_id) OVER (ORDER BY label_set_id, position)"
	  " IS NOT label_set_id FROM labels ORDER BY label_set_id, position",
	  take_label },
	{ "stacks", "SELECT id, location_id, caller_ids FROM stacks ORDER BY id", take_stack },
};

static bool load_parts(sqlite3 *db, struct loader *loader, size_t part_count, GError **error)
{
	for (size_t i = 0; i < part_count; i++) {
		g_autoptr(Statement) rows = database_prepare(db, error, "%s", parts[i].query);

		loader->row = rows;
		while (rows && statement_step(rows, error))
			if (!parts[i].take(loader))
				return fail_malformed(error,
						      "%s: row with id %" PRId64
						      ": this derived table has been damaged",
						      parts[i].table, number_at(loader, 0));
		if (*error)
			return fail_within(error, "%s", parts[i].table);
	}
	return true;
}

struct profile *profile_read(sqlite3 *db, bool with_stacks, GError **error)
{
	g_autoptr(Profile) profile = profile_create();
	g_autoptr(GArray) function_ids = g_array_new(false, false, sizeof(uint32_t));
	g_autoptr(GArray) frames = g_array_new(false, false, sizeof(struct profile_frame));
	g_autoptr(GArray) labels = g_array_new(false, false, sizeof(struct profile_label));
	struct loader loader = {
		.profile = profile, .function_ids = function_ids, .frames = frames, .labels = labels
	};
	bool loaded = load_parts(db, &loader, G_N_ELEMENTS(parts) - !with_stacks, error);

	arena_deinit(&loader.scratch);
	return loaded ? g_steal_pointer(&profile) : NULL;
}
