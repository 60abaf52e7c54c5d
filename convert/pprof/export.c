#include "convert/pprof/export.h"

#include "convert/pprof/input.h"
#include "convert/pprof/merge.h"
#include "convert/pprof/types.h"
#include "convert/resolve/binaries.h"
#include "formats/util/cores.h"

struct pprof_export {
	const struct options *options;
	struct diagnostics *diagnostics;
	/* The latest input. If it is the only one, it is named while its samples are written; else it is
	 * merged. */
	struct tally *tally;
	struct resolver *resolver;
	struct merger merger; /* the inputs before it */
	size_t input_count;
};

struct pprof_export *pprof_export_create(const struct options *options, struct diagnostics *diagnostics)
{
	struct pprof_export *export = g_new0(struct pprof_export, 1);

	export->options = options;
	export->diagnostics = diagnostics;
	merger_init(&export->merger);
	return export;
}

void pprof_export_destroy(struct pprof_export *export)
{
	if (!export)
		return;
	resolver_destroy(export->resolver);
	tally_destroy(export->tally);
	merger_deinit(&export->merger);
	g_free(export);
}

/* pprof relocates a vmlinux by the symbol in the name of the kernel's mapping. */
static void rename_kernel(struct tally *tally, const char *reference_symbol)
{
	g_autofree char *name = g_strconcat(KERNEL_PATH, reference_symbol, NULL);

	for (uint32_t id = 1; id <= tally->profile->mappings->len; id++) {
		struct profile_mapping *mapping = profile_mapping(tally->profile, id);

		if (g_str_equal(profile_string(tally->profile, mapping->path), KERNEL_PATH))
			mapping->path = tally_string(tally, name);
	}
}

/* Gives the error, if there is one, so that it can be a thread's function. */
static void *name_latest(void *data)
{
	struct pprof_export *export = data;
	g_autoptr(Resolver) resolver = g_steal_pointer(&export->resolver);
	GError *error = NULL;

	if (export->tally && resolver_name_locations(resolver, &error))
		rename_kernel(export->tally, resolver_kernel_reference_symbol(resolver));
	return error;
}

static bool succeeded(GError *failure, GError **error)
{
	if (failure)
		g_propagate_error(error, failure);
	return !failure;
}

static bool merge_latest(struct pprof_export *export, GError **error)
{
	if (!succeeded(name_latest(export), error))
		return false;
	merger_add(&export->merger, export->tally);
	g_clear_pointer(&export->tally, tally_destroy);
	return true;
}

bool pprof_export_add(struct pprof_export *export, struct source *source, GError **error)
{
	if (export->input_count++ && !merge_latest(export, error))
		return false;
	export->tally = tally_create();
	export->resolver =
		resolver_create(source, export->options, export->tally->profile, export->diagnostics, error);
	return export->resolver && tally_read(export->tally, source, export->resolver, export->options,
					      export->diagnostics, error);
}

static bool is_program(const struct profile *profile, const struct profile_mapping *mapping)
{
	const char *path = profile_string(profile, mapping->path);

	return !(mapping->flags & MAPPING_KERNEL) && path[0] != '[' && !g_str_has_prefix(path, "//") &&
	       !g_str_has_suffix(path, ".so") && !strstr(path, ".so.") && !g_str_has_suffix(path, ".map");
}

/* The program that the most samples pass through. pprof names its reports after it. */
static uint32_t find_main_mapping(const struct profile *profile, const struct pprof_total *totals,
				  size_t count)
{
	g_autofree bool *programs = g_new0(bool, profile->mappings->len + 1);
	g_autofree uint64_t *samples = g_new0(uint64_t, profile->mappings->len + 1);
	uint32_t busiest = 0;

	for (uint32_t id = 1; id <= profile->mappings->len; id++) {
		if (profile_mapping(profile, id)->flags & MAPPING_MAIN)
			return id;
		programs[id] = is_program(profile, profile_mapping(profile, id));
	}
	for (size_t i = 0; i < count; i++) {
		size_t depth;
		const uint32_t *stack = profile_stack(profile, totals[i].stack, &depth);

		for (size_t n = 0; n < depth; n++) {
			uint32_t mapping = profile_location(profile, stack[n])->mapping;

			if (programs[mapping]) {
				samples[mapping] += totals[i].parts[PPROF_COUNT];
				break;
			}
		}
	}
	for (uint32_t id = 1; id <= profile->mappings->len; id++)
		if (samples[id] > samples[busiest])
			busiest = id;
	return busiest;
}

static GPtrArray *list_comments(const struct tally *tally)
{
	GPtrArray *comments = g_ptr_array_new_with_free_func(g_free);

	for (uint32_t id = 1; id <= tally->comments.count; id++)
		g_ptr_array_add(comments, g_strdup(profile_string(tally->profile, tally_comment(tally, id))));
	if (tally->lost_samples)
		g_ptr_array_add(
			comments,
			g_strdup_printf(
				"%" PRIu64
				" samples were lost while recording: they count under [lost], with no period",
				tally->lost_samples));
	return comments;
}

static const char *stated(const struct tally *tally, enum stated_text text)
{
	return tally->stated[text] ? profile_string(tally->profile, tally->stated[text]) : NULL;
}

static bool write_rest(struct pprof_writer *writer, const struct tally *tally,
		       const struct sample_types *types, uint32_t main_mapping, GError **error)
{
	g_autoptr(GPtrArray) comments = list_comments(tally);
	struct pprof_header header = {
		.sample_types = (const struct pprof_value_type *)types->types->data,
		.default_sample_type = types->busiest.type,
		.period_type = types->busiest,
		.period = types->period,
		.time_nanos = tally->time_nanos,
		.duration_nanos = tally->duration_nanos,
		.drop_frames = stated(tally, STATED_DROP_FRAMES),
		.keep_frames = stated(tally, STATED_KEEP_FRAMES),
		.doc_url = stated(tally, STATED_DOC_URL),
		.comments = comments,
		.main_mapping = main_mapping,
	};

	if (!types->busiest.type) {
		header.default_sample_type = stated(tally, STATED_DEFAULT_TYPE);
		header.period_type = (struct pprof_value_type){ stated(tally, STATED_PERIOD_TYPE),
								stated(tally, STATED_PERIOD_UNIT) };
		header.period = tally->stated_period;
	}
	return pprof_writer_finish(writer, &header, error);
}

static bool write_samples_and_name(struct pprof_export *export, struct pprof_writer *writer, GError **error)
{
	if (export->options->jobs == 1)
		return pprof_writer_write_samples(writer, error) && succeeded(name_latest(export), error);

	GThread *naming = cores_start_thread("naming", name_latest, export);
	bool written = pprof_writer_write_samples(writer, error);

	return succeeded(cores_join(naming), written ? error : NULL) && written;
}

bool pprof_export_finish(struct pprof_export *export, struct sink *sink, GError **error)
{
	bool is_merged = export->input_count > 1;

	if (is_merged && !merge_latest(export, error))
		return false;

	struct tally *tally = is_merged ? export->merger.sum : export->tally;
	__attribute__((cleanup(sample_types_deinit))) struct sample_types types;

	sample_types_init(&types, tally);

	struct pprof_samples samples = { .series = types.series, .type_count = types.types->len };

	samples.totals = totals_list(&tally->totals, &samples.total_count);

	g_autoptr(PprofWriter) writer =
		pprof_writer_create(tally->profile, &samples, sink, export->options->jobs, error);

	return writer && write_samples_and_name(export, writer, error) &&
	       write_rest(writer, tally, &types,
			  find_main_mapping(tally->profile, samples.totals, samples.total_count), error);
}
