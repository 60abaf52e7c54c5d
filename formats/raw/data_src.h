/* Names the place that served a memory access: PERF_SAMPLE_DATA_SRC. */
#pragma once

#include <stdint.h>

struct data_src_name {
	char text[160];
};

/* A short name such as "load L1 hit" or "store remote RAM hit, TLB miss"; empty if nothing is known. */
struct data_src_name data_src_name(uint64_t data_src);
