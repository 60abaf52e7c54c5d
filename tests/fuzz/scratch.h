/* For the fuzz targets that run whole conversions. They work in a temporary directory. */
#pragma once

#include <stdlib.h>
#include <unistd.h>

#include "tests/support/convert.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void *scratch_directory;

static void leave_scratch(void)
{
	scratch_leave(&scratch_directory);
}

/* So the paths on libFuzzer's command line have to be absolute. */
int LLVMFuzzerInitialize(int *argc G_GNUC_UNUSED, char ***argv G_GNUC_UNUSED)
{
	if (scratch_enter(&scratch_directory) != 0)
		abort();
	return atexit(leave_scratch);
}

/* It may fail, but must not crash. */
static inline bool fuzz_convert(const char *input, const char *output, enum format format)
{
	g_autoptr(GError) error = NULL;

	return convert_file(input, output, format, NULL, &error);
}

static inline void fuzz_assert_round_trip(const char *path, enum format format)
{
	g_autoptr(GError) error = NULL;

	(void)(convert_file(path, "stored", format, NULL, &error) &&
	       convert_file("stored", "back.data", FORMAT_PERF, NULL, &error));
	g_assert_no_error(error);
	g_assert_true(files_are_equal(path, "back.data"));
}
