/* AMD IBS fetch samples: one instruction fetch, with its latency and its cache and TLB misses. */
#include "formats/raw/ibs.h"

/* The registers are in the payload's order. */
enum {
	CAPS = WORD_DERIVED + 1,
	FETCH_CTL,
	FETCH_LINADDR,
	FETCH_PHYSADDR,
	EXTD_CTL,
	WORD_COUNT,
	FIXED_REGISTER_COUNT = EXTD_CTL - FETCH_CTL,
};

/* Bits that the rules read. */
enum {
	CTL_ENABLED = 48,
	CTL_VALID = 49,
	CTL_COMPLETE = 50,
	CTL_PHYSADDR_VALID = 52,
};

/* Where each result lies in WORD_DERIVED. */
enum {
	HAS_ZEN4,
	HAS_RESULTS,
	HAS_IC_MISS,
	HAS_COMPLETED,
	HAS_TRANSLATION,
	DERIVED_PAGE_SIZE,
	DERIVED_PERIOD = DERIVED_PAGE_SIZE + 3,
};

/* clang-format off */
#define RESULT(more) .needs = (BIT(HAS_RESULTS) | (more))
static const struct register_column columns[] = {
	REGISTER_BITS("sample_period", WORD_DERIVED, DERIVED_PERIOD + 19, DERIVED_PERIOD, "Fetches between samples"),
	REGISTER_ADDRESS("fetch_linaddr", FETCH_LINADDR, "Virtual address of the fetch"),
	REGISTER_ADDRESS("fetch_physaddr", FETCH_PHYSADDR, "Its physical address"),
	REGISTER_BITS("page_size", WORD_DERIVED, DERIVED_PAGE_SIZE + 2, DERIVED_PAGE_SIZE, "Size of the code page",
		.names = ibs_page_size_names, .needs = BIT(HAS_TRANSLATION)),
	REGISTER_WORD("caps", CAPS, "The processor's IBS capability bits"),

	REGISTER_WORD("fetch_ctl", FETCH_CTL, "The control register"),
	REGISTER_BITS("fetch_maxcnt", FETCH_CTL, 15, 0, "The period, in units of 16"),
	REGISTER_BITS("fetch_cnt", FETCH_CTL, 31, 16, "The counter, in units of 16"),
	REGISTER_BITS("fetch_lat", FETCH_CTL, 47, 32, "Cycles until the fetch was delivered or abandoned", RESULT(0)),
	REGISTER_BIT("fetch_en", FETCH_CTL, CTL_ENABLED, "Sampling is on; always 1"),
	REGISTER_BIT("fetch_val", FETCH_CTL, CTL_VALID, "The sample is valid; always 1"),
	REGISTER_BIT("fetch_comp", FETCH_CTL, CTL_COMPLETE, "The fetch completed"),
	REGISTER_BIT("ic_miss", FETCH_CTL, 51, "It missed the instruction cache", RESULT(BIT(HAS_IC_MISS))),
	REGISTER_BIT("phy_addr_valid", FETCH_CTL, CTL_PHYSADDR_VALID, "The physical address is valid"),
	REGISTER_BITS("l1tlb_pgsz", FETCH_CTL, 54, 53, "The code for page_size", .needs = BIT(HAS_TRANSLATION)),
	REGISTER_BIT("l1tlb_miss", FETCH_CTL, 55, "It missed the L1 TLB", RESULT(0)),
	REGISTER_BIT("l2tlb_miss", FETCH_CTL, 56, "It missed the L2 TLB", RESULT(0)),
	REGISTER_BIT("rand_en", FETCH_CTL, 57, "The period is randomised"),
	REGISTER_BIT("fetch_l2_miss", FETCH_CTL, 58, "It missed L2", RESULT(BIT(HAS_COMPLETED))),
	REGISTER_BIT("l3_miss_only", FETCH_CTL, 59, "Only fetches that miss L3 are sampled", .needs = BIT(HAS_ZEN4)),
	REGISTER_BIT("fetch_oc_miss", FETCH_CTL, 60, "It missed the op cache", RESULT(BIT(HAS_ZEN4))),
	REGISTER_BIT("fetch_l3_miss", FETCH_CTL, 61, "It missed L3", RESULT(BIT(HAS_ZEN4))),

	REGISTER_WORD("extd_ctl", EXTD_CTL, "The extended control register", RESULT(0)),
	REGISTER_BITS("itlb_refill_lat", EXTD_CTL, 15, 0, "Cycles to refill the TLB", RESULT(0)),
};
/* clang-format on */

static uint64_t derive(const struct ibs_processor *processor, uint32_t caps, uint64_t control)
{
	static const enum ibs_page_size erratum_1347[4] = { IBS_PAGE_4K, IBS_PAGE_16K, IBS_PAGE_2M,
							    IBS_PAGE_1G };
	bool translated = register_bit(control, CTL_PHYSADDR_VALID);
	uint64_t page_size = register_bits(control, 54, 53);

	if (processor->zen3_errata)
		page_size = erratum_1347[page_size];
	return bit_if(caps & IBS_ZEN4, HAS_ZEN4) |
	       bit_if(translated || !processor->fetch_needs_translation, HAS_RESULTS) |
	       bit_if(!processor->zen3_errata, HAS_IC_MISS) |
	       bit_if(register_bit(control, CTL_COMPLETE), HAS_COMPLETED) |
	       bit_if(translated, HAS_TRANSLATION) | page_size << DERIVED_PAGE_SIZE |
	       register_bits(control, 15, 0) * 16 << DERIVED_PERIOD;
}

static bool read_words(const void *private, struct span payload, struct value *words)
{
	const struct ibs_processor *processor = private;
	size_t count = ibs_register_count(payload);

	if (count < FIXED_REGISTER_COUNT)
		return false;
	cell_set_number(&words[CAPS], ibs_payload_capabilities(payload));
	for (size_t i = 0; i < FIXED_REGISTER_COUNT; i++)
		cell_set_number(&words[FETCH_CTL + i], ibs_register(payload, i));

	uint32_t caps = words[CAPS].number | processor->capabilities;
	uint64_t control = words[FETCH_CTL].number;

	/* Old kernels appended the op PMU's optional registers instead. */
	if (caps & IBS_FETCHCTLEXTD && count == FIXED_REGISTER_COUNT + 1)
		cell_set_number(&words[EXTD_CTL], ibs_register(payload, FIXED_REGISTER_COUNT));
	words[FETCH_PHYSADDR].present = register_bit(control, CTL_PHYSADDR_VALID);
	cell_set_number(&words[WORD_DERIVED], derive(processor, caps, control));
	return register_bit(control, CTL_ENABLED) && register_bit(control, CTL_VALID);
}

static void attach(struct raw_decoders *decoders, const struct recording *recording,
		   G_GNUC_UNUSED struct diagnostics *diagnostics)
{
	ibs_attach(&ibs_fetch_format, decoders, recording);
}

static const struct register_set registers = {
	.name = "ibs_fetch",
	.doc = "AMD IBS fetch samples; a field that is not valid in a sample is NULL",
	.word_count = WORD_COUNT,
	.columns = columns,
	.column_count = G_N_ELEMENTS(columns),
	.read_words = read_words,
};

const struct raw_format ibs_fetch_format = { .attach = attach, .registers = &registers };
