#include "convert/pprof/merge.h"

#include "formats/profile/import.h"

struct mapping_key {
	uint32_t path;
	uint32_t build_id;
	uint64_t size;
	uint64_t file_offset;
	/* Without a build id, only their names can show that two binaries differ. Each gets a variant. */
	uint64_t variant;
};

struct merging {
	struct merger *merger;
	struct profile_import import;
	uint32_t *variants; /* by mapping id in the input */
};

void merger_init(struct merger *merger)
{
	merger->sum = tally_create();
	interner_init(&merger->mapping_keys, sizeof(struct mapping_key));
}

void merger_deinit(struct merger *merger)
{
	tally_destroy(merger->sum);
	interner_deinit(&merger->mapping_keys);
}

static uint32_t merge_mapping(struct merging *merging, struct profile_mapping mapping, uint32_t variant)
{
	struct profile *sum = merging->import.to;
	/* A kernel's "file offset" is an address, which changes with each boot. */
	bool is_relocated = mapping.flags & MAPPING_KERNEL && mapping.build_id;

	mapping.path = profile_import_string(&merging->import, mapping.path);
	mapping.build_id = profile_import_string(&merging->import, mapping.build_id);

	struct mapping_key key = { mapping.path, mapping.build_id, mapping.limit - mapping.start,
				   is_relocated ? 0 : mapping.file_offset, variant };
	uint32_t id = interner_add(&merging->merger->mapping_keys, &key, sizeof(key));

	if (id > sum->mappings->len)
		profile_add_mapping(sum, mapping);
	profile_mapping(sum, id)->flags |= mapping.flags;
	return id;
}

static uint32_t merge_location(void *context, uint32_t id)
{
	struct merging *merging = context;
	const struct profile *from = merging->import.from;
	struct profile *sum = merging->import.to;
	struct profile_location location = *profile_location(from, id);
	struct profile_mapping mapping =
		location.mapping ? *profile_mapping(from, location.mapping) : (struct profile_mapping){ 0 };
	uint32_t frame_list = profile_import_frame_list(&merging->import, profile_frame_list_of(from, id));

	for (uint32_t *variant = &merging->variants[location.mapping];; ++*variant) {
		uint32_t merged_mapping =
			location.mapping || *variant ? merge_mapping(merging, mapping, *variant) : 0;
		uint64_t start = merged_mapping ? profile_mapping(sum, merged_mapping)->start : 0;
		uint32_t known_count = sum->locations.count;
		uint32_t merged =
			profile_add_location(sum, merged_mapping, location.address - mapping.start + start);

		if (merged > known_count)
			profile_set_frame_list(sum, merged, frame_list);
		if (profile_frame_list_of(sum, merged) == frame_list)
			return merged;
	}
}

static uint32_t merge_series(struct merging *merging, const struct series *from)
{
	struct series_key key = from->key;

	key.name = profile_import_string(&merging->import, key.name);
	key.unit = profile_import_string(&merging->import, key.unit);

	uint32_t position = tally_series(merging->merger->sum, key);
	struct series *to = tally_series_at(merging->merger->sum, position);

	to->shown |= from->shown;
	to->samples += from->samples;
	to->sum += from->sum;
	return position;
}

/* As pprof merges: the earliest time, the sum of the durations and the largest period. */
static void merge_header(struct merging *merging, const struct tally *tally)
{
	struct tally *sum = merging->merger->sum;

	if (!sum->time_nanos || (tally->time_nanos && tally->time_nanos < sum->time_nanos))
		sum->time_nanos = tally->time_nanos;
	sum->duration_nanos += tally->duration_nanos;
	sum->lost_samples += tally->lost_samples;
	sum->stated_period = MAX(sum->stated_period, tally->stated_period);
	for (enum stated_text text = 0; text < STATED_TEXT_COUNT; text++)
		if (!sum->stated[text])
			sum->stated[text] = profile_import_string(&merging->import, tally->stated[text]);
	for (uint32_t id = 1; id <= tally->comments.count; id++)
		tally_add_comment(sum, profile_import_string(&merging->import, tally_comment(tally, id)));
}

void merger_add(struct merger *merger, struct tally *tally)
{
	g_autofree uint32_t *variants = g_new0(uint32_t, tally->profile->mappings->len + 1);
	g_autofree uint32_t *series = g_new0(uint32_t, tally->series->len + 1);
	struct merging merging = { .merger = merger, .variants = variants };
	size_t count;
	const struct pprof_total *totals = totals_list(&tally->totals, &count);

	profile_import_init(&merging.import, merger->sum->profile, tally->profile);
	merge_header(&merging, tally);
	for (size_t i = 0; i < tally->series->len; i++)
		series[i] = merge_series(&merging, tally_series_at(tally, i));
	for (size_t i = 0; i < count; i++) {
		struct pprof_total total = totals[i];

		total.stack = profile_import_stack(&merging.import, total.stack, merge_location, &merging);
		total.label_set = profile_import_label_set(&merging.import, total.label_set);
		total.series = series[total.series];
		tally_add(merger->sum, total);
	}
	profile_import_deinit(&merging.import);
}
