/* Builds a sample's stack from its call chain, branch records or copy of the user stack. */
#pragma once

#include "convert/resolve/side_band.h"
#include "convert/resolve/stack_batch.h"
#include "convert/resolve/symbol_files.h"

/* What a stack is made from. An off-CPU payload may have replaced what the row says. */
struct stack_sample {
	const struct event *event;
	struct row row;
	struct moment moment;
	enum cpumode mode;
	int32_t pid;
	int32_t tid;
	bool has_ip;
	bool exact_ip;
	uint64_t ip;
	struct span chain; /* in the recording's byte order */
};

/* It borrows its arguments, and copies what it needs of the recording. */
struct stack_builder *stack_builder_create(const struct recording *recording, struct side_band *side_band,
					   struct symbol_files *files, struct profile *profile);
void stack_builder_destroy(struct stack_builder *builder);

/* Adds an entry for a stack of at least one frame to the batch, and gives its position. */
uint32_t stack_builder_build(struct stack_builder *builder, const struct stack_sample *sample,
			     struct stack_batch *batch);
/* Sums up the stacks that are incomplete. */
void stack_builder_report(const struct stack_builder *builder, struct diagnostics *diagnostics);
