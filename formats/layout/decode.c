/* Bytes to values, by a plan. encode.c is its mirror. */
#include "formats/layout/steps.h"
#include "formats/util/text.h"

struct decoder {
	struct cursor cursor;
	size_t body_size;
	struct span payload;
	struct arena *arena;
	bool omit; /* leave out omissible fields */
	GError **error;
};

static bool decode_steps(struct decoder *decoder, const struct plan *plan, size_t first, size_t end,
			 struct value *cells, const struct scope *outer);

static inline void set_integer(const struct field *field, uint64_t number, struct value *cell)
{
	if (field->kind == FIELD_SINT)
		number = sign_extend(number, field->width);
	else if (field->kind == FIELD_ID && number == low_bits_mask(8 * field->width))
		number = UINT64_MAX;
	cell->number = number;
	cell->present = number != 0 || !(field->flags & FIELD_RESERVED);
}

static bool decode_number(struct decoder *decoder, const struct plan *plan, const struct step *step,
			  struct value *cell)
{
	const struct field *field = step->field;
	uint64_t number;

	if (!cursor_uint(&decoder->cursor, field->width, &number, decoder->error))
		return false;
	set_integer(field, number, cell); /* A double shares the number's bits. */
	for (size_t i = 1; i < step->cell_count; i++)
		set_integer(&field[i],
			    number >> bits_shift(plan, field, &field[i]) & low_bits_mask(field[i].width),
			    &cell[i]);
	return true;
}

static bool decode_length(struct decoder *decoder, const struct step *step, const struct scope *scope,
			  uint64_t *length)
{
	const struct field *field = step->field;

	if (field->extent == EXTENT_PREFIXED)
		return cursor_uint(&decoder->cursor, field->size, length, decoder->error);
	if (field->extent == EXTENT_FIXED)
		*length = field->size;
	else if (field->extent == EXTENT_REST)
		*length = decoder->cursor.left / MAX(field->width, 1);
	else
		*length = step_counted_length(step, scope);
	return true;
}

/* Replaces the stored bytes in `cell` by their text, keeping them only if the text would not give them back.
 */
static void decode_text(struct decoder *decoder, const struct step *step, const struct scope *scope,
			struct value *cell)
{
	const struct field *field = step->field;
	struct span stored = cell->bytes;
	bool reproducible;

	if (field->form) {
		uint8_t *again = arena_alloc_zeroed(decoder->arena, stored.size);
		uint64_t argument;

		operand_read(&step->argument, scope, &argument);
		cell->bytes = field->form->decode(stored, argument, decoder->arena);
		reproducible = field->form->encode(cell->bytes, argument, again, NULL) &&
			       span_equal(stored, (struct span){ again, stored.size });
	} else {
		struct span text = span_until_nul(stored);

		cell->bytes = text_make_valid(text, decoder->arena);
		reproducible =
			cell->bytes.data == text.data && stored.size == text_stored_size(field, text.size) &&
			span_is_zero((struct span){ stored.data + text.size, stored.size - text.size });
	}
	cell->original = reproducible ? (struct span){ 0 } : stored;
}

static bool decode_bytes(struct decoder *decoder, const struct step *step, const struct scope *scope,
			 struct value *cell)
{
	const struct field *field = step->field;
	uint64_t length;

	if (!decode_length(decoder, step, scope, &length))
		return false;
	cell->present = true;
	if (field->extent == EXTENT_PAYLOAD) {
		cell->bytes = decoder->payload;
		return length == decoder->payload.size ||
		       fail_malformed(decoder->error, "has the wrong size");
	}
	if (!cursor_take_array(&decoder->cursor, length, MAX(field->width, 1), &cell->bytes, decoder->error))
		return false;
	if (field->kind == FIELD_TEXT)
		decode_text(decoder, step, scope, cell);
	return true;
}

static bool decode_tail(struct decoder *decoder, const struct field *field, struct value *cell)
{
	size_t padding = tail_padding(field, decoder->body_size - decoder->cursor.left);

	if (!cursor_take(&decoder->cursor, decoder->cursor.left, &cell->bytes, decoder->error))
		return false;
	cell->present = cell->bytes.size != padding || !span_is_zero(cell->bytes);
	return true;
}

static bool decode_rows(struct decoder *decoder, const struct plan *rows, const struct scope *scope,
			const struct value *group)
{
	for (size_t i = 0; i < group->rows.count; i++)
		if (!decode_steps(decoder, rows, 0, rows->step_count,
				  group->rows.cells + i * rows->layout->field_count, scope))
			return false;
	return true;
}

/* Rows of varying size that run to the end can only be counted by decoding them. */
static bool count_rows_to_end(const struct decoder *decoder, const struct plan *rows,
			      const struct scope *scope, uint64_t *count)
{
	struct decoder trial = *decoder;
	struct value one_row = { .rows = { row_create(rows->layout, decoder->arena).cells, 1 } };

	for (*count = 0; trial.cursor.left > 0; ++*count)
		if (!decode_rows(&trial, rows, scope, &one_row))
			return false;
	return true;
}

static bool decode_group(struct decoder *decoder, const struct step *step, const struct scope *scope,
			 struct value *cell)
{
	const struct plan *rows = step->rows;
	uint64_t count;

	if (step->field->extent == EXTENT_REST ? !count_rows_to_end(decoder, rows, scope, &count)
					       : !decode_length(decoder, step, scope, &count))
		return false;
	if (count > decoder->cursor.left / MAX(rows->min_bytes, 1) || count > MAX_GROUP_ROWS)
		return fail_malformed(decoder->error, "%" PRIu64 " items do not fit in %zu bytes", count,
				      decoder->cursor.left);
	/* A table cannot tell an empty group from an absent one, so leave that to the tail. */
	if (count == 0 && step->field->optional)
		return false;
	cell->present = true;
	cell->rows.count = count;
	cell->rows.cells =
		arena_alloc_zeroed(decoder->arena, count * rows->layout->field_count * sizeof(*cell));
	return decode_rows(decoder, rows, scope, cell);
}

static bool decode_step(struct decoder *decoder, const struct plan *plan, const struct step *step,
			const struct scope *scope, struct value *cell)
{
	switch (step->field->kind) {
	case FIELD_TEXT:
	case FIELD_BYTES:
	case FIELD_ARRAY:
		return decode_bytes(decoder, step, scope, cell);
	case FIELD_TAIL:
		return decode_tail(decoder, step->field, cell);
	case FIELD_GROUP:
		return decode_group(decoder, step, scope, cell);
	case FIELD_RUN:
		if (cell->rows.count * step->rows->min_bytes > decoder->cursor.left)
			return fail_malformed(decoder->error, "%zu items do not fit", cell->rows.count);
		return decode_rows(decoder, step->rows, scope, cell);
	default:
		return decode_number(decoder, plan, step, cell);
	}
}

/* Decodes the step if it fits, and otherwise consumes nothing. */
static bool try_step(struct decoder *decoder, const struct plan *plan, const struct step *step,
		     const struct scope *scope, struct value *cell)
{
	struct decoder trial = *decoder;

	trial.error = NULL;
	if (decoder->cursor.left < step->field->optional || !decode_step(&trial, plan, step, scope, cell))
		return false;
	decoder->cursor = trial.cursor;
	return true;
}

static bool decode_steps(struct decoder *decoder, const struct plan *plan, size_t first, size_t end,
			 struct value *cells, const struct scope *outer)
{
	const struct scope scope = { cells, outer };
	struct cursor *cursor = &decoder->cursor;
	bool ended = false;

	for (size_t i = first; i < end; i++) {
		const struct step *step = &plan->steps[i];
		const struct field *field = step->field;
		struct value *cell = &cells[step->index];

		if (step->plain && !ended && cursor->left >= step->width) {
			set_integer(field, load_uint(cursor->next, step->width, cursor->big_endian), cell);
			cursor->next += step->width;
			cursor->left -= step->width;
			continue;
		}

		bool applies = step_applies(step, &scope) &&
			       !(decoder->omit && field->flags & FIELD_OMISSIBLE) &&
			       (!ended || field->kind == FIELD_TAIL || field->extent == EXTENT_PAYLOAD);

		if (applies && field->optional) {
			applies = try_step(decoder, plan, step, &scope, cell);
			ended = !applies;
		} else if (applies && !decode_step(decoder, plan, step, &scope, cell)) {
			return fail_within(decoder->error, "%s", plan->layout->fields[step->index].name);
		}
		for (size_t absent = 0; !applies && absent < step->cell_count; absent++)
			cell[absent].present = false;
	}
	return true;
}

bool plan_decode(const struct plan *plan, struct span body, struct span payload, struct arena *arena,
		 struct value *cells, GError **error)
{
	if (body.size < plan->trailer_bytes)
		return fail_malformed(error, "too short for its sample_id trailer");

	struct span front = { body.data ? body.data : (const uint8_t *)"", body.size - plan->trailer_bytes };
	struct decoder decoder = {
		cursor_over(front, plan->big_endian), front.size, payload, arena, false, error
	};

	if (!decode_steps(&decoder, plan, 0, plan->trailer_step, cells, NULL)) {
		decoder = (struct decoder){
			cursor_over(front, plan->big_endian), front.size, payload, arena, true, NULL
		};
		if (!plan->has_omissible || !decode_steps(&decoder, plan, 0, plan->trailer_step, cells, NULL))
			return false;
		g_clear_error(error);
	}
	if (decoder.cursor.left > 0)
		return fail_malformed(error, "%zu bytes follow the last field", decoder.cursor.left);
	decoder.cursor.left = plan->trailer_bytes;
	return !plan->trailer_bytes ||
	       decode_steps(&decoder, plan, plan->trailer_step, plan->step_count, cells, NULL);
}
