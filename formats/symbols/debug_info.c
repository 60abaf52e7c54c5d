/* Finds the unit of an address, indexes its functions and inlined calls in one pass, and names them. */
#include "formats/symbols/debug_info.h"

#include <dwarf.h>

#include "formats/symbols/debug_lines.h"
#include "formats/symbols/debug_ranges.h"

enum {
	MAX_NESTING = 1024,
	MAX_ORIGINS = 8, /* followed from one entry; compilers make chains of three */
	MAX_QUALIFIERS = 32,
	MAX_QUALIFIED_BYTES = 64 << 10,
};

/* A function's body, or a call that was inlined into one. */
struct scope {
	uint64_t offset;
	const struct function *function; /* looked up on demand */
	uint32_t caller;		 /* 1 + the position of the scope that it was inlined into, or 0 */
	uint32_t call_file;
	uint32_t call_line;
};

struct function {
	const char *name;
	const char *system_name;
	uint32_t start_line;
};

struct unit_index {
	bool has_scopes;
	bool has_lines;
	struct buffer scopes;
	struct range_index code; /* Values are positions in `scopes`, where the inner follows the outer. */
	struct range_index
		containers;	   /* By entry offset: what follows the first byte of a namespace or class. */
	struct range_index bodies; /* By the offset of an origin; values are positions in `body_addresses`. */
	struct buffer body_addresses;
	struct line_table lines;
};

/* Units by address. Values are positions in `offsets`. */
struct unit_map {
	struct range_index ranges;
	GArray *offsets;
};

struct debug_info {
	struct debug_file *file;
	const struct symbol_table *symbols;
	struct demangler *demangler;
	struct unit_map listed;	  /* by .debug_aranges */
	struct unit_map unlisted; /* Its offsets are NULL until an address is not listed. */
	GPtrArray *indexes;
	GHashTable *functions; /* by the address of an origin's bytes */
	GStringChunk *texts;
	struct arena arena;
};

static void destroy_index(void *pointer)
{
	struct unit_index *index = pointer;

	buffer_deinit(&index->scopes);
	range_index_deinit(&index->code);
	range_index_deinit(&index->containers);
	range_index_deinit(&index->bodies);
	buffer_deinit(&index->body_addresses);
	line_table_deinit(&index->lines);
	g_free(index);
}

struct debug_info *debug_info_create(struct debug_file *file, struct debug_file *shared,
				     const struct symbol_table *symbols, struct demangler *demangler)
{
	struct debug_info *info = g_new(struct debug_info, 1);

	*info = (struct debug_info){
		.file = file,
		.symbols = symbols,
		.demangler = demangler,
		.listed.offsets = g_array_new(false, false, sizeof(uint64_t)),
		.indexes = g_ptr_array_new_with_free_func(destroy_index),
		.functions = g_hash_table_new(NULL, NULL),
		.texts = g_string_chunk_new(4096),
	};
	file->shared = shared;
	debug_file_add_unit_ranges(file, &info->listed.ranges, info->listed.offsets);
	range_index_finish(&info->listed.ranges);
	return info;
}

static void unit_map_deinit(struct unit_map *map)
{
	range_index_deinit(&map->ranges);
	g_clear_pointer(&map->offsets, g_array_unref);
}

void debug_info_destroy(struct debug_info *info)
{
	if (!info)
		return;
	unit_map_deinit(&info->listed);
	unit_map_deinit(&info->unlisted);
	g_ptr_array_unref(info->indexes);
	g_hash_table_unref(info->functions);
	g_string_chunk_free(info->texts);
	arena_deinit(&info->arena);
	debug_file_destroy(info->file->shared);
	debug_file_destroy(info->file);
	g_free(info);
}

static struct unit_index *index_of(struct debug_info *info, struct unit *unit)
{
	if (!unit->index) {
		unit->index = g_new0(struct unit_index, 1);
		g_ptr_array_add(info->indexes, unit->index);
	}
	return unit->index;
}

static struct line_table *lines_of(struct debug_info *info, struct unit *unit)
{
	struct unit_index *index = index_of(info, unit);

	if (!index->has_lines)
		line_table_read(&index->lines, unit);
	index->has_lines = true;
	return &index->lines;
}

/* Returns 1 + the position of the new scope, or 0 if the entry has no code. */
static uint32_t add_scope(struct unit *unit, const struct entry *entry, uint64_t offset, uint32_t caller)
{
	struct unit_index *index = unit->index;
	uint32_t position = index->scopes.size / sizeof(struct scope);
	size_t first_range = range_index_count(&index->code);
	struct scope scope = { offset, NULL, caller, entry_number(entry, AT_CALL_FILE),
			       entry_number(entry, AT_CALL_LINE) };

	if (!entry_add_ranges(unit, entry, &index->code, position))
		return 0;
	buffer_append(&index->scopes, &scope, sizeof(scope));
	if (!caller && entry_has(entry, AT_ORIGIN) && entry->values[AT_ORIGIN].form == DW_FORM_ref4) {
		uint64_t origin = entry_origin(unit, entry).offset;

		range_index_add(&index->bodies, origin, origin + 1,
				index->body_addresses.size / sizeof(uint64_t));
		buffer_append(&index->body_addresses, &range_index_items(&index->code)[first_range].start,
			      sizeof(uint64_t));
	}
	return position + 1;
}

static bool is_container(uint32_t tag)
{
	return tag == DW_TAG_namespace || tag == DW_TAG_class_type || tag == DW_TAG_structure_type ||
	       tag == DW_TAG_union_type || tag == DW_TAG_subprogram;
}

static void walk_entries(struct unit *unit, struct reader reader)
{
	struct range_index *containers = &unit->index->containers;
	struct {
		uint32_t scope, container; /* Both are 1 + a position, or 0. */
	} open[MAX_NESTING] = { 0 };
	size_t depth = 0;
	struct entry entry;

	while (reader.cursor.left && depth + 1 < MAX_NESTING) {
		uint64_t offset = unit->end_offset - reader.cursor.left;
		uint32_t scope = open[depth].scope;

		if (!unit_read_entry(unit, &reader, true, &entry))
			break;
		if (!entry.tag && open[depth].container)
			range_index_items(containers)[open[depth].container - 1].end = offset;
		if (!entry.tag && depth)
			depth--;
		if (entry.tag == DW_TAG_subprogram)
			scope = add_scope(unit, &entry, offset, 0);
		else if (entry.tag == DW_TAG_inlined_subroutine && scope)
			scope = add_scope(unit, &entry, offset, scope) ?: scope;
		if (!entry.has_children)
			continue;
		if (is_container(entry.tag))
			range_index_add(containers, offset + 1, offset + 1, 0);
		depth++;
		open[depth].scope = scope;
		open[depth].container = is_container(entry.tag) ? range_index_count(containers) : 0;
	}
}

static struct unit_index *scopes_of(struct debug_info *info, struct unit *unit)
{
	struct unit_index *index = index_of(info, unit);
	uint64_t size = unit->end_offset - unit->entries_offset;

	if (!index->has_scopes && debug_file_spend(unit->file, size)) {
		walk_entries(unit, debug_file_read(unit->file, DEBUG_INFO, unit->entries_offset, size));
		range_index_finish(&index->code);
		range_index_finish(&index->containers);
		range_index_finish(&index->bodies);
	}
	index->has_scopes = true;
	return index;
}

/* Follows origins to the first entry, gathering the nearest of each attribute. */
struct declaration {
	struct reference first;
	const char *name;
	const char *linkage_name;
	uint32_t line;
	uint32_t tag;
};

static struct declaration read_declaration(struct reference reference)
{
	struct declaration declaration = { 0 };
	struct entry entry;

	for (int step = 0; step < MAX_ORIGINS && reference_read(reference, &entry); step++) {
		declaration.first = reference;
		declaration.tag = entry.tag;
		declaration.name = declaration.name ?: entry_string(reference.unit, &entry, AT_NAME);
		declaration.linkage_name =
			declaration.linkage_name ?: entry_string(reference.unit, &entry, AT_LINKAGE_NAME);
		declaration.line = declaration.line ?: entry_number(&entry, AT_DECL_LINE);
		reference = entry_origin(reference.unit, &entry);
	}
	return declaration;
}

/* Spells a C++ name with its namespaces and classes, as near to the demangler's spelling as DWARF allows. */
static const char *qualify(struct debug_info *info, struct declaration declaration)
{
	g_autoptr(GString) name = g_string_new(declaration.name);

	for (int step = 0; step < MAX_QUALIFIERS && declaration.first.unit && name->len < MAX_QUALIFIED_BYTES;
	     step++) {
		struct unit *unit = declaration.first.unit;
		const struct range *container =
			range_index_find(&scopes_of(info, unit)->containers, declaration.first.offset);

		if (!container)
			break;
		declaration = read_declaration((struct reference){ unit, container->start - 1 });
		g_string_prepend(name, "::");
		g_string_prepend(name, declaration.name
					       ?: declaration.tag == DW_TAG_namespace
						  ? "(anonymous namespace)"
						  : "{unnamed type}");
	}
	return g_string_chunk_insert_const(info->texts, name->str);
}

/* The symbol of a function's out-of-line copy in the same unit, unless the linker merged it with another. */
static const char *symbol_of_body(struct debug_info *info, struct reference origin, const char *name)
{
	const struct unit_index *index = scopes_of(info, origin.unit);
	const struct range *body = range_index_find(&index->bodies, origin.offset);
	const char *symbol =
		body ? symbol_table_find(info->symbols,
					 ((const uint64_t *)index->body_addresses.data)[body->value],
					 info->demangler)
		     : NULL;
	g_autofree char *stem = symbol ? g_strndup(name, strcspn(name, "<")) : NULL;

	return symbol && symbol[0] == '_' && strstr(demangle(info->demangler, symbol), stem) ? symbol : NULL;
}

static bool is_c_plus_plus(const struct unit *unit)
{
	uint64_t language = entry_number(&unit->root, AT_LANGUAGE);

	return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
	       language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

static const struct function *read_function(struct debug_info *info, const struct unit *unit,
					    struct reference origin)
{
	struct declaration declaration = read_declaration(origin);
	struct function *function = arena_alloc(&info->arena, sizeof(*function));

	function->system_name = declaration.linkage_name ?: declaration.name ?: "";
	function->name = demangle(info->demangler, function->system_name);
	function->start_line = declaration.line;
	/* GCC leaves out the linkage names of C++ functions that are local to their unit. */
	if (declaration.name && !declaration.linkage_name && is_c_plus_plus(unit)) {
		const char *symbol = symbol_of_body(info, origin, declaration.name);

		function->name = symbol ? demangle(info->demangler, symbol) : qualify(info, declaration);
	}
	return function;
}

static const struct function *function_of(struct debug_info *info, struct unit *unit, struct scope *scope)
{
	struct reference origin = { unit, scope->offset };
	struct entry entry;

	if (scope->function)
		return scope->function;
	/* All inlined copies of a function share what their origin says. */
	if (scope->caller && reference_read(origin, &entry)) {
		struct reference shared = entry_origin(unit, &entry);

		origin = shared.unit ? shared : origin;
	}

	void *key = (void *)section_view(origin.unit->file->sections[DEBUG_INFO], origin.offset, 1).data;

	scope->function = g_hash_table_lookup(info->functions, key);
	if (!scope->function) {
		scope->function = read_function(info, unit, origin);
		g_hash_table_insert(info->functions, key, (void *)scope->function);
	}
	return scope->function;
}

static void map_unit(struct debug_info *info, struct unit *unit)
{
	struct unit_map *map = &info->unlisted;

	/* The units of `perf inject --jit` have nothing but a line table. */
	if (!entry_add_ranges(unit, &unit->root, &map->ranges, map->offsets->len) &&
	    !entry_has(&unit->root, AT_NAME) && unit->root.tag == DW_TAG_compile_unit) {
		const struct range_index *sequences = &lines_of(info, unit)->sequences;

		for (size_t i = 0; i < range_index_count(sequences); i++)
			range_index_add(&map->ranges, range_index_items(sequences)[i].start,
					range_index_items(sequences)[i].end, map->offsets->len);
	}
	g_array_append_val(map->offsets, unit->offset);
}

/* Clang, rustc and Go write no .debug_aranges, and a binary may mix their units with GCC's. */
static void map_unlisted_units(struct debug_info *info)
{
	g_autoptr(GHashTable) listed = g_hash_table_new(g_int64_hash, g_int64_equal);
	struct table_extent extent;

	for (guint i = 0; i < info->listed.offsets->len; i++)
		g_hash_table_add(listed, &g_array_index(info->listed.offsets, uint64_t, i));
	info->unlisted.offsets = g_array_new(false, false, sizeof(uint64_t));
	for (uint64_t at = 0; debug_file_table_at(info->file, DEBUG_INFO, at, &extent);
	     at = extent.end_offset) {
		struct unit *unit =
			g_hash_table_contains(listed, &at) ? NULL : debug_file_unit_at(info->file, at);

		if (unit)
			map_unit(info, unit);
	}
	range_index_finish(&info->unlisted.ranges);
}

static struct unit *unit_for(struct debug_info *info, uint64_t address)
{
	const struct unit_map *map = &info->listed;
	const struct range *range = range_index_find(&map->ranges, address);

	if (!range) {
		map = &info->unlisted;
		if (!map->offsets)
			map_unlisted_units(info);
		range = range_index_find(&map->ranges, address);
	}
	return range ? debug_file_unit_at(info->file, g_array_index(map->offsets, uint64_t, range->value))
		     : NULL;
}

void debug_info_find(struct debug_info *info, uint64_t address, struct buffer *frames)
{
	struct unit *unit = unit_for(info, address);

	if (!unit)
		return;

	struct line_table *lines = lines_of(info, unit);
	const struct line_row *row = line_table_find(lines, address);
	struct unit_index *index = scopes_of(info, unit);
	const struct range *innermost = range_index_find_highest(&index->code, address);
	struct symbol_frame frame = { .name = "",
				      .system_name = "",
				      .file = row ? line_table_path(lines, row->file, info->texts) : "",
				      .line = row ? row->line : 0 };

	if (!innermost)
		buffer_append(frames, &frame, sizeof(frame));
	for (uint32_t link = innermost ? innermost->value + 1 : 0; link;) {
		struct scope *scope = (struct scope *)index->scopes.data + link - 1;
		const struct function *function = function_of(info, unit, scope);

		frame.name = function->name;
		frame.system_name = function->system_name;
		frame.start_line = function->start_line;
		/* An inlined call has no name if dwz's file is missing. Its caller is still right. */
		if (*frame.name || !scope->caller)
			buffer_append(frames, &frame, sizeof(frame));
		link = scope->caller;
		frame.file = link ? line_table_path(lines, scope->call_file, info->texts) : "";
		frame.line = scope->call_line;
	}
}
