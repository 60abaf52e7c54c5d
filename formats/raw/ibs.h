/* What AMD's two instruction-based sampling PMUs share: how they are found, and what the processor can do. */
#pragma once

#include "formats/raw/format.h"
#include "formats/raw/registers.h"

/* Bits of the word that starts each payload. */
enum ibs_capability {
	IBS_BRNTRGT = 1 << 5,
	IBS_FETCHCTLEXTD = 1 << 9,
	IBS_OPDATA4 = 1 << 10,
	IBS_ZEN4 = 1 << 11,
	IBS_OPLDLAT = 1 << 12,
	IBS_STRMST_RMTSOCKET = 1 << 16,
	IBS_OPDTLBPGSIZE = 1 << 19,
};

/* The `private` of both decoders. */
struct ibs_processor {
	uint32_t capabilities;	      /* those that PMU_CAPS names */
	bool zen3_errata;	      /* 1238, 1293 and 1347 */
	bool fetch_needs_translation; /* fetch latencies and misses are valid only with the physical address
				       */
};

/* Claims the events of the PMU that has the same name as the format's registers. */
void ibs_attach(const struct raw_format *format, struct raw_decoders *decoders,
		const struct recording *recording);

/* A payload is the 4 bytes of capabilities, then this many whole registers. */
static inline size_t ibs_register_count(struct span payload)
{
	return payload.size < 4 ? 0 : (payload.size - 4) / 8;
}

static inline uint64_t ibs_register(struct span payload, size_t position)
{
	return load_uint(payload.data + 4 + 8 * position, 8, false);
}

static inline uint32_t ibs_payload_capabilities(struct span payload)
{
	return load_uint(payload.data, 4, false);
}

enum ibs_page_size {
	IBS_PAGE_4K,
	IBS_PAGE_2M,
	IBS_PAGE_1G,
	IBS_PAGE_RESERVED,
	IBS_PAGE_16K,
};

extern const char *const ibs_page_size_names[8];
