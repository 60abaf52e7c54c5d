/* Reads the input as a pclntab and as the trees of its inlined calls. */
#include "formats/symbols/go_table.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct span bytes = { data, size };
	struct go_table *table = go_table_create(
		(struct go_layout){ .table = section_over(bytes), .function_data = section_over(bytes) });
	auto_buffer frames = { 0 };

	for (uint64_t address = 0; table && address < 1024; address += 3) {
		frames.size = 0;
		go_table_find(table, address, &frames);
	}
	go_table_destroy(table);
	return 0;
}
