#include "tests/support/payloads.h"

#include "formats/perf/features.h"
#include "formats/util/text.h"

struct event *payloads_add_event(struct builder *builder, uint32_t type, uint64_t config)
{
	uint64_t sample_type =
		SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_CPU | SAMPLE_RAW;
	g_autofree char *name = g_strdup_printf("event%u", builder->source.recording->events->len);

	return builder_add_event(builder, name,
				 SETTINGS({ "type", type }, { "config", config }, { "sample_period", 1 },
					  { "sample_type", sample_type }, { "sample_id_all", 1 }));
}

void payloads_add_sample(struct builder *builder, const struct event *event, uint32_t tid, uint64_t time,
			 uint32_t cpu, struct span payload)
{
	builder_add(builder, RECORD_SAMPLE, CPUMODE_USER, event,
		    SETTINGS({ "ip", 0x1000 }, { "pid", tid }, { "tid", tid }, { "time", time },
			     { "cpu", cpu }, { "raw", .bytes = payload }));
}

static struct row feature_with_entries(struct builder *builder, enum feature_id id, size_t count)
{
	struct row row = row_create(feature_kind_of(id)->layout, &builder->arena);

	row_set_group(row, "entries", count, &builder->arena);
	return row;
}

void payloads_set_amd(struct builder *builder, const char *cpuid, const char *capability)
{
	struct recording *recording = builder->source.recording;
	struct row mappings = feature_with_entries(builder, FEATURE_PMU_MAPPINGS, 2);

	builder_set_feature(builder, FEATURE_CPUID, SETTINGS({ "cpuid", .text = cpuid }));
	row_apply(row_group_item(mappings, "entries", 0),
		  SETTINGS({ "type", IBS_FETCH_TYPE }, { "name", .text = "ibs_fetch" }));
	row_apply(row_group_item(mappings, "entries", 1),
		  SETTINGS({ "type", IBS_OP_TYPE }, { "name", .text = "ibs_op" }));
	g_assert_true(feature_encode(recording, FEATURE_PMU_MAPPINGS, mappings, ENCODE_DEFAULTS, NULL));
	if (!capability)
		return;

	struct row pmus = feature_with_entries(builder, FEATURE_PMU_CAPS, 1);
	struct row pmu = row_group_item(pmus, "entries", 0);

	row_apply(pmu, SETTINGS({ "pmu", .text = "ibs_op" }));
	row_set_group(pmu, "caps", 1, &builder->arena);
	row_apply(row_group_item(pmu, "caps", 0),
		  SETTINGS({ "name", .text = capability }, { "value", .text = "1" }));
	g_assert_true(feature_encode(recording, FEATURE_PMU_CAPS, pmus, ENCODE_DEFAULTS, NULL));
}

struct span payloads_registers(struct arena *arena, uint32_t first, const uint64_t *words, size_t count)
{
	uint8_t *bytes = arena_alloc(arena, 4 + 8 * count);

	store_uint(bytes, 4, false, first);
	for (size_t i = 0; i < count; i++)
		store_uint(bytes + 4 + 8 * i, 8, false, words[i]);
	return (struct span){ bytes, 4 + 8 * count };
}

static void append_terminated(struct buffer *out, const char *text)
{
	buffer_append(out, text, strlen(text) + 1);
}

static void append_sized(struct buffer *out, bool big_endian, const char *text)
{
	buffer_append_uint(out, 8, big_endian, strlen(text));
	buffer_append(out, text, strlen(text));
}

void payloads_set_tracepoints(struct builder *builder, const struct test_tracepoint *tracepoints,
			      size_t count)
{
	/* clang-format off */
	static const char common[] =
		FIELD_LINE("unsigned short common_type", 0, 2, 0)
		FIELD_LINE("unsigned char common_flags", 2, 1, 0)
		FIELD_LINE("unsigned char common_preempt_count", 3, 1, 0)
		FIELD_LINE("int common_pid", 4, 4, 1);
	/* clang-format on */
	struct recording *recording = builder->source.recording;
	bool big_endian = recording->big_endian;
	auto_buffer out = { 0 };

	append_terminated(&out, "\x17\x08\x44tracing0.6");
	buffer_append(&out, (uint8_t[]){ big_endian, 8 }, 2);
	buffer_append_uint(&out, 4, big_endian, 4096);
	append_terminated(&out, "header_page");
	append_sized(&out, big_endian, "");
	append_terminated(&out, "header_event");
	append_sized(&out, big_endian, "");
	buffer_append_uint(&out, 4, big_endian, 0);
	buffer_append_uint(&out, 4, big_endian, count);
	for (size_t i = 0; i < count; i++) {
		g_autofree char *text =
			g_strdup_printf("name: %s\nID: %zu\nformat:\n%s\n%s\nprint fmt: \"\"\n",
					tracepoints[i].name, i + 1, common, tracepoints[i].fields);

		append_terminated(&out, tracepoints[i].system);
		buffer_append_uint(&out, 4, big_endian, 1);
		append_sized(&out, big_endian, text);
		payloads_add_event(builder, EVENT_TRACEPOINT, i + 1);
	}
	buffer_append_zeros(&out, 8);
	append_sized(&out, big_endian, "7 secret\n");
	recording_set_feature(recording, FEATURE_TRACING_DATA, buffer_span(&out));
	recording->tracing_data = g_bytes_new(out.data, out.size);
}

static void append_cell(GString *text, enum field_kind kind, const struct value *cell, bool in_hex,
			struct arena *arena)
{
	if (!cell->present)
		g_string_append(text, "NULL");
	else if (kind == FIELD_TEXT)
		g_string_append_len(text, (const char *)cell->bytes.data, cell->bytes.size);
	else if (kind == FIELD_BYTES)
		g_string_append_printf(text, "X'%s'", text_to_hex(cell->bytes, arena).data);
	else
		g_string_append_printf(text, in_hex ? "0x%" PRIx64 : "%" PRId64, cell->number);
}

const char *payloads_describe(struct builder *builder, const struct event *event, struct span payload,
			      const char *expected)
{
	g_autoptr(RawDecoders) decoders = raw_decoders_create(builder->source.recording, NULL);
	const struct raw_decoder *decoder = raw_decoder_of(decoders, event);

	if (!decoder)
		return "no decoder";

	/* A block of just that size, so that a sanitizer sees any read past its end. */
	g_autofree uint8_t *exact = g_memdup2(payload.data, payload.size);
	struct row row = row_create(decoder->layout, &builder->arena);
	g_auto(GStrv) wanted = g_strsplit(expected, ", ", 0);
	g_autoptr(GString) text = g_string_new(NULL);

	if (!raw_decode(decoder, (struct span){ exact, payload.size }, row.cells, &builder->arena))
		return "declined";
	for (size_t i = 0; wanted[i]; i++) {
		g_autofree char *name = g_strndup(wanted[i], strcspn(wanted[i], "="));
		int column = layout_find(decoder->layout, name);

		g_string_append_printf(text, "%s%s=", i ? ", " : "", name);
		if (column >= 0)
			append_cell(text, decoder->layout->fields[column].kind, &row.cells[column],
				    strstr(wanted[i], "=0x"), &builder->arena);
	}
	return (const char *)arena_copy(&builder->arena, span_of_string(text->str)).data;
}

char *payloads_dup_report(struct diagnostics *diagnostics)
{
	g_autoptr(GPtrArray) list = diagnostics_list(diagnostics);
	GString *report = g_string_new(NULL);

	for (size_t i = 0; i < list->len; i++) {
		const struct diagnostic *diagnostic = g_ptr_array_index(list, i);

		g_string_append_printf(report, "%s (%" PRIu64 ")\n", diagnostic->detail, diagnostic->count);
	}
	return g_string_free(report, false);
}
