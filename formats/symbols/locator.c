/* Chooses where the symbols of a binary, the vdso or JIT code come from. */
#include "formats/symbols/locator.h"

#include <link.h>
#include <sys/auxv.h>

#include "formats/symbols/file_search.h"
#include "formats/symbols/source.h"
#include "formats/symbols/trust.h"

static void keep_copy(struct symbol_locator *locator, const char **text)
{
	if (*text)
		*text = (const char *)arena_copy(&locator->copies, span_of_string(*text)).data;
}

struct symbol_locator *symbol_locator_create(const struct symbol_options *options,
					     const struct recording_facts *facts)
{
	struct symbol_locator *locator = g_new0(struct symbol_locator, 1);
	g_autofree char *default_cache = g_build_filename(g_get_home_dir(), ".debug", NULL);

	locator->options = *options;
	locator->options.buildid_dir = options->buildid_dir ?: default_cache;
	locator->facts = *facts;
	locator->facts.kernel_build_id = arena_copy(&locator->copies, facts->kernel_build_id);
	keep_copy(locator, &locator->options.symfs);
	keep_copy(locator, &locator->options.kallsyms);
	keep_copy(locator, &locator->options.vmlinux);
	keep_copy(locator, &locator->options.buildid_dir);
	keep_copy(locator, &locator->facts.hostname);
	keep_copy(locator, &locator->facts.kernel_release);
	keep_copy(locator, &locator->facts.kernel_reference_symbol);
	keep_copy(locator, &locator->facts.kallsyms_copy);
	uname(&locator->host);
	return locator;
}

void symbol_locator_destroy(struct symbol_locator *locator)
{
	if (!locator)
		return;
	for (int origin = 0; origin < KALLSYMS_ORIGIN_COUNT; origin++) {
		kallsyms_destroy(locator->kallsyms[origin].symbols);
		g_clear_error(&locator->kallsyms[origin].error);
	}
	embedded_symbols_deinit(&locator->embedded);
	arena_deinit(&locator->copies);
	g_free(locator);
}

bool symbol_locator_add_embedded(struct symbol_locator *locator, enum embedded_kind kind, struct span bytes,
				 GError **error)
{
	return embedded_symbols_add(&locator->embedded, kind, bytes, error);
}

static struct elf_file *open_in_place(const struct symbol_locator *locator,
				      const struct binary_identity *binary, GError **error)
{
	g_autoptr(GError) cause = NULL;

	if (!g_path_is_absolute(binary->path)) {
		g_set_error(error, PERFCONV_ERROR, ERROR_IO, "not a file, so it has no symbols");
		return NULL;
	}

	g_autoptr(ElfFile) file = elf_file_open(binary->path, &cause);

	if (!file) {
		g_set_error(error, PERFCONV_ERROR, ERROR_IO, "%s; give the original with --symfs",
			    cause->message);
		return NULL;
	}
	return trust_file_in_place(locator, binary, file, error) ? g_steal_pointer(&file) : NULL;
}

struct elf_file *locator_find_file(const struct symbol_locator *locator, const struct binary_identity *binary,
				   GError **error)
{
	g_autofree char *in_symfs = path_in_symfs(locator, binary->path);
	g_autoptr(GError) symfs_refusal = NULL;
	g_autoptr(GError) refusal = NULL;
	struct elf_file *file = in_symfs ? elf_file_open(in_symfs, &symfs_refusal) : NULL;

	if (file && !trust_vouched_file(file, binary->build_id, &symfs_refusal))
		g_clear_pointer(&file, elf_file_close);
	if (!file)
		file = open_in_place(locator, binary, &refusal);
	if (!file)
		file = search_cache(locator, binary->build_id, "elf");
	if (!file)
		file = search_servers(locator, binary->build_id, false);
	if (!file && symfs_refusal)
		g_set_error(error, PERFCONV_ERROR, ERROR_IO, "under --symfs: %s; put the original there",
			    symfs_refusal->message);
	else if (!file)
		g_propagate_error(error, g_steal_pointer(&refusal));
	return file;
}

static struct symbol_source *open_user_binary(const struct symbol_locator *locator,
					      const struct binary_identity *recorded, GError **error)
{
	struct binary_identity binary = *recorded;
	g_autofree char *path = g_strdup(recorded->path);

	if (g_str_has_suffix(path, " (deleted)"))
		path[strlen(path) - strlen(" (deleted)")] = '\0';
	binary.path = path;

	struct elf_file *file = trust_recorded_id(locator, &binary, error)
					? locator_find_file(locator, &binary, error)
					: NULL;

	return file ? source_from_file(locator, file, path, ADDRESSED_BY_OFFSET) : NULL;
}

static struct elf_file *open_own_vdso(void)
{
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (!header)
		return NULL;
	/* The section headers come last. */
	return elf_file_from_image((struct span){ (const uint8_t *)header,
						  header->e_shoff + header->e_shnum * sizeof(ElfW(Shdr)) },
				   NULL);
}

static struct symbol_source *open_vdso(const struct symbol_locator *locator,
				       const struct binary_identity *binary, GError **error)
{
	g_autoptr(ElfFile) file = search_cache(locator, binary->build_id, "vdso");

	if (!file)
		file = open_own_vdso();

	/* perf files the vdso of a 32-bit process under the build id of the 64-bit one. */
	bool is_right = file && binary->is_32_bit == (elf_file_address_size(file) == 4) &&
			(span_is_zero(binary->build_id) ? trust_host(locator) && trust_running_kernel(locator)
							: build_ids_match(binary->build_id, file->build_id));

	if (is_right)
		return source_from_file(locator, g_steal_pointer(&file), "[vdso]", ADDRESSED_BY_OFFSET);
	g_set_error(error, PERFCONV_ERROR, ERROR_IO,
		    "not this machine's vdso; give the recording machine's ~/.debug with --buildid-dir");
	return NULL;
}

static struct symbol_source *open_jit_map(const struct symbol_locator *locator, uint32_t pid, GError **error)
{
	g_autofree char *path = g_strdup_printf("/tmp/perf-%" PRIu32 ".map", pid);
	g_autofree char *in_symfs = path_in_symfs(locator, path);
	g_autoptr(InputFile) file = in_symfs ? input_file_open(in_symfs, NULL) : NULL;
	bool is_vouched = file != NULL;
	g_autoptr(GError) cause = NULL;
	auto_buffer text = { 0 };

	if (!file)
		file = input_file_open(path, &cause);
	if (!file || (!is_vouched && !trust_jit_map(locator, path, file, &cause)) ||
	    !read_to_end(file, &text, &cause)) {
		g_set_error(error, PERFCONV_ERROR, ERROR_IO, "%s: %s; %s", path, cause->message,
			    file ? "if it is the right one, vouch for it with --symfs"
				 : "have the runtime write it, as node does with --perf-basic-prof");
		return NULL;
	}
	return source_from_jit_map(locator, buffer_span(&text));
}

static struct symbol_source *open_by_kind(struct symbol_locator *locator,
					  const struct binary_identity *binary, GError **error)
{
	switch (binary->kind) {
	case BINARY_VDSO:
		return open_vdso(locator, binary, error);
	case BINARY_KERNEL:
		return kernel_open(locator, binary, error);
	case BINARY_MODULE:
		return kernel_open_module(locator, binary, error);
	case BINARY_JIT:
		return open_jit_map(locator, binary->pid, error);
	default:
		return open_user_binary(locator, binary, error);
	}
}

struct symbol_source *symbol_source_open(struct symbol_locator *locator, const struct binary_identity *binary,
					 GError **error)
{
	uint64_t bias = 0;
	const struct symbol_table *embedded = embedded_symbols_find(&locator->embedded, binary, &bias);
	/* A file may add lines, but the embedded symbols were read on the device and may be all that there
	 * is. */
	struct symbol_source *source = open_by_kind(locator, binary, embedded ? NULL : error);

	if (!embedded)
		return source;
	if (!source)
		return source_from_table(locator, embedded, bias,
					 "simpleperf stored no symbol for these addresses");
	source_add_table(source, embedded, bias);
	return source;
}
