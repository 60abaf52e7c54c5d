#include "formats/profile/profile.h"

#include "formats/util/text.h"

struct profile *profile_create(void)
{
	struct profile *profile = g_new0(struct profile, 1);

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
	buffer_deinit(&profile->scratch);
	g_free(profile);
}

uint32_t profile_add_string(struct profile *profile, struct span text)
{
	auto_arena repaired = { 0 };

	if (text.size == 0)
		return 0;
	text = text_make_valid(text, &repaired);

	uint8_t *terminated = buffer_reserve(&profile->scratch, text.size + 1);

	memcpy(terminated, text.data, text.size);
	terminated[text.size] = 0;
	return interner_add(&profile->strings, terminated, text.size + 1);
}

uint32_t profile_add_mapping(struct profile *profile, struct profile_mapping mapping)
{
	return g_array_append_val(profile->mappings, mapping)->len;
}

void profile_set_frame_list(struct profile *profile, uint32_t location, uint32_t frame_list)
{
	if (location > profile->location_frames->len)
		g_array_set_size(profile->location_frames, profile->locations.count);
	g_array_index(profile->location_frames, uint32_t, location - 1) = frame_list;
}
