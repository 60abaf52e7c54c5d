#include "convert/cli/command_line.h"

#include <getopt.h>

#include "convert/stages/filter.h"
#include "convert/stages/older_perf.h"
#include "formats/symbols/debuginfod.h"

#define fail_usage(error, ...) fail(error, ERROR_USAGE, __VA_ARGS__)

enum {
	MAX_JOBS = 1024
};

struct program {
	const char *name;
	enum format format;
	const char *purpose;
	const char *examples;
};

/* clang-format off */
static const struct program programs[] = {
	{ "perfconv", FORMAT_UNSET, "Converts between perf.data, SQLite, protobuf and pprof.",
	  "  perfconv perf.data -o perf.db\n"
	  "  perfconv perf.data --time 10.5,12 --for-perf 6.1 -o window.data\n" },
	{ "perf2sqlite", FORMAT_SQLITE, "Converts a recording to a SQLite database.",
	  "  perf2sqlite perf.data -o perf.db\n"
	  "  sqlite3 perf.db 'SELECT * FROM function_totals ORDER BY self_period DESC LIMIT 10'\n" },
	{ "perf2pprof", FORMAT_PPROF, "Converts one or more recordings to a pprof profile with the names inside it.",
	  "  perf2pprof perf.data -o cpu.pprof && go tool pprof -top cpu.pprof\n"
	  "  perf record -g -o - ./program | perf2pprof - -o default.pgo\n" },
	{ "perf2proto", FORMAT_PROTO, "Converts a recording to a lossless PerfDataProto.",
	  "  perf2proto perf.data -o perf.pb\n" },
	{ "sqlite2perf", FORMAT_PERF, "Regenerates perf.data from a database, edited or not.",
	  "  sqlite3 perf.db \"DELETE FROM samples WHERE pid = 1234\"\n"
	  "  sqlite2perf perf.db -o edited.data\n" },
	{ "proto2perf", FORMAT_PERF, "Regenerates perf.data from a PerfDataProto.",
	  "  proto2perf perf.pb -o - | perf script -i -\n" },
	{ "pprof2perf", FORMAT_PERF, "Converts a pprof profile to perf.data.",
	  "  pprof2perf cpu.pprof -o cpu.data && perf report -i cpu.data\n" },
	{ "perf_to_profile", FORMAT_PPROF, "Converts a recording for pprof, which runs it. -j is accepted and not needed.",
	  "  perf_to_profile -i perf.data -o cpu.pprof -f\n" },
};

static const char options_help[] =
	"INPUT is perf.data (a file, pipe or directory), a database, a PerfDataProto or a pprof\n"
	"profile, gzipped or not. It defaults to perf.data; - is a standard stream.\n"
	"\n"
	"  -i, --input FILE       the input; several are merged into one pprof profile\n"
	"  -o, --output FILE      the output\n"
	"  -f, --force            replace an existing output\n"
	"      --to FORMAT        perf, sqlite, pprof or proto; else the program's name decides,\n"
	"                         or the suffix: .data; .db .sqlite; .pprof .pgo .pb.gz; .pb\n"
	"      --salvage          convert what can be read of a damaged recording\n"
	"      --jobs N           use at most N cores (default: all)\n"
	"  -q, --quiet            print no summary and no progress\n"
	"  -h, --help             print this\n"
	"  -V, --version          print the version\n"
	"\n"
	"Selection, as in perf script:\n"
	"      --pid LIST         keep these processes\n"
	"      --tid LIST         keep these threads\n"
	"      --comm LIST        keep threads while they have these names\n"
	"      --cpu LIST         keep these CPUs, such as 0,2-3\n"
	"      --event LIST       keep these events\n"
	"      --time START,STOP  keep this time range, in seconds; or 0%-10%, or 10%/2\n"
	"\n"
	"Names, for SQLite and pprof:\n"
	"      --symbols LEVEL    none, functions or lines (default, with inlined calls)\n"
	"      --symfs DIR        look for binaries under this root\n"
	"      --kallsyms FILE    the recorded kernel's symbols\n"
	"      --vmlinux FILE     the recorded kernel\n"
	"      --buildid-dir DIR  perf's build-id cache (default ~/.debug)\n"
	"      --debuginfod       fetch debug files from DEBUGINFOD_URLS\n"
	"      --labels LIST      pprof labels: pid, tid, comm (the default), cpu, cgroup, mode,\n"
	"                         data_src; or none\n"
	"\n"
	"perf.data output, which keeps the input's form unless told otherwise:\n"
	"      --mode MODE        file or pipe (default for -o -)\n"
	"      --compress         compress the records with zstd\n"
	"      --no-compress      do not\n"
	"      --for-perf VERSION rewrite for an older perf: 6.1\n";
/* clang-format on */

enum long_option {
	OPTION_TO = 256,
	OPTION_SALVAGE,
	OPTION_JOBS,
	OPTION_PID,
	OPTION_TID,
	OPTION_COMM,
	OPTION_CPU,
	OPTION_EVENT,
	OPTION_TIME,
	OPTION_SYMBOLS,
	OPTION_SYMFS,
	OPTION_KALLSYMS,
	OPTION_VMLINUX,
	OPTION_BUILDID_DIR,
	OPTION_DEBUGINFOD,
	OPTION_LABELS,
	OPTION_MODE,
	OPTION_COMPRESS,
	OPTION_NO_COMPRESS,
	OPTION_FOR_PERF,
};

static const struct option long_options[] = {
	{ "input", required_argument, NULL, 'i' },
	{ "output", required_argument, NULL, 'o' },
	{ "force", no_argument, NULL, 'f' },
	{ "quiet", no_argument, NULL, 'q' },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, 'V' },
	{ "to", required_argument, NULL, OPTION_TO },
	{ "salvage", no_argument, NULL, OPTION_SALVAGE },
	{ "jobs", required_argument, NULL, OPTION_JOBS },
	{ "pid", required_argument, NULL, OPTION_PID },
	{ "tid", required_argument, NULL, OPTION_TID },
	{ "comms", required_argument, NULL,
	  OPTION_COMM }, /* perf script's spelling, of which --comm is a prefix */
	{ "cpu", required_argument, NULL, OPTION_CPU },
	{ "event", required_argument, NULL, OPTION_EVENT },
	{ "time", required_argument, NULL, OPTION_TIME },
	{ "symbols", required_argument, NULL, OPTION_SYMBOLS },
	{ "symfs", required_argument, NULL, OPTION_SYMFS },
	{ "kallsyms", required_argument, NULL, OPTION_KALLSYMS },
	{ "vmlinux", required_argument, NULL, OPTION_VMLINUX },
	{ "buildid-dir", required_argument, NULL, OPTION_BUILDID_DIR },
	{ "debuginfod", no_argument, NULL, OPTION_DEBUGINFOD },
	{ "labels", required_argument, NULL, OPTION_LABELS },
	{ "mode", required_argument, NULL, OPTION_MODE },
	{ "compress", no_argument, NULL, OPTION_COMPRESS },
	{ "no-compress", no_argument, NULL, OPTION_NO_COMPRESS },
	{ "for-perf", required_argument, NULL, OPTION_FOR_PERF },
	{ 0 },
};

static const struct program *program_named(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(programs); i++)
		if (strcmp(programs[i].name, name) == 0)
			return &programs[i];
	return &programs[0];
}

char *command_line_help(const char *program)
{
	return g_strdup_printf("Usage: %s [options] [INPUT] -o OUTPUT\n%s\n\n%s\nExamples:\n%s\n"
			       "Exit status: 0 success, 1 failure, 2 bad usage.\n",
			       program, program_named(program)->purpose, options_help,
			       program_named(program)->examples);
}

/* Gives the position of `word` among the choices, which are separated by ", ". */
static bool choose(const char *option, const char *word, const char *choices, unsigned *position,
		   GError **error)
{
	g_auto(GStrv) words = g_strsplit(choices, ", ", -1);

	for (*position = 0; words[*position]; ++*position)
		if (strcmp(words[*position], word) == 0)
			return true;
	return fail_usage(error, "%s: '%s' is not one of %s", option, word, choices);
}

static bool parse_labels(const char *list, unsigned *labels, GError **error)
{
	g_auto(GStrv) words = g_strsplit(list, ",", -1);
	unsigned position;

	*labels = 0;
	for (char **word = words; *word; word++) {
		if (!choose("--labels", *word, "none, pid, tid, comm, cpu, cgroup, mode, data_src", &position,
			    error))
			return false;
		*labels |= (1u << position) >> 1;
	}
	return true;
}

static bool parse_jobs(const char *text, unsigned *jobs, GError **error)
{
	uint64_t number;

	if (!g_ascii_string_to_unsigned(text, 10, 1, MAX_JOBS, &number, NULL))
		return fail_usage(error, "--jobs: '%s' is not a number from 1 to %d", text, MAX_JOBS);
	*jobs = number;
	return true;
}

/* A repeated selection option adds to its list. */
static void add_to_list(char **list, const char *separator, const char *more)
{
	g_autofree char *before = *list;

	*list = before ? g_strconcat(before, separator, more, NULL) : g_strdup(more);
}

static bool take_choice(int option, const char *word, struct options *options, GError **error)
{
	unsigned position;

	if (option == OPTION_TO && choose("--to", word, "perf, sqlite, pprof, proto", &position, error))
		options->format = FORMAT_PERF + position;
	else if (option == OPTION_SYMBOLS &&
		 choose("--symbols", word, "none, functions, lines", &position, error))
		options->symbols.level = SYMBOLS_NONE + position;
	else if (option == OPTION_MODE && choose("--mode", word, "file, pipe", &position, error))
		options->perf.mode = MODE_FILE + position;
	else
		return false;
	return true;
}

static bool take_option(int option, char *value, struct options *options, GError **error)
{
	/* clang-format off */
	switch (option) {
	case 1:
	case 'i': g_ptr_array_add(options->inputs, value); break;
	case 'o': options->output = value; break;
	case 'f': options->force = true; break;
	case 'q': options->quiet = true; break;
	case 'j': break;
	case OPTION_SALVAGE: options->salvage = true; break;
	case OPTION_JOBS: options->limits_cores = true; return parse_jobs(value, &options->jobs, error);
	case OPTION_PID: add_to_list(&options->selection.pids, ",", value); break;
	case OPTION_TID: add_to_list(&options->selection.tids, ",", value); break;
	case OPTION_COMM: add_to_list(&options->selection.comms, ",", value); break;
	case OPTION_CPU: add_to_list(&options->selection.cpus, ",", value); break;
	case OPTION_EVENT: add_to_list(&options->selection.events, ",", value); break;
	case OPTION_TIME: add_to_list(&options->selection.times, " ", value); break;
	case OPTION_SYMFS: options->symbols.symfs = value; break;
	case OPTION_KALLSYMS: options->symbols.kallsyms = value; break;
	case OPTION_VMLINUX: options->symbols.vmlinux = value; break;
	case OPTION_BUILDID_DIR: options->symbols.buildid_dir = value; break;
	case OPTION_DEBUGINFOD: options->symbols.debuginfod = true; break;
	case OPTION_LABELS: return parse_labels(value, &options->labels, error);
	case OPTION_COMPRESS: options->perf.compression = COMPRESSION_ON; break;
	case OPTION_NO_COMPRESS: options->perf.compression = COMPRESSION_OFF; break;
	case OPTION_FOR_PERF: options->perf.for_perf = value; return older_perf_check_version(value, error);
	default: return take_choice(option, value, options, error);
	}
	/* clang-format on */
	return true;
}

static enum format format_of_suffix(const char *path)
{
	static const struct {
		const char *suffix;
		enum format format;
	} suffixes[] = {
		{ ".data", FORMAT_PERF },   { ".db", FORMAT_SQLITE }, { ".sqlite", FORMAT_SQLITE },
		{ ".pprof", FORMAT_PPROF }, { ".pgo", FORMAT_PPROF }, { ".pb.gz", FORMAT_PPROF },
		{ ".pb", FORMAT_PROTO },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++)
		if (g_str_has_suffix(path, suffixes[i].suffix))
			return suffixes[i].format;
	return FORMAT_UNSET;
}

static bool complete(const struct program *program, struct options *options, GError **error)
{
	const struct perf_options *perf = &options->perf;
	g_autoptr(Filter) filter = filter_create(&options->selection, error);

	if (!filter)
		return false;
	if (!options->output || !*options->output)
		return fail_usage(error, "no output: name it with -o");
	if (program->format && options->format && options->format != program->format)
		return fail_usage(error, "--to contradicts the program's name: use perfconv");
	options->format = options->format ?: program->format ?: format_of_suffix(options->output);
	if (!options->format)
		return fail_usage(error, "the suffix of '%s' names no format: choose one with --to",
				  options->output);
	if (options->inputs->len == 0)
		g_ptr_array_add(options->inputs, "perf.data");
	if (options->inputs->len > 1 && options->format != FORMAT_PPROF)
		return fail_usage(error, "only a pprof profile can be made from several inputs");
	if (options->format != FORMAT_PERF && (perf->mode || perf->compression || perf->for_perf))
		return fail_usage(
			error,
			"--mode, --compress, --no-compress and --for-perf are only for perf.data output");
	if (!perf->mode && is_standard_stream(options->output))
		options->perf.mode = MODE_PIPE;
	if (options->symbols.debuginfod && !debuginfod_is_available())
		return fail_usage(
			error,
			"--debuginfod: this needs libdebuginfod, both installed and when perfconv is built");
	return true;
}

bool command_line_parse(const char *program, int argc, char **argv, struct options *options,
			enum request *request, GError **error)
{
	const char *short_options = strcmp(program, "perf_to_profile") == 0 ? "-:i:o:fqhVj" : "-:i:o:fqhV";

	*request = REQUEST_CONVERSION;
	*options = (struct options){ .inputs = g_ptr_array_new(),
				     .jobs = g_get_num_processors(),
				     .labels = LABEL_PID | LABEL_TID | LABEL_COMM,
				     .symbols = { .level = SYMBOLS_LINES } };
	for (int option, at = optind;
	     (option = getopt_long(argc, argv, short_options, long_options, NULL)) != -1; at = optind) {
		if (option == '?')
			return fail_usage(error, "unknown option '%s'", argv[at]);
		if (option == ':')
			return fail_usage(error, "option '%s' needs a value", argv[at]);
		if (option == 'h' || option == 'V') {
			*request = option == 'h' ? REQUEST_HELP : REQUEST_VERSION;
			return true;
		}
		if (!take_option(option, optarg, options, error))
			return false;
	}
	while (optind < argc)
		g_ptr_array_add(options->inputs, argv[optind++]);
	return complete(program_named(program), options, error);
}

void options_deinit(struct options *options)
{
	g_ptr_array_unref(options->inputs);
	g_free(options->selection.pids);
	g_free(options->selection.tids);
	g_free(options->selection.comms);
	g_free(options->selection.cpus);
	g_free(options->selection.events);
	g_free(options->selection.times);
}
