/* Decodes the pclntab. The names of fields are those of Go's runtime. */
#include "formats/symbols/go_table.h"

#include "formats/symbols/range_index.h"
#include "formats/symbols/reader.h"

enum {
	PCDATA_INL_TREE_INDEX = 2,
	FUNCDATA_INL_TREE = 3,
	MAX_HEADER_BYTES = 72,
	MAX_FUNCTION_BYTES = 2048,
	MAX_INLINE_DEPTH = 1024,
	NONE = -1,
};

/* A value that holds from `pc_offset` until the next step. */
struct step {
	uint64_t pc_offset;
	int32_t value;
};

/* The function of the last lookup, with its tables decoded so that they can be searched. */
struct go_function {
	uint64_t entry, end; /* offsets from the text address */
	const char *name;
	uint32_t start_line;
	uint32_t cu_offset;
	uint32_t inline_tree;
	struct buffer files, lines, inlined_calls; /* of struct step */
};

struct go_table {
	struct go_layout layout;
	bool has_start_lines;
	uint8_t instruction_size;
	uint64_t funcnametab, cutab, filetab, pclntable; /* offsets in the table */
	struct span pctab;
	struct span
		ftab; /* pairs of an entry and an offset in pclntable, then the end of the last function */
	struct go_function function;
};

static struct reader read_table(const struct go_table *table, uint64_t offset, uint64_t size)
{
	return reader_over(section_view(table->layout.table, table->layout.table_offset + offset, size),
			   table->layout.big_endian);
}

static bool read_header(struct go_table *table)
{
	struct reader reader = read_table(table, 0, MAX_HEADER_BYTES);
	int32_t magic = (int32_t)read_uint(&reader, 4);

	read_bytes(&reader, 2);
	table->has_start_lines = magic == GO_MAGIC_1_20;
	table->instruction_size = read_uint(&reader, 1);

	size_t word = read_uint(&reader, 1);

	if ((magic != GO_MAGIC_1_18 && magic != GO_MAGIC_1_20) || (word != 4 && word != 8))
		return false;

	uint32_t function_count = read_uint(&reader, word);

	read_bytes(&reader, 2 * word); /* the count of files, and a text address that Go 1.26 dropped */
	table->funcnametab = read_uint(&reader, word);
	table->cutab = read_uint(&reader, word);
	table->filetab = read_uint(&reader, word);

	uint64_t pctab = read_uint(&reader, word);

	table->pclntable = read_uint(&reader, word);
	if (reader.failed || pctab > table->pclntable)
		return false;
	reader = read_table(table, pctab, table->pclntable - pctab);
	table->pctab = read_bytes(&reader, reader.cursor.left);
	reader = read_table(table, table->pclntable, UINT64_C(8) * function_count + 4);
	table->ftab = read_bytes(&reader, UINT64_C(8) * function_count + 4);
	return !reader.failed;
}

struct go_table *go_table_create(struct go_layout layout)
{
	struct go_table *table = g_new0(struct go_table, 1);

	table->layout = layout;
	if (!read_header(table))
		g_clear_pointer(&table, go_table_destroy);
	return table;
}

void go_table_destroy(struct go_table *table)
{
	if (!table)
		return;
	section_destroy(table->layout.table);
	section_destroy(table->layout.function_data);
	buffer_deinit(&table->function.files);
	buffer_deinit(&table->function.lines);
	buffer_deinit(&table->function.inlined_calls);
	g_free(table);
}

bool go_table_has_start_lines(const struct go_table *table)
{
	return table->has_start_lines;
}

static const char *text_at(const struct go_table *table, uint64_t offset)
{
	return section_string(table->layout.table, table->layout.table_offset + offset) ?: "";
}

/* Pairs of varints: a change of the value in zigzag form, and the distance for which it then holds. */
static void decode_steps(const struct go_table *table, uint64_t offset, struct buffer *steps)
{
	struct reader reader = reader_at(table->pctab, offset, false);
	uint64_t size = table->function.end - table->function.entry;
	struct step step = { 0, NONE };

	steps->size = 0;
	while (offset && step.pc_offset < size) {
		uint32_t change = read_uleb(&reader);
		uint64_t distance = read_uleb(&reader) * table->instruction_size;

		if (reader.failed || (!change && steps->size))
			break;
		step.value = (int32_t)((uint32_t)step.value + (change >> 1 ^ -(change & 1)));
		buffer_append(steps, &step, sizeof(step));
		step.pc_offset += distance;
	}
	step.value = NONE;
	buffer_append(steps, &step, sizeof(step));
}

static int32_t value_at(const struct buffer *steps, uint64_t pc_offset)
{
	size_t count = count_keys_up_to(steps->data, steps->size / sizeof(struct step), sizeof(struct step),
					leading_key, pc_offset);

	return count ? ((const struct step *)steps->data)[count - 1].value : NONE;
}

static uint32_t item_at(struct reader items, size_t position, uint32_t absent)
{
	read_bytes(&items, 4 * position);

	uint32_t item = read_uint(&items, 4);

	return items.failed ? absent : item;
}

/* Reads the runtime's struct _func. */
static void read_function(struct go_table *table, uint64_t offset)
{
	struct go_function *function = &table->function;
	struct reader reader = read_table(table, table->pclntable + offset, MAX_FUNCTION_BYTES);

	read_bytes(&reader, 4); /* entryOff */
	function->name = text_at(table, table->funcnametab + read_uint(&reader, 4));
	read_bytes(&reader, 12); /* args, deferreturn, pcsp */
	decode_steps(table, read_uint(&reader, 4), &function->files);
	decode_steps(table, read_uint(&reader, 4), &function->lines);

	uint64_t npcdata = read_uint(&reader, 4);

	function->cu_offset = read_uint(&reader, 4);
	function->start_line = table->has_start_lines ? read_uint(&reader, 4) : 0;
	read_bytes(&reader, 3); /* funcID, flag, padding */

	uint64_t nfuncdata = read_uint(&reader, 1);

	decode_steps(table, item_at(read_part(&reader, 4 * npcdata), PCDATA_INL_TREE_INDEX, 0),
		     &function->inlined_calls);
	function->inline_tree = item_at(read_part(&reader, 4 * nfuncdata), FUNCDATA_INL_TREE, UINT32_MAX);
	if (reader.failed)
		function->name = "";
}

static uint64_t ftab_word(const struct go_table *table, size_t position)
{
	return load_uint(table->ftab.data + 4 * position, 4, table->layout.big_endian);
}

static uint64_t big_endian_entry(const void *pair)
{
	return load_uint(pair, 4, true);
}

static uint64_t little_endian_entry(const void *pair)
{
	return load_uint(pair, 4, false);
}

static bool move_to_function(struct go_table *table, uint64_t text_offset)
{
	struct go_function *function = &table->function;
	size_t count = table->ftab.size / 8;

	if (text_offset >= function->entry && text_offset < function->end)
		return true;

	size_t next = count_keys_up_to(table->ftab.data, count, 8,
				       table->layout.big_endian ? big_endian_entry : little_endian_entry,
				       text_offset);

	if (next == 0 || text_offset >= ftab_word(table, 2 * next))
		return false;
	function->entry = ftab_word(table, 2 * next - 2);
	function->end = ftab_word(table, 2 * next);
	read_function(table, ftab_word(table, 2 * next - 1));
	return true;
}

static struct symbol_frame frame_at(const struct go_table *table, uint64_t pc_offset)
{
	const struct go_function *function = &table->function;
	int32_t file = value_at(&function->files, pc_offset);
	int32_t line = value_at(&function->lines, pc_offset);
	struct reader cutab = read_table(table, table->cutab + 4 * ((uint64_t)function->cu_offset + file), 4);
	uint32_t name = item_at(cutab, 0, UINT32_MAX);

	return (struct symbol_frame){
		.name = function->name,
		.system_name = function->name,
		.file = file < 0 || name == UINT32_MAX ? "" : text_at(table, table->filetab + name),
		.line = MAX(line, 0),
		.start_line = function->start_line,
	};
}

/* Reads the runtime's struct inlinedCall into `frame`, and moves `pc_offset` to the call. */
static bool read_inlined_call(const struct go_table *table, int32_t index, struct symbol_frame *frame,
			      uint64_t *pc_offset)
{
	const struct go_layout *layout = &table->layout;
	uint64_t size = table->has_start_lines ? 16 : 20;
	uint64_t offset = layout->function_data_offset + table->function.inline_tree + index * size;
	struct reader reader =
		reader_over(section_view(layout->function_data, offset, size), layout->big_endian);

	read_bytes(&reader, table->has_start_lines ? 4 : 12);

	uint64_t name = read_uint(&reader, 4);

	*pc_offset = read_uint(&reader, 4);
	frame->start_line = table->has_start_lines ? read_uint(&reader, 4) : 0;
	frame->name = frame->system_name = text_at(table, table->funcnametab + name);
	/* Checked closely, because a later Go may move the pointer to these trees. */
	return !reader.failed && *frame->name && (!name || !*text_at(table, table->funcnametab + name - 1)) &&
	       *pc_offset < table->function.end - table->function.entry &&
	       value_at(&table->function.inlined_calls, *pc_offset) < index;
}

void go_table_find(struct go_table *table, uint64_t address, struct buffer *frames)
{
	const struct go_function *function = &table->function;
	size_t size_before = frames->size;

	if (!move_to_function(table, address - table->layout.text_address))
		return;

	uint64_t pc_offset = address - table->layout.text_address - function->entry;

	/* The padding after a function has no line, and neither has C code that Go's linker placed. */
	if (!*function->name || value_at(&function->lines, pc_offset) == NONE)
		return;
	for (int depth = 0; depth < MAX_INLINE_DEPTH; depth++) {
		struct symbol_frame frame = frame_at(table, pc_offset);
		int32_t index = value_at(&function->inlined_calls, pc_offset);

		if (index >= 0 && !read_inlined_call(table, index, &frame, &pc_offset))
			break;
		buffer_append(frames, &frame, sizeof(frame));
		if (index < 0)
			return;
	}

	/* Without the tree only the real function is certain: the line is that of some inlined one. */
	struct symbol_frame frame = { function->name, function->name, "", 0, function->start_line };

	frames->size = size_before;
	buffer_append(frames, &frame, sizeof(frame));
}
