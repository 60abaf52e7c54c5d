/*
 * Stacks on their way into a profile. Interning them is mostly waiting for memory, so it pays to do many at
 * once, and on another thread than the one that reads the samples.
 */
#pragma once

#include "formats/profile/profile.h"

/*
 * An entry has frames, or a stack that is known already, or neither. One with frames may leave its stack in a
 * memo, for later ones with neither to recall. So batches must be interned in the order in which they were
 * filled.
 */
struct stack_entry {
	uint32_t depth;
	uint32_t memo; /* from 1, or 0 for none */
	uint32_t stack;
};

/* Zero-initialise it. */
struct stack_batch {
	struct buffer frames; /* struct profile_location: those of all entries, end to end */
	struct buffer entries;
	bool has_unknown_stacks;
};

void stack_batch_deinit(struct stack_batch *batch);
void stack_batch_clear(struct stack_batch *batch);

/* Its frames are the last ones appended. Gives its position. */
static inline uint32_t stack_batch_add(struct stack_batch *batch, struct stack_entry entry)
{
	*(struct stack_entry *)buffer_extend(&batch->entries, sizeof(entry)) = entry;
	batch->has_unknown_stacks |= !entry.stack;
	return batch->entries.size / sizeof(entry) - 1;
}

/* Once the batch is interned. */
static inline uint32_t stack_batch_stack(const struct stack_batch *batch, uint32_t position)
{
	return ((const struct stack_entry *)batch->entries.data)[position].stack;
}

/* What interning keeps from one batch to the next. */
struct stack_interner {
	struct profile *profile;
	GArray *leaves; /* struct leaf, by location id */
	GArray *memos;
	struct buffer locations;
	struct buffer unknown_stacks;
	struct buffer new_ids;
};

struct leaf {
	uint64_t samples;    /* whose stacks start at this location */
	uint32_t lone_stack; /* of just this location, or 0: it spares hashing where there are no chains */
};

void stack_interner_init(struct stack_interner *interner, struct profile *profile);
void stack_interner_deinit(struct stack_interner *interner);

/* Of the profile it touches only locations and stacks. If every stack is known it touches nothing at all. */
void stack_interner_intern(struct stack_interner *interner, struct stack_batch *batch);
/* Counts a sample whose stack did not come through a batch. */
void stack_interner_count(struct stack_interner *interner, uint32_t stack);
