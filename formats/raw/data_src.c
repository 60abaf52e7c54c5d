#include "formats/raw/data_src.h"

#include "formats/raw/registers.h"

/* The lowest bit of each part of perf_mem_data_src. Bit 0 of a part made of flags means "not available". */
enum {
	MEM_OP = 0,
	MEM_LVL = 5,
	MEM_SNOOP = 19,
	MEM_LOCK = 24,
	MEM_DTLB = 26,
	MEM_LVL_NUM = 33,
	MEM_REMOTE = 37,
};

/* clang-format off */
static const char *const operations[] = { "load", "store", "prefetch", "exec" };
static const char *const results[] = { "hit", "miss" };
static const char *const flagged_levels[] = {
	"L1", "LFB", "L2", "L3", "RAM", "remote RAM", "remote RAM", "remote cache", "remote cache", "I/O", "uncached",
};
static const char *const numbered_levels[16] = {
	NULL, "L1", "L2", "L3", "L4", "L2 MHB", "MSC", "L0", "uncached", "CXL", "I/O", "any cache", "LFB", "RAM", "PMEM",
};
/* clang-format on */

static void append(struct data_src_name *name, const char *separator, const char *word)
{
	if (name->text[0])
		g_strlcat(name->text, separator, sizeof(name->text));
	g_strlcat(name->text, word, sizeof(name->text));
}

/* Appends the word of each flag that is set, from the lowest bit up. */
static void append_flags(struct data_src_name *name, uint64_t flags, const char *const *words, size_t count)
{
	const char *separator = " ";

	for (size_t i = 0; i < count; i++) {
		if (register_bit(flags, i)) {
			append(name, separator, words[i]);
			separator = "/";
		}
	}
}

struct data_src_name data_src_name(uint64_t data_src)
{
	struct data_src_name name = { "" };
	const char *level = numbered_levels[register_bits(data_src, MEM_LVL_NUM + 3, MEM_LVL_NUM)];

	append_flags(&name, data_src >> (MEM_OP + 1), operations, G_N_ELEMENTS(operations));
	/* The flags for levels are deprecated, and serve only where there is no number. */
	if (level) {
		if (register_bit(data_src, MEM_REMOTE))
			append(&name, " ", "remote");
		append(&name, " ", level);
	} else {
		append_flags(&name, data_src >> (MEM_LVL + 3), flagged_levels, G_N_ELEMENTS(flagged_levels));
	}
	append_flags(&name, data_src >> (MEM_LVL + 1), results, G_N_ELEMENTS(results));
	if (register_bit(data_src, MEM_SNOOP + 4))
		append(&name, ", ", "HITM");
	if (register_bit(data_src, MEM_DTLB + 2))
		append(&name, ", ", "TLB miss");
	if (register_bit(data_src, MEM_LOCK + 1))
		append(&name, ", ", "locked");
	return name;
}
