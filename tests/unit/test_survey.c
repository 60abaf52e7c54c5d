/* What a recording learns from simpleperf's records, even where they come in parts. */
#include "convert/stages/survey.h"
#include "tests/support/builder.h"
#include "tests/support/unit.h"

static void add_in_parts(struct builder *builder, uint32_t type, struct span body)
{
	auto_buffer whole = { 0 };

	buffer_append_uint(&whole, 4, false, type);
	buffer_append_uint(&whole, 4, false, 0);
	buffer_append(&whole, body.data, body.size);
	for (size_t at = 0; at < whole.size; at += 8)
		builder_add_encoded(builder, (struct record){ .type = RECORD_SIMPLEPERF_SPLIT,
							      .body = { whole.data + at, 8 } });
	builder_add_encoded(builder, (struct record){ .type = RECORD_SIMPLEPERF_SPLIT_END });
}

static void split_records_are_joined(void **state G_GNUC_UNUSED)
{
	struct builder *builder = builder_create(false);
	const struct recording *recording = builder->source.recording;
	/* A count, then pairs of an event's index and an id. */
	const struct setting ids = { WORDS(3, 1, 500, 0, 501, 2, 502) };

	builder_add_event(builder, "first", SETTINGS({ "sample_type", SAMPLE_ID }));
	builder_add_event(builder, "second", SETTINGS({ "sample_type", SAMPLE_ID }));
	add_in_parts(builder, RECORD_SIMPLEPERF_EVENT_ID, ids.bytes);
	add_in_parts(builder, RECORD_SIMPLEPERF_TRACING_DATA,
		     (struct span){ (const uint8_t *)"\7\0\0\0formats\0\0\0\0\0", 16 });

	g_autoptr(GError) error = NULL;

	assert_true(survey_recording(&builder->source, &error));
	assert_string_equal(recording_event_of_id(recording, 500)->name, "second");
	assert_string_equal(recording_event_of_id(recording, 501)->name, "first");
	assert_null(recording_event_of_id(recording, 502));
	assert_true(span_equal(span_of_bytes(recording->tracing_data), span_of_string("formats")));
	source_destroy(&builder->source);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(split_records_are_joined) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
