#include "convert/stages/saved_names.h"

#include "formats/perf/codec.h"
#include "formats/raw/tracing_data.h"

struct stage {
	struct source source;
	struct codec *codec;
	GBytes *cleaned; /* of the latest record */
};

static bool stage_next(struct source *source, struct record *record, GError **error)
{
	struct stage *stage = (struct stage *)source;
	struct row row;

	if (!source_next(source->inner, record, error))
		return false;
	if (record->type != RECORD_HEADER_TRACING_DATA || !codec_decode(stage->codec, record, &row, NULL))
		return true;

	const char *field = record->has_payload ? "data" : "inline_data";

	g_bytes_unref(stage->cleaned);
	stage->cleaned = tracing_data_without_command_lines(row_bytes(row, field));
	row_set_bytes(row, field, span_of_bytes(stage->cleaned));
	return codec_encode(stage->codec, row, 0, record, error);
}

static void stage_destroy(struct source *source)
{
	struct stage *stage = (struct stage *)source;

	codec_destroy(stage->codec);
	g_bytes_unref(stage->cleaned);
	g_free(stage);
}

struct source *saved_names_drop(struct source *source, struct diagnostics *diagnostics)
{
	static const struct source_ops ops = { .rewind = source_rewind_inner,
					       .next = stage_next,
					       .destroy = stage_destroy };
	struct recording *recording = source->recording;

	if (!recording->threads_altered || !recording->tracing_data)
		return source;

	g_autoptr(GBytes) original = recording->tracing_data;
	struct stage *stage = g_new0(struct stage, 1);

	recording->tracing_data = tracing_data_without_command_lines(span_of_bytes(original));
	diagnostics_add(
		diagnostics, "left_out", !g_bytes_equal(original, recording->tracing_data),
		"the tracing data's own list of thread names is left out, since threads were changed or removed");
	if (recording_has_feature(recording, FEATURE_TRACING_DATA))
		recording_set_feature(recording, FEATURE_TRACING_DATA,
				      span_of_bytes(recording->tracing_data));
	stage->codec = codec_create(recording);
	return source_wrap(&stage->source, &ops, source);
}
