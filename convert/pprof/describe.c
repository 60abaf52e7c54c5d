/* What an input says of itself: the names and units of its events, and when and how it was recorded. */
#include "convert/pprof/input.h"
#include "convert/resolve/event_kinds.h"
#include "formats/perf/features.h"
#include "formats/util/input_file.h"

struct unit {
	const char *prefix;
	const char *name;
	double factor; /* from a raw count */
};

/* Values are integers, so a scaled count needs a unit that is small enough. */
static struct unit unit_of(const struct input *input, const struct event *event)
{
	const struct event_state *state = &input->events[event->index];
	const char *stated = profile_string(input->tally->profile, state->unit);

	if (input->is_pprof)
		return (struct unit){ "", stated, 1 };
	if (event_is_clock(event) || event_is_off_cpu(event) || g_str_equal(stated, "ns"))
		return (struct unit){ "", "nanoseconds", 1 };
	if (state->scale == 1)
		return (struct unit){ "", state->unit ? stated : "count", 1 };
	if (!state->is_counted) /* perf report does not scale periods either. */
		return (struct unit){ "", "count", 1 };
	if (g_str_equal(stated, "MiB"))
		return (struct unit){ "", "bytes", state->scale * (1 << 20) };
	return (struct unit){ "micro", state->unit ? stated : "count", state->scale * 1e6 };
}

double input_stat_factor(const struct input *input, const struct event *event)
{
	return unit_of(input, event).factor;
}

static enum series_kind kind_of(const struct input *input, const struct event *event)
{
	if (input->is_pprof)
		return SERIES_VERBATIM;
	if (input->events[event->index].is_counted)
		return SERIES_VALUE;
	return event_is_clock(event) ? SERIES_CLOCK : SERIES_EVENT;
}

static void describe_events(struct input *input)
{
	g_autoptr(GHashTable) repeats = g_hash_table_new(g_str_hash, g_str_equal);

	for (size_t i = 0; i < input->recording->events->len; i++) {
		const struct event *event = recording_event(input->recording, i);
		struct series *series = tally_series_at(input->tally, i);
		struct unit unit = unit_of(input, event);
		g_autofree char *unit_name = g_strconcat(unit.prefix, unit.name, NULL);

		series->key.kind = kind_of(input, event);
		series->key.name = tally_string(input->tally, event->name);
		series->key.unit = tally_string(input->tally, unit_name);
		series->key.repeat = GPOINTER_TO_UINT(g_hash_table_lookup(repeats, event->name));
		g_hash_table_insert(repeats, event->name, GUINT_TO_POINTER(series->key.repeat + 1));
		series->shown |= input->is_pprof || input->events[i].is_counted;
	}
}

/* Few recordings tie their clock to the wall clock. The others ended when their file was last written. A
 * stream has no such time, and the present one would make each conversion differ. */
static void describe_time(struct input *input)
{
	struct tally *tally = input->tally;
	struct timespec end = input->recording->origin.written_at;
	bool has_times = input->first_time <= input->last_time;
	int64_t offset = feature_wall_clock_offset(input->recording);

	tally->duration_nanos = has_times ? input->last_time - input->first_time : input->stat_duration_ns;
	if (has_times && offset)
		tally->time_nanos = input->first_time + offset;
	else if (end.tv_sec > 0 && !input->recording->origin.is_stream)
		tally->time_nanos = nanoseconds_of(end) - tally->duration_nanos;
	tally->time_nanos = MAX(tally->time_nanos, 0);
}

static void describe_pprof_field(struct tally *tally, const char *key, const char *value)
{
	static const char *const text_keys[STATED_TEXT_COUNT] = {
		[STATED_DEFAULT_TYPE] = "default_sample_type", [STATED_PERIOD_TYPE] = "period_type",
		[STATED_PERIOD_UNIT] = "period_unit",	       [STATED_DROP_FRAMES] = "drop_frames",
		[STATED_KEEP_FRAMES] = "keep_frames",	       [STATED_DOC_URL] = "doc_url",
	};

	for (enum stated_text text = 0; text < STATED_TEXT_COUNT; text++)
		if (g_str_equal(key, text_keys[text]))
			tally->stated[text] = tally_string(tally, value);
	if (g_str_equal(key, "comment"))
		tally_add_comment(tally, tally_string(tally, value));
	else if (g_str_equal(key, "time_nanos"))
		tally->time_nanos = g_ascii_strtoll(value, NULL, 10);
	else if (g_str_equal(key, "duration_nanos"))
		tally->duration_nanos = g_ascii_strtoll(value, NULL, 10);
	else if (g_str_equal(key, "period"))
		tally->stated_period = g_ascii_strtoll(value, NULL, 10);
}

/* The pprof reader passes the profile's header as a command line of KEY=VALUE arguments. */
static void describe_pprof(struct input *input)
{
	struct row cmdline;

	if (!feature_decode(input->recording, FEATURE_CMDLINE, &input->arena, &cmdline, NULL))
		return;
	for (size_t i = 0; i < row_group_size(cmdline, "entries"); i++) {
		g_autofree char *argument =
			row_dup_original_text(row_group_item(cmdline, "entries", i), "arg");
		g_auto(GStrv) halves = g_strsplit(argument, "=", 2);

		if (g_strv_length(halves) == 2)
			describe_pprof_field(input->tally, halves[0], halves[1]);
	}
}

void input_describe(struct input *input)
{
	describe_events(input);
	if (input->is_pprof)
		describe_pprof(input);
	else
		describe_time(input);
}
