#include "convert/resolve/naming.h"

#include "formats/profile/import.h"
#include "formats/util/cores.h"
#include "formats/util/sorted.h"
#include "formats/util/text.h"

enum {
	MAX_LISTED_BINARIES = 5
};

struct place {
	uint64_t offset;
	uint32_t location;
	uint32_t frame_list; /* in the job's names */
};

/* The unnamed locations of one binary. A worker touches nothing but its job. */
struct job {
	const struct binary *binary;
	struct buffer places;  /* struct place */
	struct profile *names; /* NULL if the binary has no usable symbols */
	uint32_t build_id;     /* string id in `names` */
	char *reason;	       /* for the places that got no name */
	uint64_t unnamed_samples;
};

/* A source's strings keep their addresses, so a function is mostly recognised without reading them. */
struct function_key {
	const char *name;
	const char *system_name;
	const char *file;
	uint64_t start_line;
};

struct function_cache {
	struct interner keys;
	GArray *functions; /* uint32_t, by key id - 1 */
};

static size_t place_count(const struct job *job)
{
	return job->places.size / sizeof(struct place);
}

static struct place *place_at(const struct job *job, size_t index)
{
	return (struct place *)job->places.data + index;
}

static void job_destroy(void *data)
{
	struct job *job = data;

	if (!job)
		return;
	buffer_deinit(&job->places);
	profile_destroy(job->names);
	g_free(job->reason);
	g_free(job);
}

static uint32_t add_function(struct profile *names, struct function_cache *cache,
			     const struct symbol_frame *frame)
{
	struct function_key key = { frame->name, frame->system_name, frame->file, frame->start_line };
	uint32_t id = interner_add(&cache->keys, &key, sizeof(key));

	if (id > cache->functions->len) {
		struct profile_function function = { .start_line = frame->start_line };

		function.name = profile_add_string(names, span_of_string(frame->name));
		function.system_name = profile_add_string(names, span_of_string(frame->system_name));
		function.file = profile_add_string(names, span_of_string(frame->file));

		uint32_t added = profile_add_function(names, function);

		g_array_append_val(cache->functions, added);
	}
	return g_array_index(cache->functions, uint32_t, id - 1);
}

static void look_up_places(struct job *job, struct symbol_source *source)
{
	struct function_cache cache = { .functions = g_array_new(false, false, sizeof(uint32_t)) };
	auto_buffer list = { 0 };
	auto_buffer spare = { 0 };

	interner_init(&cache.keys, sizeof(struct function_key));
	sort_by_key(&job->places, &spare, sizeof(struct place), leading_key);
	for (size_t i = 0; i < place_count(job); i++) {
		struct place *place = place_at(job, i);
		const struct symbol_frame *found;
		size_t count = symbol_source_lookup(source, place->offset, &found);
		struct profile_frame *frames =
			(struct profile_frame *)buffer_reserve(&list, count * sizeof(*frames));

		for (size_t depth = 0; depth < count; depth++)
			frames[depth] =
				(struct profile_frame){ add_function(job->names, &cache, &found[depth]),
							found[depth].line, 0 };
		place->frame_list = profile_add_frame_list(job->names, frames, count);
	}
	interner_deinit(&cache.keys);
	g_array_unref(cache.functions);
}

static void name_binary(struct job *job, struct symbol_files *files)
{
	g_autoptr(GError) reason = NULL;
	g_autoptr(SymbolSource) source = symbol_files_take(files, job->binary, &reason);
	auto_arena arena = { 0 };

	if (!source) {
		job->reason = g_strdup(reason->message);
		return;
	}
	job->names = profile_create();
	look_up_places(job, source);
	job->build_id = profile_add_string(job->names, text_to_hex(symbol_source_build_id(source), &arena));
	job->reason = g_strdup(symbol_source_gap_reason(source));
}

static void run_job(void *job, void *files)
{
	cores_take();
	name_binary(job, files);
	cores_give();
}

static void name_ksymbol(struct profile *profile, uint32_t location, const struct binary *binary)
{
	uint32_t name = profile_mapping(profile, binary->mapping)->path;
	struct profile_frame frame = {
		.function = profile_add_function(
			profile, (struct profile_function){ .name = name, .system_name = name }),
	};

	profile_set_frames(profile, location, &frame, 1);
}

/* Gives a job for each binary that has locations without a name, in order of their first. */
static GPtrArray *plan_jobs(const struct naming *naming)
{
	const struct profile *profile = naming->profile;
	g_autofree struct job **job_of_mapping = g_new0(struct job *, profile->mappings->len + 1);
	GPtrArray *jobs = g_ptr_array_new_with_free_func(job_destroy);

	for (uint32_t id = 1; id <= profile->locations.count; id++) {
		const struct profile_location *location = profile_location(profile, id);

		if (!location->mapping || profile_frame_list_of(profile, id))
			continue;

		const struct binary *binary =
			g_ptr_array_index(naming->binaries->by_mapping, location->mapping - 1);
		struct place place = { .offset = location->address - binary_bias(binary), .location = id };
		struct job **job = &job_of_mapping[location->mapping];

		if (binary->is_ksymbol) {
			name_ksymbol(naming->profile, id, binary);
			continue;
		}
		if (!*job) {
			*job = g_new0(struct job, 1);
			(*job)->binary = binary;
			g_ptr_array_add(jobs, *job);
		}
		buffer_append(&(*job)->places, &place, sizeof(place));
	}
	return jobs;
}

static int compare_by_size(const void *a, const void *b)
{
	const struct job *first = *(struct job *const *)a;
	const struct job *second = *(struct job *const *)b;

	return COMPARE(second->places.size, first->places.size);
}

static bool run_jobs(const struct naming *naming, GPtrArray *jobs, GError **error)
{
	GThreadPool *pool = g_thread_pool_new(run_job, naming->files,
					      CLAMP(jobs->len, 1, naming->options->jobs), true, error);

	/* GLib gives a pool even if its threads could not start, and nothing would run the jobs. */
	if (*error) {
		if (pool)
			g_thread_pool_free(pool, true, false);
		return false;
	}
	/* The longest go first, so that the threads finish together. The sort is stable. */
	g_ptr_array_sort(jobs, compare_by_size);
	for (size_t i = 0; i < jobs->len; i++)
		g_thread_pool_push(pool, g_ptr_array_index(jobs, i), NULL);
	cores_give();
	g_thread_pool_free(pool, false, true);
	cores_take();
	return true;
}

static void take_names(struct profile *profile, const struct job *job)
{
	struct profile_mapping *mapping = profile_mapping(profile, job->binary->mapping);
	struct profile_import import;

	if (!job->names) {
		/* A file that is merely missing can still be found by its build id. */
		if (!mapping->build_id || g_file_test(job->binary->identity.path, G_FILE_TEST_IS_REGULAR))
			mapping->flags |= MAPPING_DISTRUSTED;
		return;
	}
	mapping->flags &= ~MAPPING_DISTRUSTED;
	profile_import_init(&import, profile, job->names);
	if (job->build_id)
		mapping->build_id = profile_import_string(&import, job->build_id);
	for (size_t i = 0; i < place_count(job); i++) {
		const struct place *place = place_at(job, i);

		profile_set_frame_list(profile, place->location,
				       profile_import_frame_list(&import, place->frame_list));
	}
	profile_import_deinit(&import);
}

static void flag_named_mappings(struct profile *profile)
{
	for (uint32_t id = 1; id <= profile->locations.count; id++) {
		uint32_t mapping = profile_location(profile, id)->mapping;
		size_t count;
		const struct profile_frame *frames = profile_frames(profile, id, &count);

		if (mapping && count)
			profile_mapping(profile, mapping)->flags |=
				MAPPING_HAS_FUNCTIONS | (frames[0].line ? MAPPING_HAS_LINES : 0);
	}
}

static int compare_by_cost(const void *a, const void *b)
{
	const struct job *first = *(struct job *const *)a;
	const struct job *second = *(struct job *const *)b;

	return COMPARE(second->unnamed_samples, first->unnamed_samples);
}

static void report_unnamed(const struct naming *naming, GPtrArray *jobs)
{
	size_t listed = 0;
	uint64_t unlisted_samples = 0;

	for (size_t i = 0; i < jobs->len; i++) {
		struct job *job = g_ptr_array_index(jobs, i);

		for (size_t n = 0; n < place_count(job); n++) {
			const struct place *place = place_at(job, n);

			job->unnamed_samples +=
				place->frame_list ? 0 : naming->leaves[place->location].samples;
		}
	}
	g_ptr_array_sort(jobs, compare_by_cost);
	for (size_t i = 0; i < jobs->len; i++) {
		const struct job *job = g_ptr_array_index(jobs, i);

		if (!job->unnamed_samples && (job->names || !job->binary->executable))
			continue;
		if (listed++ >= MAX_LISTED_BINARIES)
			unlisted_samples += job->unnamed_samples;
		else if (job->unnamed_samples)
			diagnostics_add(naming->diagnostics, "unresolved", job->unnamed_samples,
					"samples in %s have no name: %s", job->binary->shown_path,
					job->reason);
		else
			diagnostics_add(naming->diagnostics, "unresolved", 1,
					"callers in %s have no name: %s", job->binary->shown_path,
					job->reason);
	}
	diagnostics_add(naming->diagnostics, "unresolved", unlisted_samples,
			"samples in other binaries have no name");
}

static void report_unmapped(const struct naming *naming)
{
	uint64_t samples = 0;

	for (uint32_t id = 1; id <= naming->profile->locations.count; id++)
		if (!profile_location(naming->profile, id)->mapping &&
		    !profile_frame_list_of(naming->profile, id))
			samples += naming->leaves[id].samples;
	diagnostics_add(naming->diagnostics, "unmapped", samples,
			"samples are unmapped: no recorded mapping holds their address");
}

bool name_locations(const struct naming *naming, GError **error)
{
	report_unmapped(naming);
	if (naming->options->symbols.level == SYMBOLS_NONE)
		return true;

	g_autoptr(GPtrArray) jobs = plan_jobs(naming);

	if (!run_jobs(naming, jobs, error))
		return false;
	for (size_t i = 0; i < jobs->len; i++)
		take_names(naming->profile, g_ptr_array_index(jobs, i));
	flag_named_mappings(naming->profile);
	report_unnamed(naming, jobs);
	return true;
}
