#include "formats/raw/registers.h"

const struct layout *register_set_layout(const struct register_set *set, struct arena *arena)
{
	struct layout *layout = arena_alloc(arena, sizeof(*layout));
	struct field *fields = arena_alloc(arena, set->column_count * sizeof(*fields));

	for (size_t i = 0; i < set->column_count; i++) {
		const struct register_column *column = &set->columns[i];

		fields[i] = (struct field){
			.name = column->name,
			.doc = column->doc,
			.kind = column->names ? FIELD_TEXT : FIELD_UINT,
		};
	}
	*layout = (struct layout){ set->name, set->doc, fields, set->column_count };
	return layout;
}

bool register_set_read(const struct register_set *set, const void *private, struct span payload,
		       struct value *words)
{
	memset(words, 0, set->word_count * sizeof(*words));
	return set->read_words(private, payload, words);
}

/* Takes a cleared cell. Filling it in place is twice as fast as copying a value that was just assembled. */
static void fill_cell(struct value *cell, const struct register_column *column, const struct value *words)
{
	if (!words[column->word].present || column->needs & ~words[WORD_DERIVED].number)
		return;

	uint64_t number = words[column->word].number >> column->shift & column->mask;

	cell->present = !column->names || column->names[number];
	if (!column->names)
		cell->number = number;
	else if (cell->present)
		cell->bytes = span_of_string(column->names[number]);
}

bool register_set_decode(const struct register_set *set, const void *private, struct span payload,
			 struct value *cells)
{
	struct value words[MAX_REGISTER_WORDS];

	if (!register_set_read(set, private, payload, words))
		return false;
	memset(cells, 0, set->column_count * sizeof(*cells));
	for (size_t i = 0; i < set->column_count; i++)
		fill_cell(&cells[i], &set->columns[i], words);
	return true;
}
