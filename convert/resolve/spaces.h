/* The address space of every process, and of the kernel, at every moment. */
#pragma once

#include "convert/resolve/binaries.h"
#include "convert/resolve/timeline.h"

/* One state of an address space. Equal numbers mean equal maps, also across processes. */
typedef uint32_t space_id;

#define SPACE_EMPTY ((space_id)0)

struct spaces {
	struct binaries *binaries;
	GArray *changes; /* until they are replayed */
	struct map_trees trees;
	struct timeline processes;
	struct timeline kernel; /* modules and KSYMBOLs, under task 0 */
};

void spaces_init(struct spaces *spaces, struct binaries *binaries);
void spaces_deinit(struct spaces *spaces);

/* Takes a decoded MMAP, MMAP2, FORK or KSYMBOL record. */
void spaces_add(struct spaces *spaces, const struct record *record, struct row row, struct moment moment);
/* Call it once, after the last record and before the first question. */
void spaces_finish(struct spaces *spaces);

/* The space in which code of this mode runs. Guests and the hypervisor have an empty one. */
space_id spaces_at(struct spaces *spaces, enum cpumode mode, int32_t pid, struct moment moment);
/* As map_trees_find(). */
struct map spaces_find(const struct spaces *spaces, space_id space, uint64_t address);
