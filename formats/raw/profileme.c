/* Alpha ProfileMe: the fate of one tagged instruction, as the 21264 and 21364 latch it in three registers. */
#include <elf.h>

#include "formats/perf/features.h"
#include "formats/raw/format.h"
#include "formats/raw/registers.h"

enum {
	PAYLOAD_BYTES = 28,
	DRAFT_PAYLOAD_BYTES = 36,
	PAL_OFFSET_MASK = 0x7fff,
};

enum {
	PAYLOAD_VERSION = WORD_DERIVED + 1,
	PMPC,
	I_STAT,
	PCTR_CTL,
	WORD_COUNT,
};

/* Bits that the rules read. */
enum {
	PMPC_PAL = 0,
	PMPC_KERNEL = 63,
	I_STAT_TRAP_TYPE_LOW = 34,
	I_STAT_TRAP_TYPE_HIGH = 37,
	I_STAT_TRP = 39,
	I_STAT_MIS = 40,
	PCTR_VAL = 1,
	PCTR_KILLED_BM = 26,
};

/* Where each result lies in WORD_DERIVED. */
enum {
	DERIVED_RETIRED,
	DERIVED_INVALID,
	DERIVED_MISPREDICTED,
	DERIVED_TRAPPED,
	DERIVED_REDIRECTED,
	DERIVED_OUTCOME,
	DERIVED_MODE = DERIVED_OUTCOME + 3,
	DERIVED_TRAP = DERIVED_MODE + 2,
};

enum mode {
	MODE_USER,
	MODE_KERNEL,
	MODE_PAL,
};

static const char *const mode_names[4] = { "user", "kernel", "PAL" };

enum outcome {
	OUTCOME_RETIRED,
	OUTCOME_KILLED,
	OUTCOME_KILLED_AFTER_MAP,
	OUTCOME_MISPREDICTED,
	OUTCOME_TRAPPED,
};

static const char *const outcome_names[8] = { "retired", "killed", "killed after map", "mispredicted",
					      "trapped" };

/* After the sixteen values of TRAP_TYPE. */
enum trap {
	TRAP_NONE = 16,
	TRAP_IACV,
	TRAP_ITBMISS,
	TRAP_INTR,
};

/* clang-format off */
static const char *const trap_names[32] = {
	"replay", "other", "dtb2-3l", "dtb2-4l", "fen", "unalign", "dtb1", "dfault",
	"opcdec", "other", "mchk", "other", "arith", "other", "mt_fpcr", "reset",
	"none", "iacv", "itbmiss", "intr",
};

static const char *const pctr1_names[4] = { "cycles", "retire delay", "bcache misses", "mbox replays" };

/* Those that profiles use come first. */
enum {
	COLUMN_OUTCOME,
	COLUMN_TRAP,
	COLUMN_RETIRED,
	COLUMN_KILLED,
	COLUMN_MISPREDICTED,
	COLUMN_TRAPPED,
	COLUMN_STALLED,
	COLUMN_PCTR1,
	COLUMN_SL1,
};

static const struct register_column columns[] = {
	[COLUMN_OUTCOME] = REGISTER_BITS("outcome", WORD_DERIVED, DERIVED_OUTCOME + 2, DERIVED_OUTCOME,
		"The instruction's fate in one word", .names = outcome_names),
	[COLUMN_TRAP] = REGISTER_BITS("trap", WORD_DERIVED, DERIVED_TRAP + 4, DERIVED_TRAP,
		"The trap or redirect; none for a mispredicted branch", .names = trap_names),
	[COLUMN_RETIRED] = REGISTER_BIT("retired", WORD_DERIVED, DERIVED_RETIRED, "It completed, perhaps with a trap"),
	[COLUMN_KILLED] = REGISTER_BIT("killed", PCTR_CTL, PCTR_KILLED_BM, "It was killed no later than its map cycle"),
	[COLUMN_MISPREDICTED] = REGISTER_BIT("mispredicted", WORD_DERIVED, DERIVED_MISPREDICTED,
		"It is a conditional branch that was mispredicted"),
	[COLUMN_TRAPPED] = REGISTER_BIT("trapped", WORD_DERIVED, DERIVED_TRAPPED,
		"It trapped, was mispredicted or was redirected"),
	[COLUMN_STALLED] = REGISTER_BIT("stalled", PCTR_CTL, 27, "It was held up between fetch and map"),
	[COLUMN_PCTR1] = REGISTER_BITS("pctr1", PCTR_CTL, 25, 6, "A count over the instruction's window"),
	[COLUMN_SL1] = REGISTER_BITS("sl1", PCTR_CTL, 3, 2, "Selects what the counters count"),
	REGISTER_BITS("pctr1_counts", PCTR_CTL, 3, 2, "What pctr1 counts: never add unlike ones", .names = pctr1_names),
	REGISTER_BIT("invalid", WORD_DERIVED, DERIVED_INVALID, "It neither trapped nor is marked valid"),
	REGISTER_BIT("redirected", WORD_DERIVED, DERIVED_REDIRECTED,
		"Fetch went to the handler of an access violation, ITB miss or interrupt"),
	REGISTER_BITS("mode", WORD_DERIVED, DERIVED_MODE + 1, DERIVED_MODE, "user, kernel or PAL", .names = mode_names),
	{ "pc", "The instruction's address; physical in PAL mode", PMPC, .mask = ~UINT64_C(3), .is_address = true },
	{ "pal_offset", "In PAL mode, the offset into PALcode, with bit 0 set", PMPC, .mask = PAL_OFFSET_MASK,
	  .needs = MODE_PAL << DERIVED_MODE },

	REGISTER_WORD("version", PAYLOAD_VERSION, "Version of the payload"),
	REGISTER_WORD("pmpc", PMPC, "The PMPC register"),
	REGISTER_BIT("pal", PMPC, PMPC_PAL, "The address is in PALcode"),
	REGISTER_WORD("i_stat", I_STAT, "The I_STAT register; the fields below are as latched, stale or not"),
	REGISTER_BIT("mis", I_STAT, I_STAT_MIS, "With trp: the trap was a mispredict"),
	REGISTER_BIT("trp", I_STAT, I_STAT_TRP, "Unless killed: it raised a trap"),
	REGISTER_BIT("lso", I_STAT, 38, "With a replay trap: load-store ordering caused it"),
	REGISTER_BITS("trap_type", I_STAT, I_STAT_TRAP_TYPE_HIGH, I_STAT_TRAP_TYPE_LOW, "With trp and without mis: which trap"),
	REGISTER_BIT("icm", I_STAT, 33, "Its fetch block started an Icache fill"),
	REGISTER_BITS("ovr", I_STAT, 32, 30, "Instructions too many in pctr0"),
	REGISTER_WORD("pctr_ctl", PCTR_CTL, "The PCTR_CTL register"),
	REGISTER_BITS("pctr0", PCTR_CTL, 47, 28, "The counter that overflowed; not the period"),
	REGISTER_BIT("pm_stalled", PCTR_CTL, 27, "The manual's name for stalled"),
	REGISTER_BIT("pm_killed_bm", PCTR_CTL, PCTR_KILLED_BM, "The manual's name for killed"),
	REGISTER_BIT("sl0", PCTR_CTL, 4, "1 in ProfileMe mode"),
	REGISTER_BIT("val", PCTR_CTL, PCTR_VAL, "Without a trap: it retired"),
	REGISTER_BIT("tak", PCTR_CTL, 0, "If it is a conditional branch: it was taken"),
};

static const struct raw_label labels[] = {
	{ "outcome", COLUMN_OUTCOME },
	{ "trap", COLUMN_TRAP },
};

#define TALLY(name, column) { name, "count", column }
#define PCTR1(name, sl1) { name, "count", COLUMN_PCTR1, true, COLUMN_SL1, sl1 }
static const struct raw_metric metrics[] = {
	TALLY("retired", COLUMN_RETIRED),
	TALLY("killed", COLUMN_KILLED),
	TALLY("mispredicted", COLUMN_MISPREDICTED),
	TALLY("trapped", COLUMN_TRAPPED),
	TALLY("stalled", COLUMN_STALLED),
	PCTR1("pctr1_cycles", 0),
	PCTR1("pctr1_retire_delay", 1),
	PCTR1("pctr1_bcache_misses", 2),
	PCTR1("pctr1_mbox_replays", 3),
};
/* clang-format on */

/* These traps show only as the address of their handler, whatever TRP says. The offsets include PMPC_PAL. */
static enum trap redirect_of(uint64_t pmpc)
{
	switch (pmpc & PAL_OFFSET_MASK) {
	case 0x481:
		return TRAP_IACV;
	case 0x581:
		return TRAP_ITBMISS;
	case 0x681:
		return TRAP_INTR;
	default:
		return TRAP_NONE;
	}
}

static enum mode mode_of(uint64_t pmpc)
{
	if (register_bit(pmpc, PMPC_PAL))
		return MODE_PAL;
	return register_bit(pmpc, PMPC_KERNEL) ? MODE_KERNEL : MODE_USER;
}

static bool trap_type_retires(unsigned trap_type)
{
	return trap_type == 1 || trap_type >= 9;
}

static uint64_t derive(uint64_t pmpc, uint64_t i_stat, uint64_t pctr_ctl)
{
	bool killed = register_bit(pctr_ctl, PCTR_KILLED_BM);
	bool valid = register_bit(pctr_ctl, PCTR_VAL);
	/* A killed instruction leaves an earlier one's TRP, MIS and TRAP_TYPE in place. */
	bool raised = register_bit(i_stat, I_STAT_TRP) && !killed;
	bool mispredicted = raised && register_bit(i_stat, I_STAT_MIS);
	unsigned trap_type = register_bits(i_stat, I_STAT_TRAP_TYPE_HIGH, I_STAT_TRAP_TYPE_LOW);
	bool retired = raised ? mispredicted || trap_type_retires(trap_type) : valid && !killed;
	unsigned trap = redirect_of(pmpc);
	bool redirected = trap != TRAP_NONE;
	enum outcome outcome = valid ? OUTCOME_RETIRED : OUTCOME_KILLED_AFTER_MAP;

	if (!redirected && raised && !mispredicted)
		trap = trap_type;
	if (killed)
		outcome = OUTCOME_KILLED;
	else if (trap != TRAP_NONE)
		outcome = OUTCOME_TRAPPED;
	else if (mispredicted)
		outcome = OUTCOME_MISPREDICTED;
	return bit_if(retired, DERIVED_RETIRED) | bit_if(!raised && !valid, DERIVED_INVALID) |
	       bit_if(mispredicted, DERIVED_MISPREDICTED) | bit_if(raised || redirected, DERIVED_TRAPPED) |
	       bit_if(redirected, DERIVED_REDIRECTED) | outcome << DERIVED_OUTCOME |
	       mode_of(pmpc) << DERIVED_MODE | trap << DERIVED_TRAP;
}

static bool read_words(G_GNUC_UNUSED const void *private, struct span payload, struct value *words)
{
	if (payload.size < PAYLOAD_BYTES)
		return false;

	uint32_t version = load_uint(payload.data, 4, false);
	const uint8_t *next = payload.data + 4;

	/* The first draft had a reserved word here. Later versions only append. */
	if (version == 1 && payload.size == DRAFT_PAYLOAD_BYTES && load_uint(next, 4, false) == 0)
		next += 4;
	cell_set_number(&words[PAYLOAD_VERSION], version);
	for (size_t word = PMPC; word <= PCTR_CTL; word++, next += 8)
		cell_set_number(&words[word], load_uint(next, 8, false));
	cell_set_number(&words[WORD_DERIVED],
			derive(words[PMPC].number, words[I_STAT].number, words[PCTR_CTL].number));
	return version >= 1;
}

static bool is_alpha(const struct recording *recording)
{
	g_autofree char *arch = feature_dup_text(recording, FEATURE_ARCH);
	auto_arena arena = { 0 };
	struct row machine;

	if (feature_decode(recording, FEATURE_E_MACHINE, &arena, &machine, NULL) &&
	    row_number(machine, "e_machine") == EM_ALPHA)
		return true;
	return arch && g_str_has_prefix(arch, "alpha");
}

static void attach(struct raw_decoders *decoders, const struct recording *recording,
		   G_GNUC_UNUSED struct diagnostics *diagnostics)
{
	if (!is_alpha(recording))
		return;
	raw_decoders_claim_type(decoders, &profileme_format, EVENT_HARDWARE, NULL);
	raw_decoders_claim_type(decoders, &profileme_format, EVENT_RAW, NULL);
}

static const struct register_set registers = {
	.name = "profileme",
	.doc = "Alpha ProfileMe samples",
	.word_count = WORD_COUNT,
	.columns = columns,
	.column_count = G_N_ELEMENTS(columns),
	.read_words = read_words,
};

const struct raw_format profileme_format = {
	.labels = labels,
	.label_count = G_N_ELEMENTS(labels),
	.metrics = metrics,
	.metric_count = G_N_ELEMENTS(metrics),
	.attach = attach,
	.registers = &registers,
};
