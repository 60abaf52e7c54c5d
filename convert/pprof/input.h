/* Reads one input into a tally. The parts that handle its several kinds of record share this state. */
#pragma once

#include "convert/pprof/labels.h"
#include "convert/pprof/queue.h"
#include "convert/pprof/tally.h"
#include "formats/perf/codec.h"
#include "formats/perf/counters.h"
#include "formats/raw/decoder.h"

/* Only the locations remain to be named. The resolver was made for this source and the tally's profile. */
bool tally_read(struct tally *tally, struct source *source, struct resolver *resolver,
		const struct options *options, struct diagnostics *diagnostics, GError **error);

/* An event's series is known only at the end, as its unit may come in any record: until then it is
 * provisional. */
struct event_state {
	uint32_t unit; /* string id, from EVENT_UPDATE */
	double scale;
	bool is_counted; /* it has STAT records */
	uint64_t lost_records;
	uint64_t lost_samples;
};

struct stat_thread {
	int32_t tid;
	uint32_t comm; /* string id */
	uint32_t stack;
};

struct input {
	const struct recording *recording;
	struct tally *tally; /* The series of an event is at its index. */
	struct resolver *resolver;
	struct sample_queue queue;
	struct codec *codec;
	struct labeller labeller;
	struct event_state *events;
	bool is_pprof;

	uint64_t first_time;
	uint64_t last_time;
	bool has_lost_totals; /* those that perf appends, which repeat what LOST records said */
	bool has_hardware_trace;

	struct raw_decoders *decoders;
	uint64_t *declined_payloads; /* by decoder index */
	GHashTable *metric_series;   /* from a raw_metric to its series + 1 */
	struct arena arena;

	struct counters *counters;
	GArray *stat_threads; /* by position in the thread map */
	uint32_t stat_mapping;
	bool stat_is_unscaled;
	uint64_t stat_duration_ns;
};

/* Takes a decoded THREAD_MAP, STAT_CONFIG, STAT or STAT_ROUND record. */
void input_add_stat_record(struct input *input, const struct record *record, struct row row);
/* Sets the tally's series, time, duration and comments, after the last record. */
void input_describe(struct input *input);
/* What an event's perf stat counts are multiplied by. */
double input_stat_factor(const struct input *input, const struct event *event);
