/* The line table of one DWARF unit. */
#pragma once

#include "formats/symbols/debug_entries.h"

/* Zero-initialise it. */
struct line_table {
	struct range_index sequences; /* Values are positions in `sequence_rows`. */
	struct buffer sequence_rows;
	struct buffer rows;
	struct buffer directories;
	struct buffer files;
};

struct line_row {
	uint64_t address;
	uint32_t file;
	uint32_t line;
};

/* A missing or damaged table leaves what was read before the fault. */
void line_table_read(struct line_table *table, const struct unit *unit);
void line_table_deinit(struct line_table *table);

/* Returns NULL if no row covers the address. */
const struct line_row *line_table_find(const struct line_table *table, uint64_t address);
/* The whole path of a file of the unit, or "". Equal paths in `paths` have one address. */
const char *line_table_path(struct line_table *table, uint64_t file, GStringChunk *paths);
