#include "convert/resolve/symbol_files.h"

/* Each may hold three descriptors, and the usual limit is 1024. */
enum {
	MAX_OPEN_SOURCES = 200
};

struct symbol_files {
	struct symbol_locator *locator;
	const struct symbol_options *options;
	GMutex lock;	      /* for taking from `open` */
	GHashTable *open;     /* binary to source */
	GHashTable *unusable; /* binaries */
};

static void close_source(void *source)
{
	symbol_source_close(source);
}

struct symbol_files *symbol_files_create(struct symbol_locator *locator, const struct symbol_options *options)
{
	struct symbol_files *files = g_new(struct symbol_files, 1);

	files->locator = locator;
	files->options = options;
	g_mutex_init(&files->lock);
	files->open = g_hash_table_new_full(NULL, NULL, NULL, close_source);
	files->unusable = g_hash_table_new(NULL, NULL);
	return files;
}

void symbol_files_destroy(struct symbol_files *files)
{
	if (!files)
		return;
	g_mutex_clear(&files->lock);
	g_hash_table_unref(files->open);
	g_hash_table_unref(files->unusable);
	g_free(files);
}

static bool is_vouched_for(const struct symbol_options *options, const struct binary *binary)
{
	return options->symfs || (binary_is_in_kernel(binary) && (options->kallsyms || options->vmlinux));
}

static struct symbol_source *open_source(const struct symbol_files *files, const struct binary *binary,
					 GError **error)
{
	if (binary->distrusted && !binary->identity.build_id.size &&
	    !is_vouched_for(files->options, binary)) {
		g_set_error(
			error, PERFCONV_ERROR, ERROR_UNSUPPORTED,
			"it was missing or had changed when the input was made; give the right one with %s",
			binary_is_in_kernel(binary) ? "--kallsyms" : "--symfs");
		return NULL;
	}
	return symbol_source_open(files->locator, &binary->identity, error);
}

struct symbol_source *symbol_files_lend(struct symbol_files *files, const struct binary *binary)
{
	struct symbol_source *source = g_hash_table_lookup(files->open, binary);

	if (source || g_hash_table_contains(files->unusable, binary))
		return source;

	g_autoptr(GError) reason = NULL; /* Naming meets it again, and reports it. */

	source = open_source(files, binary, &reason);
	if (source)
		g_hash_table_insert(files->open, (void *)binary, source);
	else
		g_hash_table_add(files->unusable, (void *)binary);
	return source;
}

void symbol_files_trim(struct symbol_files *files)
{
	if (g_hash_table_size(files->open) > MAX_OPEN_SOURCES)
		g_hash_table_remove_all(files->open);
}

struct symbol_source *symbol_files_take(struct symbol_files *files, const struct binary *binary,
					GError **error)
{
	void *source = NULL;

	g_mutex_lock(&files->lock);
	g_hash_table_steal_extended(files->open, binary, NULL, &source);
	g_mutex_unlock(&files->lock);
	return source ?: open_source(files, binary, error);
}
