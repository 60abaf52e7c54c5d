/* AMD IBS payloads, their validity rules and errata; and the names of memory data sources. */
#include "formats/raw/data_src.h"
#include "tests/support/payloads.h"
#include "tests/support/unit.h"

#define ZEN2 "AuthenticAMD,23,49,0"
#define ZEN3 "AuthenticAMD,25,1,1"
#define ZEN4 "AuthenticAMD,25,17,1"

/* Values that a real processor gave. */
#define OP_CTL 0x9e009e8968
#define OP_DATA 0xb0002
#define OP_DATA3 0xc60002
#define FETCH_CTL 0x02170007ffffffff

enum {
	CAPS = 0x1f,
	BRNTRGT = 1 << 5,
	FETCHCTLEXTD = 1 << 9,
	OPDATA4 = 1 << 10,
	CAPS_ZEN4 = 1 << 11,
};

struct example {
	const char *cpuid;
	const char *capability;
	uint32_t caps;
	size_t count;
	uint64_t registers[9];
	const char *expected;
};

static void check(uint32_t type, const struct example *examples, size_t count)
{
	for (const struct example *example = examples; example < examples + count; example++) {
		struct builder *builder = builder_create(false);
		const struct event *event = payloads_add_event(builder, type, 0);

		payloads_set_amd(builder, example->cpuid, example->capability);
		assert_decodes(builder, event,
			       payloads_registers(&builder->arena, example->caps, example->registers,
						  example->count),
			       example->expected);
		source_destroy(&builder->source);
	}
}

static void test_op(void **state G_GNUC_UNUSED)
{
	/* clang-format off */
	static const struct example examples[] = {
		{ ZEN2, NULL, CAPS, 7, { OP_CTL, 0x401000, OP_DATA, 2, OP_DATA3, 0x7000, 0x9000 },
		  "sample_period=10000000, cnt_ctl=1, opcurcnt=158, comp_to_ret_ctr=2, tag_to_ret_ctr=11, "
		  "data_source=local node cache, cache_hit_st=0, ld_op=0, st_op=1, mem_width_bytes=4, op_rip=0x401000, "
		  "dc_linaddr=0x7000, dc_physaddr=0x9000, op_brn_taken=NULL, branch_target=NULL, l3_miss_only=NULL, "
		  "data_src_hi=NULL, ldlat_en=NULL, strm_st=NULL, page_size=NULL, dc_l1tlb_hit_2m=0, op_data4=NULL" },
		{ ZEN2, NULL, CAPS, 6, { OP_CTL }, "declined" },
		{ ZEN2, NULL, CAPS, 7, { OP_CTL & ~BIT(17) }, "declined" },
		{ ZEN2, NULL, CAPS, 7, { OP_CTL & ~BIT(18) }, "declined" },
		{ ZEN2, NULL, CAPS, 7, { OP_CTL, 1, BIT(38), 3, 0, 1, 1 },
		  "op_rip=NULL, dc_linaddr=NULL, dc_physaddr=NULL, mem_width_bytes=NULL, data_source=DRAM, "
		  "cache_hit_st=NULL, tlb_refill_lat=0" },

		/* The optional registers. */
		{ ZEN2, NULL, BRNTRGT | OPDATA4, 9, { OP_CTL, 1, BIT(37) | BIT(36), 0, 0, 0, 0, 8, 9 },
		  "op_brn_misp=1, op_brn_taken=0, branch_target=8, op_data4=9, data_source=NULL" },
		{ ZEN2, NULL, BRNTRGT, 8, { OP_CTL, 1, 0, 0, 0, 0, 0, 8 }, "branch_target=NULL" },
		{ ZEN2, NULL, OPDATA4, 8, { OP_CTL, 1, BIT(37), 0, 0, 0, 0, 8 }, "branch_target=NULL, op_data4=8" },
		{ ZEN2, NULL, BRNTRGT | OPDATA4, 7, { OP_CTL, 1, BIT(37) }, "branch_target=NULL, op_data4=NULL" },

		/* Erratum 1293. */
		{ ZEN3, NULL, CAPS, 7, { OP_CTL, 1, 0, 3, BIT(20) }, "data_source=DRAM, l2_miss=1" },
		{ ZEN3, NULL, CAPS, 7, { OP_CTL, 1, 0, 3, BIT(20) | BIT(21) },
		  "data_source=NULL, rmt_node=NULL, l2_miss=NULL, op_dc_miss_open_mem_reqs=NULL, sw_pf=1" },
		{ ZEN3, NULL, CAPS, 7, { OP_CTL, 1, 0, 3, BIT(20) | BIT(16) }, "l2_miss=NULL" },
		{ ZEN4, NULL, CAPS, 7, { OP_CTL, 1, 0, 3, BIT(20) | BIT(16) }, "l2_miss=1" },

		/* A capability comes from the payload or from the header. */
		{ ZEN4, NULL, CAPS_ZEN4, 7, { OP_CTL, 1, 0, 0x44, BIT(18) | BIT(48), 1, 1 },
		  "data_source=peer agent memory, data_src_hi=1, dc_physaddr=NULL, tlb_refill_lat=1, l3_miss_only=0" },
		{ ZEN4, "zen4_ibs_extensions", CAPS, 7, { OP_CTL, 1, 0, 0x25, BIT(48) },
		  "data_source=remote node CCX cache, cache_hit_st=1, tlb_refill_lat=NULL" },
		{ ZEN4, "ldlat", CAPS, 7, { OP_CTL | BIT(63) | BIT(60) }, "ldlat_en=1, ldlat_thrsh=2" },
		{ ZEN4, "rmtsocket", CAPS, 7, { OP_CTL, 1, 0, BIT(9) }, "strm_st=0, rmt_socket=1" },
		{ ZEN4, "dtlb_pgsize", CAPS, 7, { OP_CTL, 1, 0, 0, BIT(18) | BIT(5) | BIT(2) },
		  "page_size=1G, dc_l1tlb_miss=1, dc_l1tlb_hit_1g=NULL, dc_l2_tlb_hit_1g=NULL" },
		{ ZEN4, "dtlb_pgsize", CAPS, 7, { OP_CTL, 1, 0, 0, BIT(5) | BIT(2) }, "page_size=NULL, dc_l1tlb_miss=NULL" },
	};
	/* clang-format on */

	check(IBS_OP_TYPE, examples, G_N_ELEMENTS(examples));
}

static void test_fetch(void **state G_GNUC_UNUSED)
{
	/* clang-format off */
	static const struct example examples[] = {
		{ ZEN2, NULL, CAPS, 3, { FETCH_CTL, 0x401000, 0x9000 },
		  "sample_period=1048560, fetch_lat=7, fetch_comp=1, phy_addr_valid=1, page_size=4K, rand_en=1, ic_miss=0, "
		  "l1tlb_miss=0, l2tlb_miss=0, fetch_l2_miss=0, fetch_linaddr=0x401000, fetch_physaddr=0x9000, "
		  "fetch_l3_miss=NULL, itlb_refill_lat=NULL" },
		{ ZEN2, NULL, CAPS, 2, { FETCH_CTL }, "declined" },
		{ ZEN2, NULL, CAPS, 3, { FETCH_CTL & ~BIT(48) }, "declined" },
		{ ZEN2, NULL, CAPS, 3, { FETCH_CTL & ~BIT(49) }, "declined" },
		{ ZEN2, NULL, CAPS, 3, { FETCH_CTL & ~BIT(52) & ~BIT(50), 1, 1 },
		  "fetch_physaddr=NULL, page_size=NULL, l1tlb_pgsz=NULL, fetch_l2_miss=NULL, fetch_lat=7" },
		{ ZEN2, NULL, FETCHCTLEXTD, 4, { FETCH_CTL, 1, 1, 0x10009 }, "itlb_refill_lat=9" },
		{ ZEN2, NULL, FETCHCTLEXTD | BRNTRGT | OPDATA4, 5, { FETCH_CTL, 1, 1, 9, 9 }, "itlb_refill_lat=NULL" },
		{ ZEN2, NULL, BRNTRGT, 4, { FETCH_CTL, 1, 1, 9 }, "itlb_refill_lat=NULL" },
		{ ZEN2, NULL, CAPS, 3, { FETCH_CTL | BIT(53) | BIT(51) }, "page_size=2M, ic_miss=1" },
		{ ZEN3, NULL, CAPS, 3, { FETCH_CTL | BIT(53) | BIT(51) }, "page_size=16K, ic_miss=NULL" },
		{ ZEN4, "zen4_ibs_extensions", CAPS, 3, { FETCH_CTL | BIT(61) }, "fetch_l3_miss=1, fetch_oc_miss=0" },
		{ "AuthenticAMD,26,2,0", NULL, CAPS, 3, { FETCH_CTL & ~BIT(52) }, "fetch_lat=7" },
		{ "AuthenticAMD,26,80,0", NULL, CAPS, 3, { FETCH_CTL }, "fetch_lat=7" },
		{ "AuthenticAMD,26,80,0", NULL, FETCHCTLEXTD, 4, { FETCH_CTL & ~BIT(52), 1, 1, 9 },
		  "fetch_lat=NULL, l1tlb_miss=NULL, itlb_refill_lat=NULL" },
		{ "AuthenticAMD,27,0,0", NULL, CAPS, 3, { FETCH_CTL & ~BIT(52) }, "fetch_lat=NULL" },
		{ "", NULL, CAPS, 3, { FETCH_CTL }, "fetch_lat=7" },
	};
	/* clang-format on */

	check(IBS_FETCH_TYPE, examples, G_N_ELEMENTS(examples));
}

static void test_a_precise_core_event_is_not_decoded(void **state G_GNUC_UNUSED)
{
	static const struct example example = { ZEN2, NULL, CAPS, 7, { OP_CTL }, "no decoder" };

	check(EVENT_HARDWARE, &example, 1);
}

static void test_data_source_names(void **state G_GNUC_UNUSED)
{
	assert_string_equal(data_src_name(0).text, "");
	assert_string_equal(data_src_name(0x5080021).text, "");
	assert_string_equal(data_src_name(0x1e05080021).text, "");
	assert_string_equal(data_src_name(0x1e29080022).text, "load");
	assert_string_equal(data_src_name(0x1e31080024).text, "store, TLB miss");
	assert_string_equal(data_src_name(0x68100142).text, "load L1 hit");
	assert_string_equal(data_src_name(0x268100142).text, "load L1 hit");
	assert_string_equal(data_src_name(0x3a02800042).text, "load remote RAM hit, HITM, locked");
	assert_string_equal(data_src_name(0x386).text, "load/store L1/LFB miss");
	assert_true(g_str_has_suffix(data_src_name(UINT64_MAX).text, "TLB miss, locked"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_op),
		cmocka_unit_test(test_fetch),
		cmocka_unit_test(test_a_precise_core_event_is_not_decoded),
		cmocka_unit_test(test_data_source_names),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
