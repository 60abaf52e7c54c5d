/* Temporary files that do not outlive the program, even if a signal or lack of memory ends it. */
#pragma once

#include "formats/util/error.h"

struct temporary {
	int fd;
	char *path;
};

/* Installs the signal handlers. Call it once, before any thread starts. */
void temporary_handle_signals(void);

/* An empty file with mode 0600, in the system's temporary directory if `directory` is NULL. */
struct temporary *temporary_create(const char *directory, GError **error);
/* Removes the file, unless it has been renamed. */
void temporary_destroy(struct temporary *temporary);

typedef struct temporary Temporary;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Temporary, temporary_destroy)

/* Safe in a signal handler. */
void temporary_remove_all(void);
