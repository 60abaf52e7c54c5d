/* The symbols of an ELF file. Tables borrow their names from the file, which must outlive them. */
#pragma once

#include "formats/symbols/elf_file.h"
#include "formats/symbols/symbol_table.h"

/*
 * Adds the symbols of the section of `type`, SHT_SYMTAB or SHT_DYNSYM, and returns whether there is one. Of a
 * kernel module it adds those in .text, by their offsets. A NULL file has no symbols.
 */
bool elf_symbols_add(const struct elf_file *file, uint32_t type, struct symbol_table *table);

/* Adds NAME@plt for the stubs of x86-64 and arm64. `functions` names the targets of indirect functions. */
void elf_symbols_add_stubs(const struct elf_file *file, const struct symbol_table *functions,
			   struct symbol_table *stubs);

/* Unpacks the MiniDebugInfo in .gnu_debugdata, or returns NULL. */
struct elf_file *elf_symbols_open_mini_debug_info(const struct elf_file *file);
