#include "convert/resolve/binaries.h"

#include "formats/util/text.h"

#define VDSO_PATH "[vdso]"

enum {
	PROT_EXECUTABLE = 4,
	PROT_SIMPLEPERF_JIT = 0x4000,
	MAP_FLAG_HUGETLB = 0x40000,
	KSYMBOL_UNREGISTER = 1,
};

void binaries_init(struct binaries *binaries)
{
	*binaries = (struct binaries){
		.all = g_ptr_array_new(),
		.by_mapping = g_ptr_array_new(),
		.kernel_reference_symbol = g_strdup(""),
		.by_key = g_ptr_array_new(),
		.listed_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
	};
	interner_init(&binaries->keys, 0);
}

void binaries_deinit(struct binaries *binaries)
{
	g_ptr_array_unref(binaries->all);
	g_ptr_array_unref(binaries->by_mapping);
	g_free(binaries->kernel_reference_symbol);
	interner_deinit(&binaries->keys);
	g_ptr_array_unref(binaries->by_key);
	g_hash_table_unref(binaries->listed_ids);
	arena_deinit(&binaries->arena);
}

void binaries_set_build_id(struct binaries *binaries, struct binary *binary, struct span hex)
{
	struct span id;

	if (!text_from_hex(hex, &binaries->arena, &id, NULL))
		return;
	id.size = MIN(id.size, BUILD_ID_MAX_BYTES);
	binary->identity.build_id = build_id_without_padding(id);
}

static const char *keep_text(struct binaries *binaries, struct span text)
{
	return (const char *)arena_copy(&binaries->arena, text).data;
}

static struct binary *keep(struct binaries *binaries, const struct binary *model)
{
	struct binary *binary = arena_alloc(&binaries->arena, sizeof(*binary));

	*binary = *model;
	binary->identity.path = keep_text(binaries, span_of_string(model->identity.path));
	binary->shown_path =
		keep_text(binaries, text_make_valid(span_of_string(model->shown_path), &binaries->arena));
	g_ptr_array_add(binaries->all, binary);
	return binary;
}

/* The place of the binary that has the model's identity, but with this generation. */
static struct binary **slot_of(struct binaries *binaries, const struct binary *model, uint64_t generation,
			       struct span build_id)
{
	const struct binary_identity *identity = &model->identity;
	uint64_t numbers[] = {
		identity->kind,	     identity->inode,	generation,	   identity->pid, identity->is_32_bit,
		identity->map_start, model->executable, model->is_ksymbol, build_id.size,
	};
	auto_buffer key = { 0 };

	buffer_append(&key, numbers, sizeof(numbers));
	buffer_append(&key, build_id.data, build_id.size);
	buffer_append(&key, identity->path, strlen(identity->path));

	uint32_t id = interner_add(&binaries->keys, key.data, key.size);

	g_ptr_array_set_size(binaries->by_key, binaries->keys.count);
	return (struct binary **)&g_ptr_array_index(binaries->by_key, id - 1);
}

/* Widens the binary's range to take in the model's, keeping the addresses of its first map where it can. */
static void cover(struct binary *binary, const struct binary *model)
{
	uint64_t low = MIN(binary->file_offset, model->file_offset);
	uint64_t high = MAX(add_saturating(binary->file_offset, binary->limit - binary->start),
			    add_saturating(model->file_offset, model->limit - model->start));

	binary->start -= MIN(binary->start, binary->file_offset - low);
	binary->file_offset = low;
	binary->limit = add_saturating(binary->start, high - low);
	binary->identity.mapped_by_ns = MIN(binary->identity.mapped_by_ns, model->identity.mapped_by_ns);
	if (moment_before(binary->last_mapped, model->last_mapped))
		binary->last_mapped = model->last_mapped;
}

static struct binary *find_or_keep(struct binaries *binaries, const struct binary *model,
				   struct span build_id)
{
	uint64_t generation = model->identity.inode_generation;
	struct binary *binary = *slot_of(binaries, model, generation, build_id);

	if (!binary) {
		/* The maps that perf copies from /proc have no generation: the first one seen is theirs. */
		binary = *slot_of(binaries, model, 0, build_id);
		if (!binary || binary->identity.inode_generation) {
			binary = keep(binaries, model);
			binaries_set_build_id(binaries, binary, build_id);
		}
		binary->identity.inode_generation = generation;
		*slot_of(binaries, model, generation, build_id) = binary;
	}
	cover(binary, model);
	return binary;
}

static bool is_anonymous(const char *path, uint64_t flags)
{
	static const char *const prefixes[] = { "//anon", "/dev/zero", "/anon_hugepage",
						"[stack", "[heap]",    "/SYSV" };

	for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
		if (g_str_has_prefix(path, prefixes[i]))
			return true;
	return flags & MAP_FLAG_HUGETLB;
}

static void set_kernel(struct binaries *binaries, struct binary *model, struct span build_id)
{
	g_free(binaries->kernel_reference_symbol);
	binaries->kernel_reference_symbol = g_utf8_make_valid(model->identity.path + strlen(KERNEL_PATH), -1);
	model->identity = (struct binary_identity){ .kind = BINARY_KERNEL, .path = KERNEL_PATH };
	model->shown_path = KERNEL_PATH;
	if (!model->limit) /* The addresses were hidden. */
		model->limit = UINT64_MAX;
	binaries->kernel = (struct map){ model->start, model->limit, 0, keep(binaries, model) };
	binaries_set_build_id(binaries, binaries->kernel.binary, build_id);
}

bool binaries_add_mmap(struct binaries *binaries, const struct record *record, struct row row,
		       struct moment moment, struct map *map)
{
	enum cpumode mode = record->misc & MISC_CPUMODE_MASK;
	g_autofree char *path = row_dup_original_text(row, "filename");
	g_autofree char *jit_path = NULL;
	struct span build_id = row_bytes(row, "build_id");
	uint64_t prot = row_number(row, "prot");
	uint64_t start = row_number(row, "start");
	struct binary model = {
		.identity = { .kind = BINARY_USER, .path = path },
		.shown_path = path,
		.executable = record->type == RECORD_MMAP2 ? prot & (PROT_EXECUTABLE | PROT_SIMPLEPERF_JIT)
							   : !(record->misc & MISC_MMAP_DATA),
		.last_mapped = moment,
		.start = start,
		.limit = add_saturating(start, row_number(row, "len")),
		.file_offset = row_number(row, "pgoff"),
	};

	if (mode == CPUMODE_GUEST_KERNEL || mode == CPUMODE_GUEST_USER)
		return false;
	if (mode == CPUMODE_KERNEL && g_str_has_prefix(path, KERNEL_PATH)) {
		set_kernel(binaries, &model, build_id);
		return false;
	}
	if (model.limit == start)
		return false;
	*map = (struct map){ .start = start, .end = model.limit };
	if (mode == CPUMODE_KERNEL) {
		model.identity.kind = BINARY_MODULE;
		model.identity.map_start = start;
		model.file_offset = 0;
	} else if (prot & PROT_SIMPLEPERF_JIT ||
		   (model.executable && is_anonymous(path, row_number(row, "flags")))) {
		model.identity.kind = BINARY_JIT;
		model.identity.pid = row_number(row, "pid");
		model.file_offset = start;
		if (!(prot & PROT_SIMPLEPERF_JIT)) {
			jit_path = g_strdup_printf("/tmp/perf-%" PRIu32 ".map", model.identity.pid);
			model.shown_path = model.identity.path = jit_path;
		}
	} else if (g_str_equal(path, VDSO_PATH)) {
		model.identity.kind = BINARY_VDSO;
		model.identity.is_32_bit = start <= UINT32_MAX;
		model.file_offset = 0;
		map->to_offset = -start;
	} else {
		model.identity.mapped_by_ns = moment.time;
		model.identity.inode = row_number(row, "ino");
		model.identity.inode_generation = row_number(row, "ino_generation");
		model.identity.map_pgoff = model.file_offset;
		map->to_offset = model.file_offset - start;
	}
	map->binary = find_or_keep(binaries, &model, build_id);
	return true;
}

bool binaries_add_ksymbol(struct binaries *binaries, struct row row, struct map *map)
{
	g_autofree char *name = row_dup_original_text(row, "name");
	uint64_t start = row_number(row, "addr");
	struct binary model = {
		.identity = { .kind = BINARY_MODULE, .path = name, .map_start = start },
		.shown_path = name,
		.executable = true,
		.is_ksymbol = true,
		.start = start,
		.limit = add_saturating(start, row_number(row, "len")),
	};

	if (model.limit == start)
		return false;
	*map = (struct map){ .start = start, .end = model.limit };
	if (!(row_number(row, "flags") & KSYMBOL_UNREGISTER))
		map->binary = find_or_keep(binaries, &model, (struct span){ 0 });
	return true;
}

void binaries_add_build_id(struct binaries *binaries, uint16_t misc, struct row row)
{
	enum cpumode mode = misc & MISC_CPUMODE_MASK;
	g_autofree char *path = row_dup_original_text(row, "filename");
	struct span hex = row_bytes(row, "build_id");

	if (mode == CPUMODE_GUEST_KERNEL || mode == CPUMODE_GUEST_USER || hex.size == 0)
		return;

	/* The kernel may be listed under the path of its vmlinux. */
	bool is_kernel = mode == CPUMODE_KERNEL && path[0] != '[' && strstr(path, "vmlinu");
	const char *key = is_kernel ? KERNEL_PATH : path;
	const char *earlier = g_hash_table_lookup(binaries->listed_ids, key);

	if (earlier && !span_equal(span_of_string(earlier), hex))
		hex.size = 0;
	g_hash_table_insert(binaries->listed_ids, g_strdup(key), g_strndup((const char *)hex.data, hex.size));
}

/* perf lists the vdso of a 32-bit process on a 64-bit machine under a name of its own. */
static const char *listed_id(const struct binaries *binaries, const struct binary_identity *identity)
{
	const char *compatible =
		identity->is_32_bit ? g_hash_table_lookup(binaries->listed_ids, "[vdso32]") : NULL;

	return compatible ?: g_hash_table_lookup(binaries->listed_ids, identity->path);
}

/*
 * perf reads the listed ids when the recording ends. If several files had one path meanwhile, the id is that
 * of the last.
 */
void binaries_finish(struct binaries *binaries, uint64_t sample_time)
{
	g_autoptr(GHashTable) last_at_path = g_hash_table_new(g_str_hash, g_str_equal);

	for (size_t i = 0; i < binaries->all->len; i++) {
		struct binary *binary = g_ptr_array_index(binaries->all, i);
		const struct binary *last = g_hash_table_lookup(last_at_path, binary->identity.path);

		if (binary->executable && (!last || moment_before(last->last_mapped, binary->last_mapped)))
			g_hash_table_insert(last_at_path, (char *)binary->identity.path, binary);
	}
	for (size_t i = 0; i < binaries->all->len; i++) {
		struct binary *binary = g_ptr_array_index(binaries->all, i);
		const char *hex = listed_id(binaries, &binary->identity);
		bool was_replaced = binary->identity.inode &&
				    binary != g_hash_table_lookup(last_at_path, binary->identity.path);

		binary->identity.mapped_by_ns = binary->identity.mapped_by_ns ?: sample_time;
		if (hex && !binary->identity.build_id.size && !was_replaced) {
			binaries_set_build_id(binaries, binary, span_of_string(hex));
			binary->identity.last_mapped_ns = binary->last_mapped.time;
		}
	}
}

struct binary *binaries_add_unrecorded(struct binaries *binaries, const char *path, bool in_kernel)
{
	struct binary model = { .identity = { .kind = BINARY_USER, .path = path },
				.shown_path = path,
				.executable = true };

	if (g_str_has_prefix(path, KERNEL_PATH))
		model.identity.kind = BINARY_KERNEL;
	else if (in_kernel)
		model.identity.kind = BINARY_MODULE;
	else if (g_str_equal(path, VDSO_PATH))
		model.identity.kind = BINARY_VDSO;
	return keep(binaries, &model);
}

uint32_t binaries_mapping(struct binaries *binaries, struct binary *binary, struct profile *profile)
{
	if (binary->mapping)
		return binary->mapping;

	struct profile_mapping mapping = {
		.start = binary->start,
		.limit = binary->limit,
		.file_offset = binary->file_offset,
		.flags = binary_is_in_kernel(binary) ? MAPPING_KERNEL : 0,
	};

	mapping.path = profile_add_string(profile, span_of_string(binary->shown_path));
	mapping.build_id =
		profile_add_string(profile, text_to_hex(binary->identity.build_id, &binaries->arena));
	binary->mapping = profile_add_mapping(profile, mapping);
	g_ptr_array_set_size(binaries->by_mapping, binary->mapping);
	g_ptr_array_index(binaries->by_mapping, binary->mapping - 1) = binary;
	return binary->mapping;
}
