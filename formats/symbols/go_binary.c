/*
 * The runtime's module data points at the table, the text and the trees of inlined calls. It is recognised by
 * its shape, since an external linker may have merged the table's section into another.
 */
#include "formats/symbols/go_binary.h"

#include "formats/symbols/reader.h"

/* Positions in the runtime's struct moduledata, in words. */
enum {
	MODULE_PC_HEADER = 0,
	MODULE_FUNCNAMETAB = 1,
	MODULE_TEXT = 22,
	MODULE_GOFUNC_1_18 = 38,
	MODULE_GOFUNC_1_20 = 40,
	MODULE_WORDS,
	MAX_TABLE_HEADER_BYTES = 128,
	MAX_CANDIDATES = 4096,
};

/* A copy of a data section in which the pointers hold link-time addresses. */
static void read_relocated(const struct elf_file *file, const struct elf_section *section,
			   struct buffer *copy)
{
	struct span bytes = elf_section_bytes(section);
	size_t word = elf_file_address_size(file);
	struct elf_section relocations = { 0 };
	GElf_Rela relocation;

	buffer_append(copy, bytes.data, bytes.size);
	/* Some linkers leave the pointers of a position-independent binary 0 and keep them in relocations. */
	while (file->header.e_type == ET_DYN && bytes.size >= word &&
	       elf_file_next_section(file, &relocations)) {
		Elf_Data *data =
			relocations.header.sh_type == SHT_RELA ? elf_getdata(relocations.handle, NULL) : NULL;

		for (int i = 0; i < INT_MAX && gelf_getrela(data, i, &relocation); i++) {
			uint64_t offset = relocation.r_offset - section->header.sh_addr;

			if (offset <= bytes.size - word && GELF_R_SYM(relocation.r_info) == 0)
				store_uint(copy->data + offset, word, elf_file_is_big_endian(file),
					   relocation.r_addend);
		}
	}
}

static struct section *open_section_at(const struct elf_file *file, uint64_t address, uint64_t *offset)
{
	struct elf_section section = { 0 };

	while (elf_file_next_section(file, &section)) {
		*offset = address - section.header.sh_addr;
		if (section.header.sh_type == SHT_PROGBITS && section.header.sh_flags & SHF_ALLOC &&
		    *offset < section.header.sh_size)
			return elf_file_open_section(file, &section);
	}
	return NULL;
}

static uint64_t word_at(const struct elf_file *file, const uint8_t *module, size_t position)
{
	size_t word = elf_file_address_size(file);

	return load_uint(module + position * word, word, elf_file_is_big_endian(file));
}

static struct go_table *open_module(const struct elf_file *file, const uint8_t *module)
{
	struct go_layout layout = { .text_address = word_at(file, module, MODULE_TEXT),
				    .big_endian = elf_file_is_big_endian(file) };

	layout.table = open_section_at(file, word_at(file, module, MODULE_PC_HEADER), &layout.table_offset);

	struct reader header =
		reader_over(section_view(layout.table, layout.table_offset, 4), layout.big_endian);
	bool is_old = (int32_t)read_uint(&header, 4) == GO_MAGIC_1_18;

	layout.function_data =
		open_section_at(file, word_at(file, module, is_old ? MODULE_GOFUNC_1_18 : MODULE_GOFUNC_1_20),
				&layout.function_data_offset);
	return go_table_create(layout);
}

struct go_table *go_binary_open_table(const struct elf_file *file)
{
	size_t word = elf_file_address_size(file);
	struct elf_section section;
	auto_buffer data = { 0 };
	struct go_table *table = NULL;
	int candidates = 0;

	/* Go 1.26 gave the module data a section of its own. */
	if (!elf_file_find_section(file, ".go.module", &section) &&
	    !elf_file_find_section(file, ".noptrdata", &section))
		return NULL;
	read_relocated(file, &section, &data);
	for (size_t at = 0; !table && at + MODULE_WORDS * word <= data.size && candidates < MAX_CANDIDATES;
	     at += word) {
		const uint8_t *module = data.data + at;
		uint64_t header = word_at(file, module, MODULE_PC_HEADER);
		uint64_t names = word_at(file, module, MODULE_FUNCNAMETAB);
		uint64_t length = word_at(file, module, MODULE_FUNCNAMETAB + 1);

		/* The names follow the header, in a slice whose length is its capacity. */
		if (names > header && names - header <= MAX_TABLE_HEADER_BYTES && length &&
		    length == word_at(file, module, MODULE_FUNCNAMETAB + 2)) {
			table = open_module(file, module);
			candidates++;
		}
	}
	return table;
}
