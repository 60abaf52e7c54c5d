/* The size and the decoding of each form. */
#include "formats/symbols/debug_forms.h"

#include <dwarf.h>

int form_size(struct encoding encoding, uint64_t form)
{
	switch (form) {
	case DW_FORM_flag_present:
	case DW_FORM_implicit_const:
		return 0;
	case DW_FORM_data1:
	case DW_FORM_ref1:
	case DW_FORM_flag:
	case DW_FORM_strx1:
	case DW_FORM_addrx1:
		return 1;
	case DW_FORM_data2:
	case DW_FORM_ref2:
	case DW_FORM_strx2:
	case DW_FORM_addrx2:
		return 2;
	case DW_FORM_data4:
	case DW_FORM_ref4:
	case DW_FORM_ref_sup4:
	case DW_FORM_strx4:
	case DW_FORM_addrx4:
		return 4;
	case DW_FORM_data8:
	case DW_FORM_ref8:
	case DW_FORM_ref_sig8:
	case DW_FORM_ref_sup8:
		return 8;
	case DW_FORM_addr:
		return encoding.address_size;
	case DW_FORM_ref_addr:
		return encoding.version == 2 ? encoding.address_size : encoding.offset_size;
	case DW_FORM_strp:
	case DW_FORM_line_strp:
	case DW_FORM_strp_sup:
	case DW_FORM_sec_offset:
	case DW_FORM_GNU_ref_alt:
	case DW_FORM_GNU_strp_alt:
		return encoding.offset_size;
	default:
		return VARIABLE_SIZE;
	}
}

static uint64_t read_uint24(struct reader *reader)
{
	uint64_t first = read_uint(reader, 1);
	uint64_t rest = read_uint(reader, 2);

	return reader->cursor.big_endian ? first << 16 | rest : rest << 8 | first;
}

static uint64_t skip_block(struct reader *reader, uint64_t size)
{
	return read_bytes(reader, size).size;
}

static uint64_t read_irregular_form(struct reader *reader, uint64_t form)
{
	switch (form) {
	case DW_FORM_string:
		return (uintptr_t)read_string(reader);
	case DW_FORM_sdata:
		return read_sleb(reader);
	case DW_FORM_udata:
	case DW_FORM_ref_udata:
	case DW_FORM_strx:
	case DW_FORM_addrx:
	case DW_FORM_loclistx:
	case DW_FORM_rnglistx:
	case DW_FORM_GNU_addr_index:
	case DW_FORM_GNU_str_index:
		return read_uleb(reader);
	case DW_FORM_strx3:
	case DW_FORM_addrx3:
		return read_uint24(reader);
	case DW_FORM_data16:
		return skip_block(reader, 16);
	case DW_FORM_exprloc:
	case DW_FORM_block:
		return skip_block(reader, read_uleb(reader));
	case DW_FORM_block1:
		return skip_block(reader, read_uint(reader, 1));
	case DW_FORM_block2:
		return skip_block(reader, read_uint(reader, 2));
	case DW_FORM_block4:
		return skip_block(reader, read_uint(reader, 4));
	default:
		reader_fail(reader);
		return 0;
	}
}

struct value read_value(struct reader *reader, struct encoding encoding, uint64_t form)
{
	if (form == DW_FORM_indirect)
		form = read_uleb(reader);

	int size = form_size(encoding, form);

	if (size == VARIABLE_SIZE)
		return (struct value){ read_irregular_form(reader, form), reader->failed ? 0 : form };
	return (struct value){ size ? read_uint(reader, size) : 1, form };
}
