/* Reads low and high addresses, .debug_ranges, .debug_rnglists and .debug_aranges. */
#include "formats/symbols/debug_ranges.h"

#include <dwarf.h>

enum {
	MAX_ITEM_BYTES = 24 /* of one item of a range list */
};

struct range_sink {
	struct range_index *index;
	uint32_t value;
};

static void add(struct range_sink sink, uint64_t start, uint64_t end)
{
	if (is_live_code(start, end))
		range_index_add(sink.index, start, end, sink.value);
}

static uint64_t table_item(const struct unit *unit, enum debug_section section, uint64_t offset, size_t size)
{
	struct reader reader = debug_file_read(unit->file, section, offset, size);

	return read_uint(&reader, size);
}

static uint64_t indexed_address(const struct unit *unit, uint64_t index)
{
	size_t size = unit->encoding.address_size;

	return table_item(unit, DEBUG_ADDR, entry_number(&unit->root, AT_ADDR_BASE) + index * size, size);
}

static bool is_indexed_address(struct value value)
{
	return value.form == DW_FORM_addrx || value.form == DW_FORM_GNU_addr_index ||
	       (value.form >= DW_FORM_addrx1 && value.form <= DW_FORM_addrx4);
}

static uint64_t address_of(const struct unit *unit, const struct entry *entry, enum attribute attribute)
{
	if (entry_has(entry, attribute) && is_indexed_address(entry->values[attribute]))
		return indexed_address(unit, entry->values[attribute].number);
	return entry_number(entry, attribute);
}

/* A list may set its base to a discarded function; a unit's base of 0 only means that it has none. */
struct base {
	uint64_t address;
	bool is_discarded;
};

static struct base base_at(uint64_t address)
{
	return (struct base){ address, !is_live_code(address, address + 2) };
}

static void add_from_base(struct range_sink sink, struct base base, uint64_t start, uint64_t end)
{
	if (!base.is_discarded)
		add(sink, base.address + start, base.address + end);
}

static void add_old_list(const struct unit *unit, uint64_t offset, struct range_sink sink)
{
	struct base base = { address_of(unit, &unit->root, AT_LOW_PC), false };
	size_t size = unit->encoding.address_size;

	for (; debug_file_spend(unit->file, 2 * size); offset += 2 * size) {
		struct reader reader = debug_file_read(unit->file, DEBUG_RANGES, offset, 2 * size);
		uint64_t start = read_uint(&reader, size);
		uint64_t end = read_uint(&reader, size);

		if (reader.failed || (!start && !end))
			break;
		if (start == low_bits_mask(8 * size))
			base = base_at(end);
		else
			add_from_base(sink, base, start, end);
	}
}

/* Returns false at the end of the list. */
static bool add_list_item(const struct unit *unit, struct reader *reader, struct base *base,
			  struct range_sink sink)
{
	size_t size = unit->encoding.address_size;
	uint64_t start;

	switch (read_uint(reader, 1)) {
	case DW_RLE_base_addressx:
		*base = base_at(indexed_address(unit, read_uleb(reader)));
		break;
	case DW_RLE_base_address:
		*base = base_at(read_uint(reader, size));
		break;
	case DW_RLE_offset_pair:
		start = read_uleb(reader);
		add_from_base(sink, *base, start, read_uleb(reader));
		break;
	case DW_RLE_startx_endx:
		start = indexed_address(unit, read_uleb(reader));
		add(sink, start, indexed_address(unit, read_uleb(reader)));
		break;
	case DW_RLE_startx_length:
		start = indexed_address(unit, read_uleb(reader));
		add(sink, start, start + read_uleb(reader));
		break;
	case DW_RLE_start_end:
		start = read_uint(reader, size);
		add(sink, start, read_uint(reader, size));
		break;
	case DW_RLE_start_length:
		start = read_uint(reader, size);
		add(sink, start, start + read_uleb(reader));
		break;
	default:
		return false;
	}
	return !reader->failed;
}

static void add_list(const struct unit *unit, struct value list, struct range_sink sink)
{
	struct base base = { address_of(unit, &unit->root, AT_LOW_PC), false };
	uint64_t offset = list.number;

	if (list.form == DW_FORM_rnglistx) {
		uint64_t table = entry_number(&unit->root, AT_RNGLISTS_BASE);
		size_t size = unit->encoding.offset_size;

		offset = table + table_item(unit, DEBUG_RNGLISTS, table + list.number * size, size);
	}
	while (debug_file_spend(unit->file, 4)) {
		struct reader reader = debug_file_read(unit->file, DEBUG_RNGLISTS, offset, MAX_ITEM_BYTES);
		size_t window = reader.cursor.left;

		if (!add_list_item(unit, &reader, &base, sink))
			break;
		offset += window - reader.cursor.left;
	}
}

bool entry_add_ranges(const struct unit *unit, const struct entry *entry, struct range_index *index,
		      uint32_t value)
{
	struct range_sink sink = { index, value };
	size_t count_before = range_index_count(index);

	if (entry_has(entry, AT_RANGES) && unit->encoding.version >= 5) {
		add_list(unit, entry->values[AT_RANGES], sink);
	} else if (entry_has(entry, AT_RANGES)) {
		add_old_list(unit, entry_number(entry, AT_RANGES), sink);
	} else if (entry_has(entry, AT_HIGH_PC)) {
		struct value high = entry->values[AT_HIGH_PC];
		uint64_t start = address_of(unit, entry, AT_LOW_PC);
		bool is_address = high.form == DW_FORM_addr || is_indexed_address(high);

		add(sink, start, is_address ? address_of(unit, entry, AT_HIGH_PC) : start + high.number);
	}
	return range_index_count(index) > count_before;
}

void debug_file_add_unit_ranges(const struct debug_file *file, struct range_index *index,
				GArray *unit_offsets)
{
	struct table_extent extent;

	for (uint64_t at = 0; debug_file_table_at(file, DEBUG_ARANGES, at, &extent); at = extent.end_offset) {
		struct reader reader = debug_file_read(file, DEBUG_ARANGES, extent.body_offset,
						       extent.end_offset - extent.body_offset);
		uint64_t version = read_uint(&reader, 2);
		uint64_t unit_offset = read_uint(&reader, extent.offset_size);
		size_t size = read_uint(&reader, 1);
		size_t segment_size = read_uint(&reader, 1);

		if (version != 2 || (size != 4 && size != 8) || segment_size)
			continue;
		/* The pairs are aligned to their size. */
		read_bytes(&reader, -(extent.end_offset - reader.cursor.left - at) % (2 * size));
		while (reader.cursor.left >= 2 * size) {
			uint64_t start = read_uint(&reader, size);

			add((struct range_sink){ index, unit_offsets->len }, start,
			    start + read_uint(&reader, size));
		}
		g_array_append_val(unit_offsets, unit_offset);
	}
}
