/*
 * The content of an ELF section, of which only the parts that are asked for are read or inflated. It is
 * read, not mapped, so a file that shrinks gives missing bytes rather than SIGBUS.
 */
#pragma once

#include "formats/util/bytes.h"

enum section_compression {
	SECTION_PLAIN,
	SECTION_ZLIB,
	SECTION_ZSTD,
};

struct section_extent {
	int fd; /* borrowed */
	uint64_t file_offset;
	uint64_t stored_bytes;
	uint64_t size_bytes; /* once inflated */
	enum section_compression compression;
};

/* NULL is an empty section, which is also the result for one that claims an impossible size. */
struct section *section_create(const struct section_extent *extent);
/* Borrows bytes that are in memory already. */
struct section *section_over(struct span bytes);
void section_destroy(struct section *section);

typedef struct section Section;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Section, section_destroy)

uint64_t section_size(const struct section *section);
/* Lends up to `size` bytes for the life of the section: fewer at its end, and none if they are unreadable. */
struct span section_view(struct section *section, uint64_t offset, uint64_t size);
/* Lends the text at `offset`, or NULL if there is none or it has no terminator. */
const char *section_string(struct section *section, uint64_t offset);
