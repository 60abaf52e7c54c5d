/* Chooses where the symbols of the kernel and its modules come from, and undoes KASLR. */
#include "formats/symbols/file_search.h"
#include "formats/symbols/source.h"
#include "formats/symbols/trust.h"

#define CURE_FOR_KERNEL "give its symbols with --kallsyms or --vmlinux"

enum {
	MAX_MODULE_PREAMBLE_BYTES = 4096 /* between the start of a module's map and its first symbol */
};

/* What to add to a run-time address to get one in `table`. With no recorded address, nothing moved. */
static bool find_bias(const struct recording_facts *facts, const struct symbol_table *table, uint64_t *bias)
{
	uint64_t address;

	*bias = 0;
	if (!facts->kernel_reference_symbol || !*facts->kernel_reference_symbol ||
	    !facts->kernel_reference_address)
		return false;
	if (!symbol_table_address_of(table, facts->kernel_reference_symbol, &address))
		return false;
	*bias = address - facts->kernel_reference_address;
	return true;
}

static char *kallsyms_path(const struct symbol_locator *locator, enum kallsyms_origin origin)
{
	switch (origin) {
	case KALLSYMS_GIVEN:
		return g_strdup(locator->options.kallsyms);
	case KALLSYMS_KCORE_DIR:
		return g_strdup(locator->facts.kallsyms_copy);
	case KALLSYMS_CACHED:
		return path_in_cache(locator, locator->facts.kernel_build_id, "kallsyms");
	case KALLSYMS_RUNNING:
		return trust_running_kernel(locator) ? g_strdup("/proc/kallsyms") : NULL;
	default:
		return NULL;
	}
}

static void load_kallsyms(const struct symbol_locator *locator, enum kallsyms_origin origin,
			  struct kallsyms_slot *slot)
{
	g_autofree char *path = kallsyms_path(locator, origin);
	auto_buffer text = { 0 };

	if (origin == KALLSYMS_EMBEDDED && locator->embedded.kallsyms.size)
		slot->symbols = kallsyms_parse(buffer_span(&locator->embedded.kallsyms));
	else if (path && read_whole_file(path, &text, &slot->error))
		slot->symbols = kallsyms_parse(buffer_span(&text));
}

/* Returns NULL if this origin has nothing that is known to fit. `reason` is set if it is worth telling. */
static const struct kallsyms *usable_kallsyms(struct symbol_locator *locator, enum kallsyms_origin origin,
					      uint64_t *bias, const char **reason)
{
	struct kallsyms_slot *slot = &locator->kallsyms[origin];

	g_mutex_lock(&locator->kallsyms_lock);
	if (!slot->was_tried)
		load_kallsyms(locator, origin, slot);
	slot->was_tried = true;
	g_mutex_unlock(&locator->kallsyms_lock);

	if (slot->error && origin == KALLSYMS_GIVEN)
		*reason = slot->error->message;
	if (!slot->symbols)
		return NULL;
	if (symbol_table_is_empty(&slot->symbols->kernel)) {
		*reason = "kallsyms shows no addresses (see kernel.kptr_restrict)";
		return NULL;
	}
	/* These two may be from another boot. The others were saved with the recording or are vouched for. */
	if (!find_bias(&locator->facts, &slot->symbols->kernel, bias) && origin >= KALLSYMS_CACHED) {
		*reason = "the kernel's address was not recorded";
		return NULL;
	}
	if (*bias && origin == KALLSYMS_RUNNING) {
		*reason = "the kernel has moved since the recording, as after a reboot";
		return NULL;
	}
	return slot->symbols;
}

/* Takes over the file. */
static struct symbol_source *open_vmlinux(const struct symbol_locator *locator, struct elf_file *file,
					  bool is_vouched)
{
	if (!file)
		return NULL;

	g_autoptr(SymbolSource) source = source_from_file(locator, file, file->path, ADDRESSED_BY_BIAS);
	const struct symbol_table *symbols = source_symbols(source);

	if (!find_bias(&locator->facts, symbols, &source->file_bias) && !is_vouched)
		return NULL;
	return g_steal_pointer(&source);
}

static struct elf_file *search_vmlinux(const struct symbol_locator *locator, struct span build_id)
{
	static const struct {
		const char *before_release, *after_release;
	} places[] = {
		{ "/usr/lib/debug/boot/vmlinux-", "" },
		{ "/usr/lib/debug/lib/modules/", "/vmlinux" },
		{ "/lib/modules/", "/build/vmlinux" },
		{ "/boot/vmlinux-", "" },
	};
	const char *release = locator->facts.kernel_release;
	struct elf_file *file = search_debug_directories(locator, build_id);

	for (size_t i = 0; i < G_N_ELEMENTS(places) && release && !file; i++) {
		g_autofree char *path =
			g_strconcat(places[i].before_release, release, places[i].after_release, NULL);

		file = search_path(locator, path, build_id);
	}
	if (!file)
		file = search_cache(locator, build_id, "elf");
	return file ?: search_servers(locator, build_id, true);
}

static struct symbol_source *open_given_vmlinux(const struct symbol_locator *locator, struct span build_id,
						GError **error)
{
	g_autoptr(ElfFile) file = elf_file_open(locator->options.vmlinux, error);

	if (file && trust_vouched_file(file, build_id, error))
		return open_vmlinux(locator, g_steal_pointer(&file), true);
	error_add_context(error, "--vmlinux %s", locator->options.vmlinux);
	return NULL;
}

struct symbol_source *kernel_open(struct symbol_locator *locator, const struct binary_identity *binary,
				  GError **error)
{
	struct span build_id =
		span_is_zero(binary->build_id) ? locator->facts.kernel_build_id : binary->build_id;
	const char *reason = "not known to be the running kernel";
	uint64_t bias;

	if (locator->options.vmlinux)
		return open_given_vmlinux(locator, build_id, error);
	if (!locator->options.kallsyms) {
		struct symbol_source *source =
			open_vmlinux(locator, search_vmlinux(locator, build_id), false);

		if (source)
			return source;
	}
	for (int origin = 0; origin < KALLSYMS_ORIGIN_COUNT; origin++) {
		const struct kallsyms *kallsyms = usable_kallsyms(locator, origin, &bias, &reason);

		if (kallsyms)
			return source_from_table(locator, &kallsyms->kernel, bias,
						 "outside the kernel's symbols");
		if (locator->options.kallsyms) {
			g_set_error(error, PERFCONV_ERROR, ERROR_IO, "--kallsyms %s: %s",
				    locator->options.kallsyms, reason);
			return NULL;
		}
	}
	g_set_error(error, PERFCONV_ERROR, ERROR_IO, "%s; " CURE_FOR_KERNEL, reason);
	return NULL;
}

/* From "/lib/modules/.../snd-hda.ko.xz" or "[snd_hda]" to the tag in kallsyms. */
static char *module_name(const char *path)
{
	char *name = g_path_get_basename(path + (path[0] == '['));

	name[strcspn(name, ".]")] = '\0';
	return g_strdelimit(name, "-", '_');
}

/* Modules move apart from the kernel, so their symbols count only if they start where the map did. */
static const struct symbol_table *module_in(const struct kallsyms *kallsyms, const char *name,
					    uint64_t map_start)
{
	const struct symbol_table *table = g_hash_table_lookup(kallsyms->modules, name);

	if (!table)
		return NULL;

	const struct range *ranges = range_index_items(&table->ranges);
	size_t count = range_index_count(&table->ranges);
	size_t below = count_keys_up_to(ranges, count, sizeof(*ranges), leading_key, map_start - 1);

	/* Its data may lie below its code, but far away. */
	if (below && map_start - ranges[below - 1].start < MAX_MODULE_PREAMBLE_BYTES)
		return NULL;
	return below < count && ranges[below].start - map_start < MAX_MODULE_PREAMBLE_BYTES ? table : NULL;
}

struct symbol_source *kernel_open_module(struct symbol_locator *locator, const struct binary_identity *binary,
					 GError **error)
{
	g_autofree char *name = module_name(binary->path);
	const char *reason;
	uint64_t bias;

	for (int origin = 0; origin < KALLSYMS_ORIGIN_COUNT; origin++) {
		const struct kallsyms *kallsyms = usable_kallsyms(locator, origin, &bias, &reason);
		const struct symbol_table *table =
			kallsyms ? module_in(kallsyms, name, binary->map_start) : NULL;

		if (table)
			return source_from_table(locator, table, 0, "outside the module's symbols");
	}

	struct elf_file *file = locator_find_file(locator, binary, NULL)
					?: search_debug_directories(locator, binary->build_id);

	if (!file) {
		g_set_error(
			error, PERFCONV_ERROR, ERROR_IO,
			"no kallsyms has this module at its recorded address; give one with --kallsyms, or the "
			"uncompressed module with --symfs");
		return NULL;
	}

	struct symbol_source *source = source_from_file(locator, file, binary->path, ADDRESSED_BY_BIAS);

	source->file_bias = -binary->map_start;
	return source;
}
