#include "formats/util/diagnostics.h"

#include "formats/util/text.h"

struct diagnostics {
	GMutex lock;
	GHashTable *by_detail;
};

static void diagnostic_destroy(void *pointer)
{
	struct diagnostic *diagnostic = pointer;

	g_free(diagnostic->detail);
	g_free(diagnostic);
}

struct diagnostics *diagnostics_create(void)
{
	struct diagnostics *diagnostics = g_new0(struct diagnostics, 1);

	g_mutex_init(&diagnostics->lock);
	diagnostics->by_detail = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, diagnostic_destroy);
	return diagnostics;
}

void diagnostics_destroy(struct diagnostics *diagnostics)
{
	if (!diagnostics)
		return;
	g_hash_table_unref(diagnostics->by_detail);
	g_mutex_clear(&diagnostics->lock);
	g_free(diagnostics);
}

void diagnostics_add(struct diagnostics *diagnostics, const char *kind, uint64_t count, const char *format,
		     ...)
{
	va_list arguments;

	if (!diagnostics || count == 0)
		return;
	va_start(arguments, format);
	g_autofree char *unsafe_detail = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	g_autofree char *detail = text_for_terminal(unsafe_detail);

	g_mutex_lock(&diagnostics->lock);
	struct diagnostic *diagnostic = g_hash_table_lookup(diagnostics->by_detail, detail);

	if (!diagnostic) {
		diagnostic = g_new(struct diagnostic, 1);
		*diagnostic = (struct diagnostic){ .kind = kind, .detail = g_steal_pointer(&detail) };
		g_hash_table_insert(diagnostics->by_detail, diagnostic->detail, diagnostic);
	}
	diagnostic->count += count;
	g_mutex_unlock(&diagnostics->lock);
}

static int compare_diagnostics(const void *left, const void *right)
{
	const struct diagnostic *a = *(const struct diagnostic *const *)left;
	const struct diagnostic *b = *(const struct diagnostic *const *)right;

	if (strcmp(a->kind, b->kind) != 0)
		return strcmp(a->kind, b->kind);
	if (a->count != b->count)
		return a->count > b->count ? -1 : 1;
	return strcmp(a->detail, b->detail);
}

GPtrArray *diagnostics_list(struct diagnostics *diagnostics)
{
	GPtrArray *list = g_ptr_array_new();
	GHashTableIter iterator;
	void *diagnostic;

	g_mutex_lock(&diagnostics->lock);
	g_hash_table_iter_init(&iterator, diagnostics->by_detail);
	while (g_hash_table_iter_next(&iterator, NULL, &diagnostic))
		g_ptr_array_add(list, diagnostic);
	g_ptr_array_sort(list, compare_diagnostics);
	g_mutex_unlock(&diagnostics->lock);
	return list;
}
