/*
 * symbolize [OPTION...] BINARY: prints the frames of each link-time address on stdin, one line for each, as
 * "ADDRESS NAME SYSTEM_NAME FILE:LINE START_LINE" with tabs between. With --unwind the addresses
 * are those of the stack that snapshot.c wrote. It lets tests compare with other tools.
 */
#include <stdio.h>

#include "formats/symbols/elf_file.h"
#include "formats/symbols/unwind.h"
#include "tests/programs/symbols/snapshot.h"

enum {
	MODULE_START = 0x10000 /* An object file is taken for a kernel module that is mapped here. */
};

struct binary {
	const struct elf_file *file;
	struct symbol_source *source;
};

static bool is_module(const struct elf_file *file)
{
	return file && file->header.e_type == ET_REL;
}

static bool find_code(void *context, uint64_t address, struct code_place *place)
{
	const struct binary *binary = context;
	GElf_Phdr segment;

	if (is_module(binary->file))
		*place = (struct code_place){ binary->source, MODULE_START + address };
	for (int i = 0; binary->file && gelf_getphdr(binary->file->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
			*place = (struct code_place){ binary->source,
						      address - segment.p_vaddr + segment.p_offset };
	return true;
}

static void print_frames(struct binary *binary, uint64_t address)
{
	struct code_place place = { 0 };
	const struct symbol_frame *frames;

	find_code(binary, address, &place);

	size_t count = place.source ? symbol_source_lookup(place.source, place.address, &frames) : 0;

	for (size_t i = 0; i < count; i++)
		printf("%" PRIx64 "\t%s\t%s\t%s:%u\t%u\n", address, frames[i].name, frames[i].system_name,
		       frames[i].file, frames[i].line, frames[i].start_line);
}

static bool print_stack(struct binary *binary, const char *arch)
{
	const struct unwinder *unwinder = unwinder_for(arch);
	g_autofree struct snapshot *snapshot = g_new(struct snapshot, 1);
	uint64_t addresses[64];

	if (!unwinder || fread(snapshot, sizeof(*snapshot), 1, stdin) != 1)
		return false;

	struct unwind_sample sample = { snapshot->register_mask,
					snapshot->registers,
					{ snapshot->stack, snapshot->stack_size },
					find_code,
					binary };
	size_t count = unwinder_unwind(unwinder, &sample, addresses, G_N_ELEMENTS(addresses));

	for (size_t i = 0; i < count; i++)
		print_frames(binary, addresses[i] - (i > 0));
	return true;
}

int main(int argc, char **argv)
{
	g_autofree char *symfs = NULL;
	g_autofree char *arch = NULL;
	gboolean debuginfod = false;
	const GOptionEntry entries[] = {
		{ "symfs", 0, 0, G_OPTION_ARG_FILENAME, &symfs, "as in perfconv", "DIRECTORY" },
		{ "debuginfod", 0, 0, G_OPTION_ARG_NONE, &debuginfod, "as in perfconv", NULL },
		{ "unwind", 0, 0, G_OPTION_ARG_STRING, &arch, "unwind a snapshot", "ARCH" },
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
	struct binary_identity identity = { .kind = is_module(file) ? BINARY_MODULE : BINARY_USER,
					    .map_start = MODULE_START,
					    .path = path,
					    .build_id = file ? file->build_id : (struct span){ 0 } };
	g_autoptr(SymbolSource) source = symbol_source_open(locator, &identity, &error);

	if (!source) {
		g_printerr("symbolize: %s\n", error->message);
		return 1;
	}

	struct binary binary = { file, source };

	if (arch)
		return !print_stack(&binary, arch);
	for (char line[64]; fgets(line, sizeof(line), stdin);)
		print_frames(&binary, g_ascii_strtoull(line, NULL, 16));
	return 0;
}
