/* Reads the input as kallsyms and as a JIT map, and looks up and demangles every symbol. */
#include "formats/symbols/symbol_lists.h"

static void look_up_all(const struct symbol_table *table)
{
	struct demangler demangler = { 0 };

	for (size_t i = 0; i < range_index_count(&table->ranges); i++)
		demangle(&demangler,
			 symbol_table_find(table, range_index_items(&table->ranges)[i].start, &demangler)
				 ?: "");
	demangler_deinit(&demangler);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct kallsyms *kallsyms = kallsyms_parse((struct span){ data, size });
	struct symbol_table jit_map = { 0 };

	look_up_all(&kallsyms->kernel);
	kallsyms_destroy(kallsyms);
	jit_map_parse((struct span){ data, size }, &jit_map);
	look_up_all(&jit_map);
	symbol_table_deinit(&jit_map);
	return 0;
}
