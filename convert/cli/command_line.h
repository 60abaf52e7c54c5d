/* The command line, which is the same under each of the program's names. */
#pragma once

#include "convert/options.h"

enum request {
	REQUEST_CONVERSION,
	REQUEST_HELP,
	REQUEST_VERSION,
};

/* `program` is the name that it was run under. The options borrow from `argv`. A failure is ERROR_USAGE. */
bool command_line_parse(const char *program, int argc, char **argv, struct options *options,
			enum request *request, GError **error);
void options_deinit(struct options *options);

/* The caller frees it. */
char *command_line_help(const char *program);
