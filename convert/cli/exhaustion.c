#include "convert/cli/exhaustion.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "convert/cli/temporary.h"

static void give_up(const char *cause, const char *detail)
{
	flockfile(stderr); /* for good, so that no other thread says it too */
	fprintf(stderr, "%s: %s%s\n", program_invocation_short_name, cause, detail);
	temporary_remove_all();
	_exit(EXIT_FAILURE);
}

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
/*
 * These stand in front of the allocator for every library. Otherwise GLib crashes when it cannot allocate a
 * slice or its own report, and the readers of a binary take it for damaged, which loses names. They are weak
 * so that clang's sanitizers replace them.
 */
__attribute__((weak)) void *malloc(size_t size)
{
	static typeof(malloc) *_Atomic next;

	if (!next)
		next = dlsym(RTLD_NEXT, "malloc");

	void *memory = next(size);

	if (!memory && size)
		give_up("out of memory", "");
	return memory;
}

__attribute__((weak)) int posix_memalign(void **memptr, size_t alignment, size_t size)
{
	static typeof(posix_memalign) *_Atomic next;

	if (!next)
		next = dlsym(RTLD_NEXT, "posix_memalign");

	int failure = next(memptr, alignment, size);

	if (failure == ENOMEM)
		give_up("out of memory", "");
	return failure;
}
#endif

static void on_fatal_error(const char *domain G_GNUC_UNUSED, GLogLevelFlags level G_GNUC_UNUSED,
			   const char *message, void *unused G_GNUC_UNUSED)
{
	give_up("out of memory or threads: ", message);
}

void exhaustion_handle(void)
{
	g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, on_fatal_error, NULL);
}
