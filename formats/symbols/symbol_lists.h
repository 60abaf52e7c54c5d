/* Symbols in text files: the kernel's kallsyms and a JIT compiler's perf-PID.map. Bad lines are skipped. */
#pragma once

#include "formats/symbols/symbol_table.h"

struct kallsyms {
	struct symbol_table kernel; /* empty if the addresses are hidden */
	GHashTable *modules;	    /* from the name without brackets to a struct symbol_table */
};

/* Neither parser keeps a reference to `text`. */
struct kallsyms *kallsyms_parse(struct span text);
void kallsyms_destroy(struct kallsyms *kallsyms);

/* Fills and finishes an empty table. */
void jit_map_parse(struct span text, struct symbol_table *table);
