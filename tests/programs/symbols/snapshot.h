/* What a sample with --call-graph dwarf holds, as snapshot.c writes it and symbolize.c reads it. */
#pragma once

#include <stdint.h>

struct snapshot {
	uint64_t register_mask;
	uint64_t registers[33];
	uint64_t stack_size;
	uint8_t stack[64 << 10];
};
