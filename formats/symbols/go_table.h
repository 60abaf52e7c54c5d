/* Names, lines and inlined calls from the pclntab of Go 1.18 and later, which stripping leaves in place. */
#pragma once

#include "formats/symbols/section.h"
#include "formats/symbols/symbols.h"

/* What the runtime's module data says, and the bytes that it points to. */
struct go_layout {
	struct section *table; /* holds the pclntab */
	uint64_t table_offset;
	uint64_t text_address;
	struct section *function_data; /* holds "go:func.*", with the trees of inlined calls */
	uint64_t function_data_offset;
	bool big_endian;
};

enum {
	GO_MAGIC_1_18 = -16, /* as an int32_t at the start of the table */
	GO_MAGIC_1_20 = -15,
};

/* Takes over the sections, also when it returns NULL for a table that it does not know. */
struct go_table *go_table_create(struct go_layout layout);
void go_table_destroy(struct go_table *table);

/* Before Go 1.20 the table lacks them. */
bool go_table_has_start_lines(const struct go_table *table);

/* Appends a struct symbol_frame for each function at a link-time address, innermost first. */
void go_table_find(struct go_table *table, uint64_t address, struct buffer *frames);
