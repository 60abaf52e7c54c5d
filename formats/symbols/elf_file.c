/* ELF headers through libelf, which reads rather than maps the file, so that it cannot raise SIGBUS. */
#include "formats/symbols/elf_file.h"

#include <sys/mman.h>
#include <unistd.h>

#include "formats/symbols/reader.h"
#include "formats/util/sink.h"

enum {
	COMPRESSION_ZSTD = 2, /* ELFCOMPRESS_ZSTD, which older C libraries lack */
	MAX_SEGMENTS = 256,
	MAX_NOTE_BYTES = 64 << 10,
};

struct segment {
	uint64_t offset;
	uint64_t size_bytes;
	uint64_t address;
};

struct span elf_notes_build_id(struct span notes, bool big_endian)
{
	struct reader reader = reader_over(notes, big_endian);

	while (reader.cursor.left) {
		uint64_t name_size = read_uint(&reader, 4);
		uint64_t size = read_uint(&reader, 4);
		uint64_t type = read_uint(&reader, 4);
		struct span name = read_bytes(&reader, ROUND_UP(name_size, 4));
		struct span content = read_bytes(&reader, size);

		if (type == NT_GNU_BUILD_ID && span_equal(span_until_nul(name), span_of_string("GNU")))
			return content;
		read_bytes(&reader, -size % 4);
	}
	return (struct span){ 0 };
}

static void read_notes(struct elf_file *file, uint64_t offset, uint64_t size)
{
	if (file->build_id.size || size > MAX_NOTE_BYTES || offset > file->input->size_bytes)
		return;

	const Elf_Data *notes = elf_getdata_rawchunk(file->elf, offset, size, ELF_T_BYTE);

	if (notes)
		file->build_id = elf_notes_build_id((struct span){ notes->d_buf, notes->d_size },
						    elf_file_is_big_endian(file));
}

static void add_segment(struct elf_file *file, struct segment segment)
{
	if (file->segments->len < MAX_SEGMENTS)
		g_array_append_val(file->segments, segment);
}

static void read_layout(struct elf_file *file)
{
	struct elf_section section = { 0 };
	GElf_Phdr program;

	for (int i = 0; i < MAX_SEGMENTS && gelf_getphdr(file->elf, i, &program); i++) {
		if (program.p_type == PT_LOAD)
			add_segment(file,
				    (struct segment){ program.p_offset, program.p_filesz, program.p_vaddr });
		else if (program.p_type == PT_NOTE)
			read_notes(file, program.p_offset, program.p_filesz);
	}
	/* Sections stand in where program headers are missing, as in the files of `perf inject --jit`. */
	while (elf_file_next_section(file, &section)) {
		const GElf_Shdr *header = &section.header;

		if (header->sh_type == SHT_PROGBITS && header->sh_flags & SHF_EXECINSTR)
			add_segment(file,
				    (struct segment){ header->sh_offset, header->sh_size, header->sh_addr });
		else if (header->sh_type == SHT_NOTE)
			read_notes(file, header->sh_offset, header->sh_size);
	}
}

static struct elf_file *adopt(struct input_file *input, const char *path, GError **error)
{
	if (!input)
		return NULL;

	g_autoptr(ElfFile) file = g_new0(struct elf_file, 1);

	file->input = input;
	file->path = g_strdup(path);
	file->segments = g_array_new(false, false, sizeof(struct segment));
	file->elf = elf_begin(input->fd, ELF_C_READ, NULL);
	if (!file->elf || !gelf_getehdr(file->elf, &file->header)) {
		g_set_error(error, PERFCONV_ERROR, ERROR_MALFORMED, "not an ELF file");
		return NULL;
	}
	read_layout(file);
	return g_steal_pointer(&file);
}

/* libelf wants this once, before any thread uses it. */
__attribute__((constructor)) static void start_libelf(void)
{
	elf_version(EV_CURRENT);
}

struct elf_file *elf_file_open(const char *path, GError **error)
{
	return adopt(input_file_open(path, error), path, error);
}

struct elf_file *elf_file_from_image(struct span image, GError **error)
{
	int fd = memfd_create("elf", MFD_CLOEXEC);
	struct sink sink;

	if (fd < 0) {
		error_set_from_errno(error, "cannot hold an ELF image");
		return NULL;
	}
	sink_init(&sink, fd);

	bool is_written = sink_write(&sink, image, error) && sink_flush(&sink, error);

	sink_deinit(&sink);
	if (!is_written) {
		close(fd);
		return NULL;
	}
	return adopt(input_file_adopt(fd, error), NULL, error);
}

void elf_file_close(struct elf_file *file)
{
	if (!file)
		return;
	elf_end(file->elf);
	input_file_destroy(file->input);
	g_array_unref(file->segments);
	g_free(file->path);
	g_free(file);
}

bool elf_file_address_at(const struct elf_file *file, uint64_t offset, uint64_t *address)
{
	for (guint i = 0; i < file->segments->len; i++) {
		const struct segment *segment = &g_array_index(file->segments, struct segment, i);

		if (offset - segment->offset < segment->size_bytes) {
			*address = offset - segment->offset + segment->address;
			return true;
		}
	}
	return false;
}

bool elf_file_next_section(const struct elf_file *file, struct elf_section *section)
{
	size_t names;

	section->handle = elf_nextscn(file->elf, section->handle);
	if (!section->handle || !gelf_getshdr(section->handle, &section->header) ||
	    elf_getshdrstrndx(file->elf, &names) != 0)
		return false;
	section->name = elf_strptr(file->elf, names, section->header.sh_name) ?: "";
	return true;
}

bool elf_file_find_section(const struct elf_file *file, const char *name, struct elf_section *section)
{
	*section = (struct elf_section){ 0 };
	while (file && elf_file_next_section(file, section))
		if (section->header.sh_type != SHT_NOBITS && strcmp(section->name, name) == 0)
			return true;
	return false;
}

bool elf_file_has_section(const struct elf_file *file, const char *name)
{
	struct elf_section section;

	return elf_file_find_section(file, name, &section);
}

struct span elf_section_bytes(const struct elf_section *section)
{
	const Elf_Data *data = elf_rawdata(section->handle, NULL);

	return data && data->d_buf ? (struct span){ data->d_buf, data->d_size } : (struct span){ 0 };
}

struct span elf_file_section_bytes(const struct elf_file *file, const char *name)
{
	struct elf_section section;

	return elf_file_find_section(file, name, &section) ? elf_section_bytes(&section) : (struct span){ 0 };
}

/* Moves `extent` past the header that says how a section is compressed. libelf would read all of it. */
static bool read_compression(const struct elf_file *file, bool is_gnu_style, struct section_extent *extent)
{
	g_autoptr(Section) stored = section_create(extent);
	struct span bytes = section_view(stored, 0, sizeof(Elf64_Chdr));
	struct reader reader = reader_over(bytes, is_gnu_style || elf_file_is_big_endian(file));
	size_t word = elf_file_address_size(file);
	uint64_t type = read_uint(&reader, 4);

	if (is_gnu_style) {
		type = ELFCOMPRESS_ZLIB;
		extent->size_bytes = read_uint(&reader, 8);
	} else {
		read_bytes(&reader, word - 4);
		extent->size_bytes = read_uint(&reader, word);
		read_bytes(&reader, word);
	}
	extent->compression = type == ELFCOMPRESS_ZLIB ? SECTION_ZLIB : SECTION_ZSTD;
	extent->file_offset += bytes.size - reader.cursor.left;
	extent->stored_bytes -= bytes.size - reader.cursor.left;
	return !reader.failed && (type == ELFCOMPRESS_ZLIB || type == COMPRESSION_ZSTD);
}

struct section *elf_file_open_section(const struct elf_file *file, const struct elf_section *section)
{
	const GElf_Shdr *header = &section->header;
	struct section_extent extent = { file->input->fd, header->sh_offset, header->sh_size, header->sh_size,
					 SECTION_PLAIN };
	bool is_gnu_style = g_str_has_prefix(section->name, ".zdebug_");

	if (header->sh_offset > file->input->size_bytes ||
	    header->sh_size > file->input->size_bytes - header->sh_offset)
		return NULL;
	if ((is_gnu_style || header->sh_flags & SHF_COMPRESSED) &&
	    !read_compression(file, is_gnu_style, &extent))
		return NULL;
	return section_create(&extent);
}

struct section *elf_file_open_debug_section(const struct elf_file *file, const char *kind)
{
	g_autofree char *name = g_strconcat(".debug_", kind, NULL);
	g_autofree char *gnu_name = g_strconcat(".zdebug_", kind, NULL);
	struct elf_section section;

	if (!elf_file_find_section(file, name, &section) && !elf_file_find_section(file, gnu_name, &section))
		return NULL;
	return elf_file_open_section(file, &section);
}
