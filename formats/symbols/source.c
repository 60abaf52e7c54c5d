/* Joins what symbol tables, DWARF and Go's own table say about an address. */
#include "formats/symbols/source.h"

#include "formats/symbols/call_frames.h"
#include "formats/symbols/elf_symbols.h"
#include "formats/symbols/file_search.h"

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
		if (!elf_symbols_add(source->mini_debug_file, SHT_SYMTAB, symbols))
			source->gap_reason = "stripped; install its debug symbols, or try --debuginfod";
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

/* Leaves the frames that debugging information gives, and returns the symbol's name or NULL. */
static const char *look_in_file(struct symbol_source *source, uint64_t link_address)
{
	const char *name = symbol_table_find(source_symbols(source), link_address, &source->demangler);

	return name ?: find_stub(source, link_address);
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
	if (!source->frames.size)
		*(struct symbol_frame *)buffer_extend(&source->frames, sizeof(**frames)) =
			(struct symbol_frame){ .name = "", .system_name = "", .file = "" };

	size_t count = source->frames.size / sizeof(**frames);
	struct symbol_frame *outermost = (struct symbol_frame *)source->frames.data + count - 1;

	/* The real function is named as perf names it. */
	if (name) {
		outermost->system_name = name;
		outermost->name = demangle(&source->demangler, name);
	}
	*frames = (const struct symbol_frame *)source->frames.data;
	return *outermost->name ? count : 0;
}

struct span symbol_source_build_id(const struct symbol_source *source)
{
	return source->file ? source->file->build_id : (struct span){ 0 };
}

const char *symbol_source_gap_reason(const struct symbol_source *source)
{
	return source->gap_reason;
}
