/* Values to bytes, by a plan. decode.c is its mirror. */
#include "formats/layout/steps.h"
#include "formats/util/text.h"

struct encoder {
	struct buffer *out;
	size_t start;
	struct span *payload;
	unsigned flags;
	bool big_endian;
	GError **error;
};

static bool encode_steps(struct encoder *encoder, const struct plan *plan, const struct value *cells,
			 const struct scope *outer);

static bool fail_unrecorded(const struct encoder *encoder, const struct field *field)
{
	return fail_malformed(encoder->error, "%s: is set, but this record has no such field", field->name);
}

static bool may_be_absent(const struct encoder *encoder, const struct field *field)
{
	if (field->flags & FIELD_RESERVED ||
	    (encoder->flags & ENCODE_DEFAULTS && !(field->flags & FIELD_ESSENTIAL)))
		return true;
	return fail_malformed(encoder->error, "%s: is not set, but this record needs it", field->name);
}

static inline bool fits(const struct field *field, uint64_t number)
{
	if (field->kind == FIELD_SINT)
		return (int64_t)number == sign_extend(number, field->width);
	if (field->kind == FIELD_ID && number == UINT64_MAX)
		return true;
	return number <= low_bits_mask(field->kind == FIELD_BITS ? field->width : 8 * field->width);
}

static bool number_to_store(const struct encoder *encoder, const struct field *field,
			    const struct value *cell, uint64_t *number)
{
	*number = cell->present ? cell->number : field->fallback;
	if (!cell->present)
		return may_be_absent(encoder, field);
	return fits(field, *number) || fail_malformed(encoder->error, "%s: %" PRId64 " is out of range",
						      field->name, (int64_t)*number);
}

static bool encode_number(struct encoder *encoder, const struct plan *plan, const struct step *step,
			  const struct value *cell)
{
	const struct field *field = step->field;
	uint64_t number = 0;

	if (field->kind != FIELD_WORD && !number_to_store(encoder, field, cell, &number))
		return false;
	for (size_t i = 1; i < step->cell_count; i++) {
		uint64_t bits;

		if (!number_to_store(encoder, &field[i], &cell[i], &bits))
			return false;
		number |= bits << bits_shift(plan, field, &field[i]);
	}
	buffer_append_uint(encoder->out, field->width, encoder->big_endian, number);
	return true;
}

static bool put_length(struct encoder *encoder, const struct field *field, size_t width, uint64_t length)
{
	if (length > low_bits_mask(8 * width))
		return fail(encoder->error, ERROR_LIMIT, "%s: is too long", field->name);
	buffer_append_uint(encoder->out, width, encoder->big_endian, length);
	return true;
}

/* The bytes that stand for a text, bytes or array field, and how many they take with their padding. */
struct content {
	struct span bytes;
	size_t stored_size;
};

static struct content text_content(const struct encoder *encoder, const struct field *field,
				   const struct value *cell)
{
	auto_arena scratch = { 0 };
	struct span text = cell->bytes;

	if (cell->original.data && (field->extent != EXTENT_FIXED || cell->original.size == field->size) &&
	    span_equal(text_make_valid(span_until_nul(cell->original), &scratch), text)) {
		if (!(encoder->flags & ENCODE_FRESH_PADDING))
			return (struct content){ cell->original, cell->original.size };
		text = span_until_nul(cell->original);
	}
	return (struct content){ text, text_stored_size(field, text.size) };
}

static struct content content_of(const struct encoder *encoder, const struct field *field,
				 const struct value *cell)
{
	static const struct value empty = { 0 };

	if (!cell->present)
		cell = &empty;
	if (field->kind == FIELD_TEXT)
		return text_content(encoder, field, cell);

	struct content content = { cell->bytes, cell->bytes.size };

	if (field->flags & FIELD_PADDED && encoder->flags & (ENCODE_FRESH_PADDING | ENCODE_DEFAULTS))
		content.stored_size +=
			-(encoder->out->size - encoder->start + field->size + cell->bytes.size) & 7;
	return content;
}

static uint64_t length_of(const struct encoder *encoder, const struct field *field, const struct value *cell)
{
	if (field->kind == FIELD_GROUP)
		return cell->present ? cell->rows.count : 0;
	return content_of(encoder, field, cell).stored_size / MAX(field->width, 1);
}

/* A count is the length of the first later field that names it and is there. */
static bool encode_count(struct encoder *encoder, const struct plan *plan, const struct step *count,
			 const struct scope *scope)
{
	for (const struct step *step = count + 1; step < plan->steps + plan->step_count; step++)
		if (step->argument.field == count->field && step_applies(step, scope))
			return put_length(encoder, step->field, count->width,
					  length_of(encoder, step->field, &scope->cells[step->index]) +
						  step->field->bias);
	return put_length(encoder, count->field, count->width, 0);
}

/* Whether the layout, rather than the value, decides the length; if so, gives it. */
static bool dictated_length(const struct plan *plan, const struct step *step, const struct scope *scope,
			    uint64_t *length)
{
	const struct field *field = step->field;

	*length = field->size;
	if (field->extent != EXTENT_COUNTED)
		return field->extent == EXTENT_FIXED;
	if (!step->argument.field || step->argument.field->kind != FIELD_COUNT) {
		*length = step_counted_length(step, scope);
		return true;
	}
	*length = 1;
	for (const struct step *earlier = plan->steps; earlier < step; earlier++)
		if (earlier->field == step->argument.field)
			return false;
	return true;
}

static bool encode_length(struct encoder *encoder, const struct plan *plan, const struct step *step,
			  const struct scope *scope, uint64_t length)
{
	const struct field *field = step->field;
	uint64_t expected;

	if (field->extent == EXTENT_PREFIXED)
		return put_length(encoder, field, field->size, length);
	if (dictated_length(plan, step, scope, &expected) && length != expected)
		return fail_malformed(encoder->error, "%s: has %" PRIu64 " items where %" PRIu64 " belong",
				      field->rows ? field->rows->name : field->name, length, expected);
	return true;
}

static bool encode_formed_text(struct encoder *encoder, const struct step *step, const struct scope *scope,
			       const struct value *cell)
{
	const struct field *field = step->field;
	struct span text = cell->present ? cell->bytes : (struct span){ 0 };
	uint8_t *stored = memset(buffer_extend(encoder->out, field->size), 0, field->size);
	auto_arena scratch = { 0 };
	uint64_t argument;

	operand_read(&step->argument, scope, &argument);
	if (cell->present && cell->original.size == field->size && !(encoder->flags & ENCODE_FRESH_PADDING) &&
	    span_equal(field->form->decode(cell->original, argument, &scratch), text)) {
		memcpy(stored, cell->original.data, field->size);
		return true;
	}
	return field->form->encode(text, argument, stored, encoder->error) ||
	       fail_within(encoder->error, "%s", field->name);
}

static bool encode_bytes(struct encoder *encoder, const struct plan *plan, const struct step *step,
			 const struct scope *scope, const struct value *cell)
{
	const struct field *field = step->field;
	size_t width = MAX(field->width, 1);
	uint64_t length;

	if (!cell->present && !may_be_absent(encoder, field))
		return false;
	if (field->form)
		return encode_formed_text(encoder, step, scope, cell);

	struct content content = content_of(encoder, field, cell);

	if (field->extent == EXTENT_PAYLOAD) {
		*encoder->payload = content.bytes;
		return true;
	}
	if (!cell->present && dictated_length(plan, step, scope, &length) && length <= UINT16_MAX)
		content.stored_size = length * width;
	if (field->kind == FIELD_TEXT && cell->present &&
	    span_until_nul(cell->bytes).size != cell->bytes.size)
		return fail_malformed(encoder->error, "%s: holds a NUL", field->name);
	if (content.bytes.size > content.stored_size)
		return fail_malformed(encoder->error, "%s: is longer than %zu bytes", field->name,
				      content.stored_size);
	if (content.stored_size & (width - 1))
		return fail_malformed(encoder->error, "%s: is not a whole number of %zu-byte items",
				      field->name, width);
	if (!encode_length(encoder, plan, step, scope, content.stored_size / width))
		return false;
	buffer_append(encoder->out, content.bytes.data, content.bytes.size);
	if (content.stored_size > content.bytes.size)
		buffer_append_zeros(encoder->out, content.stored_size - content.bytes.size);
	return true;
}

static bool encode_rows(struct encoder *encoder, const struct plan *rows, const struct scope *scope,
			const struct value *group)
{
	for (size_t i = 0; group->present && i < group->rows.count; i++)
		if (!encode_steps(encoder, rows, group->rows.cells + i * rows->layout->field_count, scope))
			return fail_within(encoder->error, "%s item %zu", rows->layout->name, i);
	return true;
}

static bool encode_step(struct encoder *encoder, const struct plan *plan, const struct step *step,
			const struct scope *scope, const struct value *cell)
{
	const struct field *field = step->field;

	switch (field->kind) {
	case FIELD_TEXT:
	case FIELD_BYTES:
	case FIELD_ARRAY:
		return encode_bytes(encoder, plan, step, scope, cell);
	case FIELD_TAIL:
		if (cell->present)
			buffer_append(encoder->out, cell->bytes.data, cell->bytes.size);
		else if (tail_padding(field, encoder->out->size - encoder->start))
			buffer_append_zeros(encoder->out,
					    tail_padding(field, encoder->out->size - encoder->start));
		return true;
	case FIELD_COUNT:
		return encode_count(encoder, plan, step, scope);
	case FIELD_GROUP:
		return encode_length(encoder, plan, step, scope, length_of(encoder, field, cell)) &&
		       encode_rows(encoder, step->rows, scope, cell);
	case FIELD_RUN:
		return encode_rows(encoder, step->rows, scope, cell);
	default:
		return encode_number(encoder, plan, step, cell);
	}
}

static bool cell_is_set(const struct field *field, const struct value *cell)
{
	return field_is_stored(field) && cell->present &&
	       (field->kind != FIELD_GROUP || cell->rows.count > 0);
}

/* The first field of the step that has a value, or NULL. */
static const struct field *first_set_field(const struct step *step, const struct value *cell)
{
	if (step->field->kind == FIELD_RUN) {
		const struct plan *rows = step->rows;

		for (size_t row = 0; cell->present && row < cell->rows.count; row++)
			for (size_t i = 0; i < rows->step_count; i++)
				if (cell->rows.cells[row * rows->layout->field_count + rows->steps[i].index]
					    .present)
					return rows->steps[i].field;
	}
	for (size_t i = 0; i < step->cell_count; i++)
		if (cell_is_set(&step->field[i], &cell[i]))
			return &step->field[i];
	return NULL;
}

static bool encode_steps(struct encoder *encoder, const struct plan *plan, const struct value *cells,
			 const struct scope *outer)
{
	const struct scope scope = { cells, outer };
	bool ended = false;

	for (size_t i = 0; i < plan->excluded_count; i++) {
		size_t index = plan->excluded[i];

		if (G_UNLIKELY(cells[index].present) &&
		    cell_is_set(&plan->layout->fields[index], &cells[index]))
			return fail_unrecorded(encoder, &plan->layout->fields[index]);
	}
	for (size_t i = 0; i < plan->step_count; i++) {
		const struct step *step = &plan->steps[i];
		const struct field *field = step->field;
		const struct value *cell = &cells[step->index];

		if (step->plain && !ended && cell->present && fits(field, cell->number)) {
			buffer_append_uint(encoder->out, step->width, encoder->big_endian, cell->number);
			continue;
		}

		bool applies = step_applies(step, &scope) &&
			       (!ended || field->kind == FIELD_TAIL || field->extent == EXTENT_PAYLOAD);

		if (applies && field->optional && !first_set_field(step, cell)) {
			ended = true;
		} else if (!applies) {
			if (first_set_field(step, cell))
				return fail_unrecorded(encoder, first_set_field(step, cell));
		} else if (field->flags & FIELD_OMISSIBLE && !cell->present &&
			   !(encoder->flags & ENCODE_DEFAULTS)) {
			continue;
		} else if (!encode_step(encoder, plan, step, &scope, cell)) {
			return false;
		}
	}
	return true;
}

bool plan_encode(const struct plan *plan, const struct value *cells, unsigned flags, struct buffer *body,
		 struct span *payload, GError **error)
{
	struct encoder encoder = { body, body->size, payload, flags, plan->big_endian, error };

	buffer_reserve(body, 0);
	return encode_steps(&encoder, plan, cells, NULL);
}
