#include "convert/pprof/types.h"

static bool has_count(const struct series *series)
{
	return series->key.kind == SERIES_EVENT || series->key.kind == SERIES_CLOCK;
}

static struct pprof_value_type type_at(const struct sample_types *types, uint32_t number)
{
	return g_array_index(types->types, struct pprof_value_type, number - 1);
}

static uint32_t number_of(const struct sample_types *types, const char *name)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup(types->numbers, name));
}

static uint32_t append_type(struct sample_types *types, const char *name, const char *unit)
{
	struct pprof_value_type type = { g_string_chunk_insert(types->texts, name),
					 g_string_chunk_insert(types->texts, unit) };

	g_array_append_val(types->types, type);
	g_hash_table_insert(types->numbers, (char *)type.type, GUINT_TO_POINTER(types->types->len));
	return types->types->len;
}

/* Pyroscope refuses "-" in a name and splits at ":", so a name keeps only letters, digits and "_". */
static uint32_t add_type(struct sample_types *types, const char *text, const char *suffix, const char *unit)
{
	g_auto(GStrv) words = NULL;
	g_autofree char *whole = g_strconcat(text, " ", suffix, NULL);

	g_strcanon(whole, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_", ' ');
	words = g_regex_split_simple(" +", g_strstrip(whole), 0, 0);

	g_autofree char *joined = g_strjoinv("_", words);
	g_autoptr(GString) name = g_string_new(joined[0] ? joined : "event");

	while (number_of(types, name->str))
		g_string_append_printf(name, "_%u", types->types->len + 1);
	return append_type(types, name->str, unit);
}

/* One event alone gets the names of Go's own CPU profiles, which go build -pgo insists on. */
static struct pprof_series add_series(struct sample_types *types, const struct tally *tally,
				      const struct series *series, bool is_alone)
{
	const char *name = profile_string(tally->profile, series->key.name);
	const char *unit = profile_string(tally->profile, series->key.unit);
	struct pprof_series added = { 0 };

	if (has_count(series))
		added.types[PPROF_COUNT] = add_type(types, is_alone ? "" : name, "samples", "count");
	added.types[PPROF_SUM] =
		add_type(types, is_alone && series->key.kind == SERIES_CLOCK ? "cpu" : name, "", unit);
	return added;
}

/* A profile's values join those of a recording that have the same name and unit. */
static struct pprof_series add_verbatim(struct sample_types *types, const struct tally *tally,
					const struct series *series)
{
	const char *name = profile_string(tally->profile, series->key.name);
	const char *unit = profile_string(tally->profile, series->key.unit);
	uint32_t same = series->key.repeat ? 0 : number_of(types, name);

	if (same && g_str_equal(type_at(types, same).unit, unit))
		return (struct pprof_series){ .types[PPROF_SUM] = same };
	return (struct pprof_series){ .types[PPROF_SUM] = append_type(types, name, unit) };
}

/* Among counters, which have no samples, it is the first that counted anything. */
static bool is_busier(const struct series *series, const struct series *other)
{
	return !other || series->samples > other->samples || (!other->samples && !other->sum && series->sum);
}

static void add_recorded(struct sample_types *types, const struct tally *tally)
{
	const struct series *busiest = NULL;
	size_t event_count = 0;

	for (size_t i = 0; i < tally->series->len; i++)
		event_count += tally_series_at(tally, i)->shown && has_count(tally_series_at(tally, i));
	for (size_t i = 0; i < tally->series->len; i++) {
		const struct series *series = tally_series_at(tally, i);

		if (!series->shown || series->key.kind == SERIES_VERBATIM)
			continue;
		types->series[i] = add_series(types, tally, series, event_count == 1);
		if (!is_busier(series, busiest))
			continue;
		busiest = series;
		types->busiest = type_at(types, types->series[i].types[PPROF_SUM]);
		types->period = series->samples ? series->sum / series->samples : 1;
	}
}

void sample_types_init(struct sample_types *types, const struct tally *tally)
{
	*types = (struct sample_types){
		.types = g_array_new(false, false, sizeof(struct pprof_value_type)),
		.series = g_new0(struct pprof_series, tally->series->len),
		.texts = g_string_chunk_new(256),
		.numbers = g_hash_table_new(g_str_hash, g_str_equal),
	};
	add_recorded(types, tally);
	for (size_t i = 0; i < tally->series->len; i++)
		if (tally_series_at(tally, i)->key.kind == SERIES_VERBATIM)
			types->series[i] = add_verbatim(types, tally, tally_series_at(tally, i));
	if (types->types->len == 0) {
		append_type(types, "samples", "count");
		types->busiest = type_at(types, append_type(types, "cpu", "nanoseconds"));
	}
}

void sample_types_deinit(struct sample_types *types)
{
	g_array_unref(types->types);
	g_free(types->series);
	g_string_chunk_free(types->texts);
	g_hash_table_unref(types->numbers);
}
