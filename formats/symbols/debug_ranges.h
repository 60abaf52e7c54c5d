/* The addresses that DWARF entries and units cover. */
#pragma once

#include "formats/symbols/debug_entries.h"

/* Linkers put the code that they discard at address 0 or 1, or at the highest address, where ranges wrap. */
static inline bool is_live_code(uint64_t start, uint64_t end)
{
	return start > 1 && start < end;
}

/* Adds the entry's ranges to `index`, each with `value`, and returns whether it has any. */
bool entry_add_ranges(const struct unit *unit, const struct entry *entry, struct range_index *index,
		      uint32_t value);

/* Adds the ranges in .debug_aranges. Their values are positions in `unit_offsets`, to which it appends. */
void debug_file_add_unit_ranges(const struct debug_file *file, struct range_index *index,
				GArray *unit_offsets);
