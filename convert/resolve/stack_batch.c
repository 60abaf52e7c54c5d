#include "convert/resolve/stack_batch.h"

#include "formats/util/slots.h"

G_STATIC_ASSERT(sizeof(struct profile_location) == 2 * sizeof(uint64_t));

struct memo {
	uint32_t stack;
	uint32_t leaf;
};

void stack_batch_deinit(struct stack_batch *batch)
{
	buffer_deinit(&batch->frames);
	buffer_deinit(&batch->entries);
}

void stack_batch_clear(struct stack_batch *batch)
{
	batch->frames.size = batch->entries.size = 0;
	batch->has_unknown_stacks = false;
}

void stack_interner_init(struct stack_interner *interner, struct profile *profile)
{
	*interner = (struct stack_interner){ .profile = profile,
					     .leaves = g_array_new(false, true, sizeof(struct leaf)),
					     .memos = g_array_new(false, true, sizeof(struct memo)) };
}

void stack_interner_deinit(struct stack_interner *interner)
{
	g_array_unref(interner->leaves);
	g_array_unref(interner->memos);
	buffer_deinit(&interner->locations);
	buffer_deinit(&interner->unknown_stacks);
	buffer_deinit(&interner->new_ids);
}

/* Gives the stacks of the entries that have frames and still no stack, in order. */
static const uint32_t *intern_stacks(struct stack_interner *interner, struct stack_entry *entries,
				     size_t count, const uint32_t *locations)
{
	const struct leaf *leaves = (const struct leaf *)interner->leaves->data;
	struct span *unknown =
		(struct span *)buffer_reserve(&interner->unknown_stacks, count * sizeof(*unknown));
	uint32_t *ids = (uint32_t *)buffer_reserve(&interner->new_ids, count * sizeof(*ids));
	size_t unknown_count = 0;

	for (struct stack_entry *entry = entries; entry < entries + count; locations += entry++->depth) {
		if (entry->depth == 1)
			entry->stack = leaves[*locations].lone_stack;
		if (entry->depth && !entry->stack)
			unknown[unknown_count++] = (struct span){ (const uint8_t *)locations,
								  entry->depth * sizeof(*locations) };
	}
	interner_add_spans(&interner->profile->stacks, unknown, unknown_count, ids);
	return ids;
}

void stack_interner_intern(struct stack_interner *interner, struct stack_batch *batch)
{
	size_t frame_count = batch->frames.size / sizeof(struct profile_location);
	size_t count = batch->entries.size / sizeof(struct stack_entry);
	struct stack_entry *entries = (struct stack_entry *)batch->entries.data;

	if (!batch->has_unknown_stacks)
		return;

	uint32_t *locations =
		(uint32_t *)buffer_reserve(&interner->locations, frame_count * sizeof(*locations));

	interner_add_pairs(&interner->profile->locations, batch->frames.data, frame_count, locations);

	struct leaf *leaves =
		(struct leaf *)array_reaching(interner->leaves, interner->profile->locations.count)->data;
	const uint32_t *new_stacks = intern_stacks(interner, entries, count, locations);

	for (struct stack_entry *entry = entries; entry < entries + count; locations += entry++->depth) {
		struct memo *memo = array_slot(interner->memos, struct memo, entry->memo);

		if (entry->depth)
			*memo = (struct memo){ entry->stack ?: *new_stacks++, *locations };
		else if (entry->stack)
			continue;
		entry->stack = memo->stack;
		leaves[memo->leaf].samples++;
		if (entry->depth == 1)
			leaves[memo->leaf].lone_stack = memo->stack;
	}
}

void stack_interner_count(struct stack_interner *interner, uint32_t stack)
{
	size_t depth;
	uint32_t location = profile_stack(interner->profile, stack, &depth)[0];

	array_slot(interner->leaves, struct leaf, location)->samples++;
}
