/* The inside of a symbol source, for the locator that makes one and the unwinder that reads its files. */
#pragma once

#include "formats/symbols/locator.h"

enum addressing {
	ADDRESSED_BY_OFFSET, /* The program headers turn a lookup address into a link-time one. */
	ADDRESSED_BY_BIAS,   /* `file_bias` does. */
};

struct symbol_source {
	const struct symbol_locator *locator;
	const char *gap_reason;
	struct demangler demangler;
	struct buffer frames; /* struct symbol_frame, of the last lookup */

	/* Symbols that come from no file, or that fill the file's gaps. */
	const struct symbol_table *table;
	uint64_t table_bias;

	struct elf_file *file; /* may be NULL */
	char *recorded_path;
	enum addressing addressing;
	uint64_t file_bias;

	/* The rest is loaded on demand. */
	bool has_sought_debug_file;
	bool has_read_symbols;
	bool is_stripped;
	bool has_read_stubs;
	bool has_sought_go_table;
	struct elf_file *debug_file;
	struct elf_file *shared_debug_file;
	struct elf_file *mini_debug_file;
	struct symbol_table symbols;
	struct symbol_table stubs;
	struct go_table *go_table;
	struct debug_info *debug_info;
	struct call_frames *call_frames;
};

/* Takes over the file. */
struct symbol_source *source_from_file(const struct symbol_locator *locator, struct elf_file *file,
				       const char *recorded_path, enum addressing addressing);
/* Borrows the table and the reason. `bias` is added to each lookup address. */
struct symbol_source *source_from_table(const struct symbol_locator *locator,
					const struct symbol_table *table, uint64_t bias,
					const char *gap_reason);
struct symbol_source *source_from_jit_map(const struct symbol_locator *locator, struct span text);
/* Offers a table for the addresses that the source's file cannot name. */
void source_add_table(struct symbol_source *source, const struct symbol_table *table, uint64_t bias);

/* The symbols of its file, by link-time address. */
const struct symbol_table *source_symbols(struct symbol_source *source);
/* The file that holds its DWARF, if any does: a separate one, or its own. */
const struct elf_file *source_debug_file(struct symbol_source *source);
/* From a lookup address to a link-time address of its file; false if it has no such address or no file. */
bool source_link_address(const struct symbol_source *source, uint64_t address, uint64_t *link_address);
