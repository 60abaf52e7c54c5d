/* Reads .symtab and .dynsym, keeping the symbols that perf keeps, and names PLT stubs by decoding them. */
#include "formats/symbols/elf_symbols.h"

#include <lzma.h>

enum {
	MAX_MINI_DEBUG_INFO_BYTES = 256 << 20,
	XZ_STEP_BYTES = 256 << 10,
};

struct symbol_section {
	Elf_Data *entries;
	struct span names; /* ends with a NUL */
};

/* What a section allows of the symbols in it. */
struct home {
	uint64_t end;
	bool takes_symbols;
	bool takes_labels;
};

static bool open_symbol_section(const struct elf_file *file, uint32_t type, struct symbol_section *symbols)
{
	struct elf_section section = { 0 };

	while (file && elf_file_next_section(file, &section)) {
		if (section.header.sh_type != type)
			continue;

		struct elf_section names = { .handle = elf_getscn(file->elf, section.header.sh_link) };

		symbols->entries = elf_getdata(section.handle, NULL);
		symbols->names = elf_section_bytes(&names);
		return symbols->entries && symbols->names.size &&
		       !symbols->names.data[symbols->names.size - 1];
	}
	return false;
}

static const char *name_of(const struct symbol_section *symbols, const GElf_Sym *symbol)
{
	bool has_name = symbol->st_name && symbol->st_name < symbols->names.size;

	return has_name ? (const char *)symbols->names.data + symbol->st_name : NULL;
}

/* Indexed by section number. */
static GArray *list_homes(const struct elf_file *file)
{
	GArray *homes = g_array_new(false, true, sizeof(struct home));
	struct elf_section section = { 0 };
	bool follows_code = false;

	g_array_set_size(homes, 1);
	while (homes->len < SHN_LORESERVE && elf_file_next_section(file, &section)) {
		const GElf_Shdr *header = &section.header;
		struct home home = {
			.end = header->sh_addr + header->sh_size,
			/* The value of a thread-local symbol is no address. */
			.takes_symbols = (header->sh_flags & (SHF_ALLOC | SHF_TLS)) == SHF_ALLOC,
			.takes_labels = strstr(section.name, "text") || strstr(section.name, "data"),
		};

		/* Only the first code of a module is known to lie at the start of its map. */
		if (file->header.e_type == ET_REL)
			home.takes_symbols = strcmp(section.name, ".text") == 0 && !follows_code;
		follows_code |= header->sh_flags & SHF_EXECINSTR && header->sh_size;
		g_array_append_val(homes, home);
	}
	return homes;
}

static bool is_wanted(const GElf_Sym *symbol, const char *name, const struct home *home)
{
	int visibility = GELF_ST_VISIBILITY(symbol->st_other);

	switch (GELF_ST_TYPE(symbol->st_info)) {
	case STT_FUNC:
	case STT_GNU_IFUNC:
	case STT_OBJECT:
		return home->takes_symbols;
	case STT_NOTYPE: /* Labels with '$' are ARM's and RISC-V's marks for code and data. */
		return home->takes_symbols && home->takes_labels && visibility != STV_HIDDEN &&
		       visibility != STV_INTERNAL && name[0] != '$';
	default:
		return false;
	}
}

static enum symbol_binding binding_of(const GElf_Sym *symbol)
{
	int binding = GELF_ST_BIND(symbol->st_info);

	return binding == STB_GLOBAL ? BINDING_GLOBAL : binding == STB_WEAK ? BINDING_WEAK : BINDING_LOCAL;
}

bool elf_symbols_add(const struct elf_file *file, uint32_t type, struct symbol_table *table)
{
	struct symbol_section symbols;
	GElf_Sym symbol;

	if (!open_symbol_section(file, type, &symbols))
		return false;

	g_autoptr(GArray) homes = list_homes(file);

	for (int i = 0; i < INT_MAX && gelf_getsym(symbols.entries, i, &symbol); i++) {
		const char *name = name_of(&symbols, &symbol);

		if (!name || symbol.st_shndx >= homes->len)
			continue;

		const struct home *home = &g_array_index(homes, struct home, symbol.st_shndx);
		uint64_t start = symbol.st_value;

		if (file->header.e_machine == EM_ARM && GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
			start &= ~BIT(0); /* marks Thumb code */
		if (is_wanted(&symbol, name, home))
			symbol_table_add(table, start, symbol.st_size ?: home->end - MIN(start, home->end),
					 (struct symbol){ name, binding_of(&symbol), symbol.st_size == 0 });
	}
	return true;
}

/* The slots of the global offset table that stubs jump through. */
struct slots {
	struct range_index by_address; /* Values are positions in `names`. */
	GPtrArray *names;
};

static void add_slots(const struct elf_file *file, const char *section_name,
		      const struct symbol_table *functions, struct slots *slots)
{
	struct demangler demangler = { 0 };
	struct symbol_section symbols = { 0 };
	bool has_symbols = open_symbol_section(file, SHT_DYNSYM, &symbols);
	struct elf_section section;
	GElf_Rela relocation;
	GElf_Sym symbol;

	if (!elf_file_find_section(file, section_name, &section))
		return;

	Elf_Data *data = elf_getdata(section.handle, NULL);

	for (int i = 0; i < INT_MAX && gelf_getrela(data, i, &relocation); i++) {
		uint64_t type = GELF_R_TYPE(relocation.r_info);
		int number = GELF_R_SYM(relocation.r_info);
		const char *name = NULL;

		if (type == R_X86_64_IRELATIVE || type == R_AARCH64_IRELATIVE)
			name = symbol_table_find(functions, relocation.r_addend, &demangler);
		else if (number && has_symbols && gelf_getsym(symbols.entries, number, &symbol))
			name = name_of(&symbols, &symbol);
		if (name) {
			range_index_add(&slots->by_address, relocation.r_offset, relocation.r_offset + 1,
					slots->names->len);
			g_ptr_array_add(slots->names, (void *)name);
		}
	}
	demangler_deinit(&demangler);
}

/* [endbr64] [bnd] jmp *slot(%rip). Returns the slot's address, or 0. */
static uint64_t decode_x86_64_stub(const uint8_t *code, size_t size, uint64_t address)
{
	size_t at = memcmp(code, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0;

	at += code[at] == 0xf2;
	if (at + 6 > size || code[at] != 0xff || code[at + 1] != 0x25)
		return 0;
	return address + at + 6 + sign_extend(load_uint(code + at + 2, 4, false), 4);
}

/* [bti c] adrp x16, page; ldr x17, [x16, offset]. Returns the slot's address, or 0. */
static uint64_t decode_arm64_stub(const uint8_t *code, uint64_t address)
{
	size_t at = load_uint(code, 4, false) == 0xd503245f ? 4 : 0;
	uint64_t adrp = load_uint(code + at, 4, false);
	uint64_t ldr = load_uint(code + at + 4, 4, false);

	if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
		return 0;

	uint64_t pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);
	uint64_t distance = (uint64_t)sign_extend(pages << 11, 4) << 1;

	return ((address + at) & ~low_bits_mask(12)) + distance + (ldr >> 10 & 0xfff) * 8;
}

static void add_stubs_of_section(const struct elf_file *file, const struct elf_section *section,
				 const struct slots *slots, struct symbol_table *stubs)
{
	bool is_x86 = file->header.e_machine == EM_X86_64;
	struct span code = elf_section_bytes(section);
	/* Linkers often leave the entry size out, and on arm64 it depends on the protections in use. */
	size_t step = is_x86 ? 8 : 4;
	size_t least_size = is_x86 ? 8 : 16;
	uint64_t last_slot = 0;

	for (size_t at = 0; at + least_size <= code.size; at += step) {
		uint64_t address = section->header.sh_addr + at;
		uint64_t slot = is_x86 ? decode_x86_64_stub(code.data + at, code.size - at, address)
				       : decode_arm64_stub(code.data + at, address);
		const struct range *found = range_index_find(&slots->by_address, slot);

		if (!found || slot == last_slot)
			continue;

		g_autofree char *name = g_strconcat(slots->names->pdata[found->value], "@plt", NULL);

		symbol_table_add(stubs, address, MIN(code.size - at, is_x86 ? 16 : 24),
				 (struct symbol){ .name = symbol_table_keep_name(stubs, span_of_string(name)),
						  .is_unsized = true });
		last_slot = slot;
	}
}

void elf_symbols_add_stubs(const struct elf_file *file, const struct symbol_table *functions,
			   struct symbol_table *stubs)
{
	if (file->header.e_machine != EM_X86_64 && file->header.e_machine != EM_AARCH64)
		return;

	g_autoptr(GPtrArray) names = g_ptr_array_new();
	struct slots slots = { .names = names };
	struct elf_section section = { 0 };

	add_slots(file, ".rela.plt", functions, &slots);
	if (elf_file_has_section(file, ".plt.got"))
		add_slots(file, ".rela.dyn", functions, &slots);
	range_index_finish(&slots.by_address);
	while (elf_file_next_section(file, &section))
		if (g_str_has_prefix(section.name, ".plt") || strcmp(section.name, ".iplt") == 0)
			add_stubs_of_section(file, &section, &slots, stubs);
	range_index_deinit(&slots.by_address);
}

struct elf_file *elf_symbols_open_mini_debug_info(const struct elf_file *file)
{
	struct span packed = elf_file_section_bytes(file, ".gnu_debugdata");
	lzma_stream stream = LZMA_STREAM_INIT;
	auto_buffer image = { 0 };

	if (!packed.size)
		return NULL;

	lzma_ret status = lzma_stream_decoder(&stream, MAX_MINI_DEBUG_INFO_BYTES, 0);

	stream.next_in = packed.data;
	stream.avail_in = packed.size;
	while (status == LZMA_OK && image.size < MAX_MINI_DEBUG_INFO_BYTES) {
		stream.next_out = buffer_reserve(&image, XZ_STEP_BYTES);
		stream.avail_out = XZ_STEP_BYTES;
		status = lzma_code(&stream, LZMA_FINISH);
		image.size = stream.total_out;
	}
	lzma_end(&stream);
	return status == LZMA_STREAM_END ? elf_file_from_image(buffer_span(&image), NULL) : NULL;
}
