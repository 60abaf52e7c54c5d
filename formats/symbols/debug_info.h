/* Files, lines and inlined calls from DWARF. */
#pragma once

#include "formats/symbols/debug_entries.h"
#include "formats/symbols/symbol_table.h"
#include "formats/symbols/symbols.h"

/*
 * Takes over `file` and `shared` (dwz's file, or NULL). It borrows the binary's symbols and the demangler,
 * with which it gives an inlined function the name of its out-of-line copy.
 */
struct debug_info *debug_info_create(struct debug_file *file, struct debug_file *shared,
				     const struct symbol_table *symbols, struct demangler *demangler);
void debug_info_destroy(struct debug_info *info);

/*
 * Appends a struct symbol_frame for each function at a link-time address, innermost first. One that DWARF
 * does not name, such as assembly code, has the name "".
 */
void debug_info_find(struct debug_info *info, uint64_t address, struct buffer *frames);
