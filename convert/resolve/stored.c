#include "convert/resolve/stored.h"

#include "formats/profile/import.h"
#include "formats/util/text.h"

/* What a mapping and a binary must share, beside their path. Each way is tried in turn. */
enum pairing {
	BY_BUILD_ID,
	BY_RANGE,
	BY_PATH_ALONE,
	PAIRING_COUNT,
};

/* Those that share one key. They are paired only if there is one of each. */
struct candidates {
	size_t mapping_count;
	size_t binary_count;
	uint32_t mapping;
	struct binary *binary;
};

struct stored {
	struct profile_import import;
	struct binaries *binaries;
	enum symbol_level level;
	struct binary **binary_of_mapping; /* by stored id */
	uint32_t locations_seen;
};

static const struct profile_mapping *stored_mapping(const struct stored *stored, uint32_t id)
{
	return profile_mapping(stored->import.from, id);
}

/* perf.data holds only the first 20 bytes of an id. */
static struct span comparable_id(const struct stored *stored, uint32_t mapping)
{
	struct span hex = span_of_string(
		profile_string(stored->import.from, stored_mapping(stored, mapping)->build_id));

	hex.size = MIN(hex.size, 2 * BUILD_ID_MAX_BYTES);
	return hex;
}

static void adopt(struct stored *stored, struct binary *binary, uint32_t id)
{
	const struct profile_mapping *mapping = stored_mapping(stored, id);

	stored->binary_of_mapping[id] = binary;
	binary->stored_mapping = id;
	binary->start = mapping->start;
	binary->limit = mapping->limit;
	binary->file_offset = mapping->file_offset;
	binary->distrusted = mapping->flags & MAPPING_DISTRUSTED;
	binaries_set_build_id(stored->binaries, binary, comparable_id(stored, id));
}

static bool contradicts(const struct stored *stored, const struct binary *binary, uint32_t id)
{
	const struct profile_mapping *mapping = stored_mapping(stored, id);
	auto_arena arena = { 0 };

	if (binary->identity.build_id.size &&
	    !span_equal(text_to_hex(binary->identity.build_id, &arena), comparable_id(stored, id)))
		return true;
	/* Kernel code is known by its address, which means something else once the code has moved. */
	return binary_is_in_kernel(binary) &&
	       (binary->start != mapping->start || binary->file_offset != mapping->file_offset);
}

static struct candidates *candidates_of(GHashTable *table, enum pairing pairing, const char *path,
					struct span id, uint64_t start, uint64_t limit)
{
	char *key = pairing == BY_BUILD_ID ? g_strdup_printf("%.*s %s", (int)id.size, id.data, path)
		    : pairing == BY_RANGE  ? g_strdup_printf("%" PRIx64 "-%" PRIx64 " %s", start, limit, path)
					   : g_strdup(path);
	struct candidates *candidates = g_hash_table_lookup(table, key);

	if (candidates)
		g_free(key);
	else
		g_hash_table_insert(table, key, candidates = g_new0(struct candidates, 1));
	return candidates;
}

static void pair(struct stored *stored, enum pairing pairing)
{
	const struct profile *from = stored->import.from;
	g_autoptr(GHashTable) table = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	auto_arena arena = { 0 };
	GHashTableIter iterator;
	struct candidates *found;

	for (uint32_t id = 1; id <= from->mappings->len; id++) {
		const struct profile_mapping *mapping = stored_mapping(stored, id);

		if (stored->binary_of_mapping[id])
			continue;
		found = candidates_of(table, pairing, profile_string(from, mapping->path),
				      comparable_id(stored, id), mapping->start, mapping->limit);
		found->mapping = id;
		found->mapping_count++;
	}
	for (size_t i = 0; i < stored->binaries->all->len; i++) {
		struct binary *binary = g_ptr_array_index(stored->binaries->all, i);

		if (binary->stored_mapping || (pairing == BY_BUILD_ID && !binary->identity.build_id.size))
			continue;
		found = candidates_of(table, pairing, binary->shown_path,
				      text_to_hex(binary->identity.build_id, &arena), binary->start,
				      binary->limit);
		found->binary = binary;
		found->binary_count++;
	}
	g_hash_table_iter_init(&iterator, table);
	while (g_hash_table_iter_next(&iterator, NULL, (void **)&found))
		if (found->mapping_count == 1 && found->binary_count == 1 &&
		    !contradicts(stored, found->binary, found->mapping))
			adopt(stored, found->binary, found->mapping);
}

static uint32_t import_mapping(struct stored *stored, uint32_t id)
{
	if (!id)
		return 0;

	const struct profile_mapping *from = stored_mapping(stored, id);

	if (!stored->binary_of_mapping[id])
		adopt(stored,
		      binaries_add_unrecorded(stored->binaries,
					      profile_string(stored->import.from, from->path),
					      from->flags & MAPPING_KERNEL),
		      id);

	uint32_t mapping =
		binaries_mapping(stored->binaries, stored->binary_of_mapping[id], stored->import.to);
	struct profile_mapping *to = profile_mapping(stored->import.to, mapping);

	to->build_id = profile_import_string(&stored->import, from->build_id);
	to->flags |= from->flags & (MAPPING_DISTRUSTED | MAPPING_MAIN);
	return mapping;
}

static void import_names(struct stored *stored, uint32_t from, uint32_t to)
{
	if (stored->level != SYMBOLS_NONE && profile_frame_list_of(stored->import.from, from))
		profile_set_frame_list(
			stored->import.to, to,
			profile_import_frame_list(&stored->import,
						  profile_frame_list_of(stored->import.from, from)));
}

static uint32_t import_location(void *context, uint32_t id)
{
	struct stored *stored = context;
	const struct profile_location *from = profile_location(stored->import.from, id);
	uint32_t location =
		profile_add_location(stored->import.to, import_mapping(stored, from->mapping), from->address);

	import_names(stored, id, location);
	stored->locations_seen = stored->import.to->locations.count;
	return location;
}

struct stored *stored_create(const struct profile *from, struct binaries *binaries, enum symbol_level level,
			     struct profile *to)
{
	struct stored *stored = g_new0(struct stored, 1);

	profile_import_init(&stored->import, to, from);
	stored->import.without_lines = level != SYMBOLS_LINES;
	stored->binaries = binaries;
	stored->level = level;
	stored->binary_of_mapping = g_new0(struct binary *, from->mappings->len + 1);
	for (enum pairing pairing = 0; pairing < PAIRING_COUNT; pairing++)
		pair(stored, pairing);
	return stored;
}

void stored_destroy(struct stored *stored)
{
	if (!stored)
		return;
	profile_import_deinit(&stored->import);
	g_free(stored->binary_of_mapping);
	g_free(stored);
}

uint32_t stored_stack(struct stored *stored, uint32_t id)
{
	return id <= stored->import.from->stacks.count
		       ? profile_import_stack(&stored->import, id, import_location, stored)
		       : 0;
}

uint32_t stored_label_set(struct stored *stored, uint32_t id)
{
	return id <= stored->import.from->label_sets.count ? profile_import_label_set(&stored->import, id)
							   : 0;
}

void stored_name_new_locations(struct stored *stored)
{
	while (stored->locations_seen < stored->import.to->locations.count) {
		uint32_t id = ++stored->locations_seen;
		struct profile_location place = *profile_location(stored->import.to, id);

		if (!place.mapping || profile_frame_list_of(stored->import.to, id))
			continue;

		const struct binary *binary =
			g_ptr_array_index(stored->binaries->by_mapping, place.mapping - 1);

		if (!binary->stored_mapping)
			continue;
		place.mapping = binary->stored_mapping;
		import_mapping(stored, place.mapping);

		uint32_t same = interner_find(&stored->import.from->locations, &place, sizeof(place));

		if (same)
			import_names(stored, same, id);
	}
}
