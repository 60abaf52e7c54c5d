#include "convert/cli/temporary.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* At most an output, a spooled input and its inflated copy exist at once. */
static const char *volatile live_paths[3];

void temporary_remove_all(void)
{
	for (size_t i = 0; i < G_N_ELEMENTS(live_paths); i++) {
		const char *path = live_paths[i];

		if (path)
			unlink(path);
	}
}

static void on_signal(int number)
{
	temporary_remove_all();
	raise(number);
}

void temporary_handle_signals(void)
{
	static const int fatal[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU };
	struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESETHAND };

	for (size_t i = 0; i < G_N_ELEMENTS(fatal); i++) {
		struct sigaction inherited;

		/* Under nohup, or in a background job, an ignored signal stays ignored. */
		if (sigaction(fatal[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
			sigaction(fatal[i], &action, NULL);
	}
	/* The write then fails with an error that can be reported. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
}

static void replace_live_path(const char *from, const char *to)
{
	for (size_t i = 0; i < G_N_ELEMENTS(live_paths); i++)
		if (live_paths[i] == from) {
			live_paths[i] = to;
			return;
		}
}

struct temporary *temporary_create(const char *directory, GError **error)
{
	struct temporary *temporary = g_new(struct temporary, 1);
	g_autofree char *absolute = g_canonicalize_filename(directory ?: g_get_tmp_dir(), NULL);

	temporary->path = g_build_filename(absolute, ".perfconv-XXXXXX", NULL);
	replace_live_path(NULL, temporary->path);
	temporary->fd = mkostemp(temporary->path, O_CLOEXEC);
	if (temporary->fd >= 0)
		return temporary;
	error_set_from_errno(error, "cannot create a file in %s", directory ?: g_get_tmp_dir());
	temporary_destroy(temporary);
	return NULL;
}

void temporary_destroy(struct temporary *temporary)
{
	if (!temporary)
		return;
	if (temporary->fd >= 0) {
		unlink(temporary->path);
		close(temporary->fd);
	}
	replace_live_path(temporary->path, NULL);
	g_free(temporary->path);
	g_free(temporary);
}
