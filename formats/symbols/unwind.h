/* Recovers a user call chain from the registers and the copy of the stack that a sample holds. */
#pragma once

#include "formats/symbols/symbols.h"

/* Where an address of the sampled process lies. */
struct code_place {
	/* NULL for code without a usable file, such as JIT code, which is unwound by its frame pointer. */
	struct symbol_source *source;
	uint64_t address; /* as symbol_source_lookup() takes it */
};

/* Returns false if no executable memory is mapped at `ip`. */
typedef bool code_finder(void *context, uint64_t ip, struct code_place *place);

struct unwind_sample {
	uint64_t register_mask;	   /* attr.sample_regs_user */
	const uint64_t *registers; /* one for each bit of the mask, in host byte order */
	struct span stack;	   /* the valid part (dyn_size bytes); it starts at the stack pointer */
	code_finder *find_code;
	void *context;
};

/*
 * `arch` is the recording's ARCH feature, or NULL for the host's. NULL for any but x86-64 and arm64. Only
 * samples with the 64-bit register ABI can be unwound. Rules are cached in the sources, so those should stay
 * open from one sample to the next.
 */
const struct unwinder *unwinder_for(const char *arch);

/*
 * Stores up to `capacity` addresses, leaf first, and returns their count: 0 if the registers lack the ip or
 * the stack pointer. They are as in a chain from the kernel: the first is the ip, and each later one is a
 * return address, from which the caller subtracts 1 before looking it up. (So an ip that a signal interrupted
 * is stored plus 1.) The chain ends where the stack, its copy or the rules end.
 */
size_t unwinder_unwind(const struct unwinder *unwinder, const struct unwind_sample *sample,
		       uint64_t *addresses, size_t capacity);
