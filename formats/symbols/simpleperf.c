/* Parses simpleperf's file features and symbol records, which are always little-endian. */
#include "formats/symbols/simpleperf.h"

#include "formats/symbols/reader.h"
#include "formats/util/wire.h"

enum file_type {
	FILE_KERNEL,
	FILE_MODULE,
	FILE_ELF,
};

struct embedded_file {
	uint64_t id; /* in old records */
	uint64_t type;
	uint64_t min_vaddr;
	uint64_t min_vaddr_offset; /* in the file; for a module, in its map */
	bool has_offset;
	bool is_finished;
	struct symbol_table table;
};

static void destroy_file(void *file)
{
	symbol_table_deinit(&((struct embedded_file *)file)->table);
	g_free(file);
}

void embedded_symbols_deinit(struct embedded_symbols *embedded)
{
	g_clear_pointer(&embedded->by_path, g_hash_table_unref);
	g_clear_pointer(&embedded->by_id, g_hash_table_unref);
	g_clear_pointer(&embedded->files, g_ptr_array_unref);
	buffer_deinit(&embedded->kallsyms);
}

static struct embedded_file *add_file(struct embedded_symbols *embedded)
{
	struct embedded_file *file = g_new0(struct embedded_file, 1);

	g_ptr_array_add(embedded->files, file);
	return file;
}

/* A file can be found only once it was read without a fault. */
static void publish(struct embedded_symbols *embedded, struct embedded_file *file, struct span path,
		    const struct reader *reader)
{
	if (!reader->failed)
		g_hash_table_insert(embedded->by_path, (void *)symbol_table_keep_name(&file->table, path),
				    file);
}

static void add_symbol(struct embedded_file *file, uint64_t address, uint64_t size, struct span name)
{
	if (name.size)
		symbol_table_add(&file->table, address, size ?: UINT64_MAX,
				 (struct symbol){ .name = symbol_table_keep_name(&file->table, name),
						  .is_unsized = size == 0 });
}

static void read_file(struct embedded_symbols *embedded, struct reader *reader)
{
	struct embedded_file *file = add_file(embedded);
	const char *path = read_string(reader);

	file->type = read_uint(reader, 4);
	file->min_vaddr = read_uint(reader, 8);
	for (uint64_t count = read_uint(reader, 4); count && !reader->failed; count--) {
		uint64_t address = read_uint(reader, 8);
		uint64_t size = read_uint(reader, 4);

		add_symbol(file, address, size, span_of_string(read_string(reader)));
	}
	file->has_offset = reader->cursor.left >= 8;
	if (file->has_offset)
		file->min_vaddr_offset = read_uint(reader, 8);
	publish(embedded, file, span_of_string(path), reader);
}

/* The last field of this number in a nested message; zeros if there is none. */
static struct wire_field field_of(struct span message, uint64_t number)
{
	struct wire_field found = { 0 };

	for (struct wire_field field; wire_next_numbered(&message, number, &field);)
		found = field;
	return found;
}

/* The protobuf message FileFeature. */
static void read_file2(struct embedded_symbols *embedded, struct reader *reader)
{
	enum {
		PATH = 1,
		TYPE,
		MIN_VADDR,
		SYMBOL,
		DEX_FILE,
		ELF_FILE,
		KERNEL_MODULE
	};
	enum {
		SYMBOL_VADDR = 1,
		SYMBOL_LEN,
		SYMBOL_NAME
	};
	enum {
		OFFSET_OF_MIN_VADDR = 1
	};
	struct embedded_file *file = add_file(embedded);
	struct span message = read_bytes(reader, reader->cursor.left);
	struct span path = { 0 };

	for (struct wire_field field; wire_next(&message, &field);) {
		if (field.number == PATH) {
			path = field.bytes;
		} else if (field.number == TYPE) {
			file->type = field.value;
		} else if (field.number == MIN_VADDR) {
			file->min_vaddr = field.value;
		} else if (field.number == SYMBOL) {
			add_symbol(file, field_of(field.bytes, SYMBOL_VADDR).value,
				   field_of(field.bytes, SYMBOL_LEN).value,
				   field_of(field.bytes, SYMBOL_NAME).bytes);
		} else if (field.number == ELF_FILE || field.number == KERNEL_MODULE) {
			file->has_offset = true;
			file->min_vaddr_offset = field_of(field.bytes, OFFSET_OF_MIN_VADDR).value;
		}
	}
	if (message.size)
		reader_fail(reader);
	publish(embedded, file, path, reader);
}

static void read_feature(struct embedded_symbols *embedded, enum embedded_kind kind, struct reader *reader)
{
	while (reader->cursor.left) {
		struct reader entry = read_part(reader, read_uint(reader, 4));

		(kind == EMBEDDED_FILE_FEATURE ? read_file : read_file2)(embedded, &entry);
		if (entry.failed)
			reader_fail(reader);
	}
}

static void read_dso_record(struct embedded_symbols *embedded, struct reader *reader)
{
	struct embedded_file *file = add_file(embedded);

	file->type = read_uint(reader, 8);
	file->id = read_uint(reader, 8);
	/* The first versions went straight on to the path. An aligned address cannot start as a path does. */
	if (reader->cursor.left && *reader->cursor.next != '/' && *reader->cursor.next != '[')
		file->min_vaddr = read_uint(reader, 8);
	publish(embedded, file, span_of_string(read_string(reader)), reader);
	g_hash_table_insert(embedded->by_id, &file->id, file);
}

static void read_symbol_record(struct embedded_symbols *embedded, struct reader *reader)
{
	uint64_t address = read_uint(reader, 8);
	uint64_t size = read_uint(reader, 8);
	uint64_t id = read_uint(reader, 8);
	struct embedded_file *file = g_hash_table_lookup(embedded->by_id, &id);

	if (file)
		add_symbol(file, address, size, span_of_string(read_string(reader)));
	else
		reader_fail(reader);
}

static void read_kallsyms_record(struct embedded_symbols *embedded, struct reader *reader)
{
	struct span text = read_bytes(reader, read_uint(reader, 4));

	embedded->kallsyms.size = 0;
	buffer_append(&embedded->kallsyms, text.data, text.size);
}

bool embedded_symbols_add(struct embedded_symbols *embedded, enum embedded_kind kind, struct span bytes,
			  GError **error)
{
	struct reader reader = reader_over(bytes, false);

	if (!embedded->files) {
		embedded->files = g_ptr_array_new_with_free_func(destroy_file);
		embedded->by_path = g_hash_table_new(g_str_hash, g_str_equal);
		embedded->by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
	}
	switch (kind) {
	case EMBEDDED_FILE_FEATURE:
	case EMBEDDED_FILE2_FEATURE:
		read_feature(embedded, kind, &reader);
		break;
	case EMBEDDED_KALLSYMS:
		read_kallsyms_record(embedded, &reader);
		break;
	case EMBEDDED_DSO:
		read_dso_record(embedded, &reader);
		break;
	case EMBEDDED_SYMBOL:
		read_symbol_record(embedded, &reader);
		break;
	}
	return !reader.failed || fail_malformed(error, "the symbols that simpleperf stored are damaged");
}

static uint64_t bias_of(const struct embedded_file *file, const struct binary_identity *binary)
{
	bool has_offset = file->has_offset && file->min_vaddr_offset != UINT64_MAX;

	if (file->type == FILE_MODULE && has_offset)
		return file->min_vaddr - file->min_vaddr_offset - binary->map_start;
	if (file->type == FILE_ELF && binary->kind != BINARY_JIT)
		return file->min_vaddr - (has_offset ? file->min_vaddr_offset : binary->map_pgoff);
	return 0;
}

const struct symbol_table *embedded_symbols_find(struct embedded_symbols *embedded,
						 const struct binary_identity *binary, uint64_t *bias)
{
	const char *path = binary->kind == BINARY_KERNEL ? "[kernel.kallsyms]" : binary->path;
	struct embedded_file *file =
		embedded->files && path ? g_hash_table_lookup(embedded->by_path, path) : NULL;

	if (!file || symbol_table_is_empty(&file->table))
		return NULL;
	g_mutex_lock(&embedded->finishing);
	if (!file->is_finished)
		symbol_table_finish(&file->table);
	file->is_finished = true;
	g_mutex_unlock(&embedded->finishing);
	*bias = bias_of(file, binary);
	return &file->table;
}
