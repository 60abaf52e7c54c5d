/* Finds Go's table in an ELF file, with or without symbols. */
#pragma once

#include "formats/symbols/elf_file.h"
#include "formats/symbols/go_table.h"

/* Returns NULL for any but a binary of Go 1.18 or later. Destroy the table before the file. */
struct go_table *go_binary_open_table(const struct elf_file *file);
