#include "formats/perf/directory.h"

#include <string.h>

bool directory_is_part_name(const char *name)
{
	return g_str_has_prefix(name, DIRECTORY_MAIN_FILE ".") &&
	       g_ascii_string_to_unsigned(name + sizeof(DIRECTORY_MAIN_FILE), 10, 0, UINT_MAX, NULL, NULL);
}

static int compare_paths(const void *a, const void *b)
{
	return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

bool directory_list_parts(const char *directory, GPtrArray *paths, GError **error)
{
	g_autoptr(GDir) entries = g_dir_open(directory, 0, error);

	if (!entries)
		return false;
	for (const char *name; (name = g_dir_read_name(entries));)
		if (directory_is_part_name(name))
			g_ptr_array_add(paths, g_build_filename(directory, name, NULL));
	g_ptr_array_sort(paths, compare_paths);
	return true;
}

char *directory_find_kallsyms(const char *directory)
{
	g_autofree char *path = g_build_filename(directory, "kcore_dir", "kallsyms", NULL);

	return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&path) : NULL;
}
