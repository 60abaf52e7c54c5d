/* What the parts of the locator share: the options, the facts, and the ways to find a file. */
#pragma once

#include <sys/utsname.h>

#include "formats/symbols/elf_file.h"
#include "formats/symbols/simpleperf.h"
#include "formats/symbols/symbol_lists.h"

/* In the order in which they are tried. */
enum kallsyms_origin {
	KALLSYMS_GIVEN,
	KALLSYMS_EMBEDDED,
	KALLSYMS_KCORE_DIR,
	KALLSYMS_CACHED, /* It reads ten times as fast as /proc/kallsyms. */
	KALLSYMS_RUNNING,
	KALLSYMS_ORIGIN_COUNT,
};

/* Loaded at most once, and then shared by the kernel and its modules. */
struct kallsyms_slot {
	struct kallsyms *symbols;
	GError *error;
	bool was_tried;
};

struct symbol_locator {
	struct symbol_options options; /* `buildid_dir` is never NULL. */
	struct recording_facts facts;
	struct arena copies;
	struct utsname host;
	struct embedded_symbols embedded;
	GMutex kallsyms_lock;
	struct kallsyms_slot kallsyms[KALLSYMS_ORIGIN_COUNT];
};

/* The ELF file of a user binary or a module: under --symfs, in place, in the cache or from a server. */
struct elf_file *locator_find_file(const struct symbol_locator *locator, const struct binary_identity *binary,
				   GError **error);

/* The two kinds of symbol_source_open() that kernel.c serves. */
struct symbol_source *kernel_open(struct symbol_locator *locator, const struct binary_identity *binary,
				  GError **error);
struct symbol_source *kernel_open_module(struct symbol_locator *locator, const struct binary_identity *binary,
					 GError **error);
