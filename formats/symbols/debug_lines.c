/* Runs the line programs of DWARF 2 to 5. */
#include "formats/symbols/debug_lines.h"

#include <dwarf.h>

#include "formats/symbols/debug_ranges.h"

/* A file or a directory. */
struct named_path {
	const char *name;
	uint64_t directory;
	const char *whole_path; /* joined on demand */
};

struct row_range {
	size_t first;
	size_t count;
};

struct program {
	uint8_t instruction_size;
	int8_t line_base;
	uint8_t line_range;
	struct span operand_counts; /* of the standard opcodes, from 1 */
	struct line_row row;
	size_t first_row;   /* of the current sequence */
	bool has_gone_back; /* Addresses must rise within a sequence. */
};

void line_table_deinit(struct line_table *table)
{
	range_index_deinit(&table->sequences);
	buffer_deinit(&table->sequence_rows);
	buffer_deinit(&table->rows);
	buffer_deinit(&table->directories);
	buffer_deinit(&table->files);
}

static void add_path(struct buffer *list, const char *name, uint64_t directory)
{
	struct named_path path = { name ?: "", directory, NULL };

	buffer_append(list, &path, sizeof(path));
}

/* Before version 5 both lists count from 1, and directory 0 is that of the compilation. */
static void read_old_paths(struct line_table *table, const struct unit *unit, struct reader *header)
{
	const char *name;

	add_path(&table->directories, entry_string(unit, &unit->root, AT_COMP_DIR), 0);
	while (*(name = read_string(header)))
		add_path(&table->directories, name, 0);
	add_path(&table->files, "", 0);
	while (*(name = read_string(header))) {
		add_path(&table->files, name, read_uleb(header));
		read_uleb(header); /* time */
		read_uleb(header); /* size */
	}
}

static void read_paths(struct buffer *list, const struct unit *unit, struct encoding encoding,
		       struct reader *header)
{
	struct {
		uint64_t content, form;
	} fields[UINT8_MAX];
	size_t field_count = read_uint(header, 1);

	for (size_t i = 0; i < field_count; i++) {
		fields[i].content = read_uleb(header);
		fields[i].form = read_uleb(header);
	}
	for (uint64_t count = read_uleb(header); count && count <= header->cursor.left; count--) {
		const char *name = NULL;
		uint64_t directory = 0;

		for (size_t i = 0; i < field_count; i++) {
			struct value value = read_value(header, encoding, fields[i].form);

			if (fields[i].content == DW_LNCT_path)
				name = unit_string(unit, value);
			else if (fields[i].content == DW_LNCT_directory_index)
				directory = value.number;
		}
		add_path(list, name, directory);
	}
}

static size_t row_count(const struct line_table *table)
{
	return table->rows.size / sizeof(struct line_row);
}

static void add_row(struct line_table *table, struct program *program)
{
	if (row_count(table) > program->first_row) {
		struct line_row *last = (struct line_row *)table->rows.data + row_count(table) - 1;

		program->has_gone_back |= program->row.address < last->address;
		/* Of the rows at one address the last counts, and columns are not kept. */
		if (last->address == program->row.address)
			*last = program->row;
		if (last->line == program->row.line && last->file == program->row.file)
			return;
	}
	buffer_append(&table->rows, &program->row, sizeof(program->row));
}

static void start_sequence(const struct line_table *table, struct program *program)
{
	program->row = (struct line_row){ .file = 1, .line = 1 };
	program->first_row = row_count(table);
	program->has_gone_back = false;
}

static void end_sequence(struct line_table *table, struct program *program)
{
	struct row_range rows = { program->first_row, row_count(table) - program->first_row };
	uint64_t start = rows.count ? ((const struct line_row *)table->rows.data)[rows.first].address : 0;

	if (is_live_code(start, program->row.address) && !program->has_gone_back) {
		range_index_add(&table->sequences, start, program->row.address,
				table->sequence_rows.size / sizeof(rows));
		buffer_append(&table->sequence_rows, &rows, sizeof(rows));
	} else {
		table->rows.size = rows.first * sizeof(struct line_row);
	}
	start_sequence(table, program);
}

static void run_extended(struct line_table *table, struct program *program, struct reader operation)
{
	uint64_t opcode = read_uint(&operation, 1);

	if (opcode == DW_LNE_end_sequence)
		end_sequence(table, program);
	else if (opcode == DW_LNE_set_address)
		program->row.address = read_uint(&operation, operation.cursor.left == 4 ? 4 : 8);
}

static void run_standard(struct line_table *table, struct program *program, struct reader *code,
			 unsigned opcode)
{
	struct line_row *row = &program->row;

	switch (opcode) {
	case 0:
		run_extended(table, program, read_part(code, read_uleb(code)));
		break;
	case DW_LNS_copy:
		add_row(table, program);
		break;
	case DW_LNS_advance_pc:
		row->address += read_uleb(code) * program->instruction_size;
		break;
	case DW_LNS_advance_line:
		row->line += read_sleb(code);
		break;
	case DW_LNS_set_file:
		row->file = read_uleb(code);
		break;
	case DW_LNS_const_add_pc:
		row->address += (UINT8_MAX - 1 - program->operand_counts.size) / program->line_range *
				program->instruction_size;
		break;
	case DW_LNS_fixed_advance_pc:
		row->address += read_uint(code, 2);
		break;
	default:
		for (unsigned i = 0; i < program->operand_counts.data[opcode - 1]; i++)
			read_uleb(code);
	}
}

static void run(struct line_table *table, struct program *program, struct reader code)
{
	unsigned first_special = program->operand_counts.size + 1;

	start_sequence(table, program);
	while (code.cursor.left) {
		unsigned opcode = read_uint(&code, 1);

		if (opcode < first_special) {
			run_standard(table, program, &code, opcode);
			continue;
		}
		program->row.address +=
			(opcode - first_special) / program->line_range * program->instruction_size;
		program->row.line += program->line_base + (opcode - first_special) % program->line_range;
		add_row(table, program);
	}
	range_index_finish(&table->sequences);
}

void line_table_read(struct line_table *table, const struct unit *unit)
{
	struct table_extent extent;

	if (!entry_has(&unit->root, AT_STMT_LIST) ||
	    !debug_file_table_at(unit->file, DEBUG_LINE, entry_number(&unit->root, AT_STMT_LIST), &extent) ||
	    !debug_file_spend(unit->file, extent.end_offset - extent.body_offset))
		return;

	struct reader code = debug_file_read(unit->file, DEBUG_LINE, extent.body_offset,
					     extent.end_offset - extent.body_offset);
	uint64_t version = read_uint(&code, 2);
	struct encoding encoding = { version, extent.offset_size, unit->encoding.address_size };

	if (version == 5)
		read_bytes(&code, 2); /* the sizes of addresses and segments */

	struct reader header = read_part(&code, read_uint(&code, extent.offset_size));
	struct program program = { .instruction_size = read_uint(&header, 1) };

	read_bytes(&header, version >= 4 ? 2 : 1); /* operations per instruction, and default_is_stmt */
	program.line_base = (int8_t)read_uint(&header, 1);
	program.line_range = read_uint(&header, 1);
	program.operand_counts = read_bytes(&header, read_uint(&header, 1) - 1);
	if (header.failed || version < 2 || version > 5 || !program.line_range)
		return;
	if (version == 5) {
		read_paths(&table->directories, unit, encoding, &header);
		read_paths(&table->files, unit, encoding, &header);
	} else {
		read_old_paths(table, unit, &header);
	}
	run(table, &program, code);
}

const struct line_row *line_table_find(const struct line_table *table, uint64_t address)
{
	const struct range *sequence = range_index_find(&table->sequences, address);

	if (!sequence)
		return NULL;

	struct row_range range = ((const struct row_range *)table->sequence_rows.data)[sequence->value];
	const struct line_row *rows = (const struct line_row *)table->rows.data + range.first;
	size_t count = count_keys_up_to(rows, range.count, sizeof(*rows), leading_key, address);

	return count ? &rows[count - 1] : NULL;
}

static struct named_path *path_at(const struct buffer *list, uint64_t position)
{
	return position < list->size / sizeof(struct named_path) ? (struct named_path *)list->data + position
								 : NULL;
}

static const char *directory_name(const struct line_table *table, uint64_t position)
{
	const struct named_path *directory = path_at(&table->directories, position);

	return directory ? directory->name : "";
}

const char *line_table_path(struct line_table *table, uint64_t file, GStringChunk *paths)
{
	struct named_path *path = path_at(&table->files, file);

	if (!path || !*path->name)
		return "";
	if (!path->whole_path) {
		const char *directory = path->name[0] == '/' ? "" : directory_name(table, path->directory);
		bool is_rooted = path->name[0] == '/' || directory[0] == '/' || path->directory == 0;
		g_autofree char *joined = g_build_filename(is_rooted ? "" : directory_name(table, 0),
							   directory, path->name, NULL);

		path->whole_path = g_string_chunk_insert_const(paths, joined);
	}
	return path->whole_path;
}
