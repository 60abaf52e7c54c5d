/* Brings over the stacks, labels and names that came with the input, as far as samples use them. */
#pragma once

#include "convert/resolve/binaries.h"

/* Pairs the stored mappings with the recording's binaries. It borrows its arguments. */
struct stored *stored_create(const struct profile *from, struct binaries *binaries, enum symbol_level level,
			     struct profile *to);
void stored_destroy(struct stored *stored);

/* These take ids in the stored profile, and give 0 for one that it lacks. */
uint32_t stored_stack(struct stored *stored, uint32_t id);
uint32_t stored_label_set(struct stored *stored, uint32_t id);

/* Gives the locations added since the last call the stored names of the same places in the same binaries. */
void stored_name_new_locations(struct stored *stored);
