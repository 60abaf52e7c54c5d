/* Reads the input as an ELF file, names addresses in it, and unwinds from them over a stack of its own bytes.
 */
#include "formats/symbols/source.h"
#include "formats/symbols/unwind.h"

enum {
	X86_64_BP_SP_IP = 0x1c0
};

static bool find_code(void *source, uint64_t ip, struct code_place *place)
{
	*place = (struct code_place){ source, ip };
	return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct symbol_options options = { .level = SYMBOLS_LINES, .buildid_dir = "/nonexistent" };
	g_autoptr(SymbolLocator) locator = symbol_locator_create(&options, &(struct recording_facts){ 0 });
	struct elf_file *file = elf_file_from_image((struct span){ data, size }, NULL);

	if (!file)
		return 0;

	g_autoptr(SymbolSource) source =
		source_from_file(locator, file, "/nonexistent/file", ADDRESSED_BY_OFFSET);
	const struct unwinder *unwinder = unwinder_for("x86_64");

	for (uint64_t offset = 0; offset < MIN(size, 0x2000); offset += 23) {
		uint64_t registers[] = { 64, 0, offset };
		struct unwind_sample sample = {
			X86_64_BP_SP_IP, registers, { data, size }, find_code, source
		};
		const struct symbol_frame *frames;
		uint64_t addresses[16];

		symbol_source_lookup(source, offset, &frames);
		unwinder_unwind(unwinder, &sample, addresses, G_N_ELEMENTS(addresses));
	}
	return 0;
}
