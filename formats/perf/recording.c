#include "formats/perf/recording.h"

#include "formats/perf/features.h"
#include "formats/perf/record.h"

static void event_destroy(void *pointer)
{
	struct event *event = pointer;

	g_free(event->name);
	g_bytes_unref(event->attr);
	g_array_unref(event->ids);
	g_bytes_unref(event->desc_attr);
	g_bytes_unref(event->desc_ids);
	g_bytes_unref(event->desc_name);
	g_free(event);
}

struct recording *recording_create(void)
{
	struct recording *recording = g_new0(struct recording, 1);

	recording->events = g_ptr_array_new_with_free_func(event_destroy);
	recording->events_by_sample_id = g_ptr_array_new();
	interner_init(&recording->sample_ids, sizeof(uint64_t));
	return recording;
}

static void hold(GBytes *bytes)
{
	if (bytes)
		g_bytes_ref(bytes);
}

struct recording *recording_copy(const struct recording *original)
{
	struct recording *copy = g_memdup2(original, sizeof(*original));

	copy->events = g_ptr_array_new_with_free_func(event_destroy);
	copy->events_by_sample_id = g_ptr_array_new();
	interner_init(&copy->sample_ids, sizeof(uint64_t));
	copy->origin.kallsyms_path = g_strdup(original->origin.kallsyms_path);
	hold(copy->tracing_data);
	for (size_t id = 0; id < FEATURE_ID_COUNT; id++)
		hold(copy->features[id].body);
	for (size_t i = 0; i < original->events->len; i++) {
		struct event *event = g_memdup2(recording_event(original, i), sizeof(*event));

		event->name = g_strdup(event->name);
		event->ids = g_array_copy(event->ids);
		hold(event->attr);
		hold(event->desc_attr);
		hold(event->desc_ids);
		hold(event->desc_name);
		g_ptr_array_add(copy->events, event);
	}
	recording_prepare(copy);
	return copy;
}

void recording_destroy(struct recording *recording)
{
	if (!recording)
		return;
	for (size_t id = 0; id < FEATURE_ID_COUNT; id++)
		g_bytes_unref(recording->features[id].body);
	g_ptr_array_unref(recording->events);
	g_ptr_array_unref(recording->events_by_sample_id);
	interner_deinit(&recording->sample_ids);
	g_bytes_unref(recording->tracing_data);
	g_free(recording->origin.kallsyms_path);
	g_free(recording);
}

static bool attr_decode(const struct recording *recording, struct span attr, struct arena *arena,
			struct row *row, GError **error)
{
	g_autoptr(Plan) plan = plan_create(&attr_layout, NULL, recording->big_endian);

	*row = row_create(&attr_layout, arena);
	return plan_decode(plan, attr, (struct span){ 0 }, arena, row->cells, error) ||
	       fail_within(error, "attr");
}

bool attr_encode(const struct recording *recording, struct row attr, unsigned flags, struct buffer *out,
		 GError **error)
{
	g_autoptr(Plan) plan = plan_create(&attr_layout, NULL, recording->big_endian);

	return plan_encode(plan, attr.cells, flags, out, NULL, error);
}

struct row event_attr(const struct recording *recording, const struct event *event, struct arena *arena)
{
	struct row row;

	attr_decode(recording, span_of_bytes(event->attr), arena, &row,
		    NULL); /* It parsed when it was set. */
	return row;
}

static bool samples_are_decodable(const struct event *event, struct row attr)
{
	struct span tail = row_bytes(attr, "tail");
	/* The first field past config4 turns on SIMD registers, which lengthen the register blocks. */
	bool simd = row_cell(attr, "config4")->present &&
		    !span_is_zero((struct span){ tail.data, MIN(tail.size, 2) });

	return !(event->sample_type & ~(uint64_t)SAMPLE_KNOWN_BITS) &&
	       !(event->sample_type & SAMPLE_READ && event->read_format & ~(uint64_t)READ_KNOWN_BITS) &&
	       !(event->sample_type & SAMPLE_BRANCH_STACK &&
		 event->branch_sample_type & ~(uint64_t)BRANCH_KNOWN_BITS) &&
	       !(event->sample_type & (SAMPLE_REGS_USER | SAMPLE_REGS_INTR) && simd);
}

bool event_set_attr(const struct recording *recording, struct event *event, struct span attr, GError **error)
{
	auto_arena arena = { 0 };
	struct row row;

	if (!attr_decode(recording, attr, &arena, &row, error))
		return false;
	event->type = row_number(row, "type");
	event->config = row_number(row, "config");
	event->sample_period = row_number(row, "sample_period");
	event->sample_type = row_number(row, "sample_type");
	event->read_format = row_number(row, "read_format");
	event->branch_sample_type = row_number(row, "branch_sample_type");
	event->sample_regs_user = row_number(row, "sample_regs_user");
	event->sample_regs_intr = row_number(row, "sample_regs_intr");
	event->freq = row_number(row, "freq");
	event->inherit = row_number(row, "inherit");
	event->use_clockid = row_number(row, "use_clockid");
	event->precise_ip = row_number(row, "precise_ip");
	event->sample_id_all = row_number(row, "sample_id_all");
	event->decodable = samples_are_decodable(event, row);

	GBytes *replaced = event->attr;

	event->attr = g_bytes_new(attr.data, attr.size);
	g_bytes_unref(replaced);
	return true;
}

struct event *recording_add_event(struct recording *recording, struct span attr, GError **error)
{
	if (recording->events->len == MAX_EVENTS) {
		g_set_error(error, PERFCONV_ERROR, ERROR_LIMIT, "more than %u events", MAX_EVENTS);
		return NULL;
	}

	struct event *event = g_new0(struct event, 1);

	event->index = recording->events->len;
	event->ids = g_array_new(false, false, sizeof(uint64_t));
	if (!event_set_attr(recording, event, attr, error)) {
		event_destroy(event);
		return NULL;
	}
	g_ptr_array_add(recording->events, event);
	return event;
}

static void share_branch_counters(struct recording *recording, uint64_t first, uint64_t count)
{
	uint64_t end = MIN(first + count, recording->events->len);
	bool wanted = false;

	for (uint64_t i = first; i < end; i++)
		wanted |= recording_event(recording, i)->branch_counters;
	for (uint64_t i = first; i < end; i++)
		recording_event(recording, i)->branch_counters = wanted;
}

static bool same_sample_layout(const struct event *a, const struct event *b)
{
	return a->sample_type == b->sample_type && a->read_format == b->read_format &&
	       a->branch_sample_type == b->branch_sample_type && a->sample_regs_user == b->sample_regs_user &&
	       a->sample_regs_intr == b->sample_regs_intr;
}

void recording_index_id(struct recording *recording, uint64_t id, const struct event *event)
{
	if (interner_add(&recording->sample_ids, &id, sizeof(id)) > recording->events_by_sample_id->len)
		g_ptr_array_add(recording->events_by_sample_id, (void *)event);
}

void recording_prepare(struct recording *recording)
{
	auto_arena arena = { 0 };
	struct row groups;

	recording->uniform_samples = true;
	for (size_t i = 0; i < recording->events->len; i++) {
		struct event *event = recording_event(recording, i);

		recording->uniform_samples &= same_sample_layout(event, recording_event(recording, 0));
		event->branch_counters = event->branch_sample_type & BRANCH_COUNTERS;
		for (size_t k = 0; k < event->ids->len; k++)
			recording_index_id(recording, g_array_index(event->ids, uint64_t, k), event);
	}
	if (!feature_decode(recording, FEATURE_GROUP_DESC, &arena, &groups, NULL))
		return;
	for (size_t i = 0; i < MIN(row_group_size(groups, "entries"), recording->events->len); i++) {
		struct row group = row_group_item(groups, "entries", i);

		share_branch_counters(recording, row_number(group, "leader_idx"),
				      row_number(group, "nr_members"));
	}
}

const struct event *recording_event_of_id(const struct recording *recording, uint64_t id)
{
	if (recording->events->len == 1 || (id == 0 && recording->events->len > 0))
		return recording_event(recording, 0);

	uint32_t known = interner_find_number(&recording->sample_ids, id);

	return known ? g_ptr_array_index(recording->events_by_sample_id, known - 1) : NULL;
}

void recording_set_feature(struct recording *recording, enum feature_id id, struct span body)
{
	GBytes *replaced = recording->features[id].body;

	recording->features[id].body = g_bytes_new(body.data, body.size);
	g_bytes_unref(replaced); /* The new body may have been a part of it. */
}

void recording_remove_feature(struct recording *recording, enum feature_id id)
{
	g_bytes_unref(recording->features[id].body);
	recording->features[id] = (struct feature){ 0 };
}
