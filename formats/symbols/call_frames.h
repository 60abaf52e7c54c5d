/* The call-frame information of a binary, as compact rules that are cached by address. */
#pragma once

#include <elfutils/libdw.h>

#include "formats/symbols/symbols.h"

enum {
	UNWIND_REGISTER_COUNT = 32 /* by DWARF number: all the integer registers of x86-64 and arm64 */
};

struct call_frames;

enum rule_kind {
	RULE_UNDEFINED,
	RULE_AT_CFA,	    /* saved at the canonical frame address + offset */
	RULE_FROM_REGISTER, /* the value of `base` + offset */
	RULE_EXPRESSION,    /* what the operations give */
	RULE_AT_EXPRESSION, /* saved at what the operations give */
};

struct register_rule {
	uint8_t target;
	uint8_t kind;
	uint8_t base;
	uint8_t operation_count;
	int32_t offset;
	const Dwarf_Op *operations;
};

/* How to get the caller's registers. Those without a rule keep their values. */
struct frame_rule {
	struct register_rule cfa;
	uint8_t return_register;
	bool is_signal_frame;
	uint8_t register_count;
	struct register_rule registers[];
};

/*
 * The rule at a lookup address of a source whose file is for `machine`, or NULL. It lasts as long as the
 * source.
 */
const struct frame_rule *call_frames_find(struct symbol_source *source, unsigned machine, uint64_t address);
void call_frames_destroy(struct call_frames *frames);
