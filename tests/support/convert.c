#include "tests/support/convert.h"

#include <ftw.h>
#include <glib/gstdio.h>
#include <signal.h>

#include "convert/pipeline.h"

int scratch_enter(void **state)
{
	*state = g_dir_make_tmp("perfconv-test-XXXXXX", NULL);
	return *state ? g_chdir(*state) : -1;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED, int type G_GNUC_UNUSED,
			struct FTW *place G_GNUC_UNUSED)
{
	return g_remove(path);
}

int scratch_leave(void **state)
{
	g_autofree char *path = *state;

	return nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

bool convert_file(const char *input, const char *output, enum format format, struct diagnostics *diagnostics,
		  GError **error)
{
	g_autoptr(Diagnostics) own = diagnostics ? NULL : diagnostics_create();
	g_autoptr(GPtrArray) inputs = g_ptr_array_new();
	const struct options options = { .inputs = inputs,
					 .output = (char *)output,
					 .format = format,
					 .force = true,
					 .quiet = true,
					 .jobs = 1,
					 .symbols = { .level = SYMBOLS_NONE, .symfs = "." } };
	sigset_t signals;

	g_ptr_array_add(inputs, (char *)input);
	/* A commit blocks signals for good, as the program is about to end. A test goes on. */
	pthread_sigmask(SIG_SETMASK, NULL, &signals);

	bool converted = convert(&options, diagnostics ?: own, error);

	pthread_sigmask(SIG_SETMASK, &signals, NULL);
	return converted;
}

void write_file(const char *path, struct span bytes)
{
	GError *error = NULL;

	g_unlink(path);
	g_file_set_contents_full(path, (const char *)bytes.data, (gssize)bytes.size, G_FILE_SET_CONTENTS_NONE,
				 0600, &error);
	g_assert_no_error(error);
}

GBytes *read_file(const char *path)
{
	GError *error = NULL;
	char *data;
	size_t size;

	g_file_get_contents(path, &data, &size, &error);
	g_assert_no_error(error);
	return g_bytes_new_take(data, size);
}

bool files_are_equal(const char *a, const char *b)
{
	g_autoptr(GBytes) left = read_file(a);
	g_autoptr(GBytes) right = read_file(b);

	return g_bytes_equal(left, right);
}
