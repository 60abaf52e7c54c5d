#include "convert/resolve/stack_batch.h"

#include "formats/util/slots.h"

G_STATIC_ASSERT(sizeof(struct profile_location) == 2 * sizeof(uint64_t));

void stack_batch_deinit(struct stack_batch *batch)
{
	buffer_deinit(&batch->frames);
	buffer_deinit(&batch->depths);
	buffer_deinit(&batch->stacks);
}

void stack_batch_clear(struct stack_batch *batch)
{
	batch->frames.size = batch->depths.size = batch->stacks.size = 0;
}

void stack_interner_init(struct stack_interner *interner, struct profile *profile)
{
	*interner = (struct stack_interner){ .profile = profile,
					     .leaves = g_array_new(false, true, sizeof(struct leaf)) };
}

void stack_interner_deinit(struct stack_interner *interner)
{
	g_array_unref(interner->leaves);
	buffer_deinit(&interner->locations);
	buffer_deinit(&interner->unknown_stacks);
	buffer_deinit(&interner->new_ids);
}

/* Fills in the stacks that are 0, whose locations are listed in `unknown`. */
static void intern_unknown(struct stack_interner *interner, const struct span *unknown, size_t count,
			   uint32_t *stacks)
{
	uint32_t *ids = (uint32_t *)buffer_reserve(&interner->new_ids, count * sizeof(*ids));

	interner_add_spans(&interner->profile->stacks, unknown, count, ids);
	for (size_t i = 0; i < count; stacks++)
		if (!*stacks)
			*stacks = ids[i++];
}

void stack_interner_intern(struct stack_interner *interner, struct stack_batch *batch)
{
	size_t frame_count = batch->frames.size / sizeof(struct profile_location);
	size_t entry_count = batch->depths.size / sizeof(uint32_t);
	const uint32_t *depths = (const uint32_t *)batch->depths.data;
	uint32_t *stacks = (uint32_t *)batch->stacks.data;

	if (frame_count == 0)
		return;

	uint32_t *locations =
		(uint32_t *)buffer_reserve(&interner->locations, frame_count * sizeof(*locations));
	struct span *unknown =
		(struct span *)buffer_reserve(&interner->unknown_stacks, entry_count * sizeof(*unknown));
	size_t unknown_count = 0;

	interner_add_pairs(&interner->profile->locations, batch->frames.data, frame_count, locations);

	struct leaf *leaves =
		(struct leaf *)array_reaching(interner->leaves, interner->profile->locations.count)->data;

	for (size_t i = 0, first = 0; i < entry_count; first += depths[i++]) {
		if (depths[i] == 1)
			stacks[i] = leaves[locations[first]].lone_stack;
		if (depths[i])
			leaves[locations[first]].samples++;
		if (!stacks[i])
			unknown[unknown_count++] = (struct span){ (const uint8_t *)&locations[first],
								  depths[i] * sizeof(*locations) };
	}
	intern_unknown(interner, unknown, unknown_count, stacks);
	for (size_t i = 0, first = 0; i < entry_count; first += depths[i++])
		if (depths[i] == 1)
			leaves[locations[first]].lone_stack = stacks[i];
}

void stack_interner_count(struct stack_interner *interner, uint32_t stack)
{
	size_t depth;
	uint32_t location = profile_stack(interner->profile, stack, &depth)[0];

	array_slot(interner->leaves, struct leaf, location)->samples++;
}
