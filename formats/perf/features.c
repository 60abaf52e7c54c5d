#include "formats/perf/features.h"

static struct plan *plan_feature(const struct recording *recording, enum feature_id id)
{
	struct variable variables[] = { { "nr_cpus", 0 }, { 0 } };
	auto_arena arena = { 0 };
	struct row cpus;

	if (id == FEATURE_CPU_TOPOLOGY && feature_decode(recording, FEATURE_NRCPUS, &arena, &cpus, NULL))
		variables[0].value = row_number(cpus, "available");
	return plan_create(feature_kind_of(id)->layout, variables, recording->big_endian);
}

bool feature_decode(const struct recording *recording, enum feature_id id, struct arena *arena,
		    struct row *row, GError **error)
{
	if (!feature_kind_of(id))
		return fail(error, ERROR_UNSUPPORTED, "unknown feature");
	if (!recording_has_feature(recording, id) ||
	    (id == FEATURE_EVENT_DESC && recording->event_desc_derived))
		return fail_malformed(error, "not in the recording");

	g_autoptr(Plan) plan = plan_feature(recording, id);

	*row = row_create(feature_kind_of(id)->layout, arena);
	return plan_decode(plan, span_of_bytes(recording->features[id].body), (struct span){ 0 }, arena,
			   row->cells, error);
}

bool feature_encode(struct recording *recording, enum feature_id id, struct row row, unsigned flags,
		    GError **error)
{
	g_autoptr(Plan) plan = plan_feature(recording, id);
	auto_buffer body = { 0 };

	if (!plan_encode(plan, row.cells, flags, &body, NULL, error))
		return false;
	recording_set_feature(recording, id, buffer_span(&body));
	return true;
}

int64_t feature_wall_clock_offset(const struct recording *recording)
{
	auto_arena arena = { 0 };
	struct row clock;

	if (!feature_decode(recording, FEATURE_CLOCK_DATA, &arena, &clock, NULL))
		return 0;
	return (int64_t)(row_number(clock, "wall_clock_ns") - row_number(clock, "clockid_time_ns"));
}

char *feature_dup_text(const struct recording *recording, enum feature_id id)
{
	auto_arena arena = { 0 };
	struct row row;

	if (!feature_decode(recording, id, &arena, &row, NULL) || !row.cells[0].present)
		return NULL;
	return g_strndup((const char *)row.cells[0].bytes.data, row.cells[0].bytes.size);
}
