#include "convert/stages/filter.h"

enum {
	WHOLE = 1000000, /* percentages are kept in millionths of the whole */
	PERCENT_DECIMALS = 4,
	SECOND_DECIMALS = 9,
};

static bool fail_item(GError **error, const char *option, const char *item, const char *expected)
{
	return fail(error, ERROR_USAGE, "%s: '%s' is not %s", option, item, expected);
}

static bool parse_ids(const char *option, const char *list, GHashTable **set, GError **error)
{
	if (!list)
		return true;

	g_auto(GStrv) items = g_strsplit(list, ",", -1);

	*set = g_hash_table_new(NULL, NULL);
	for (char **item = items; *item; item++) {
		int64_t id;

		if (!g_ascii_string_to_signed(g_strstrip(*item), 10, -1, INT32_MAX, &id, NULL))
			return fail_item(error, option, *item, "a number");
		g_hash_table_add(*set, GINT_TO_POINTER(id));
	}
	return items[0] || fail_item(error, option, list, "a number");
}

/* Reads a decimal number as a whole number of its `decimals`-th places, without the rounding of a double. */
static bool take_decimal(const char **text, int decimals, uint64_t *number)
{
	const char *start = *text;
	int places = -1;

	for (*number = 0; g_ascii_isdigit(**text) || (**text == '.' && places < 0 && decimals > 0); ++*text) {
		places += places >= 0 || **text == '.';
		if (**text != '.' && (places > decimals || __builtin_mul_overflow(*number, 10, number) ||
				      __builtin_add_overflow(*number, **text - '0', number)))
			return false;
	}
	for (places = MAX(places, 0); places < decimals; places++)
		if (__builtin_mul_overflow(*number, 10, number))
			return false;
	return *text > start;
}

static bool take(const char **text, char expected)
{
	bool found = **text == expected;

	*text += found;
	return found;
}

static bool parse_cpu_range(const char *text, struct range *range)
{
	if (!take_decimal(&text, 0, &range->first))
		return false;
	range->last = range->first;
	return (!take(&text, '-') || take_decimal(&text, 0, &range->last)) && !*text;
}

/* START,STOP where either may be left out. */
static bool parse_time_range(const char *text, struct range *range)
{
	*range = (struct range){ 0, FIRST_FAKE_TIME - 1 };
	if (*text != ',' && !take_decimal(&text, SECOND_DECIMALS, &range->first))
		return false;
	return (!take(&text, ',') || !*text || take_decimal(&text, SECOND_DECIMALS, &range->last)) && !*text;
}

/* 0%-10%, 10%/2 for the second tenth, or 10% for the first. */
static bool parse_percent_range(const char *text, struct range *range)
{
	uint64_t slice = 1;

	if (!take_decimal(&text, PERCENT_DECIMALS, &range->first) || !take(&text, '%') ||
	    range->first > WHOLE)
		return false;
	if (take(&text, '-'))
		return take_decimal(&text, PERCENT_DECIMALS, &range->last) && take(&text, '%') && !*text &&
		       range->last <= WHOLE;
	if (take(&text, '/') && (!take_decimal(&text, 0, &slice) || slice == 0 || slice > WHOLE))
		return false;
	*range = (struct range){ range->first * (slice - 1), range->first * slice };
	return !*text && range->last <= WHOLE;
}

struct range_syntax {
	const char *option;
	const char *separators;
	bool (*parse)(const char *text, struct range *range);
	const char *expected;
};

static bool parse_ranges(struct range_syntax syntax, const char *list, GArray **ranges, GError **error)
{
	if (!list)
		return true;

	g_auto(GStrv) items = g_strsplit_set(list, syntax.separators, -1);

	*ranges = g_array_new(false, false, sizeof(struct range));
	for (char **item = items; *item; item++) {
		struct range range;

		if (!syntax.parse(*item, &range) || range.first > range.last)
			return fail_item(error, syntax.option, *item, syntax.expected);
		g_array_append_val(*ranges, range);
	}
	return items[0] || fail_item(error, syntax.option, list, syntax.expected);
}

struct filter *filter_create(const struct selection_options *options, GError **error)
{
	static const struct range_syntax cpus = { "--cpu", ",", parse_cpu_range,
						  "a CPU, or a range such as 0-3" };
	static const struct range_syntax seconds = { "--time", " ", parse_time_range,
						     "START,STOP in seconds, in rising order" };
	static const struct range_syntax percents = { "--time", " ,", parse_percent_range,
						      "a part such as 0%-10% or 10%/2" };
	g_autoptr(Filter) filter = g_new0(struct filter, 1);

	filter->comms = options->comms ? g_strsplit(options->comms, ",", -1) : NULL;
	filter->relative = options->times && strchr(options->times, '%');
	if (!parse_ids("--pid", options->pids, &filter->pids, error) ||
	    !parse_ids("--tid", options->tids, &filter->tids, error) ||
	    !parse_ranges(cpus, options->cpus, &filter->cpus, error) ||
	    !parse_ranges(filter->relative ? percents : seconds, options->times, &filter->times, error))
		return NULL;
	return g_steal_pointer(&filter);
}

void filter_destroy(struct filter *filter)
{
	if (!filter)
		return;
	g_clear_pointer(&filter->pids, g_hash_table_unref);
	g_clear_pointer(&filter->tids, g_hash_table_unref);
	g_strfreev(filter->comms);
	g_clear_pointer(&filter->cpus, g_array_unref);
	g_clear_pointer(&filter->times, g_array_unref);
	g_free(filter->events);
	g_free(filter);
}

/* Whether `wanted` is the name, perhaps without its trailing ":modifiers" or "/terms/". */
static bool names_event(struct span wanted, const char *name)
{
	if (strlen(name) < wanted.size || memcmp(name, wanted.data, wanted.size) != 0)
		return false;

	const char *rest = name + wanted.size;

	return !*rest || *rest == '/' || (*rest == ':' && !rest[1 + strspn(rest + 1, "ukhIGHpPSDWeb")]);
}

/* Commas between the slashes of "cpu/event=1,umask=2/" are part of the name. */
static size_t name_length(const char *list)
{
	bool in_terms = false;
	size_t length = 0;

	for (; list[length] && (in_terms || list[length] != ','); length++)
		in_terms ^= list[length] == '/';
	return length;
}

static bool fail_unknown_event(struct span wanted, const struct recording *recording, GError **error)
{
	enum {
		MAX_LISTED = 12
	};
	g_autoptr(GString) known = g_string_new(NULL);

	for (size_t i = 0; i < MIN(recording->events->len, MAX_LISTED); i++)
		g_string_append_printf(known, "%s%s", i ? ", " : "", recording_event(recording, i)->name);
	return fail(error, ERROR_UNSUPPORTED, "--event: no event is named '%.*s'; it has %s%s",
		    (int)wanted.size, wanted.data, known->str,
		    recording->events->len > MAX_LISTED ? " and more" : "");
}

bool filter_bind_events(struct filter *filter, const char *names, const struct recording *recording,
			GError **error)
{
	if (!names)
		return true;
	filter->events = g_new0(bool, recording->events->len + 1);
	do {
		struct span wanted = { (const uint8_t *)names, name_length(names) };
		bool found = false;

		for (size_t i = 0; i < recording->events->len; i++)
			if (names_event(wanted, recording_event(recording, i)->name))
				filter->events[i] = found = true;
		if (!found)
			return fail_unknown_event(wanted, recording, error);
		names += wanted.size;
	} while (take(&names, ','));
	return true;
}

void filter_bind_times(struct filter *filter, struct range recorded)
{
	double duration = recorded.last - MIN(recorded.first, recorded.last);

	for (size_t i = 0; i < filter->times->len; i++) {
		struct range *range = &g_array_index(filter->times, struct range, i);

		range->first = recorded.first + (uint64_t)(duration * range->first / WHOLE + 0.5);
		/* Neighbouring slices must not share a sample. */
		range->last = range->last == WHOLE
				      ? recorded.last
				      : recorded.first + (uint64_t)(duration * range->last / WHOLE + 0.5) - 1;
	}
	filter->relative = false;
}

bool ranges_admit(const GArray *ranges, uint64_t number)
{
	for (size_t i = 0; ranges && i < ranges->len; i++)
		if (number >= g_array_index(ranges, struct range, i).first &&
		    number <= g_array_index(ranges, struct range, i).last)
			return true;
	return !ranges;
}
