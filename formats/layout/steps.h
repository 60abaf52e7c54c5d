/* The inside of a plan, shared by the planner, the decoder and the encoder. */
#pragma once

#include "formats/layout/plan.h"

/* Where a condition or a length gets its number. */
struct operand {
	const struct field *field; /* NULL for a constant */
	uint64_t constant;
	uint16_t depth; /* how many rows outwards */
	uint16_t index;
};

struct step {
	const struct field *field;
	uint16_t index;	     /* of its cell; for a run, of the group's */
	uint16_t cell_count; /* its own, and a word's bits */
	uint8_t width;
	bool plain; /* an integer that is always there: most of a sample */
	uint8_t test_count;
	struct {
		struct operand subject;
		const struct condition *condition;
	} tests[2];
	struct operand argument;
	struct plan *rows;
};

struct plan {
	const struct layout *layout;
	bool big_endian;
	bool has_omissible;
	size_t min_bytes;
	size_t trailer_bytes;
	size_t trailer_step; /* the first; step_count if there is none */
	size_t step_count;
	struct step *steps;
	size_t excluded_count;
	uint16_t *excluded; /* stored fields that cannot be present */
};

/* A row being decoded or encoded, and those around it. */
struct scope {
	const struct value *cells;
	const struct scope *outer;
};

/* The number of a field, or the length of one that is not a number. False if it is absent. */
static inline bool operand_read(const struct operand *operand, const struct scope *scope, uint64_t *out)
{
	*out = operand->constant;
	if (!operand->field)
		return true;
	for (unsigned i = 0; i < operand->depth && scope->outer; i++)
		scope = scope->outer;

	const struct value *cell = &scope->cells[operand->index];

	if (!cell->present)
		return false;
	if (operand->field->kind == FIELD_GROUP)
		*out = cell->rows.count;
	else
		*out = operand->field->kind == FIELD_BYTES ? cell->bytes.size : cell->number;
	return true;
}

static inline bool condition_holds(const struct condition *condition, uint64_t subject)
{
	switch (condition->test) {
	case TEST_ANY_BIT:
		return subject & condition->operand;
	case TEST_NO_BIT:
		return !(subject & condition->operand);
	case TEST_EQUAL:
		return subject == condition->operand;
	case TEST_AT_LEAST:
		return subject >= condition->operand;
	default:
		return subject < condition->operand;
	}
}

static inline bool step_applies(const struct step *step, const struct scope *scope)
{
	for (unsigned i = 0; i < step->test_count; i++) {
		uint64_t subject;

		if (!operand_read(&step->tests[i].subject, scope, &subject) ||
		    !condition_holds(step->tests[i].condition, subject))
			return false;
	}
	return true;
}

/* The length that a counted field's argument dictates. A count below the bias gives one that nothing has. */
static inline uint64_t step_counted_length(const struct step *step, const struct scope *scope)
{
	uint64_t count;

	if (!operand_read(&step->argument, scope, &count))
		return 1;
	if (step->field->per_item)
		return count / step->field->per_item + (count % step->field->per_item != 0);
	return count - step->field->bias;
}

static inline unsigned bits_shift(const struct plan *plan, const struct field *word, const struct field *bits)
{
	if (plan->big_endian && word->flags & FIELD_MIRRORED)
		return 8 * word->width - bits->shift - bits->width;
	return bits->shift;
}

/* How many bytes perf gives to text of this length. */
static inline size_t text_stored_size(const struct field *field, size_t length)
{
	return field->extent == EXTENT_FIXED ? field->size : ROUND_UP(length + 1, field->align);
}

/* The zeros that follow `size` bytes of fields when there is no tail. */
static inline size_t tail_padding(const struct field *field, size_t size)
{
	return -size & (field->align - 1u);
}
