/* Demangling through libiberty, without parameters or hashes. */
#include "formats/symbols/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

enum {
	MAX_NAME_BYTES = 64 << 10 /* Back references let a short name expand exponentially. */
};

struct output {
	struct buffer *text;
	jmp_buf too_long;
};

void demangler_deinit(struct demangler *demangler)
{
	g_clear_pointer(&demangler->by_address, g_hash_table_unref);
	arena_deinit(&demangler->names);
	buffer_deinit(&demangler->scratch);
}

static void append_piece(const char *piece, size_t size, void *context)
{
	struct output *output = context;

	if (output->text->size + size > MAX_NAME_BYTES)
		longjmp(output->too_long, 1);
	buffer_append(output->text, piece, size);
}

static bool demangle_into(const char *name, struct buffer *text)
{
	struct output output = { .text = text };

	if (setjmp(output.too_long))
		return false;
	/* Rust goes first, since its older names are also valid C++. */
	text->size = 0;
	if (rust_demangle_callback(name, DMGL_NO_OPTS, append_piece, &output))
		return true;
	text->size = 0;
	return cplus_demangle_v3_callback(name, DMGL_NO_OPTS, append_piece, &output);
}

const char *demangle(struct demangler *demangler, const char *name)
{
	if (name[0] != '_' || (name[1] != 'Z' && name[1] != 'R' && !g_str_has_prefix(name, "_GLOBAL_")))
		return name;
	if (!demangler->by_address)
		demangler->by_address = g_hash_table_new(NULL, NULL);

	const char *result = g_hash_table_lookup(demangler->by_address, name);

	if (result)
		return result;

	bool is_stub = g_str_has_suffix(name, "@plt");
	g_autofree char *target = is_stub ? g_strndup(name, strlen(name) - strlen("@plt")) : NULL;

	result = name;
	if (demangle_into(is_stub ? target : name, &demangler->scratch)) {
		if (is_stub)
			buffer_append(&demangler->scratch, "@plt", strlen("@plt"));
		result = (const char *)arena_copy(&demangler->names, buffer_span(&demangler->scratch)).data;
	}
	g_hash_table_insert(demangler->by_address, (void *)name, (void *)result);
	return result;
}
