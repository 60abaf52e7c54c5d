/* The places where perf, GDB and distributions keep binaries and debug files. */
#include "formats/symbols/file_search.h"

#include <unistd.h>
#include <zlib.h>

#include "formats/symbols/debuginfod.h"
#include "formats/symbols/reader.h"
#include "formats/symbols/trust.h"
#include "formats/util/text.h"

#define DEBUG_DIRECTORY "/usr/lib/debug"

enum {
	READ_STEP_BYTES = 256 << 10,
	MAX_WHOLE_FILE_BYTES = 1 << 30,
};

bool read_to_end(const struct input_file *file, struct buffer *content, GError **error)
{
	buffer_reserve(content, MIN(file->size_bytes, MAX_WHOLE_FILE_BYTES) + READ_STEP_BYTES);
	while (MAX(content->size, file->size_bytes) <= MAX_WHOLE_FILE_BYTES) {
		ssize_t count = TEMP_FAILURE_RETRY(
			read(file->fd, buffer_reserve(content, READ_STEP_BYTES), READ_STEP_BYTES));

		if (count <= 0)
			return count == 0 || fail_errno(error, "cannot read");
		content->size += count;
	}
	return fail(error, ERROR_LIMIT, "larger than 1 GiB");
}

bool read_whole_file(const char *path, struct buffer *content, GError **error)
{
	g_autoptr(InputFile) file = input_file_open(path, error);

	return file && read_to_end(file, content, error);
}

char *path_in_symfs(const struct symbol_locator *locator, const char *path)
{
	if (!locator->options.symfs)
		return NULL;

	g_autofree char *canonical = g_canonicalize_filename(path, "/");

	return g_build_filename(locator->options.symfs, canonical, NULL);
}

static char *build_id_path(const char *directory, struct span build_id, const char *suffix)
{
	auto_arena arena = { 0 };
	const char *hex = (const char *)text_to_hex(build_id, &arena).data;

	return g_strdup_printf("%s/.build-id/%.2s/%s%s", directory, hex, hex + 2, suffix);
}

char *path_in_cache(const struct symbol_locator *locator, struct span build_id, const char *member)
{
	uint8_t padded[BUILD_ID_MAX_BYTES] = { 0 };

	if (span_is_zero(build_id))
		return NULL;
	build_id.size = MIN(build_id.size, sizeof(padded));
	memcpy(padded, build_id.data, build_id.size);

	/* perf before 5.10 named entries by the padded id, and before 4.8 an entry was the file itself. */
	const struct span spellings[] = { build_id_without_padding(build_id), { padded, sizeof(padded) } };

	for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
		g_autofree char *entry = build_id_path(locator->options.buildid_dir, spellings[i], "");

		if (g_file_test(entry, G_FILE_TEST_IS_DIR))
			return g_build_filename(entry, member, NULL);
		if (g_file_test(entry, G_FILE_TEST_IS_REGULAR) && strcmp(member, "debug") != 0)
			return g_steal_pointer(&entry);
	}
	return NULL;
}

static struct elf_file *open_matching(const char *path, struct span build_id)
{
	g_autoptr(ElfFile) file = path ? elf_file_open(path, NULL) : NULL;

	return file && build_ids_match(build_id, file->build_id) ? g_steal_pointer(&file) : NULL;
}

struct elf_file *search_cache(const struct symbol_locator *locator, struct span build_id, const char *member)
{
	g_autofree char *path = path_in_cache(locator, build_id, member);

	return open_matching(path, build_id);
}

struct elf_file *search_path(const struct symbol_locator *locator, const char *path, struct span build_id)
{
	g_autofree char *in_symfs = path_in_symfs(locator, path);

	return open_matching(in_symfs, build_id) ?: open_matching(path, build_id);
}

struct elf_file *search_servers(const struct symbol_locator *locator, struct span build_id,
				bool wants_debug_file)
{
	if (!locator->options.debuginfod || span_is_zero(build_id))
		return NULL;

	g_autofree char *path = debuginfod_fetch(build_id_without_padding(build_id), wants_debug_file);

	return open_matching(path, build_id);
}

struct elf_file *search_debug_directories(const struct symbol_locator *locator, struct span build_id)
{
	if (span_is_zero(build_id))
		return NULL;

	g_autofree char *path = build_id_path(DEBUG_DIRECTORY, build_id_without_padding(build_id), ".debug");

	return search_path(locator, path, build_id) ?: search_cache(locator, build_id, "debug");
}

static bool has_checksum(const struct elf_file *file, uint64_t checksum)
{
	uLong sum = 0;
	struct span bytes;

	for (uint64_t offset = 0; offset < file->input->size_bytes; offset += bytes.size) {
		if (!input_file_view(file->input, offset,
				     MIN(READ_STEP_BYTES, file->input->size_bytes - offset), &bytes, NULL))
			return false;
		sum = crc32_z(sum, bytes.data, bytes.size);
	}
	return sum == checksum;
}

/* Build ids decide if both files have one, which saves reading the whole candidate. */
static struct elf_file *open_linked(const char *path, const struct elf_file *file, uint64_t checksum)
{
	g_autoptr(ElfFile) linked = path ? elf_file_open(path, NULL) : NULL;

	/* The link may bear the binary's own name. */
	if (!linked || elf_file_has_section(linked, ".gnu_debuglink"))
		return NULL;

	bool is_right = file->build_id.size && linked->build_id.size
				? span_equal(file->build_id, linked->build_id)
				: has_checksum(linked, checksum);

	return is_right ? g_steal_pointer(&linked) : NULL;
}

static struct elf_file *search_debug_link(const struct symbol_locator *locator, const struct elf_file *file,
					  const char *recorded_path)
{
	static const struct {
		const char *root, *subdirectory;
	} places[] = { { "/", "" }, { "/", ".debug" }, { DEBUG_DIRECTORY, "" } };
	struct reader link =
		reader_over(elf_file_section_bytes(file, ".gnu_debuglink"), elf_file_is_big_endian(file));
	const char *name = read_string(&link);
	g_autofree char *directory = g_path_get_dirname(recorded_path);
	struct elf_file *found = NULL;

	read_bytes(&link, -(strlen(name) + 1) % 4);

	uint64_t checksum = read_uint(&link, 4);

	for (size_t i = 0; i < G_N_ELEMENTS(places) && !link.failed && !found; i++) {
		g_autofree char *path =
			g_build_filename(places[i].root, directory, places[i].subdirectory, name, NULL);
		g_autofree char *in_symfs = path_in_symfs(locator, path);

		found = open_linked(in_symfs, file, checksum) ?: open_linked(path, file, checksum);
	}
	return found;
}

struct elf_file *search_debug_file(const struct symbol_locator *locator, const struct elf_file *file,
				   const char *recorded_path)
{
	struct elf_file *found = search_debug_directories(locator, file->build_id);

	if (!found)
		found = search_debug_link(locator, file, recorded_path);
	return found ?: search_servers(locator, file->build_id, true);
}

/* DWARF 5's form of the link. Both files have the section, with one checksum. */
static struct span read_supplement_link(const struct elf_file *file, const char **name)
{
	struct reader link = reader_over(elf_file_section_bytes(file, ".debug_sup"), false);

	read_bytes(&link, 3); /* the version, and whether this is the supplement */
	*name = read_string(&link);
	return read_bytes(&link, read_uleb(&link));
}

static struct elf_file *open_supplement(const char *path, struct span checksum)
{
	g_autoptr(ElfFile) file = path ? elf_file_open(path, NULL) : NULL;
	const char *name;

	return span_equal(read_supplement_link(file, &name), checksum) ? g_steal_pointer(&file) : NULL;
}

/* A relative name starts from the file itself, not from the symbolic link by which it was found. */
static char *path_beside(const struct elf_file *file, const char *name)
{
	g_autofree char *real_path = file->path ? realpath(file->path, NULL) : NULL;
	g_autofree char *directory = g_path_get_dirname(real_path ?: "/");

	return g_canonicalize_filename(name, directory);
}

struct elf_file *search_shared_debug_file(const struct symbol_locator *locator, const struct elf_file *file)
{
	const char *name;
	struct span checksum = read_supplement_link(file, &name);

	if (checksum.size) {
		g_autofree char *path = path_beside(file, name);
		g_autofree char *in_symfs = path_in_symfs(locator, path);

		return open_supplement(in_symfs, checksum) ?: open_supplement(path, checksum);
	}

	struct reader link = reader_over(elf_file_section_bytes(file, ".gnu_debugaltlink"), false);

	name = read_string(&link);

	struct span build_id = read_bytes(&link, link.cursor.left);

	if (!build_id.size)
		return NULL;

	g_autofree char *path = path_beside(file, name);
	struct elf_file *found = search_path(locator, path, build_id);

	if (!found)
		found = search_debug_directories(locator, build_id);
	return found ?: search_servers(locator, build_id, true);
}
