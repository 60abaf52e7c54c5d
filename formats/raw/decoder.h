/*
 * Decodes PERF_SAMPLE_RAW payloads into typed columns. A payload has no type tag, so the decoder is chosen
 * from the recording and the event. Each format is one file, listed in the table in decoder.c.
 */
#pragma once

#include "formats/perf/recording.h"
#include "formats/util/diagnostics.h"

/* A text column that also labels samples in a profile. An absent cell gives no label. */
struct raw_label {
	const char *key;
	uint16_t column;
};

/* A numeric column that is also summed as a value in a profile. */
struct raw_metric {
	const char *name;
	const char *unit;
	uint16_t column;
	/* If set, it applies only to samples whose `selector` column holds `selected`. */
	bool selective;
	uint16_t selector;
	uint64_t selected;
};

struct raw_decoder;
struct raw_decoders;

struct raw_format {
	const struct raw_label *labels;
	size_t label_count;
	const struct raw_metric *metrics;
	size_t metric_count;

	/* Gives a decoder to each event that has this format: see format.h. */
	void (*attach)(struct raw_decoders *decoders, const struct recording *recording,
		       struct diagnostics *diagnostics);
	/* A format has one or the other. */
	const struct register_set *registers;
	bool (*decode)(const struct raw_decoder *decoder, struct span payload, struct value *cells,
		       struct arena *arena);
};

/* Events with the same kind of payload share one. It never changes, so threads may share it too. */
struct raw_decoder {
	const struct raw_format *format;
	/*
	 * The table's name and its columns: FIELD_UINT, FIELD_SINT, FIELD_TEXT or FIELD_BYTES. Names may come
	 * from the file, so they must be quoted. They are valid UTF-8 and distinct whatever their case, and
	 * no column is called seq, time, cpu or tid.
	 */
	const struct layout *layout;
	uint32_t index;	     /* among the recording's decoders */
	const void *private; /* the format's own */
};

/* Every format, then NULL. */
extern const struct raw_format *const raw_formats[];
/* To recognise a decoder by its `format`; find columns with layout_find(). */
extern const struct raw_format profileme_format;

/* The events must be named and `tracing_data` set. It borrows the recording. `diagnostics` may be NULL. */
struct raw_decoders *raw_decoders_create(const struct recording *recording, struct diagnostics *diagnostics);
void raw_decoders_destroy(struct raw_decoders *decoders);

typedef struct raw_decoders RawDecoders;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RawDecoders, raw_decoders_destroy)

size_t raw_decoders_count(const struct raw_decoders *decoders);
const struct raw_decoder *raw_decoders_at(const struct raw_decoders *decoders, size_t index);
/* NULL if the event has no payloads, or none that we know. */
const struct raw_decoder *raw_decoder_of(const struct raw_decoders *decoders, const struct event *event);

/*
 * Fills one cell for each column; a field that is not valid in this sample is absent. Text borrows from the
 * payload, the arena or constants. Returns false for a payload that does not have the format: count those
 * and pass the sum to raw_report_declined().
 */
bool raw_decode(const struct raw_decoder *decoder, struct span payload, struct value *cells,
		struct arena *arena);
void raw_report_declined(const struct raw_decoder *decoder, uint64_t count, struct diagnostics *diagnostics);

/* A profile needs no value for a metric that applies to none of its samples. */
static inline bool raw_metric_applies(const struct raw_metric *metric, const struct value *cells)
{
	return !metric->selective || cells[metric->selector].number == metric->selected;
}
