#include "formats/profile/profile.h"

#include "formats/util/text.h"

struct profile *profile_create(void)
{
	struct profile *profile = g_new(struct profile, 1);

	interner_init(&profile->strings, 0);
	profile->mappings = g_array_new(false, false, sizeof(struct profile_mapping));
	interner_init(&profile->locations, sizeof(struct profile_location));
	interner_init(&profile->stacks, 0);
	interner_init(&profile->label_sets, 0);
	interner_init(&profile->functions, sizeof(struct profile_function));
	interner_init(&profile->frame_lists, 0);
	profile->location_frames = g_array_new(false, true, sizeof(uint32_t));
	return profile;
}

void profile_destroy(struct profile *profile)
{
	if (!profile)
		return;
	interner_deinit(&profile->strings);
	g_array_unref(profile->mappings);
	interner_deinit(&profile->locations);
	interner_deinit(&profile->stacks);
	interner_deinit(&profile->label_sets);
	interner_deinit(&profile->functions);
	interner_deinit(&profile->frame_lists);
	g_array_unref(profile->location_frames);
	g_free(profile);
}

uint32_t profile_add_string(struct profile *profile, struct span text)
{
	auto_arena scratch = { 0 };

	if (text.size == 0)
		return 0;
	text = text_make_valid(text, &scratch);

	g_autofree char *terminated = g_strndup((const char *)text.data, text.size);

	return interner_add(&profile->strings, terminated, text.size + 1);
}

uint32_t profile_add_mapping(struct profile *profile, struct profile_mapping mapping)
{
	return g_array_append_val(profile->mappings, mapping)->len;
}

void profile_set_frames(struct profile *profile, uint32_t location, const struct profile_frame *frames,
			size_t count)
{
	if (location > profile->location_frames->len)
		g_array_set_size(profile->location_frames, profile->locations.count);
	g_array_index(profile->location_frames, uint32_t, location - 1) =
		count ? interner_add(&profile->frame_lists, frames, count * sizeof(*frames)) : 0;
}
