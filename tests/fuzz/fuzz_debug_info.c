/* Reads the input as DWARF: each section in the order of enum debug_section, after a 16-bit length. */
#include "formats/symbols/debug_info.h"

static struct debug_file *open_sections(struct span input)
{
	struct reader reader = reader_over(input, false);
	struct section *sections[DEBUG_SECTION_COUNT];

	for (int i = 0; i < DEBUG_SECTION_COUNT; i++)
		sections[i] = section_over(read_bytes(&reader, read_uint(&reader, 2)));
	return debug_file_create(sections, false);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct span input = { data, size };
	struct symbol_table symbols = { 0 };
	struct demangler demangler = { 0 };
	struct debug_info *info =
		debug_info_create(open_sections(input), open_sections(input), &symbols, &demangler);
	auto_buffer frames = { 0 };

	/* where linkers put the code of a small position-independent program */
	for (uint64_t address = 0x1000; address < 0x2000; address += 7) {
		frames.size = 0;
		debug_info_find(info, address, &frames);
	}
	debug_info_destroy(info);
	demangler_deinit(&demangler);
	return 0;
}
