/* AMD IBS op samples: one micro-op from dispatch to retirement, with its branch and its memory access. */
#include "formats/raw/ibs.h"

/* The registers are in the payload's order. */
enum {
	CAPS = WORD_DERIVED + 1,
	OP_CTL,
	OP_RIP,
	OP_DATA,
	OP_DATA2,
	OP_DATA3,
	DC_LINADDR,
	DC_PHYSADDR,
	BRANCH_TARGET,
	OP_DATA4,
	WORD_COUNT,
	FIXED_REGISTER_COUNT = BRANCH_TARGET - OP_CTL,
};

/* Bits that the rules read. */
enum {
	CTL_ENABLED = 17,
	CTL_VALID = 18,
	DATA_BRANCH_RETIRED = 37,
	DATA_RIP_INVALID = 38,
	DATA3_NO_MAB_ALLOC = 16,
	DATA3_LINADDR_VALID = 17,
	DATA3_PHYSADDR_VALID = 18,
	DATA3_SOFTWARE_PREFETCH = 21,
};

/* Where each result lies in WORD_DERIVED. */
enum {
	HAS_ZEN4,
	HAS_LDLAT,
	HAS_STREAMING,
	HAS_BRANCH,
	HAS_MISS_DETAILS,
	HAS_CACHE_STATE,
	HAS_TLB_MISSES,
	HAS_TLB_HITS,
	HAS_PAGE_SIZE,
	HAS_REFILL_LATENCY,
	HAS_WIDTH,
	DERIVED_SOURCE,
	DERIVED_WIDTH = DERIVED_SOURCE + 6,
	DERIVED_PERIOD = DERIVED_WIDTH + 15,
};

/* Zen 4 renumbered the data sources; its numbers follow the older ones in `source_names`. */
enum {
	ZEN4_SOURCES = 32,
};

/* clang-format off */
static const char *const source_names[64] = {
	[2] = "local node cache",
	[3] = "DRAM",
	[4] = "remote node cache",
	[7] = "other",
	[ZEN4_SOURCES + 1] = "local CCX cache",
	[ZEN4_SOURCES + 2] = "local node CCX cache",
	[ZEN4_SOURCES + 3] = "DRAM",
	[ZEN4_SOURCES + 5] = "remote node CCX cache",
	[ZEN4_SOURCES + 6] = "long-latency DIMM",
	[ZEN4_SOURCES + 7] = "I/O",
	[ZEN4_SOURCES + 8] = "extension memory",
	[ZEN4_SOURCES + 12] = "peer agent memory",
};

#define MISS_DETAIL(more) .needs = (BIT(HAS_MISS_DETAILS) | (more))
static const struct register_column columns[] = {
	REGISTER_BITS("sample_period", WORD_DERIVED, DERIVED_PERIOD + 26, DERIVED_PERIOD, "Ops or cycles between samples"),
	REGISTER_ADDRESS("op_rip", OP_RIP, "The instruction's address"),
	REGISTER_ADDRESS("branch_target", BRANCH_TARGET, "Where a retired branch went"),
	REGISTER_ADDRESS("dc_linaddr", DC_LINADDR, "Virtual address of the load or store"),
	REGISTER_ADDRESS("dc_physaddr", DC_PHYSADDR, "Its physical address"),
	REGISTER_BITS("data_source", WORD_DERIVED, DERIVED_SOURCE + 5, DERIVED_SOURCE, "What served a load that missed",
		.names = source_names, MISS_DETAIL(0)),
	REGISTER_BITS("mem_width_bytes", WORD_DERIVED, DERIVED_WIDTH + 14, DERIVED_WIDTH, "Size of the access",
		.needs = BIT(HAS_WIDTH)),
	REGISTER_BITS("page_size", OP_DATA3, 5, 4, "Size of the data page", .names = ibs_page_size_names,
		.needs = BIT(HAS_PAGE_SIZE)),
	REGISTER_WORD("caps", CAPS, "The processor's IBS capability bits"),

	REGISTER_WORD("op_ctl", OP_CTL, "The control register"),
	REGISTER_BITS("opmaxcnt", OP_CTL, 15, 0, "Bits 19:4 of the period"),
	REGISTER_BIT("l3_miss_only", OP_CTL, 16, "Only ops that miss L3 are sampled", .needs = BIT(HAS_ZEN4)),
	REGISTER_BIT("op_en", OP_CTL, CTL_ENABLED, "Sampling is on; always 1"),
	REGISTER_BIT("op_val", OP_CTL, CTL_VALID, "The sample is valid; always 1"),
	REGISTER_BIT("cnt_ctl", OP_CTL, 19, "The period counts 1 ops, 0 cycles"),
	REGISTER_BITS("opmaxcnt_ext", OP_CTL, 26, 20, "Bits 26:20 of the period"),
	REGISTER_BITS("opcurcnt", OP_CTL, 58, 32, "The counter"),
	REGISTER_BITS("ldlat_thrsh", OP_CTL, 62, 59, "Threshold of the load-latency filter", .needs = BIT(HAS_LDLAT)),
	REGISTER_BIT("ldlat_en", OP_CTL, 63, "That filter is on", .needs = BIT(HAS_LDLAT)),

	REGISTER_WORD("op_data", OP_DATA, "The register for timing and branches"),
	REGISTER_BITS("comp_to_ret_ctr", OP_DATA, 15, 0, "Cycles from completion to retirement"),
	REGISTER_BITS("tag_to_ret_ctr", OP_DATA, 31, 16, "Cycles from tagging to retirement"),
	REGISTER_BIT("op_return", OP_DATA, 34, "The branch is a return", .needs = BIT(HAS_BRANCH)),
	REGISTER_BIT("op_brn_taken", OP_DATA, 35, "The branch was taken", .needs = BIT(HAS_BRANCH)),
	REGISTER_BIT("op_brn_misp", OP_DATA, 36, "The branch was mispredicted", .needs = BIT(HAS_BRANCH)),
	REGISTER_BIT("op_brn_ret", OP_DATA, DATA_BRANCH_RETIRED, "It is a branch that retired"),
	REGISTER_BIT("op_rip_invalid", OP_DATA, DATA_RIP_INVALID, "Its address is unknown"),
	REGISTER_BIT("op_brn_fuse", OP_DATA, 39, "It is a fused branch"),
	REGISTER_BIT("op_microcode", OP_DATA, 40, "It comes from microcode"),

	REGISTER_WORD("op_data2", OP_DATA2, "The register for the source of a load"),
	REGISTER_BITS("data_src_lo", OP_DATA2, 2, 0, "Low bits of the source's number", MISS_DETAIL(0)),
	REGISTER_BIT("rmt_node", OP_DATA2, 4, "Another node served it", MISS_DETAIL(0)),
	REGISTER_BIT("cache_hit_st", OP_DATA2, 5, "The line was 0 modified, 1 owned", MISS_DETAIL(BIT(HAS_CACHE_STATE))),
	REGISTER_BITS("data_src_hi", OP_DATA2, 7, 6, "High bits of the source's number", MISS_DETAIL(BIT(HAS_ZEN4))),
	REGISTER_BIT("strm_st", OP_DATA2, 8, "It is a streaming store", MISS_DETAIL(BIT(HAS_STREAMING))),
	REGISTER_BIT("rmt_socket", OP_DATA2, 9, "Another socket served it", MISS_DETAIL(BIT(HAS_STREAMING))),

	REGISTER_WORD("op_data3", OP_DATA3, "The register for the data cache and TLB"),
	REGISTER_BIT("ld_op", OP_DATA3, 0, "It loads"),
	REGISTER_BIT("st_op", OP_DATA3, 1, "It stores"),
	REGISTER_BIT("dc_l1tlb_miss", OP_DATA3, 2, "It missed the L1 TLB", .needs = BIT(HAS_TLB_MISSES)),
	REGISTER_BIT("dc_l2tlb_miss", OP_DATA3, 3, "It missed the L2 TLB", .needs = BIT(HAS_TLB_MISSES)),
	REGISTER_BIT("dc_l1tlb_hit_2m", OP_DATA3, 4, "It hit a 2M page in the L1 TLB", .needs = BIT(HAS_TLB_HITS)),
	REGISTER_BIT("dc_l1tlb_hit_1g", OP_DATA3, 5, "It hit a 1G page in the L1 TLB", .needs = BIT(HAS_TLB_HITS)),
	REGISTER_BIT("dc_l2tlb_hit_2m", OP_DATA3, 6, "It hit a 2M page in the L2 TLB", .needs = BIT(HAS_TLB_HITS)),
	REGISTER_BIT("dc_miss", OP_DATA3, 7, "It missed the data cache"),
	REGISTER_BIT("dc_mis_acc", OP_DATA3, 8, "It was misaligned"),
	REGISTER_BIT("dc_wc_mem_acc", OP_DATA3, 13, "The memory is write-combining"),
	REGISTER_BIT("dc_uc_mem_acc", OP_DATA3, 14, "The memory is uncacheable"),
	REGISTER_BIT("dc_locked_op", OP_DATA3, 15, "It is a locked operation"),
	REGISTER_BIT("dc_miss_no_mab_alloc", OP_DATA3, DATA3_NO_MAB_ALLOC, "It joined a miss that was already open"),
	REGISTER_BIT("dc_lin_addr_valid", OP_DATA3, DATA3_LINADDR_VALID, "The virtual address is marked valid"),
	REGISTER_BIT("dc_phy_addr_valid", OP_DATA3, DATA3_PHYSADDR_VALID, "The physical address is marked valid"),
	REGISTER_BIT("dc_l2_tlb_hit_1g", OP_DATA3, 19, "It hit a 1G page in the L2 TLB", .needs = BIT(HAS_TLB_HITS)),
	REGISTER_BIT("l2_miss", OP_DATA3, 20, "It missed L2", MISS_DETAIL(0)),
	REGISTER_BIT("sw_pf", OP_DATA3, DATA3_SOFTWARE_PREFETCH, "It is a software prefetch"),
	REGISTER_BITS("op_mem_width", OP_DATA3, 25, 22, "The code for mem_width_bytes"),
	REGISTER_BITS("op_dc_miss_open_mem_reqs", OP_DATA3, 31, 26, "Memory requests open at the fill", MISS_DETAIL(0)),
	REGISTER_BITS("dc_miss_lat", OP_DATA3, 47, 32, "Cycles from a load's miss to its data"),
	REGISTER_BITS("tlb_refill_lat", OP_DATA3, 63, 48, "Cycles to refill the L1 TLB", .needs = BIT(HAS_REFILL_LATENCY)),

	REGISTER_WORD("op_data4", OP_DATA4, "A register that only some processors have"),
};
/* clang-format on */

static uint64_t derive_source(bool zen4, uint64_t data2)
{
	uint64_t source = register_bits(data2, 2, 0) + (zen4 ? 8 * register_bits(data2, 7, 6) : 0);
	bool from_cache = source == 2 || (zen4 && (source == 1 || source == 5));

	return bit_if(from_cache, HAS_CACHE_STATE) | (source + (zen4 ? ZEN4_SOURCES : 0)) << DERIVED_SOURCE;
}

static uint64_t derive_access(const struct ibs_processor *processor, uint32_t caps, uint64_t data3)
{
	bool translated = register_bit(data3, DATA3_PHYSADDR_VALID);
	bool has_page_size = caps & IBS_OPDTLBPGSIZE;
	bool erratum_1293 =
		processor->zen3_errata && data3 & (BIT(DATA3_SOFTWARE_PREFETCH) | BIT(DATA3_NO_MAB_ALLOC));
	unsigned width = register_bits(data3, 25, 22);

	return bit_if(!erratum_1293, HAS_MISS_DETAILS) |
	       bit_if(!has_page_size || translated, HAS_TLB_MISSES) | bit_if(!has_page_size, HAS_TLB_HITS) |
	       bit_if(has_page_size && translated, HAS_PAGE_SIZE) |
	       bit_if(!(caps & IBS_ZEN4) || translated, HAS_REFILL_LATENCY) |
	       (width ? BIT(HAS_WIDTH) | BIT(DERIVED_WIDTH + width - 1) : 0);
}

static void drop_invalid_addresses(uint32_t caps, struct value *words)
{
	uint64_t data = words[OP_DATA].number;
	uint64_t data3 = words[OP_DATA3].number;

	words[OP_RIP].present = !register_bit(data, DATA_RIP_INVALID);
	words[BRANCH_TARGET].present = words[BRANCH_TARGET].number && register_bit(data, DATA_BRANCH_RETIRED);
	words[DC_LINADDR].present = register_bit(data3, DATA3_LINADDR_VALID);
	words[DC_PHYSADDR].present = words[DC_PHYSADDR].number && register_bit(data3, DATA3_PHYSADDR_VALID) &&
				     (words[DC_LINADDR].present || !(caps & IBS_ZEN4));
}

static bool read_words(const void *private, struct span payload, struct value *words)
{
	const struct ibs_processor *processor = private;
	size_t count = ibs_register_count(payload);
	size_t next = 0;

	if (count < FIXED_REGISTER_COUNT)
		return false;
	cell_set_number(&words[CAPS], ibs_payload_capabilities(payload));

	uint32_t caps = words[CAPS].number | processor->capabilities;

	for (; next < FIXED_REGISTER_COUNT; next++)
		cell_set_number(&words[OP_CTL + next], ibs_register(payload, next));
	if (caps & IBS_BRNTRGT && next < count)
		cell_set_number(&words[BRANCH_TARGET], ibs_register(payload, next++));
	if (caps & IBS_OPDATA4 && next < count)
		cell_set_number(&words[OP_DATA4], ibs_register(payload, next));
	drop_invalid_addresses(caps, words);

	uint64_t control = words[OP_CTL].number;
	uint64_t period = register_bits(control, 26, 20) << 20 | register_bits(control, 15, 0) << 4;

	cell_set_number(&words[WORD_DERIVED],
			bit_if(caps & IBS_ZEN4, HAS_ZEN4) | bit_if(caps & IBS_OPLDLAT, HAS_LDLAT) |
				bit_if(caps & IBS_STRMST_RMTSOCKET, HAS_STREAMING) |
				bit_if(register_bit(words[OP_DATA].number, DATA_BRANCH_RETIRED), HAS_BRANCH) |
				derive_source(caps & IBS_ZEN4, words[OP_DATA2].number) |
				derive_access(processor, caps, words[OP_DATA3].number) |
				period << DERIVED_PERIOD);
	return register_bit(control, CTL_ENABLED) && register_bit(control, CTL_VALID);
}

static void attach(struct raw_decoders *decoders, const struct recording *recording,
		   G_GNUC_UNUSED struct diagnostics *diagnostics)
{
	ibs_attach(&ibs_op_format, decoders, recording);
}

static const struct register_set registers = {
	.name = "ibs_op",
	.doc = "AMD IBS op samples; a field that is not valid in a sample is NULL",
	.word_count = WORD_COUNT,
	.columns = columns,
	.column_count = G_N_ELEMENTS(columns),
	.read_words = read_words,
};

const struct raw_format ibs_op_format = { .attach = attach, .registers = &registers };
