#include "tests/support/resolving.h"

struct builder *timed_recording(uint64_t sample_type)
{
	struct builder *builder = builder_create(false);

	builder_add_event(builder, "cpu-clock",
			  SETTINGS(N("sample_type", TIMED_SAMPLE | sample_type), N("sample_id_all", 1)));
	return builder;
}

static void add(struct builder *builder, uint32_t type, uint16_t misc, const struct setting *settings)
{
	builder_add(builder, type, misc, recording_event(builder->source.recording, 0), settings);
}

void add_map(struct builder *builder, uint64_t time, int32_t pid, uint64_t start, uint64_t len,
	     uint64_t pgoff, const char *path)
{
	add(builder, RECORD_MMAP2, CPUMODE_USER,
	    SETTINGS(N("time", time), N("pid", pid), N("tid", pid), N("start", start), N("len", len),
		     N("pgoff", pgoff), { "filename", .text = path }));
}

void add_kernel_map(struct builder *builder, uint64_t start, uint64_t len, const char *name)
{
	add(builder, RECORD_MMAP, CPUMODE_KERNEL,
	    SETTINGS(N("pid", -1), N("tid", 0), N("start", start), N("len", len),
		     { "filename", .text = name }));
}

void add_fork(struct builder *builder, uint64_t time, int32_t parent, int32_t pid, int32_t tid)
{
	add(builder, RECORD_FORK, 0,
	    SETTINGS(N("sample_time", time), N("ppid", parent), N("ptid", parent), N("pid", pid),
		     N("tid", tid)));
}

void add_comm(struct builder *builder, uint64_t time, int32_t tid, const char *comm)
{
	add(builder, RECORD_COMM, 0,
	    SETTINGS(N("time", time), N("pid", tid), N("tid", tid), { "comm", .text = comm }));
}

void add_sample(struct builder *builder, uint64_t time, int32_t pid, uint64_t ip)
{
	add(builder, RECORD_SAMPLE, ip >> 63 ? CPUMODE_KERNEL : CPUMODE_USER,
	    SETTINGS(N("time", time), N("pid", pid), N("tid", pid), N("ip", ip), N("period", 10)));
}

void add_chain(struct builder *builder, enum cpumode mode, uint64_t ip, struct setting chain)
{
	add(builder, RECORD_SAMPLE, mode,
	    SETTINGS(N("time", 100), N("pid", 1), N("tid", 1), N("ip", ip), N("period", 10), chain));
}

struct resolution *resolve_all(struct builder *builder)
{
	struct options options = { .jobs = 2,
				   .symbols = { .level = SYMBOLS_LINES, .buildid_dir = "/nonexistent" } };
	struct resolution *resolution = g_new(struct resolution, 1);
	GError *error = NULL;
	struct stack_batch batch = { 0 };
	struct record record;

	*resolution = (struct resolution){ profile_create(), diagnostics_create(),
					   g_array_new(false, false, sizeof(struct resolved_sample)),
					   g_string_new("") };

	g_autoptr(Resolver) resolver = resolver_create(&builder->source, &options, resolution->profile,
						       resolution->diagnostics, &error);

	assert_non_null(resolver);
	assert_true(source_rewind(&builder->source, PASS_ALL, &error));
	while (source_next(&builder->source, &record, &error)) {
		const struct resolved_sample *samples = NULL;
		size_t count = record.type == RECORD_SAMPLE
				       ? resolver_resolve(resolver, &record, &batch, &samples)
				       : 0;

		g_array_append_vals(resolution->samples, samples, count);
	}
	resolver_intern_batch(resolver, &batch);
	for (size_t i = 0; i < resolution->samples->len; i++) {
		struct resolved_sample *sample =
			&g_array_index(resolution->samples, struct resolved_sample, i);

		sample->stack = stack_batch_stack(&batch, sample->stack);
	}
	stack_batch_deinit(&batch);
	assert_true(resolver_name_locations(resolver, &error));
	return resolution;
}

void resolution_destroy(struct resolution *resolution)
{
	profile_destroy(resolution->profile);
	diagnostics_destroy(resolution->diagnostics);
	g_array_unref(resolution->samples);
	g_string_free(resolution->text, true);
	g_free(resolution);
}

const struct resolved_sample *sample_at(const struct resolution *resolution, size_t position)
{
	assert_in_range(position + 1, 1, resolution->samples->len);
	return &g_array_index(resolution->samples, struct resolved_sample, position);
}

static void describe_location(GString *text, const struct profile *profile, uint32_t id)
{
	const struct profile_location *location = profile_location(profile, id);
	const struct profile_mapping *mapping =
		location->mapping ? profile_mapping(profile, location->mapping) : NULL;
	size_t count;
	const struct profile_frame *frames = profile_frames(profile, id, &count);

	if (mapping)
		g_string_append_printf(text, "%s+%" PRIx64, profile_string(profile, mapping->path),
				       location->address - mapping->start + mapping->file_offset);
	else
		g_string_append_printf(text, "?%" PRIx64, location->address);
	for (size_t i = 0; i < count; i++)
		g_string_append_printf(
			text, "=%s",
			profile_string(profile, profile_function(profile, frames[i].function)->name));
}

const char *stack_at(struct resolution *resolution, size_t position)
{
	size_t depth;
	const uint32_t *stack =
		profile_stack(resolution->profile, sample_at(resolution, position)->stack, &depth);

	g_string_truncate(resolution->text, 0);
	for (size_t i = 0; i < depth; i++)
		describe_location(g_string_append(resolution->text, i ? " " : ""), resolution->profile,
				  stack[i]);
	return resolution->text->str;
}

uint64_t diagnosed(struct diagnostics *diagnostics, const char *kind)
{
	g_autoptr(GPtrArray) list = diagnostics_list(diagnostics);
	uint64_t count = 0;

	for (size_t i = 0; i < list->len; i++) {
		const struct diagnostic *diagnostic = g_ptr_array_index(list, i);

		count += g_str_equal(diagnostic->kind, kind) ? diagnostic->count : 0;
	}
	return count;
}
