/*
 * The units and entries of DWARF 2 to 5. libdw inflates every debug section when it opens a file and searches
 * a unit anew for each address; this reads only what a lookup needs. Damage makes things absent, never fatal.
 */
#pragma once

#include "formats/symbols/debug_forms.h"
#include "formats/symbols/range_index.h"
#include "formats/symbols/section.h"
#include "formats/util/arena.h"

enum debug_section {
	DEBUG_INFO,
	DEBUG_ABBREV,
	DEBUG_ARANGES,
	DEBUG_LINE,
	DEBUG_STR,
	DEBUG_LINE_STR,
	DEBUG_STR_OFFSETS,
	DEBUG_ADDR,
	DEBUG_RANGES,
	DEBUG_RNGLISTS,
	DEBUG_SECTION_COUNT,
};

struct debug_file {
	struct section *sections[DEBUG_SECTION_COUNT];
	bool big_endian;
	struct debug_file *shared; /* dwz's file, or NULL */
	GHashTable *units;	   /* by offset */
	GHashTable *abbreviations;
	GArray *unit_offsets; /* of the units walked so far, and of the next one */
	uint64_t work_left;
	struct arena arena;
};

/* The attributes that are kept. */
enum attribute {
	AT_NAME,
	AT_LINKAGE_NAME,
	AT_LOW_PC,
	AT_HIGH_PC,
	AT_RANGES,
	AT_ORIGIN, /* an abstract origin or a specification */
	AT_DECL_LINE,
	AT_CALL_FILE,
	AT_CALL_LINE,
	AT_LANGUAGE,
	AT_COMP_DIR,
	AT_STMT_LIST,
	AT_STR_OFFSETS_BASE,
	AT_ADDR_BASE,
	AT_RNGLISTS_BASE,
	AT_IGNORED,
};

struct entry {
	uint32_t tag; /* 0 ends a list of children */
	bool has_children;
	uint32_t present; /* a bit for each attribute */
	struct value values[AT_IGNORED + 1];
};

struct unit {
	struct debug_file *file;
	uint64_t offset;
	uint64_t entries_offset;
	uint64_t end_offset;
	struct encoding encoding;
	const struct abbreviations *abbreviations;
	struct entry root;
	struct unit_index *index; /* for the user of this module */
};

/* An entry's place. A NULL unit means none. */
struct reference {
	struct unit *unit;
	uint64_t offset;
};

/* Takes over the sections, any of which may be NULL. */
struct debug_file *debug_file_create(struct section *sections[DEBUG_SECTION_COUNT], bool big_endian);
void debug_file_destroy(struct debug_file *file);

/*
 * Counts work against a budget of several times the size of the sections. Entries can point at the same table
 * again and again, and this keeps them from taking quadratic time or memory.
 */
static inline bool debug_file_spend(struct debug_file *file, uint64_t work)
{
	file->work_left -= MIN(work, file->work_left);
	return file->work_left > 0;
}

/* A reader of at most `size` bytes. */
static inline struct reader debug_file_read(const struct debug_file *file, enum debug_section section,
					    uint64_t offset, uint64_t size)
{
	return reader_over(section_view(file->sections[section], offset, size), file->big_endian);
}

/* The extent of a table that starts with its length, as units and line programs do. */
struct table_extent {
	uint64_t body_offset;
	uint64_t end_offset;
	uint8_t offset_size;
};

bool debug_file_table_at(const struct debug_file *file, enum debug_section section, uint64_t offset,
			 struct table_extent *extent);
/* The unit that starts at `offset`, for the life of the file, or NULL. */
struct unit *debug_file_unit_at(struct debug_file *file, uint64_t offset);

/* Reads the next entry. With `code_only` it keeps attributes only of functions and inlined calls. */
bool unit_read_entry(const struct unit *unit, struct reader *reader, bool code_only, struct entry *entry);
bool reference_read(struct reference reference, struct entry *entry);

static inline bool entry_has(const struct entry *entry, enum attribute attribute)
{
	return entry->present & BIT(attribute);
}

static inline uint64_t entry_number(const struct entry *entry, enum attribute attribute)
{
	return entry_has(entry, attribute) ? entry->values[attribute].number : 0;
}

/* Both return NULL if there is no such text. */
const char *unit_string(const struct unit *unit, struct value value);
const char *entry_string(const struct unit *unit, const struct entry *entry, enum attribute attribute);

struct reference entry_origin(struct unit *unit, const struct entry *entry);
