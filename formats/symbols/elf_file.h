/* An open ELF file: its identity, its segments and its sections. */
#pragma once

#include <gelf.h>

#include "formats/symbols/range_index.h"
#include "formats/symbols/section.h"
#include "formats/util/input_file.h"

struct elf_file {
	struct input_file *input;
	char *path; /* NULL for an image from memory */
	Elf *elf;
	GElf_Ehdr header;
	struct span build_id; /* empty if it has none */
	GArray *segments;
};

struct elf_section {
	Elf_Scn *handle;
	GElf_Shdr header;
	const char *name;
};

/* The path may be untrusted. */
struct elf_file *elf_file_open(const char *path, GError **error);
/* Copies the image. */
struct elf_file *elf_file_from_image(struct span image, GError **error);
void elf_file_close(struct elf_file *file);

typedef struct elf_file ElfFile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ElfFile, elf_file_close)

static inline bool elf_file_is_big_endian(const struct elf_file *file)
{
	return file->header.e_ident[EI_DATA] == ELFDATA2MSB;
}

static inline size_t elf_file_address_size(const struct elf_file *file)
{
	return file->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
}

/* The link-time address of the byte at a file offset; false if that byte is not loaded. */
bool elf_file_address_at(const struct elf_file *file, uint64_t offset, uint64_t *address);

/* Steps through the sections, starting from a zeroed `section`. */
bool elf_file_next_section(const struct elf_file *file, struct elf_section *section);
/* Finds a section that has content in the file. A NULL file has none. */
bool elf_file_find_section(const struct elf_file *file, const char *name, struct elf_section *section);
bool elf_file_has_section(const struct elf_file *file, const char *name);

/* A whole section as it is stored, for the life of the file; empty if it is missing or unreadable. */
struct span elf_section_bytes(const struct elf_section *section);
struct span elf_file_section_bytes(const struct elf_file *file, const char *name);

/* For reading on demand, inflated if need be. Destroy the result, which may be NULL, before the file. */
struct section *elf_file_open_section(const struct elf_file *file, const struct elf_section *section);
/* The same for ".debug_KIND" or ".zdebug_KIND". */
struct section *elf_file_open_debug_section(const struct elf_file *file, const char *kind);

/* The GNU build id among `notes`, or an empty span. */
struct span elf_notes_build_id(struct span notes, bool big_endian);
