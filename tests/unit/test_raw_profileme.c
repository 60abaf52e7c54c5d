/* ProfileMe payloads: the rules for outcomes, the layouts, and which events have them. */
#include "tests/support/payloads.h"
#include "tests/support/unit.h"

/* Synthetic registers, and what the rules in the hardware manuals make of them. */
/* clang-format off */
static const struct vector {
	uint64_t pmpc, i_stat, pctr_ctl;
	unsigned fields[13]; /* as in field_names */
	const char *place;
	const char *trap;
	unsigned outcomes[5]; /* as in outcome_names */
	const char *outcome;
} vectors[] = {
	{ 0x120000a40, 0xc0000000, 0x90000392, { 3, 0, 0, 0, 0, 0, 0, 1, 0, 14, 0, 0, 9 },
	  "mode=user, pc=0x120000a40, pal_offset=NULL", "none", { 1, 0, 0, 0, 0 }, "retired" },
	{ 0xfffffc0001234568, 0x200000000, 0x158000097, { 0, 1, 0, 0, 0, 0, 1, 1, 1, 2, 0, 1, 21 },
	  "mode=kernel, pc=0xfffffc0001234568, pal_offset=NULL", "none", { 1, 0, 0, 0, 0 }, "retired" },
	{ 0x120000a5c, 0x18000000000, 0xc0000055, { 0, 0, 0, 0, 1, 1, 1, 0, 1, 1, 0, 0, 12 },
	  "mode=user, pc=0x120000a5c", "none", { 1, 0, 0, 1, 1 }, "mispredicted" },
	{ 0x120000a60, 0x19800000000, 0x44000150, { 0, 0, 6, 0, 1, 1, 0, 0, 0, 5, 1, 0, 4 },
	  "mode=user, pc=0x120000a60", "none", { 0, 1, 1, 0, 0 }, "killed" },
	{ 0x120000a64, 0x11400000000, 0x700002d0, { 0, 0, 5, 0, 0, 1, 0, 0, 0, 11, 0, 0, 7 },
	  "mode=user, pc=0x120000a64", "none", { 0, 0, 1, 0, 0 }, "killed after map" },
	{ 0x20000123450, 0x99c0000000, 0x8000005a, { 7, 0, 6, 0, 1, 0, 0, 1, 2, 1, 0, 0, 8 },
	  "mode=user, pc=0x20000123450", "dtb1", { 0, 0, 0, 0, 1 }, "trapped" },
	{ 0x120000b00, 0xc000000000, 0x11000005c, { 0, 0, 0, 1, 1, 0, 0, 0, 3, 1, 0, 0, 17 },
	  "mode=user, pc=0x120000b00", "replay", { 0, 0, 0, 0, 1 }, "trapped" },
	{ 0x120000b12, 0xb000000000, 0xa00005d0, { 0, 0, 12, 0, 1, 0, 0, 0, 0, 23, 0, 0, 10 },
	  "mode=user, pc=0x120000b10", "arith", { 1, 0, 0, 0, 1 }, "trapped" },
	{ 0x8581, 0x200000000, 0x1e8000016, { 0, 1, 0, 0, 0, 0, 0, 1, 1, 0, 0, 1, 30 },
	  "mode=PAL, pal_offset=0x581", "itbmiss", { 1, 0, 0, 0, 1 }, "trapped" },
	{ 0x8681, 0, 0xfffff7ffffd4, { 0, 0, 0, 0, 0, 0, 0, 0, 1, 1048575, 1, 0, 1048575 },
	  "mode=PAL, pal_offset=0x681", "intr", { 0, 1, 1, 0, 1 }, "killed" },
	{ 0x18481, 0x18000000000, 0x50000250, { 0, 0, 0, 0, 1, 1, 0, 0, 0, 9, 0, 0, 5 },
	  "mode=PAL, pal_offset=0x481", "iacv", { 1, 0, 0, 1, 1 }, "trapped" },
	{ 0xa305, 0xa400000000, 0x30000190, { 0, 0, 9, 0, 1, 0, 0, 0, 0, 6, 0, 0, 3 },
	  "mode=PAL, pal_offset=0x2305", "other", { 1, 0, 0, 0, 1 }, "trapped" },
	{ 0xfffffc0001300004, 0x8c00000000, 0x240000d2, { 0, 0, 3, 0, 1, 0, 0, 1, 0, 3, 1, 0, 2 },
	  "mode=kernel, pc=0xfffffc0001300004", "none", { 0, 1, 0, 0, 0 }, "killed" },
};

static const char *const field_names[] = {
	"ovr", "icm", "trap_type", "lso", "trp", "mis", "tak", "val", "sl1", "pctr1", "pm_killed_bm", "pm_stalled", "pctr0",
};
static const char *const outcome_names[] = { "retired", "killed", "invalid", "mispredicted", "trapped" };
/* clang-format on */

static struct builder *machine(const char *arch)
{
	struct builder *builder = builder_create(false);

	builder_set_feature(builder, FEATURE_ARCH, SETTINGS({ "arch", .text = arch }));
	return builder;
}

static char *dup_expected(const struct vector *vector)
{
	GString *text = g_string_new(NULL);

	g_string_printf(text, "%s, trap=%s, outcome=%s, sl0=1", vector->place, vector->trap, vector->outcome);
	for (size_t i = 0; i < G_N_ELEMENTS(field_names); i++)
		g_string_append_printf(text, ", %s=%u", field_names[i], vector->fields[i]);
	for (size_t i = 0; i < G_N_ELEMENTS(outcome_names); i++)
		g_string_append_printf(text, ", %s=%u", outcome_names[i], vector->outcomes[i]);
	return g_string_free(text, false);
}

static void test_vectors_in_every_layout(void **state G_GNUC_UNUSED)
{
	struct builder *builder = machine("alpha");
	const struct event *event = payloads_add_event(builder, EVENT_RAW, 0x101);

	for (const struct vector *v = vectors; v < vectors + G_N_ELEMENTS(vectors); v++) {
		g_autofree char *expected = dup_expected(v);
		const uint64_t draft[] = { htole64(1), htole64(v->pmpc), htole64(v->i_stat),
					   htole64(v->pctr_ctl), 0 };

		assert_decodes(builder, event, REGISTERS(&builder->arena, 1, v->pmpc, v->i_stat, v->pctr_ctl),
			       expected);
		assert_decodes(builder, event,
			       REGISTERS(&builder->arena, 2, v->pmpc, v->i_stat, v->pctr_ctl, 7), expected);
		assert_decodes(builder, event, ((struct span){ (const uint8_t *)draft, 36 }), expected);
	}
	source_destroy(&builder->source);
}

static void test_versions(void **state G_GNUC_UNUSED)
{
	struct builder *builder = machine("alpha");
	const struct event *event = payloads_add_event(builder, EVENT_HARDWARE, 0);
	struct arena *arena = &builder->arena;

	assert_decodes(builder, event, REGISTERS(arena, 0, 4, 0, 0), "declined");
	assert_decodes(builder, event, REGISTERS(arena, 1, 4, 0), "declined");
	/* Both have the draft's size, and the first has its zeros too. */
	assert_decodes(builder, event, REGISTERS(arena, 2, 0x200000000, 0, 0, 0),
		       "version=2, pc=0x200000000");
	assert_decodes(builder, event, REGISTERS(arena, 1, 0x200000004, 0, 0, 0),
		       "version=1, pc=0x200000004");
	source_destroy(&builder->source);
}

static void test_only_alpha_core_events(void **state G_GNUC_UNUSED)
{
	struct builder *builder = machine("x86_64");
	const struct event *core = payloads_add_event(builder, EVENT_HARDWARE, 0);
	const struct event *other = payloads_add_event(builder, EVENT_TRACEPOINT, 1);
	struct span payload = REGISTERS(&builder->arena, 1, 4, 0, 0);

	assert_decodes(builder, core, payload, "no decoder");
	builder_set_feature(builder, FEATURE_E_MACHINE, SETTINGS({ "e_machine", 41 }));
	assert_decodes(builder, core, payload, "no decoder");
	builder_set_feature(builder, FEATURE_E_MACHINE, SETTINGS({ "e_machine", 0x9026 }));
	assert_decodes(builder, core, payload, "pc=4");
	assert_decodes(builder, other, payload, "no decoder");
	source_destroy(&builder->source);
}

static void test_profile_labels_and_values(void **state G_GNUC_UNUSED)
{
	struct builder *builder = machine("alpha");
	const struct event *event = payloads_add_event(builder, EVENT_HARDWARE, 0);
	RawDecoders *decoders = raw_decoders_create(builder->source.recording, NULL);
	const struct raw_decoder *decoder = raw_decoder_of(decoders, event);
	struct value *cells = row_create(decoder->layout, &builder->arena).cells;
	g_autoptr(GString) sums = g_string_new(NULL);

	for (size_t i = 0; i < decoder->format->label_count; i++)
		assert_string_equal(decoder->layout->fields[decoder->format->labels[i].column].name,
				    decoder->format->labels[i].key);
	for (size_t i = 0; i < decoder->format->metric_count; i++) {
		const struct raw_metric *metric = &decoder->format->metrics[i];
		uint64_t sum = 0;

		for (const struct vector *v = vectors; v < vectors + G_N_ELEMENTS(vectors); v++) {
			struct span payload = REGISTERS(&builder->arena, 1, v->pmpc, v->i_stat, v->pctr_ctl);

			assert_true(raw_decode(decoder, payload, cells, &builder->arena));
			sum += raw_metric_applies(metric, cells) ? cells[metric->column].number : 0;
		}
		g_string_append_printf(sums, " %s=%" PRIu64, metric->name, sum);
	}
	assert_string_equal(sums->str,
			    " retired=7 killed=3 mispredicted=2 trapped=8 stalled=2 pctr1_cycles=71"
			    " pctr1_retire_delay=1048578 pctr1_bcache_misses=1 pctr1_mbox_replays=1");
	raw_decoders_destroy(decoders);
	source_destroy(&builder->source);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_vectors_in_every_layout),
		cmocka_unit_test(test_versions),
		cmocka_unit_test(test_only_alpha_core_events),
		cmocka_unit_test(test_profile_labels_and_values),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
