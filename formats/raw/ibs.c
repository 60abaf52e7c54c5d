#include "formats/raw/ibs.h"

#include "formats/perf/features.h"

const char *const ibs_page_size_names[8] = {
	[IBS_PAGE_4K] = "4K",
	[IBS_PAGE_2M] = "2M",
	[IBS_PAGE_1G] = "1G",
	[IBS_PAGE_16K] = "16K",
};

static const struct {
	const char *name;
	enum ibs_capability bit;
} named_capabilities[] = {
	{ "zen4_ibs_extensions", IBS_ZEN4 },   { "ldlat", IBS_OPLDLAT },
	{ "dtlb_pgsize", IBS_OPDTLBPGSIZE },   { "strmst", IBS_STRMST_RMTSOCKET },
	{ "rmtsocket", IBS_STRMST_RMTSOCKET },
};

/* Finds the first row of a group whose field `key` holds `text`. */
static bool find_item(struct row row, const char *group, const char *key, const char *text, struct row *item)
{
	for (size_t i = 0; i < row_group_size(row, group); i++) {
		*item = row_group_item(row, group, i);
		if (span_equal(row_bytes(*item, key), span_of_string(text)))
			return true;
	}
	return false;
}

/* The kernel lists them under ibs_op for both PMUs. */
static uint32_t read_capabilities(const struct recording *recording, struct arena *arena)
{
	struct row pmus, pmu, capability;
	uint32_t bits = 0;

	if (!feature_decode(recording, FEATURE_PMU_CAPS, arena, &pmus, NULL) ||
	    !find_item(pmus, "entries", "pmu", "ibs_op", &pmu))
		return 0;
	for (size_t i = 0; i < G_N_ELEMENTS(named_capabilities); i++)
		if (find_item(pmu, "caps", "name", named_capabilities[i].name, &capability))
			bits |= named_capabilities[i].bit;
	return bits;
}

static void read_errata(const struct recording *recording, struct ibs_processor *processor)
{
	g_autofree char *cpuid = feature_dup_text(recording, FEATURE_CPUID);
	g_auto(GStrv) parts = g_strsplit(cpuid ? cpuid : "", ",", 4);

	if (g_strv_length(parts) < 3 || !g_str_equal(parts[0], "AuthenticAMD"))
		return;

	uint64_t family = g_ascii_strtoull(parts[1], NULL, 10);
	uint64_t model = g_ascii_strtoull(parts[2], NULL, 10);
	bool late_model = (model >= 0x50 && model <= 0x5f) || (model >= 0x80 && model <= 0xaf) ||
			  (model >= 0xc0 && model <= 0xcf);

	processor->zen3_errata = family == 0x19 && model < 0x10;
	processor->fetch_needs_translation = family > 0x1a || (family == 0x1a && late_model);
}

void ibs_attach(const struct raw_format *format, struct raw_decoders *decoders,
		const struct recording *recording)
{
	auto_arena scratch = { 0 };
	struct row mappings, pmu;

	/* The PMU's number differs from boot to boot. */
	if (!feature_decode(recording, FEATURE_PMU_MAPPINGS, &scratch, &mappings, NULL) ||
	    !find_item(mappings, "entries", "name", format->registers->name, &pmu))
		return;

	struct ibs_processor *processor =
		arena_alloc_zeroed(raw_decoders_arena(decoders), sizeof(*processor));

	processor->capabilities = read_capabilities(recording, &scratch);
	read_errata(recording, processor);
	raw_decoders_claim_type(decoders, format, row_number(pmu, "type"), processor);
}
