#include "formats/symbols/debuginfod.h"

#ifdef HAVE_DEBUGINFOD
#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <unistd.h>

#define FUNCTION(library, name) ((typeof(&(name)))dlsym(library, #name))

/* It stays loaded, and later calls find it so. */
static void *load(void)
{
	return dlopen(DEBUGINFOD_SONAME, RTLD_NOW);
}

bool debuginfod_is_available(void)
{
	return load() != NULL;
}

char *debuginfod_fetch(struct span build_id, bool wants_debug_file)
{
	void *library = load();
	debuginfod_client *client = library ? FUNCTION(library, debuginfod_begin)() : NULL;
	char *path = NULL;

	if (!client)
		return NULL;

	int fd = (wants_debug_file ? FUNCTION(library, debuginfod_find_debuginfo)
				   : FUNCTION(library, debuginfod_find_executable))(
		client, build_id.data, (int)build_id.size, &path);

	if (fd >= 0)
		close(fd);
	FUNCTION(library, debuginfod_end)(client);
	return path;
}
#else
bool debuginfod_is_available(void)
{
	return false;
}

char *debuginfod_fetch(struct span build_id G_GNUC_UNUSED, bool wants_debug_file G_GNUC_UNUSED)
{
	return NULL;
}
#endif
