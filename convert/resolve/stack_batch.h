/*
 * Stacks on their way into a profile. Interning them is mostly waiting for memory, so it pays to do many at
 * once, and on another thread than the one that reads the samples.
 */
#pragma once

#include "formats/profile/profile.h"

/* Zero-initialise it. */
struct stack_batch {
	struct buffer frames; /* struct profile_location: those of all entries, end to end */
	struct buffer depths; /* uint32_t for each entry; 0 if its stack is known already */
	struct buffer stacks; /* uint32_t stack id for each entry */
};

void stack_batch_deinit(struct stack_batch *batch);
void stack_batch_clear(struct stack_batch *batch);

/* Ends an entry, which has either the last `depth` frames or a known stack. Gives its position. */
static inline uint32_t stack_batch_add(struct stack_batch *batch, uint32_t depth, uint32_t known_stack)
{
	buffer_append(&batch->depths, &depth, sizeof(depth));
	buffer_append(&batch->stacks, &known_stack, sizeof(known_stack));
	return batch->stacks.size / sizeof(known_stack) - 1;
}

/* Once the batch is interned. */
static inline uint32_t stack_batch_stack(const struct stack_batch *batch, uint32_t position)
{
	return ((const uint32_t *)batch->stacks.data)[position];
}

/* What interning keeps from one batch to the next. */
struct stack_interner {
	struct profile *profile;
	GArray *leaves; /* struct leaf, by location id */
	struct buffer locations;
	struct buffer unknown_stacks;
	struct buffer new_ids;
};

struct leaf {
	uint64_t samples;    /* whose stacks start at this location */
	uint32_t lone_stack; /* that has just this location, or 0. It spares hashing where no chains were
				recorded */
};

void stack_interner_init(struct stack_interner *interner, struct profile *profile);
void stack_interner_deinit(struct stack_interner *interner);

/* Of the profile it touches only locations and stacks. If every stack is known it touches nothing at all. */
void stack_interner_intern(struct stack_interner *interner, struct stack_batch *batch);
/* Counts a sample whose stack did not come through a batch. */
void stack_interner_count(struct stack_interner *interner, uint32_t stack);
