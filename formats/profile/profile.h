/*
 * Resolved stacks, with everything in them stored once. Ids count from 1 in order of first use, and 0 is
 * none. The resolver fills one; a database stores it; a pprof profile is written from it or read into it.
 */
#pragma once

#include "formats/perf/recording.h"

#define MAX_STACK_DEPTH (1u << 16)

enum mapping_flag {
	MAPPING_HAS_FUNCTIONS = 1 << 0,
	MAPPING_HAS_LINES = 1 << 1,  /* with files and inlined calls */
	MAPPING_DISTRUSTED = 1 << 2, /* a file at its path cannot be taken for the one that ran */
	MAPPING_KERNEL = 1 << 3,
	MAPPING_MAIN = 1 << 4, /* a pprof input had it first */
};

/* One binary, however many processes mapped it. A location's file offset is address - start + file_offset. */
struct profile_mapping {
	uint32_t path;	   /* string id: as recorded, or as perf names it for the kernel: [kernel.kallsyms] */
	uint32_t build_id; /* string id: lowercase hex */
	uint64_t start;
	uint64_t limit;
	uint64_t file_offset;
	unsigned flags;
};

/* A return address has already been moved back into its call. */
struct profile_location {
	uint64_t address;
	uint64_t mapping; /* 0 if nothing was mapped there */
};

struct profile_function {
	uint32_t name; /* string ids */
	uint32_t system_name;
	uint32_t file;
	uint32_t start_line;
};

struct profile_frame {
	uint32_t function;
	uint32_t line; /* 0 if unknown */
	uint32_t column;
};

struct profile_label {
	uint32_t key;  /* string ids */
	uint32_t text; /* 0 for a number */
	uint64_t unit;
	int64_t number;
};

struct profile {
	struct interner strings;    /* valid UTF-8, each with its NUL */
	GArray *mappings;	    /* struct profile_mapping, by id - 1 */
	struct interner locations;  /* struct profile_location */
	struct interner stacks;	    /* arrays of uint32_t location ids, leaf first */
	struct interner label_sets; /* arrays of struct profile_label */

	/* Names. They are added after the stacks, and a location may have none. */
	struct interner functions; /* struct profile_function */
	/* Arrays of struct profile_frame: inlined calls first, the real function last. */
	struct interner frame_lists;
	GArray *location_frames; /* uint32_t frame list id, by location id - 1; may be short */

	struct buffer scratch;
};

struct profile *profile_create(void);
void profile_destroy(struct profile *profile);

typedef struct profile Profile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_destroy)

/* Makes the text valid UTF-8 first. The empty string is 0. */
uint32_t profile_add_string(struct profile *profile, struct span text);
/* Always adds a new one. */
uint32_t profile_add_mapping(struct profile *profile, struct profile_mapping mapping);
void profile_set_frame_list(struct profile *profile, uint32_t location, uint32_t frame_list);

static inline uint32_t profile_add_frame_list(struct profile *profile, const struct profile_frame *frames,
					      size_t count)
{
	return count ? interner_add(&profile->frame_lists, frames, count * sizeof(*frames)) : 0;
}

static inline void profile_set_frames(struct profile *profile, uint32_t location,
				      const struct profile_frame *frames, size_t count)
{
	profile_set_frame_list(profile, location, profile_add_frame_list(profile, frames, count));
}

static inline uint32_t profile_add_location(struct profile *profile, uint32_t mapping, uint64_t address)
{
	struct profile_location location = { address, mapping };

	return interner_add(&profile->locations, &location, sizeof(location));
}

static inline uint32_t profile_add_function(struct profile *profile, struct profile_function function)
{
	return interner_add(&profile->functions, &function, sizeof(function));
}

static inline uint32_t profile_add_stack(struct profile *profile, const uint32_t *locations, size_t count)
{
	return interner_add(&profile->stacks, locations, count * sizeof(*locations));
}

static inline uint32_t profile_add_label_set(struct profile *profile, const struct profile_label *labels,
					     size_t count)
{
	return count ? interner_add(&profile->label_sets, labels, count * sizeof(*labels)) : 0;
}

/* What these return is valid until something of its kind is added. */

static inline const char *profile_string(const struct profile *profile, uint32_t id)
{
	return id ? (const char *)interner_key(&profile->strings, id).data : "";
}

static inline struct profile_mapping *profile_mapping(const struct profile *profile, uint32_t id)
{
	return &g_array_index(profile->mappings, struct profile_mapping, id - 1);
}

static inline const struct profile_location *profile_location(const struct profile *profile, uint32_t id)
{
	return (const struct profile_location *)interner_key(&profile->locations, id).data;
}

static inline const struct profile_function *profile_function(const struct profile *profile, uint32_t id)
{
	return (const struct profile_function *)interner_key(&profile->functions, id).data;
}

static inline const void *profile_array(const struct interner *arrays, uint32_t id, size_t item_size,
					size_t *count)
{
	struct span bytes = id ? interner_key(arrays, id) : (struct span){ 0 };

	*count = bytes.size / item_size;
	return bytes.data;
}

static inline const uint32_t *profile_stack(const struct profile *profile, uint32_t id, size_t *count)
{
	return profile_array(&profile->stacks, id, sizeof(uint32_t), count);
}

static inline const struct profile_label *profile_label_set(const struct profile *profile, uint32_t id,
							    size_t *count)
{
	return profile_array(&profile->label_sets, id, sizeof(struct profile_label), count);
}

static inline uint32_t profile_frame_list_of(const struct profile *profile, uint32_t location)
{
	return location <= profile->location_frames->len
		       ? g_array_index(profile->location_frames, uint32_t, location - 1)
		       : 0;
}

static inline const struct profile_frame *profile_frames(const struct profile *profile, uint32_t location,
							 size_t *count)
{
	return profile_array(&profile->frame_lists, profile_frame_list_of(profile, location),
			     sizeof(struct profile_frame), count);
}

/* One sample as perf prints it. A SAMPLE record gives none, one, or one for each value of a grouped read. */
struct resolved_sample {
	const struct event *event;
	uint64_t period; /* the effective one */
	int32_t pid;	 /* -1 if not recorded; an off-CPU payload overrides the record's */
	int32_t tid;
	uint32_t comm; /* string id */
	uint32_t stack;
	uint32_t label_set; /* only labels that came with the input */
	uint32_t cgroup;    /* string id of its path, if that was recorded */
};
