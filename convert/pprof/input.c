#include "convert/pprof/input.h"

#include "convert/resolve/event_kinds.h"
#include "convert/resolve/moment.h"
#include "formats/perf/features.h"

#define LOST_NAME "[lost]"

static void input_init(struct input *input, const struct recording *recording, struct tally *tally,
		       const struct options *options, struct diagnostics *diagnostics)
{
	g_autofree char *version = feature_dup_text(recording, FEATURE_VERSION);

	*input = (struct input){
		.recording = recording,
		.tally = tally,
		.codec = codec_create(recording),
		.events = g_new0(struct event_state, recording->events->len),
		.is_pprof = g_strcmp0(version, "pprof") == 0,
		.first_time = UINT64_MAX,
		.decoders = raw_decoders_create(recording, diagnostics),
		.metric_series = g_hash_table_new(NULL, NULL),
		.counters = counters_create(),
		.stat_threads = g_array_new(false, false, sizeof(struct stat_thread)),
	};
	input->declined_payloads = g_new0(uint64_t, raw_decoders_count(input->decoders));
	/* The threads of a pprof input are made up; its own labels come with its samples. */
	labeller_init(&input->labeller, tally->profile, input->is_pprof ? 0 : options->labels);
	for (uint32_t i = 0; i < recording->events->len; i++) {
		input->events[i].scale = 1;
		tally_series(tally, (struct series_key){ .repeat = i });
	}
}

static void input_deinit(struct input *input)
{
	sample_queue_deinit(&input->queue);
	codec_destroy(input->codec);
	labeller_deinit(&input->labeller);
	g_free(input->events);
	raw_decoders_destroy(input->decoders);
	g_free(input->declined_payloads);
	g_hash_table_unref(input->metric_series);
	arena_deinit(&input->arena);
	counters_destroy(input->counters);
	g_array_unref(input->stat_threads);
}

static void enqueue(struct input *input, struct pprof_total addend)
{
	tally_series_at(input->tally, addend.series)->shown = true;
	buffer_append(&input->queue.filling->addends, &addend, sizeof(addend));
}

static uint32_t series_of_metric(struct input *input, const struct raw_metric *metric)
{
	uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(input->metric_series, metric));

	if (known)
		return known - 1;

	struct series_key key = { .kind = SERIES_VALUE };

	key.name = tally_string(input->tally, metric->name);
	key.unit = tally_string(input->tally, metric->unit);

	uint32_t series = tally_series(input->tally, key);

	tally_series_at(input->tally, series)->shown = true;
	g_hash_table_insert(input->metric_series, (void *)metric, GUINT_TO_POINTER(series + 1));
	return series;
}

static void add_metrics(struct input *input, const struct raw_format *format, const struct value *cells,
			struct pprof_total place)
{
	for (size_t i = 0; i < format->metric_count; i++) {
		const struct raw_metric *metric = &format->metrics[i];

		if (!raw_metric_applies(metric, cells))
			continue;
		place.series = series_of_metric(input, metric);
		place.parts[PPROF_SUM] = cell_number_or(&cells[metric->column], 0);
		if (place.parts[PPROF_SUM])
			enqueue(input, place);
	}
}

/* Adds the payload's labels to `place`, and its values to the tally. */
static void add_payload(struct input *input, const struct event *event, struct span payload,
			struct pprof_total *place)
{
	const struct raw_decoder *decoder = raw_decoder_of(input->decoders, event);

	if (!decoder || (!decoder->format->label_count && !decoder->format->metric_count))
		return;
	arena_reset(&input->arena);

	const struct raw_format *format = decoder->format;
	struct value *cells = row_create(decoder->layout, &input->arena).cells;

	if (!raw_decode(decoder, payload, cells, &input->arena)) {
		input->declined_payloads[decoder->index]++;
		return;
	}
	for (size_t i = 0; i < format->label_count; i++)
		if (cells[format->labels[i].column].present)
			place->label_set =
				labeller_extend(&input->labeller, place->label_set, format->labels[i].key,
						cells[format->labels[i].column].bytes);
	add_metrics(input, format, cells, *place);
}

static void add_sample(struct input *input, const struct record *record)
{
	const struct resolved_sample *samples;
	struct row row;

	if (!codec_decode(input->codec, record, &row, NULL)) {
		resolver_resolve(input->resolver, record, NULL, &samples); /* It reports the record. */
		return;
	}

	size_t count =
		resolver_resolve_row(input->resolver, record, row, &input->queue.filling->stacks, &samples);
	uint64_t time = cell_number_or(&row.cells[CELL_TIME], 0);
	struct pprof_total total = { .stack = samples->stack, .label_set = samples->label_set };
	struct label_facts facts = {
		.pid = samples->pid,
		.tid = samples->tid,
		.cpu = cell_number_or(&row.cells[CELL_CPU], -1),
		.comm = samples->tid == -1 ? 0 : samples->comm,
		.cgroup = samples->cgroup,
		.mode = record->misc & MISC_CPUMODE_MASK,
		.data_src = cell_number_or(&row.cells[CELL_DATA_SRC], 0),
	};

	if (count == 0)
		return;
	if (time && time < FIRST_FAKE_TIME) {
		input->first_time = MIN(input->first_time, time);
		input->last_time = MAX(input->last_time, time);
	}
	if (!total.label_set)
		total.label_set = labeller_label(&input->labeller, facts);
	if (row.cells[CELL_RAW].present)
		add_payload(input, record->event, row.cells[CELL_RAW].bytes, &total);
	for (size_t i = 0; i < count; i++) {
		struct series *series = tally_series_at(input->tally, samples[i].event->index);

		series->samples++;
		series->sum += samples[i].period;
		total.series = samples[i].event->index;
		total.parts[PPROF_COUNT] = 1;
		total.parts[PPROF_SUM] = samples[i].period;
		enqueue(input, total);
	}
}

static void add_event_update(struct input *input, struct row row)
{
	const struct event *event = recording_event_of_id(input->recording, row_number(row, "id"));

	if (event && row_cell(row, "unit")->present)
		input->events[event->index].unit =
			profile_add_string(input->tally->profile, row_bytes(row, "unit"));
	if (event && row_cell(row, "scale")->present)
		input->events[event->index].scale = row_cell(row, "scale")->real;
}

static void add_loss(struct input *input, const struct record *record, struct row row)
{
	const struct value *time = row_trailer(row, TRAILER_TIME);
	const struct event *event = record->event;

	if (record->type == RECORD_LOST)
		event = recording_event_of_id(input->recording, row_number(row, "id")) ?: event;
	if (!event || record->misc & MISC_LOST_SAMPLES_BPF)
		return;
	if (record->type == RECORD_LOST) {
		input->events[event->index].lost_records += row_number(row, "lost");
	} else {
		input->events[event->index].lost_samples += row_number(row, "lost");
		input->has_lost_totals |= cell_number_or(time, 0) == 0;
	}
}

static void add_record(struct input *input, const struct record *record)
{
	struct row row;

	switch (record->type) {
	case RECORD_SAMPLE:
		add_sample(input, record);
		sample_queue_submit_if_full(&input->queue);
		break;
	case RECORD_AUXTRACE:
		input->has_hardware_trace = true;
		break;
	case RECORD_EVENT_UPDATE:
		if (codec_decode(input->codec, record, &row, NULL))
			add_event_update(input, row);
		break;
	case RECORD_LOST:
	case RECORD_LOST_SAMPLES:
		if (codec_decode(input->codec, record, &row, NULL))
			add_loss(input, record, row);
		break;
	case RECORD_THREAD_MAP:
	case RECORD_STAT_CONFIG:
	case RECORD_STAT:
	case RECORD_STAT_ROUND:
		sample_queue_drain(&input->queue);
		if (codec_decode(input->codec, record, &row, NULL))
			input_add_stat_record(input, record, row);
	}
}

/*
 * Lost samples are counted under a made-up function. Their periods are not known, so the sums stay perf's.
 * A LOST record names whichever event wrote next, which may be one that has no samples.
 */
static void add_lost_samples(struct input *input)
{
	struct tally *tally = input->tally;
	uint32_t busiest = 0;
	uint32_t stack = 0;

	for (uint32_t i = 0; i < input->recording->events->len; i++)
		if (tally_series_at(tally, i)->samples > tally_series_at(tally, busiest)->samples)
			busiest = i;
	for (uint32_t i = 0; i < input->recording->events->len; i++) {
		const struct event_state *state = &input->events[i];
		uint64_t lost = state->lost_samples + (input->has_lost_totals ? 0 : state->lost_records);
		bool is_dummy = event_is_software(recording_event(input->recording, i), SOFTWARE_DUMMY);

		if (!lost || (is_dummy && input->has_lost_totals))
			continue;
		stack = stack
				?: tally_made_up_stack(tally, tally_made_up_mapping(tally, LOST_NAME), 1,
						       LOST_NAME);
		tally->lost_samples += lost;
		tally_add(tally, (struct pprof_total){ .stack = stack,
						       .series = is_dummy ? busiest : i,
						       .parts[PPROF_COUNT] = lost });
	}
}

static const char *why_empty(const struct input *input, const struct selection_options *selection)
{
	if (selection_is_given(selection))
		return "no sample matches the selection";
	if (input->has_hardware_trace)
		return "it holds only a hardware trace; make samples of that with perf inject --itrace";
	return "it has no samples; record for longer or at a higher frequency";
}

bool tally_read(struct tally *tally, struct source *source, struct resolver *resolver,
		const struct options *options, struct diagnostics *diagnostics, GError **error)
{
	__attribute__((cleanup(input_deinit))) struct input input;
	GError *failure = NULL;
	struct record record;

	input_init(&input, source->recording, tally, options, diagnostics);
	input.resolver = resolver;
	sample_queue_init(&input.queue, resolver, &tally->totals, options->jobs);
	if (!source_rewind(source, PASS_ALL, error))
		return false;
	while (source_next(source, &record, &failure))
		add_record(&input, &record);
	if (failure) {
		g_propagate_error(error, failure);
		return false;
	}
	sample_queue_drain(&input.queue);
	if (totals_are_empty(&tally->totals))
		diagnostics_add(diagnostics, "empty_profile", 1, "an input adds nothing to the profile: %s",
				why_empty(&input, &options->selection));
	for (size_t i = 0; i < raw_decoders_count(input.decoders); i++)
		raw_report_declined(raw_decoders_at(input.decoders, i), input.declined_payloads[i],
				    diagnostics);
	add_lost_samples(&input);
	input_describe(&input);
	return true;
}
