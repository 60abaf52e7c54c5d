/* Joins what symbol tables, DWARF and Go's own table say about an address. */
#include "formats/symbols/source.h"

#include "formats/symbols/call_frames.h"
#include "formats/symbols/debug_info.h"
#include "formats/symbols/elf_symbols.h"
#include "formats/symbols/file_search.h"
#include "formats/symbols/go_binary.h"

static struct symbol_source *create(const struct symbol_locator *locator, const char *gap_reason)
{
	struct symbol_source *source = g_new0(struct symbol_source, 1);

	source->locator = locator;
	source->gap_reason = gap_reason;
	return source;
}

struct symbol_source *source_from_file(const struct symbol_locator *locator, struct elf_file *file,
				       const char *recorded_path, enum addressing addressing)
{
	struct symbol_source *source = create(locator, "no symbol covers these addresses");

	source->file = file;
	source->recorded_path = g_strdup(recorded_path);
	source->addressing = addressing;
	return source;
}

struct symbol_source *source_from_table(const struct symbol_locator *locator,
					const struct symbol_table *table, uint64_t bias,
					const char *gap_reason)
{
	struct symbol_source *source = create(locator, gap_reason);

	source_add_table(source, table, bias);
	return source;
}

struct symbol_source *source_from_jit_map(const struct symbol_locator *locator, struct span text)
{
	struct symbol_source *source = create(locator, "the JIT map lacks these addresses");

	jit_map_parse(text, &source->symbols);
	source_add_table(source, &source->symbols, 0);
	return source;
}

void source_add_table(struct symbol_source *source, const struct symbol_table *table, uint64_t bias)
{
	if (source->table)
		return;
	source->table = table;
	source->table_bias = bias;
}

void symbol_source_close(struct symbol_source *source)
{
	if (!source)
		return;
	call_frames_destroy(source->call_frames);
	debug_info_destroy(source->debug_info);
	go_table_destroy(source->go_table);
	symbol_table_deinit(&source->stubs);
	symbol_table_deinit(&source->symbols);
	elf_file_close(source->mini_debug_file);
	elf_file_close(source->shared_debug_file);
	elf_file_close(source->debug_file);
	elf_file_close(source->file);
	demangler_deinit(&source->demangler);
	buffer_deinit(&source->frames);
	g_free(source->recorded_path);
	g_free(source);
}

const struct elf_file *source_debug_file(struct symbol_source *source)
{
	if (!source->has_sought_debug_file && !elf_file_has_section(source->file, ".debug_info") &&
	    !elf_file_has_section(source->file, ".zdebug_info"))
		source->debug_file = search_debug_file(source->locator, source->file, source->recorded_path);
	source->has_sought_debug_file = true;
	return source->debug_file ?: source->file;
}

const struct symbol_table *source_symbols(struct symbol_source *source)
{
	struct symbol_table *symbols = &source->symbols;

	if (source->has_read_symbols)
		return symbols;
	source->has_read_symbols = true;
	if (!elf_symbols_add(source->file, SHT_SYMTAB, symbols) &&
	    !elf_symbols_add(source_debug_file(source), SHT_SYMTAB, symbols)) {
		source->mini_debug_file = elf_symbols_open_mini_debug_info(source->file);
		source->is_stripped = !elf_symbols_add(source->mini_debug_file, SHT_SYMTAB, symbols);
	}
	elf_symbols_add(source->file, SHT_DYNSYM, symbols);
	symbol_table_finish(symbols);
	return symbols;
}

bool source_link_address(const struct symbol_source *source, uint64_t address, uint64_t *link_address)
{
	if (source->file && source->addressing == ADDRESSED_BY_OFFSET)
		return elf_file_address_at(source->file, address, link_address);
	*link_address = address + source->file_bias;
	return source->file != NULL;
}

static const char *find_stub(struct symbol_source *source, uint64_t link_address)
{
	if (!source->has_read_stubs) {
		source->has_read_stubs = true;
		elf_symbols_add_stubs(source->file, &source->symbols, &source->stubs);
		symbol_table_finish(&source->stubs);
	}
	return symbol_table_find(&source->stubs, link_address, &source->demangler);
}

static struct debug_file *open_debug_sections(const struct elf_file *file)
{
	static const char *const kinds[DEBUG_SECTION_COUNT] = {
		[DEBUG_INFO] = "info",
		[DEBUG_ABBREV] = "abbrev",
		[DEBUG_ARANGES] = "aranges",
		[DEBUG_LINE] = "line",
		[DEBUG_STR] = "str",
		[DEBUG_LINE_STR] = "line_str",
		[DEBUG_STR_OFFSETS] = "str_offsets",
		[DEBUG_ADDR] = "addr",
		[DEBUG_RANGES] = "ranges",
		[DEBUG_RNGLISTS] = "rnglists",
	};
	struct section *sections[DEBUG_SECTION_COUNT];

	for (int i = 0; i < DEBUG_SECTION_COUNT; i++)
		sections[i] = elf_file_open_debug_section(file, kinds[i]);
	return debug_file_create(sections, elf_file_is_big_endian(file));
}

static struct debug_info *debug_info_of(struct symbol_source *source)
{
	if (!source->debug_info) {
		const struct elf_file *file = source_debug_file(source);
		struct elf_file *shared = source->shared_debug_file =
			search_shared_debug_file(source->locator, file);

		source->debug_info = debug_info_create(open_debug_sections(file),
						       shared ? open_debug_sections(shared) : NULL,
						       &source->symbols, &source->demangler);
	}
	return source->debug_info;
}

static struct go_table *go_table_of(struct symbol_source *source)
{
	if (!source->has_sought_go_table)
		source->go_table = go_binary_open_table(source->file);
	source->has_sought_go_table = true;
	return source->go_table;
}

/* Go's table says what its DWARF says, but is not compressed. Only before Go 1.20 does DWARF say more. */
static void find_frames(struct symbol_source *source, uint64_t link_address)
{
	struct go_table *go_table = go_table_of(source);

	if (go_table && go_table_has_start_lines(go_table))
		go_table_find(go_table, link_address, &source->frames);
	/* The DWARF of a kernel module would need relocating. */
	if (!source->frames.size && source->file->header.e_type != ET_REL)
		debug_info_find(debug_info_of(source), link_address, &source->frames);
	if (!source->frames.size && go_table)
		go_table_find(go_table, link_address, &source->frames);
}

/* Leaves the frames that the level asks for, and returns the name of the real function or NULL. */
static const char *look_in_file(struct symbol_source *source, uint64_t link_address)
{
	const char *name = symbol_table_find(source_symbols(source), link_address, &source->demangler);
	const char *stub = name ? NULL : find_stub(source, link_address);
	bool wants_lines = source->locator->options.level == SYMBOLS_LINES;

	if (stub || (name && !wants_lines))
		return name ?: stub;
	/* What a whole symbol table lacks is not worth inflating the DWARF for. */
	if (wants_lines || source->is_stripped)
		find_frames(source, link_address);
	if (!name && source->frames.size) {
		const struct symbol_frame *end =
			(const struct symbol_frame *)(source->frames.data + source->frames.size);

		name = *end[-1].system_name ? end[-1].system_name : NULL;
	}
	if (!wants_lines)
		source->frames.size = 0;
	return name;
}

size_t symbol_source_lookup(struct symbol_source *source, uint64_t address,
			    const struct symbol_frame **frames)
{
	const char *name = NULL;
	uint64_t link_address;

	source->frames.size = 0;
	if (source->locator->options.level == SYMBOLS_NONE)
		return 0;
	if (source_link_address(source, address, &link_address))
		name = look_in_file(source, link_address);
	if (!name && source->table)
		name = symbol_table_find(source->table, address + source->table_bias, &source->demangler);
	if (!name)
		return 0;
	if (!source->frames.size)
		buffer_append(&source->frames, &(struct symbol_frame){ .file = "" }, sizeof(**frames));

	struct symbol_frame *found = (struct symbol_frame *)source->frames.data;
	size_t count = source->frames.size / sizeof(*found);

	/* The real function is named as perf names it. */
	found[count - 1].system_name = name;
	found[count - 1].name = demangle(&source->demangler, name);
	*frames = found;
	return count;
}

struct span symbol_source_build_id(const struct symbol_source *source)
{
	return source->file ? source->file->build_id : (struct span){ 0 };
}

const char *symbol_source_gap_reason(const struct symbol_source *source)
{
	return source->is_stripped ? "stripped; install its debug symbols, or try --debuginfod"
				   : source->gap_reason;
}
