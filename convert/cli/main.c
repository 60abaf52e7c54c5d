/* The program: runs a command line, and reports how it went. */
#include <malloc.h>
#include <sqlite3.h>
#include <stdio.h>
#include <sys/resource.h>

#include "convert/cli/command_line.h"
#include "convert/cli/exhaustion.h"
#include "convert/cli/temporary.h"
#include "convert/pipeline.h"
#include "formats/util/cores.h"
#include "formats/util/text.h"

enum {
	EXIT_USAGE = 2,
	MAX_LINES_OF_A_KIND = 6,
};

static void print_summary(const char *program, const struct options *options, struct diagnostics *diagnostics)
{
	g_autoptr(GPtrArray) list = diagnostics_list(diagnostics);
	const char *kind = "";
	size_t lines = 0;

	for (size_t i = 0; i < list->len; i++) {
		const struct diagnostic *diagnostic = g_ptr_array_index(list, i);

		lines = strcmp(kind, diagnostic->kind) == 0 ? lines + 1 : 1;
		kind = diagnostic->kind;
		if (strcmp(kind, "perf_only") == 0 && options->format != FORMAT_PERF)
			continue;
		if (lines <= MAX_LINES_OF_A_KIND && diagnostic->count == 1)
			fprintf(stderr, "%s: %s\n", program, diagnostic->detail);
		else if (lines <= MAX_LINES_OF_A_KIND)
			fprintf(stderr, "%s: %s (%" PRIu64 ")\n", program, diagnostic->detail,
				diagnostic->count);
		else if (lines == MAX_LINES_OF_A_KIND + 1)
			fprintf(stderr, "%s: and more of that kind\n", program);
	}
}

static bool print_text(const char *text, GError **error)
{
	return (fputs(text, stdout) >= 0 && fflush(stdout) == 0) ||
	       fail_errno(error, "standard output: cannot write");
}

static bool run(const char *program, enum request request, const struct options *options, GError **error)
{
	if (request != REQUEST_CONVERSION) {
		g_autofree char *text = request == REQUEST_HELP ? command_line_help(program)
								: g_strdup_printf("%s (perfconv) %s\n",
										  program, PACKAGE_VERSION);

		return print_text(text, error);
	}

	g_autoptr(Diagnostics) diagnostics = diagnostics_create();

	if (options->limits_cores)
		cores_limit(options->jobs);

	if (!convert(options, diagnostics, error))
		return false;
	if (!options->quiet)
		print_summary(program, options, diagnostics);
	return true;
}

/* Unwinding keeps every binary open, and a build may run thousands. */
static void allow_many_open_files(void)
{
	struct rlimit files;

	if (getrlimit(RLIMIT_NOFILE, &files) == 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
}

int main(int argc, char **argv)
{
	g_autofree char *program = g_path_get_basename(argc > 0 ? argv[0] : "perfconv");
	__attribute__((cleanup(options_deinit))) struct options options;
	g_autoptr(GError) error = NULL;
	enum request request;

	temporary_handle_signals();
	allow_many_open_files();
	mallopt(M_TOP_PAD, 8 << 20); /* Each growth of a heap stops the other threads' page faults. */
	sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); /* Counting takes a lock for every allocation. */
	exhaustion_handle();
	if (command_line_parse(program, argc, argv, &options, &request, &error) &&
	    run(program, request, &options, &error))
		return EXIT_SUCCESS;

	g_autofree char *message = text_for_terminal(error->message);
	bool misused = g_error_matches(error, PERFCONV_ERROR, ERROR_USAGE);

	fprintf(stderr, "%s: %s%s\n", program, message, misused ? " (see --help)" : "");
	return misused ? EXIT_USAGE : EXIT_FAILURE;
}
