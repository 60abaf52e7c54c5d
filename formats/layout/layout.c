#include "formats/layout/layout.h"

int layout_find(const struct layout *layout, const char *name)
{
	for (size_t i = 0; i < layout->field_count; i++)
		if (layout->fields[i].name[0] == name[0] && strcmp(layout->fields[i].name, name) == 0)
			return (int)i;
	return -1;
}

static size_t index_of(struct row row, const char *name)
{
	int index = layout_find(row.layout, name);

	if (index < 0)
		g_error("%s has no field %s", row.layout->name, name);
	return index;
}

struct row row_create(const struct layout *layout, struct arena *arena)
{
	return (struct row){ layout, arena_alloc_zeroed(arena, layout->field_count * sizeof(struct value)) };
}

struct value *row_cell(struct row row, const char *name)
{
	return &row.cells[index_of(row, name)];
}

uint64_t row_number(struct row row, const char *name)
{
	const struct value *cell = row_cell(row, name);

	return cell->present ? cell->number : 0;
}

struct span row_bytes(struct row row, const char *name)
{
	const struct value *cell = row_cell(row, name);

	return cell->present && cell->bytes.data ? cell->bytes : span_of_string("");
}

char *row_dup_original_text(struct row row, const char *name)
{
	const struct value *cell = row_cell(row, name);
	struct span text = cell->present && cell->original.data ? cell->original : row_bytes(row, name);

	return g_strndup((const char *)text.data, text.size);
}

size_t row_group_size(struct row row, const char *name)
{
	const struct value *cell = row_cell(row, name);

	return cell->present ? cell->rows.count : 0;
}

struct row row_group_item(struct row row, const char *name, size_t position)
{
	size_t index = index_of(row, name);
	const struct layout *layout = row.layout->fields[index].rows;

	return (struct row){ layout, row.cells[index].rows.cells + position * layout->field_count };
}

void row_set_number(struct row row, const char *name, uint64_t number)
{
	*row_cell(row, name) = value_of_number(number);
}

void row_set_bytes(struct row row, const char *name, struct span bytes)
{
	*row_cell(row, name) = value_of_bytes(bytes);
}

void row_set_group(struct row row, const char *name, size_t count, struct arena *arena)
{
	size_t index = index_of(row, name);
	size_t row_bytes = row.layout->fields[index].rows->field_count * sizeof(struct value);

	row.cells[index] = (struct value){
		.present = true,
		.rows = { arena_alloc_zeroed(arena, count * row_bytes), count },
	};
}
