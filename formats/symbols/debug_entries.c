/* Decodes unit headers, abbreviations and entries. */
#include "formats/symbols/debug_entries.h"

#include <dwarf.h>

enum {
	WORK_PER_BYTE = 16,
	MAX_ABBREVIATION_CODE = 1 << 20,
	MAX_ABBREVIATION_BYTES = 1024,
	MAX_UNIT_HEADER_BYTES = 32,
	USUAL_ENTRY_BYTES = 1024,
};

struct attribute_spec {
	uint64_t implicit_value;
	uint16_t form;
	uint8_t attribute;
	int8_t size;
};

struct abbreviation {
	const struct attribute_spec *specs;
	uint16_t spec_count;
	uint16_t tag; /* 0 for an unused code */
	int16_t size; /* of all its attributes */
	bool has_children;
};

struct abbreviations {
	uint64_t key;
	const struct abbreviation *by_code;
	size_t count;
};

struct debug_file *debug_file_create(struct section *sections[DEBUG_SECTION_COUNT], bool big_endian)
{
	struct debug_file *file = g_new0(struct debug_file, 1);

	for (int i = 0; i < DEBUG_SECTION_COUNT; i++) {
		file->sections[i] = sections[i];
		file->work_left += WORK_PER_BYTE * section_size(sections[i]);
	}
	file->big_endian = big_endian;
	file->units = g_hash_table_new(g_int64_hash, g_int64_equal);
	file->abbreviations = g_hash_table_new(g_int64_hash, g_int64_equal);
	file->unit_offsets = g_array_set_size(g_array_new(false, true, sizeof(uint64_t)), 1);
	return file;
}

void debug_file_destroy(struct debug_file *file)
{
	if (!file)
		return;
	for (int i = 0; i < DEBUG_SECTION_COUNT; i++)
		section_destroy(file->sections[i]);
	g_hash_table_unref(file->units);
	g_hash_table_unref(file->abbreviations);
	g_array_unref(file->unit_offsets);
	arena_deinit(&file->arena);
	g_free(file);
}

static enum attribute attribute_of(uint64_t name)
{
	switch (name) {
	case DW_AT_name:
		return AT_NAME;
	case DW_AT_linkage_name:
	case DW_AT_MIPS_linkage_name:
		return AT_LINKAGE_NAME;
	case DW_AT_low_pc:
		return AT_LOW_PC;
	case DW_AT_high_pc:
		return AT_HIGH_PC;
	case DW_AT_ranges:
		return AT_RANGES;
	case DW_AT_abstract_origin:
	case DW_AT_specification:
		return AT_ORIGIN;
	case DW_AT_decl_line:
		return AT_DECL_LINE;
	case DW_AT_call_file:
		return AT_CALL_FILE;
	case DW_AT_call_line:
		return AT_CALL_LINE;
	case DW_AT_language:
		return AT_LANGUAGE;
	case DW_AT_comp_dir:
		return AT_COMP_DIR;
	case DW_AT_stmt_list:
		return AT_STMT_LIST;
	case DW_AT_str_offsets_base:
		return AT_STR_OFFSETS_BASE;
	case DW_AT_addr_base:
	case DW_AT_GNU_addr_base:
		return AT_ADDR_BASE;
	case DW_AT_rnglists_base:
		return AT_RNGLISTS_BASE;
	default:
		return AT_IGNORED;
	}
}

static struct abbreviation read_abbreviation(struct debug_file *file, struct reader *reader,
					     struct encoding encoding)
{
	struct attribute_spec specs[MAX_ABBREVIATION_BYTES / 2];
	struct abbreviation abbreviation = { .tag = read_uleb(reader) };

	abbreviation.has_children = read_uint(reader, 1);
	for (;;) {
		uint64_t name = read_uleb(reader);
		uint16_t form = read_uleb(reader);
		int size = form_size(encoding, form);

		if (!form)
			break;
		specs[abbreviation.spec_count++] =
			(struct attribute_spec){ form == DW_FORM_implicit_const ? read_sleb(reader) : 1, form,
						 attribute_of(name), size };
		if (abbreviation.size != VARIABLE_SIZE)
			abbreviation.size = size == VARIABLE_SIZE ? VARIABLE_SIZE : abbreviation.size + size;
	}

	struct span bytes = { (const uint8_t *)specs, abbreviation.spec_count * sizeof(*specs) };

	abbreviation.specs = (const struct attribute_spec *)arena_copy(&file->arena, bytes).data;
	return abbreviation;
}

static const struct abbreviations *abbreviations_at(struct debug_file *file, uint64_t offset,
						    struct encoding encoding)
{
	uint64_t key = offset << 3 | (encoding.version == 2) << 2 | (encoding.offset_size == 8) << 1 |
		       (encoding.address_size == 8);
	struct abbreviations *table = g_hash_table_lookup(file->abbreviations, &key);
	auto_buffer by_code = { 0 };

	if (table)
		return table;
	for (;;) {
		struct reader reader = debug_file_read(file, DEBUG_ABBREV, offset, MAX_ABBREVIATION_BYTES);
		size_t window = reader.cursor.left;
		uint64_t code = read_uleb(&reader);

		if (!code || code > MAX_ABBREVIATION_CODE)
			break;

		struct abbreviation abbreviation = read_abbreviation(file, &reader, encoding);
		size_t growth = MAX((code + 1) * sizeof(abbreviation), by_code.size) - by_code.size;

		if (reader.failed ||
		    !debug_file_spend(file, window - reader.cursor.left + growth / sizeof(abbreviation)))
			break;
		buffer_append_zeros(&by_code, growth);
		((struct abbreviation *)by_code.data)[code] = abbreviation;
		offset += window - reader.cursor.left;
	}
	table = arena_alloc(&file->arena, sizeof(*table));
	*table = (struct abbreviations){ key,
					 (const void *)arena_copy(&file->arena, buffer_span(&by_code)).data,
					 by_code.size / sizeof(struct abbreviation) };
	g_hash_table_insert(file->abbreviations, &table->key, table);
	return table;
}

bool unit_read_entry(const struct unit *unit, struct reader *reader, bool code_only, struct entry *entry)
{
	uint64_t code = read_uleb(reader);

	entry->present = 0;
	entry->tag = 0;
	entry->has_children = false;
	if (!code)
		return !reader->failed;
	if (code >= unit->abbreviations->count || !unit->abbreviations->by_code[code].tag)
		return false;

	const struct abbreviation *abbreviation = &unit->abbreviations->by_code[code];

	entry->tag = abbreviation->tag;
	entry->has_children = abbreviation->has_children;
	if (code_only && abbreviation->size != VARIABLE_SIZE && entry->tag != DW_TAG_subprogram &&
	    entry->tag != DW_TAG_inlined_subroutine) {
		read_bytes(reader, abbreviation->size);
		return !reader->failed;
	}
	for (size_t i = 0; i < abbreviation->spec_count; i++) {
		const struct attribute_spec *spec = &abbreviation->specs[i];

		entry->present |= BIT(spec->attribute);
		if (spec->size == VARIABLE_SIZE)
			entry->values[spec->attribute] = read_value(reader, unit->encoding, spec->form);
		else
			entry->values[spec->attribute] = (struct value){
				spec->size ? read_uint(reader, spec->size) : spec->implicit_value, spec->form
			};
	}
	return !reader->failed;
}

bool reference_read(struct reference reference, struct entry *entry)
{
	const struct unit *unit = reference.unit;

	if (!unit || reference.offset < unit->entries_offset || reference.offset >= unit->end_offset)
		return false;

	/* Reading to the end of the unit would load all of it, so that is only for the rare long entry. */
	uint64_t rest = unit->end_offset - reference.offset;
	struct reader reader =
		debug_file_read(unit->file, DEBUG_INFO, reference.offset, MIN(rest, USUAL_ENTRY_BYTES));

	if (unit_read_entry(unit, &reader, false, entry))
		return true;
	reader = debug_file_read(unit->file, DEBUG_INFO, reference.offset, rest);
	return unit_read_entry(unit, &reader, false, entry);
}

bool debug_file_table_at(const struct debug_file *file, enum debug_section section, uint64_t offset,
			 struct table_extent *extent)
{
	struct reader reader = debug_file_read(file, section, offset, 12);
	uint64_t length = read_uint(&reader, 4);

	extent->offset_size = length == UINT32_MAX ? 8 : 4;
	extent->body_offset = offset + (length == UINT32_MAX ? 12 : 4);
	if (length == UINT32_MAX)
		length = read_uint(&reader, 8);
	extent->end_offset = extent->body_offset + length;
	return !reader.failed && length <= section_size(file->sections[section]) - extent->body_offset;
}

static bool read_unit_header(struct unit *unit)
{
	struct encoding *encoding = &unit->encoding;
	struct table_extent extent;
	uint64_t abbreviations_offset;

	if (!debug_file_table_at(unit->file, DEBUG_INFO, unit->offset, &extent))
		return false;

	struct reader reader =
		debug_file_read(unit->file, DEBUG_INFO, extent.body_offset, MAX_UNIT_HEADER_BYTES);
	size_t window = reader.cursor.left;
	uint64_t version = read_uint(&reader, 2);

	*encoding = (struct encoding){ .version = version, .offset_size = extent.offset_size };
	if (version == 5) {
		uint64_t type = read_uint(&reader, 1);

		encoding->address_size = read_uint(&reader, 1);
		abbreviations_offset = read_uint(&reader, encoding->offset_size);
		if (type == DW_UT_skeleton)
			read_bytes(&reader, 8);
		else if (type != DW_UT_compile && type != DW_UT_partial)
			return false;
	} else {
		abbreviations_offset = read_uint(&reader, encoding->offset_size);
		encoding->address_size = read_uint(&reader, 1);
	}
	if (reader.failed || version < 2 || version > 5 ||
	    (encoding->address_size != 4 && encoding->address_size != 8))
		return false;
	unit->entries_offset = extent.body_offset + window - reader.cursor.left;
	unit->end_offset = extent.end_offset;
	unit->abbreviations = abbreviations_at(unit->file, abbreviations_offset, *encoding);
	return true;
}

struct unit *debug_file_unit_at(struct debug_file *file, uint64_t offset)
{
	struct unit *unit = g_hash_table_lookup(file->units, &offset);
	struct unit read = { .file = file, .offset = offset };

	if (unit)
		return unit;
	if (!read_unit_header(&read) ||
	    !reference_read((struct reference){ &read, read.entries_offset }, &read.root))
		return NULL;
	unit = arena_alloc(&file->arena, sizeof(*unit));
	*unit = read;
	g_hash_table_insert(file->units, &unit->offset, unit);
	return unit;
}

static struct reference reference_into(struct debug_file *file, uint64_t offset)
{
	struct table_extent extent;

	if (!file)
		return (struct reference){ 0 };

	GArray *offsets = file->unit_offsets;

	for (uint64_t next; (next = g_array_index(offsets, uint64_t, offsets->len - 1)) <= offset;) {
		if (!debug_file_table_at(file, DEBUG_INFO, next, &extent))
			return (struct reference){ 0 };
		g_array_append_val(offsets, extent.end_offset);
	}

	size_t position =
		count_keys_up_to(offsets->data, offsets->len, sizeof(uint64_t), leading_key, offset) - 1;

	return (struct reference){ debug_file_unit_at(file, g_array_index(offsets, uint64_t, position)),
				   offset };
}

struct reference entry_origin(struct unit *unit, const struct entry *entry)
{
	uint64_t offset = entry_number(entry, AT_ORIGIN);

	switch (entry_has(entry, AT_ORIGIN) ? entry->values[AT_ORIGIN].form : 0) {
	case DW_FORM_ref1:
	case DW_FORM_ref2:
	case DW_FORM_ref4:
	case DW_FORM_ref8:
	case DW_FORM_ref_udata:
		return (struct reference){ unit, unit->offset + offset };
	case DW_FORM_ref_addr:
		return reference_into(unit->file, offset);
	case DW_FORM_GNU_ref_alt:
	case DW_FORM_ref_sup4:
	case DW_FORM_ref_sup8:
		return reference_into(unit->file->shared, offset);
	default:
		return (struct reference){ 0 };
	}
}

static const char *indexed_string(const struct unit *unit, uint64_t index)
{
	size_t size = unit->encoding.offset_size;
	struct reader reader =
		debug_file_read(unit->file, DEBUG_STR_OFFSETS,
				entry_number(&unit->root, AT_STR_OFFSETS_BASE) + index * size, size);
	uint64_t offset = read_uint(&reader, size);

	return reader.failed ? NULL : section_string(unit->file->sections[DEBUG_STR], offset);
}

const char *unit_string(const struct unit *unit, struct value value)
{
	const struct debug_file *file = unit->file;

	switch (value.form) {
	case DW_FORM_string:
		return (const char *)(uintptr_t)value.number;
	case DW_FORM_strp:
		return section_string(file->sections[DEBUG_STR], value.number);
	case DW_FORM_line_strp:
		return section_string(file->sections[DEBUG_LINE_STR], value.number);
	case DW_FORM_GNU_strp_alt:
	case DW_FORM_strp_sup:
		return file->shared ? section_string(file->shared->sections[DEBUG_STR], value.number) : NULL;
	case DW_FORM_strx:
	case DW_FORM_strx1:
	case DW_FORM_strx2:
	case DW_FORM_strx3:
	case DW_FORM_strx4:
		return indexed_string(unit, value.number);
	default:
		return NULL;
	}
}

const char *entry_string(const struct unit *unit, const struct entry *entry, enum attribute attribute)
{
	return entry_has(entry, attribute) ? unit_string(unit, entry->values[attribute]) : NULL;
}
