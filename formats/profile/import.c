#include "formats/profile/import.h"

void profile_import_init(struct profile_import *import, struct profile *to, const struct profile *from)
{
	*import = (struct profile_import){
		.to = to,
		.from = from,
		.strings = g_new0(uint32_t, from->strings.count + 1),
		.functions = g_new0(uint32_t, from->functions.count + 1),
		.frame_lists = g_new0(uint32_t, from->frame_lists.count + 1),
		.label_sets = g_new0(uint32_t, from->label_sets.count + 1),
		.locations = g_new0(uint32_t, from->locations.count + 1),
		.stacks = g_new0(uint32_t, from->stacks.count + 1),
	};
}

void profile_import_deinit(struct profile_import *import)
{
	g_free(import->strings);
	g_free(import->functions);
	g_free(import->frame_lists);
	g_free(import->label_sets);
	g_free(import->locations);
	g_free(import->stacks);
	buffer_deinit(&import->scratch);
}

uint32_t profile_import_string(struct profile_import *import, uint32_t id)
{
	if (id && !import->strings[id]) {
		struct span terminated = interner_key(&import->from->strings, id);

		import->strings[id] = interner_add(&import->to->strings, terminated.data, terminated.size);
	}
	return import->strings[id];
}

static uint32_t import_function(struct profile_import *import, uint32_t id)
{
	if (!id || import->functions[id])
		return import->functions[id];

	struct profile_function function = *profile_function(import->from, id);

	function.name = profile_import_string(import, function.name);
	function.system_name = profile_import_string(import, function.system_name);
	if (import->without_lines)
		function.file = function.start_line = 0;
	function.file = profile_import_string(import, function.file);
	return import->functions[id] = profile_add_function(import->to, function);
}

uint32_t profile_import_frame_list(struct profile_import *import, uint32_t id)
{
	if (!id || import->frame_lists[id])
		return import->frame_lists[id];

	size_t count;
	const struct profile_frame *from =
		profile_array(&import->from->frame_lists, id, sizeof(*from), &count);

	if (import->without_lines) {
		struct profile_frame real = { .function = import_function(import, from[count - 1].function) };

		return import->frame_lists[id] = profile_add_frame_list(import->to, &real, 1);
	}

	struct profile_frame *to =
		(struct profile_frame *)buffer_reserve(&import->scratch, count * sizeof(*to));

	for (size_t i = 0; i < count; i++) {
		to[i] = from[i];
		to[i].function = import_function(import, from[i].function);
	}
	return import->frame_lists[id] = profile_add_frame_list(import->to, to, count);
}

uint32_t profile_import_label_set(struct profile_import *import, uint32_t id)
{
	if (!id || import->label_sets[id])
		return import->label_sets[id];

	size_t count;
	const struct profile_label *from = profile_label_set(import->from, id, &count);
	struct profile_label *to =
		(struct profile_label *)buffer_reserve(&import->scratch, count * sizeof(*to));

	for (size_t i = 0; i < count; i++) {
		to[i].key = profile_import_string(import, from[i].key);
		to[i].text = profile_import_string(import, from[i].text);
		to[i].unit = profile_import_string(import, from[i].unit);
		to[i].number = from[i].number;
	}
	return import->label_sets[id] = profile_add_label_set(import->to, to, count);
}

uint32_t profile_import_stack(struct profile_import *import, uint32_t id, location_importer *import_location,
			      void *context)
{
	if (!id || import->stacks[id])
		return import->stacks[id];

	size_t depth;
	const uint32_t *from = profile_stack(import->from, id, &depth);

	for (size_t i = 0; i < depth; i++)
		if (!import->locations[from[i]])
			import->locations[from[i]] = import_location(context, from[i]);

	/* Only now, since importing a location may use the scratch buffer too. */
	uint32_t *to = (uint32_t *)buffer_reserve(&import->scratch, depth * sizeof(*to));

	for (size_t i = 0; i < depth; i++)
		to[i] = import->locations[from[i]];
	return import->stacks[id] = depth ? profile_add_stack(import->to, to, depth) : 0;
}
