/*
 * symbolize [OPTION...] BINARY: prints the frames of each link-time address on stdin, one line for each, as
 * "ADDRESS NAME SYSTEM_NAME FILE:LINE START_LINE" with tabs between. It lets tests compare with other tools.
 */
#include <stdio.h>

#include "formats/symbols/elf_file.h"
#include "formats/symbols/symbols.h"

static uint64_t offset_of(const struct elf_file *file, uint64_t address)
{
	GElf_Phdr segment;

	for (int i = 0; file && gelf_getphdr(file->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
			return address - segment.p_vaddr + segment.p_offset;
	return address;
}

static void print_frames(struct symbol_source *source, const struct elf_file *file)
{
	char line[64];

	while (fgets(line, sizeof(line), stdin)) {
		uint64_t address = g_ascii_strtoull(line, NULL, 16);
		const struct symbol_frame *frames;
		size_t count = symbol_source_lookup(source, offset_of(file, address), &frames);

		for (size_t i = 0; i < count; i++)
			printf("%" PRIx64 "\t%s\t%s\t%s:%u\t%u\n", address, frames[i].name,
			       frames[i].system_name, frames[i].file, frames[i].line, frames[i].start_line);
	}
}

int main(int argc, char **argv)
{
	g_autofree char *symfs = NULL;
	gboolean debuginfod = false;
	const GOptionEntry entries[] = {
		{ "symfs", 0, 0, G_OPTION_ARG_FILENAME, &symfs, "as in perfconv", "DIRECTORY" },
		{ "debuginfod", 0, 0, G_OPTION_ARG_NONE, &debuginfod, "as in perfconv", NULL },
		{ 0 },
	};
	g_autoptr(GOptionContext) context = g_option_context_new("BINARY");
	g_autoptr(GError) error = NULL;

	g_option_context_add_main_entries(context, entries, NULL);
	if (!g_option_context_parse(context, &argc, &argv, NULL) || argc != 2)
		return 2;

	struct symbol_options options = { .level = SYMBOLS_LINES,
					  .symfs = symfs ?: "/",
					  .debuginfod = debuginfod };
	g_autoptr(SymbolLocator) locator = symbol_locator_create(&options, &(struct recording_facts){ 0 });
	g_autofree char *path = g_canonicalize_filename(argv[1], NULL);
	g_autoptr(ElfFile) file = elf_file_open(path, NULL);
	struct binary_identity binary = { .path = path,
					  .build_id = file ? file->build_id : (struct span){ 0 } };
	g_autoptr(SymbolSource) source = symbol_source_open(locator, &binary, &error);

	if (!source) {
		g_printerr("symbolize: %s\n", error->message);
		return 1;
	}
	print_frames(source, file);
	return 0;
}
