#include "formats/raw/tracepoint_text.h"

#include "formats/util/text.h"

static struct span between(const uint8_t *start, const uint8_t *end)
{
	return (struct span){ start, end - start };
}

static struct span trim(struct span text)
{
	while (text.size && g_ascii_isspace(text.data[text.size - 1]))
		text.size--;
	while (text.size && g_ascii_isspace(text.data[0]))
		text = (struct span){ text.data + 1, text.size - 1 };
	return text;
}

/* If the text starts with the prefix, removes that and the space after it. */
static bool skip(struct span *text, const char *prefix)
{
	size_t size = strlen(prefix);

	if (text->size < size || memcmp(text->data, prefix, size) != 0)
		return false;
	*text = trim(between(text->data + size, text->data + text->size));
	return true;
}

/* Takes the label and a decimal number up to `limit`, which must be below UINT64_MAX / 10. */
static bool take_number(struct span *text, const char *label, uint64_t limit, uint64_t *number)
{
	size_t digits = 0;

	if (!skip(text, label))
		return false;
	for (*number = 0; digits < text->size && g_ascii_isdigit(text->data[digits]) && *number <= limit;
	     digits++)
		*number = *number * 10 + g_ascii_digit_value(text->data[digits]);
	*text = between(text->data + digits, text->data + text->size);
	skip(text, ";");
	return digits && *number <= limit;
}

bool tracepoint_text_identify(struct span text, struct span *name, uint64_t *id)
{
	*name = trim(text_take_line(&text));

	struct span id_line = trim(text_take_line(&text));

	return skip(name, "name:") && take_number(&id_line, "ID:", UINT32_MAX, id);
}

/* Removes the pair of brackets that ends the text, which may hold an expression with more of them. */
static bool take_last_bound(struct span *text, struct span *bound)
{
	size_t depth = 0;

	if (!text->size || text->data[text->size - 1] != ']')
		return false;
	for (size_t i = text->size; i--;) {
		depth += (text->data[i] == ']') - (text->data[i] == '[');
		if (depth == 0) {
			*bound = between(text->data + i + 1, text->data + text->size - 1);
			*text = trim((struct span){ text->data, i });
			return true;
		}
	}
	return false;
}

/* Removes the name that ends a declaration, which leaves the type. */
static struct span take_name(struct span *declaration)
{
	struct span all = *declaration;
	size_t start = all.size;

	while (start && !g_ascii_isspace(all.data[start - 1]) && all.data[start - 1] != '*')
		start--;
	*declaration = trim((struct span){ all.data, start });
	return between(all.data + start, all.data + all.size);
}

/* The size of a type that we know by name, or 0. */
static size_t width_of_type(struct span type, size_t long_size)
{
	/* clang-format off */
	static const struct {
		const char *name;
		uint8_t width; /* 0 for that of a long */
	} types[] = {
		{ "char", 1 }, { "bool", 1 }, { "u8", 1 }, { "s8", 1 }, { "uint8_t", 1 }, { "int8_t", 1 },
		{ "short", 2 }, { "u16", 2 }, { "s16", 2 }, { "uint16_t", 2 }, { "int16_t", 2 },
		{ "int", 4 }, { "unsigned", 4 }, { "u32", 4 }, { "s32", 4 }, { "uint32_t", 4 }, { "int32_t", 4 },
		{ "long long", 8 }, { "u64", 8 }, { "s64", 8 }, { "uint64_t", 8 }, { "int64_t", 8 },
		{ "long", 0 }, { "size_t", 0 }, { "cpumask_t", 0 },
	};
	/* clang-format on */

	if (type.size && type.data[type.size - 1] == '*')
		return long_size;
	skip(&type, "unsigned ");
	skip(&type, "signed ");
	skip(&type, "__");
	for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
		if (span_equal(type, span_of_string(types[i].name)))
			return types[i].width ? types[i].width : long_size;
	return 0;
}

static bool is_integer_width(size_t width)
{
	return width == 1 || width == 2 || width == 4 || width == 8;
}

/* The size of each element if the bound is a plain number that fits the array, or 0. */
static size_t width_from_bound(struct span bound, size_t array_size)
{
	uint64_t count;

	if (!take_number(&bound, "", UINT16_MAX, &count) || bound.size || !count || array_size % count)
		return 0;
	return array_size / count;
}

/* Sets the name, place, form and width from the declaration and the size. */
static void classify(struct tracepoint_field *field, size_t long_size)
{
	struct span type = field->declaration;
	struct span bound = { 0 };
	size_t dimensions = 0;

	if (skip(&type, "__data_loc "))
		field->place = PLACE_DATA_LOC;
	else if (skip(&type, "__rel_loc "))
		field->place = PLACE_REL_LOC;
	else
		field->place = field->size ? PLACE_FIXED : PLACE_REST;
	while (take_last_bound(&type, &bound))
		dimensions++;
	field->name = take_name(&type);
	/* A dynamic array has its brackets before the name. */
	dimensions += take_last_bound(&type, &bound);
	skip(&type, "const ");

	bool is_scalar = field->place == PLACE_FIXED && !dimensions;
	size_t width = is_scalar ? field->size : 0;

	if (field->place == PLACE_FIXED && dimensions == 1)
		width = width_from_bound(bound, field->size);
	if (!width)
		width = width_of_type(type, long_size);

	if (!is_integer_width(width)) {
		field->form = FORM_BYTES;
		return;
	}
	field->width = width;
	if (is_scalar)
		field->form = FORM_INTEGER;
	else if (dimensions <= 1 && span_equal(type, span_of_string("char")))
		field->form = FORM_STRING;
	else
		field->form = FORM_ARRAY;
}

/* Reads what follows "field:". */
static bool read_field(struct span line, size_t long_size, struct tracepoint_field *field)
{
	const uint8_t *numbers = memmem(line.data, line.size, "offset:", strlen("offset:"));
	const uint8_t *semicolon = numbers ? memrchr(line.data, ';', numbers - line.data) : NULL;
	uint64_t offset, size, is_signed;

	if (!semicolon)
		return false;

	struct span rest = between(numbers, line.data + line.size);

	if (!take_number(&rest, "offset:", UINT16_MAX, &offset) ||
	    !take_number(&rest, "size:", UINT16_MAX, &size))
		return false;
	*field = (struct tracepoint_field){
		.declaration = trim(between(line.data, semicolon)),
		.offset = offset,
		.size = size,
		/* Very old kernels do not say. */
		.is_signed = take_number(&rest, "signed:", 1, &is_signed) && is_signed,
	};
	classify(field, long_size);
	return field->name.size && (field->place < PLACE_DATA_LOC || size == 4);
}

static bool read_fields(struct span text, size_t long_size, GArray *fields, GError **error)
{
	for (size_t line_number = 1; text.size; line_number++) {
		struct span line = trim(text_take_line(&text));
		struct tracepoint_field field;

		if (skip(&line, "print fmt:"))
			break;
		if (!skip(&line, "field:") && !skip(&line, "field special:"))
			continue;
		if (!read_field(line, long_size, &field))
			return fail_malformed(error, "line %zu does not describe a field", line_number);
		if (fields->len == MAX_TRACEPOINT_FIELDS)
			return fail(error, ERROR_LIMIT, "more than %d fields", MAX_TRACEPOINT_FIELDS);
		g_array_append_val(fields, field);
	}
	return true;
}

GArray *tracepoint_text_fields(struct span text, size_t long_size, GError **error)
{
	g_autoptr(GArray) fields = g_array_new(false, false, sizeof(struct tracepoint_field));

	return read_fields(text, long_size, fields, error) ? g_steal_pointer(&fields) : NULL;
}

char *tracepoint_dup_name(struct span name)
{
	g_autofree char *cut = g_strndup((const char *)name.data, MIN(name.size, MAX_TRACEPOINT_NAME_BYTES));

	return text_for_terminal(cut);
}
