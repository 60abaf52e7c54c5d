#include "convert/pipeline.h"

#include <unistd.h>

#include "convert/cli/input.h"
#include "convert/cli/output.h"
#include "convert/cli/progress.h"
#include "convert/pprof/export.h"
#include "convert/relay.h"
#include "convert/resolve/resolver.h"
#include "convert/stages/older_perf.h"
#include "convert/stages/reshape.h"
#include "convert/stages/saved_names.h"
#include "convert/stages/selection.h"
#include "convert/stages/side_band_cache.h"
#include "convert/stages/survey.h"
#include "formats/perf/thread_map.h"
#include "formats/perf/writer.h"
#include "proto/perf_proto.h"
#include "sql/writer.h"

struct conversion {
	const struct options *options;
	struct diagnostics *diagnostics;
	const char *input; /* the one being read */
	GError **error;
};

static bool fail_in_input(const struct conversion *conversion)
{
	return fail_within(conversion->error, "%s",
			   is_standard_stream(conversion->input) ? "standard input" : conversion->input);
}

static bool fail_in_output(const struct conversion *conversion)
{
	const char *path = conversion->options->output;

	return fail_within(conversion->error, "%s", is_standard_stream(path) ? "standard output" : path);
}

/* Each stage takes over the one before it, also when it fails. */
static struct source *add_stages(const struct conversion *conversion, struct source *source)
{
	const struct options *options = conversion->options;
	struct diagnostics *diagnostics = conversion->diagnostics;
	GError **error = conversion->error;

	source = side_band_cache(options->quiet ? source : progress_show(source));
	source = thread_maps_assemble(source, options->salvage, diagnostics, error);
	if (source && !survey_recording(source, error))
		g_clear_pointer(&source, source_destroy);
	if (source)
		source = selection_apply(source, &options->selection, diagnostics, error);
	if (source)
		source = saved_names_drop(source, diagnostics);
	if (source && options->perf.for_perf)
		source = older_perf_rewrite(source, diagnostics, error);
	if (source && options->format == FORMAT_PERF)
		source = reshape(source, &options->perf, diagnostics, error);
	return source;
}

static struct source *open_input(struct conversion *conversion, size_t index)
{
	conversion->input = g_ptr_array_index(conversion->options->inputs, index);

	struct source *source = input_open(conversion->input, conversion->options->salvage,
					   conversion->diagnostics, conversion->error);

	if (source)
		source = add_stages(conversion, source);
	if (!source)
		(void)fail_in_input(conversion);
	return source;
}

/* Takes over the writer, which is NULL if it could not be made. `resolver` may be NULL. */
static bool pump(const struct conversion *conversion, struct source *source, struct resolver *resolver,
		 struct writer *made)
{
	GError **error = conversion->error;
	struct record record;

	if (!made)
		return fail_in_output(conversion);

	bool threaded = conversion->options->jobs > 1;
	g_autoptr(Writer) writer = threaded || resolver ? relay_create(made, resolver, threaded) : made;

	if (!source_rewind(source, PASS_ALL, error))
		return fail_in_input(conversion);
	while (source_next(source, &record, error))
		if (!writer->ops->write(writer, &record, error))
			return fail_in_output(conversion);
	if (*error)
		return fail_in_input(conversion);
	if (!writer_end_records(writer, error))
		return fail_in_output(conversion);
	if (resolver && !resolver_name_locations(resolver, error))
		return fail_in_input(conversion);
	return writer->ops->finish(writer, error) || fail_in_output(conversion);
}

static bool write_database(const struct conversion *conversion, struct source *source, struct output *output)
{
	g_autoptr(Profile) profile = profile_create();
	g_autoptr(Resolver) resolver = resolver_create(source, conversion->options, profile,
						       conversion->diagnostics, conversion->error);

	if (!resolver)
		return fail_in_input(conversion);
	return pump(conversion, source, resolver,
		    sql_writer_create(output_build_path(output), source->recording, profile,
				      conversion->options->jobs > 1, conversion->diagnostics,
				      conversion->error));
}

/* Takes over the first input, and has only one open at a time. */
static bool write_profile(struct conversion *conversion, struct source *first, struct output *output)
{
	g_autoptr(PprofExport) export = pprof_export_create(conversion->options, conversion->diagnostics);

	for (size_t i = 0; i < conversion->options->inputs->len; i++) {
		g_autoptr(Source) source = i == 0 ? first : open_input(conversion, i);

		if (!source)
			return false;
		if (!pprof_export_add(export, source, conversion->error))
			return fail_in_input(conversion);
	}
	return pprof_export_finish(export, output_sink(output), conversion->error) ||
	       fail_in_output(conversion);
}

static bool write_output(struct conversion *conversion, struct output *output)
{
	g_autoptr(Source) source = open_input(conversion, 0);
	struct sink *sink = output_sink(output);

	if (!source)
		return false;
	/* These have no place for the time at which the recording was written, which perf takes from the
	 * file. */
	if (conversion->options->format == FORMAT_PERF || conversion->options->format == FORMAT_PROTO)
		output_set_time(output, source->recording->origin.written_at);
	switch (conversion->options->format) {
	case FORMAT_SQLITE:
		return write_database(conversion, source, output);
	case FORMAT_PPROF:
		return write_profile(conversion, g_steal_pointer(&source), output);
	case FORMAT_PROTO:
		return pump(conversion, source, NULL,
			    proto_writer_create(source->recording, sink, conversion->diagnostics,
						conversion->error));
	default:
		return pump(conversion, source, NULL,
			    perf_writer_create(source->recording, sink, conversion->diagnostics,
					       conversion->error));
	}
}

/* A path that leads nowhere would otherwise just give no names. */
static bool check_symbol_paths(const struct symbol_options *symbols, GError **error)
{
	const char *const paths[][2] = { { "--symfs", symbols->symfs },
					 { "--kallsyms", symbols->kallsyms },
					 { "--vmlinux", symbols->vmlinux },
					 { "--buildid-dir", symbols->buildid_dir } };

	for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
		if (paths[i][1] && access(paths[i][1], R_OK) != 0)
			return fail_errno(error, "%s %s", paths[i][0], paths[i][1]);
	return true;
}

bool convert(const struct options *options, struct diagnostics *diagnostics, GError **error)
{
	struct conversion conversion = { options, diagnostics, NULL, error };
	bool needs_file = options->format == FORMAT_SQLITE ||
			  (options->format == FORMAT_PERF && options->perf.mode != MODE_PIPE);

	if (!check_symbol_paths(&options->symbols, error))
		return false;

	/* The output is checked first, so that a live recording is not piped in only to be refused. */
	g_autoptr(Output) output = output_open(options, needs_file, error);

	if (!output)
		return fail_in_output(&conversion);
	return write_output(&conversion, output) &&
	       (output_commit(output, error) || fail_in_output(&conversion));
}
