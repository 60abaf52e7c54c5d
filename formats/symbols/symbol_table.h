/* Names over address ranges, from any source. Once finished it is read-only, so threads may share it. */
#pragma once

#include "formats/symbols/demangle.h"
#include "formats/symbols/range_index.h"

/* In rising order of preference among aliases. */
enum symbol_binding {
	BINDING_WEAK,
	BINDING_LOCAL,
	BINDING_GLOBAL,
};

struct symbol {
	const char *name;
	enum symbol_binding binding;
	bool is_unsized; /* It reaches to the next symbol. */
};

/* Zero-initialise it. */
struct symbol_table {
	struct range_index ranges; /* Values are positions in `symbols`. */
	struct buffer symbols;
	struct arena names;
	bool latest_wins; /* for JIT code, where a later symbol replaces those that it overlaps */
};

void symbol_table_deinit(struct symbol_table *table);

/* Borrows the name. For an unsized symbol, `size` is the most that it may cover. */
void symbol_table_add(struct symbol_table *table, uint64_t start, uint64_t size, struct symbol symbol);
/* A copy of `name` that lasts as long as the table. */
const char *symbol_table_keep_name(struct symbol_table *table, struct span name);
/* Call it after adding and before finding. */
void symbol_table_finish(struct symbol_table *table);

/* Returns the system name or NULL. Among aliases it chooses as perf does, which takes their demangled names.
 */
const char *symbol_table_find(const struct symbol_table *table, uint64_t address,
			      struct demangler *demangler);
/* A linear search for the lowest symbol of this name. */
bool symbol_table_address_of(const struct symbol_table *table, const char *name, uint64_t *address);

static inline bool symbol_table_is_empty(const struct symbol_table *table)
{
	return table->symbols.size == 0;
}
