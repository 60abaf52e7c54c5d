/* The symbols that Android's simpleperf stores in a recording. */
#pragma once

#include "formats/symbols/symbol_table.h"
#include "formats/symbols/symbols.h"

/* Zero-initialise it. Adding is for one thread; finding is thread-safe. */
struct embedded_symbols {
	GPtrArray *files;
	GHashTable *by_path;
	GHashTable *by_id;
	struct buffer kallsyms; /* text */
	GMutex finishing;
};

void embedded_symbols_deinit(struct embedded_symbols *embedded);

bool embedded_symbols_add(struct embedded_symbols *embedded, enum embedded_kind kind, struct span bytes,
			  GError **error);

/* Returns the symbols of `binary`, or NULL. `bias` is what to add to a lookup address before searching them.
 */
const struct symbol_table *embedded_symbols_find(struct embedded_symbols *embedded,
						 const struct binary_identity *binary, uint64_t *bias);
