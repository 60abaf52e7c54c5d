/* Everything that a recording maps, each once however many processes map it, and what identifies it. */
#pragma once

#include "convert/resolve/map_trees.h"
#include "convert/resolve/moment.h"
#include "formats/profile/profile.h"
#include "formats/symbols/symbols.h"

#define KERNEL_PATH "[kernel.kallsyms]"

struct binary {
	struct binary_identity identity;
	const char *shown_path; /* valid UTF-8, as perf shows it */
	bool executable;
	bool is_ksymbol; /* one function, which has the name of its path */
	struct moment last_mapped;

	/* The range that its mapping gets, which covers all its maps. */
	uint64_t start;
	uint64_t limit;
	uint64_t file_offset;

	uint32_t mapping;	 /* in the profile; 0 until a sample needs it */
	uint32_t stored_mapping; /* in the source's stored profile, or 0 */
	bool distrusted;	 /* an earlier conversion could not use the file at its path */
};

struct binaries {
	GPtrArray *all;
	GPtrArray *by_mapping; /* by mapping id - 1 */
	struct map kernel;     /* with no binary if the recording lacks it */
	char *kernel_reference_symbol;

	struct interner keys;
	GPtrArray *by_key;
	GHashTable *listed_ids; /* path to hex build id; "" where the entries disagree */
	struct arena arena;
};

void binaries_init(struct binaries *binaries);
void binaries_deinit(struct binaries *binaries);

/*
 * Gives the map of an MMAP or MMAP2 record. False if it belongs in no address space: it is empty, a guest's
 * or the kernel itself.
 */
bool binaries_add_mmap(struct binaries *binaries, const struct record *record, struct row row,
		       struct moment moment, struct map *map);
/* The same for a KSYMBOL record. A removal gives a hole. */
bool binaries_add_ksymbol(struct binaries *binaries, struct row row, struct map *map);
/* Takes an entry of the BUILD_ID feature, or a HEADER_BUILD_ID record. */
void binaries_add_build_id(struct binaries *binaries, uint16_t misc, struct row row);
/* Call it after the last of those. `sample_time` is any sample's, or 0: what ran already was mapped by then.
 */
void binaries_finish(struct binaries *binaries, uint64_t sample_time);

/* For a stored mapping that no record describes. */
struct binary *binaries_add_unrecorded(struct binaries *binaries, const char *path, bool in_kernel);
/* Ignores text that is not hex. */
void binaries_set_build_id(struct binaries *binaries, struct binary *binary, struct span hex);

/* Adds the binary's mapping to the profile on first use. */
uint32_t binaries_mapping(struct binaries *binaries, struct binary *binary, struct profile *profile);

static inline bool binary_is_in_kernel(const struct binary *binary)
{
	return binary->identity.kind == BINARY_KERNEL || binary->identity.kind == BINARY_MODULE;
}

/* A binary's offsets are what symbol_source_lookup() takes. This turns them into its locations' addresses. */
static inline uint64_t binary_bias(const struct binary *binary)
{
	bool by_file_offset = binary->identity.kind == BINARY_USER || binary->identity.kind == BINARY_VDSO;

	return by_file_offset ? binary->start - binary->file_offset : 0;
}
