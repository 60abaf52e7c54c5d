/* The files of a directory recording. */
#pragma once

#include "formats/util/error.h"

/* It has the header and the records that perf made up itself. */
#define DIRECTORY_MAIN_FILE "data"

/* data.0, data.1 and so on, each with the records of one ring buffer. */
bool directory_is_part_name(const char *name);
/* Appends their paths, in order, for the array to free. */
bool directory_list_parts(const char *directory, GPtrArray *paths, GError **error);

/* The path of the copy that --kcore makes, or NULL. The caller frees it. */
char *directory_find_kallsyms(const char *directory);
