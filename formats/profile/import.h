/* Copies parts of one profile into another. Each call takes an id in `from` and gives the id in `to`. */
#pragma once

#include "formats/profile/profile.h"

struct profile_import {
	struct profile *to;
	const struct profile *from; /* It must not change meanwhile. */
	bool without_lines;	    /* keeps only the names of real functions */

	/* What has been copied, by its id in `from`. */
	uint32_t *strings;
	uint32_t *functions;
	uint32_t *frame_lists;
	uint32_t *label_sets;
	uint32_t *locations;
	uint32_t *stacks;
	struct buffer scratch;
};

void profile_import_init(struct profile_import *import, struct profile *to, const struct profile *from);
void profile_import_deinit(struct profile_import *import);

uint32_t profile_import_string(struct profile_import *import, uint32_t id);
uint32_t profile_import_frame_list(struct profile_import *import, uint32_t id);
uint32_t profile_import_label_set(struct profile_import *import, uint32_t id);

/* Which mappings are the same is for the caller to say. It is asked once about each location. */
typedef uint32_t location_importer(void *context, uint32_t id);
/* An empty stack gives 0. */
uint32_t profile_import_stack(struct profile_import *import, uint32_t id, location_importer *import_location,
			      void *context);
