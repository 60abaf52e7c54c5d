/* Walks a copy of a stack by call-frame rules, and by the frame pointer where there are none. */
#include "formats/symbols/unwind.h"

#include <dwarf.h>
#include <sys/utsname.h>

#include "formats/symbols/call_frames.h"

enum {
	PC = UNWIND_REGISTER_COUNT, /* as a register number in the tables below */
	UNUSED,
	MAX_EXPRESSION_DEPTH = 16,
	ARM64_SIGNAL_REGISTERS_OFFSET = 312, /* of x0 in the kernel's struct rt_sigframe */
};

struct unwinder {
	const char *names[2];
	unsigned machine;
	uint8_t stack_pointer;
	uint8_t frame_pointer;
	uint64_t code_address_mask; /* arm64 signs return addresses in their upper bits */
	uint8_t perf_register_count;
	uint8_t dwarf_numbers[UNWIND_REGISTER_COUNT + 1]; /* by perf's register number */
};

static const struct unwinder architectures[] = {
	{ .names = { "x86_64", "amd64" },
	  .machine = EM_X86_64,
	  .stack_pointer = 7,
	  .frame_pointer = 6,
	  .code_address_mask = UINT64_MAX,
	  .perf_register_count = 24,
	  .dwarf_numbers = { 0,	     3,	     2,	     1,	     4, 5, 6,  7,  PC, UNUSED, UNUSED, UNUSED,
			     UNUSED, UNUSED, UNUSED, UNUSED, 8, 9, 10, 11, 12, 13,     14,     15 } },
	{ .names = { "aarch64", "arm64" },
	  .machine = EM_AARCH64,
	  .stack_pointer = 31,
	  .frame_pointer = 29,
	  .code_address_mask = BIT(48) - 1,
	  .perf_register_count = 33,
	  .dwarf_numbers = { 0,	 1,  2,	 3,  4,	 5,  6,	 7,  8,	 9,  10, 11, 12, 13, 14, 15, 16,
			     17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, PC } },
};

struct walk {
	const struct unwinder *unwinder;
	struct span stack;
	uint64_t stack_address;
	uint64_t registers[UNUSED + 1];
	uint64_t known;	     /* a bit for each register */
	bool is_interrupted; /* The pc is that of the next instruction to run, not a return address. */
};

const struct unwinder *unwinder_for(const char *arch)
{
	struct utsname host = { 0 };

	if (!arch) {
		uname(&host);
		arch = host.machine;
	}
	for (size_t i = 0; i < G_N_ELEMENTS(architectures); i++)
		if (strcmp(arch, architectures[i].names[0]) == 0 ||
		    strcmp(arch, architectures[i].names[1]) == 0)
			return &architectures[i];
	return NULL;
}

static bool get_register(const struct walk *walk, uint64_t number, uint64_t *value)
{
	if (number >= UNWIND_REGISTER_COUNT || !(walk->known & BIT(number)))
		return false;
	*value = walk->registers[number];
	return true;
}

static void set_register(struct walk *walk, unsigned number, uint64_t value)
{
	walk->registers[number] = value;
	walk->known |= BIT(number);
}

static void set_pc(struct walk *walk, uint64_t pc)
{
	set_register(walk, PC, pc & walk->unwinder->code_address_mask);
	if (walk->unwinder->machine == EM_X86_64)
		set_register(walk, 16, pc); /* The rules of PLT stubs read it. */
}

static bool load(const struct walk *walk, uint64_t address, uint64_t *value)
{
	uint64_t offset = address - walk->stack_address;

	if (offset > walk->stack.size || walk->stack.size - offset < 8)
		return false;
	*value = load_uint(walk->stack.data + offset, 8, false);
	return true;
}

static bool apply_binary_operation(uint8_t atom, uint64_t *left, uint64_t right)
{
	switch (atom) {
	case DW_OP_plus:
		*left += right;
		return true;
	case DW_OP_minus:
		*left -= right;
		return true;
	case DW_OP_mul:
		*left *= right;
		return true;
	case DW_OP_and:
		*left &= right;
		return true;
	case DW_OP_shl:
		*left = right < 64 ? *left << right : 0;
		return true;
	case DW_OP_ge:
		*left = (int64_t)*left >= (int64_t)right;
		return true;
	default:
		return false;
	}
}

/* Knows the operations that compilers, linkers and the assembly code of C libraries use in frame rules. */
static bool evaluate(const struct walk *walk, const struct register_rule *rule, uint64_t cfa,
		     uint64_t *result)
{
	uint64_t stack[MAX_EXPRESSION_DEPTH] = { 0 };
	size_t depth = 0;

	for (size_t i = 0; i < rule->operation_count; i++) {
		const Dwarf_Op *operation = &rule->operations[i];
		uint8_t atom = operation->atom;

		if (depth == MAX_EXPRESSION_DEPTH)
			return false;
		if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) {
			stack[depth++] = atom - DW_OP_lit0;
		} else if (atom >= DW_OP_const1u && atom <= DW_OP_consts) {
			stack[depth++] = operation->number;
		} else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
			if (!get_register(walk, atom - DW_OP_breg0, &stack[depth]))
				return false;
			stack[depth++] += operation->number;
		} else if (atom == DW_OP_call_frame_cfa) {
			stack[depth++] = cfa;
		} else if (depth >= 1 && atom == DW_OP_plus_uconst) {
			stack[depth - 1] += operation->number;
		} else if (depth >= 1 && atom == DW_OP_deref) {
			if (!load(walk, stack[depth - 1], &stack[depth - 1]))
				return false;
		} else if ((depth >= 1 && atom == DW_OP_drop) ||
			   (depth >= 2 &&
			    apply_binary_operation(atom, &stack[depth - 2], stack[depth - 1]))) {
			depth--;
		} else {
			return false;
		}
	}
	*result = depth ? stack[depth - 1] : 0;
	return depth > 0;
}

static inline bool apply_rule(const struct walk *walk, const struct register_rule *rule, uint64_t cfa,
			      uint64_t *value)
{
	switch (rule->kind) {
	case RULE_AT_CFA:
		/* An epilogue has popped the register if its slot is below the stack pointer, but rules lag.
		 */
		return load(walk, cfa + rule->offset, value) ||
		       (cfa + rule->offset < walk->stack_address && get_register(walk, rule->target, value));
	case RULE_FROM_REGISTER:
		if (!get_register(walk, rule->base, value))
			return false;
		*value += rule->offset;
		return true;
	case RULE_EXPRESSION:
		return evaluate(walk, rule, cfa, value);
	case RULE_AT_EXPRESSION:
		return evaluate(walk, rule, cfa, value) && load(walk, *value, value);
	default:
		return false;
	}
}

static bool step_by_rule(struct walk *walk, const struct frame_rule *rule)
{
	uint64_t values[UNWIND_REGISTER_COUNT];
	uint64_t recovered = 0;
	uint64_t cfa;
	uint64_t pc;

	if (!apply_rule(walk, &rule->cfa, 0, &cfa))
		return false;
	for (size_t i = 0; i < rule->register_count; i++) {
		values[i] = 0;
		if (apply_rule(walk, &rule->registers[i], cfa, &values[i]))
			recovered |= BIT(rule->registers[i].target);
	}
	set_register(walk, walk->unwinder->stack_pointer, cfa);
	for (size_t i = 0; i < rule->register_count; i++) {
		walk->registers[rule->registers[i].target] = values[i];
		walk->known &= ~BIT(rule->registers[i].target);
	}
	walk->known |= recovered;
	if (!get_register(walk, rule->return_register, &pc))
		return false;
	walk->known &= ~BIT(rule->return_register); /* The call overwrote the caller's own. */
	set_pc(walk, pc);
	walk->is_interrupted = rule->is_signal_frame;
	return true;
}

/* On both architectures the frame pointer points at its saved predecessor, which the return address follows.
 */
static bool step_by_frame_pointer(struct walk *walk)
{
	const struct unwinder *unwinder = walk->unwinder;
	uint64_t frame;
	uint64_t caller_frame;
	uint64_t pc;

	if (!get_register(walk, unwinder->frame_pointer, &frame) || frame % 8 ||
	    frame < walk->registers[unwinder->stack_pointer] || !load(walk, frame, &caller_frame) ||
	    !load(walk, frame + 8, &pc))
		return false;
	walk->known = 0;
	set_register(walk, unwinder->frame_pointer, caller_frame);
	set_register(walk, unwinder->stack_pointer, frame + 16);
	set_pc(walk, pc);
	walk->is_interrupted = false;
	return true;
}

/*
 * The signal trampoline in arm64's vdso has no rules. Its frame is recognised by its frame record, which
 * repeats the x29 and x30 of the saved context.
 */
static bool step_over_arm64_signal(struct walk *walk)
{
	uint64_t context = walk->registers[walk->unwinder->stack_pointer] + ARM64_SIGNAL_REGISTERS_OFFSET;
	uint64_t saved[PC + 1];
	uint64_t record[2];
	uint64_t frame;

	if (walk->unwinder->machine != EM_AARCH64 || !get_register(walk, 29, &frame) ||
	    frame < context + sizeof(saved) || !load(walk, frame, &record[0]) ||
	    !load(walk, frame + 8, &record[1]))
		return false;
	for (unsigned number = 0; number <= PC; number++)
		if (!load(walk, context + 8 * number, &saved[number]))
			return false;
	if (record[0] != saved[29] || record[1] != saved[30] || saved[31] <= frame)
		return false;
	for (unsigned number = 0; number < PC; number++)
		set_register(walk, number, saved[number]);
	set_pc(walk, saved[PC]);
	walk->is_interrupted = true;
	return true;
}

static bool step(struct walk *walk, struct code_place place)
{
	const struct frame_rule *rule =
		place.source ? call_frames_find(place.source, walk->unwinder->machine, place.address) : NULL;

	return rule ? step_by_rule(walk, rule) : step_over_arm64_signal(walk) || step_by_frame_pointer(walk);
}

static bool start_walk(struct walk *walk, const struct unwind_sample *sample)
{
	const struct unwinder *unwinder = walk->unwinder;
	const uint64_t *value = sample->registers;

	for (unsigned number = 0; number < unwinder->perf_register_count; number++)
		if (sample->register_mask & BIT(number))
			set_register(walk, unwinder->dwarf_numbers[number], *value++);
	if (!(walk->known & BIT(PC)) || !get_register(walk, unwinder->stack_pointer, &walk->stack_address))
		return false;
	set_pc(walk, walk->registers[PC]);
	return true;
}

size_t unwinder_unwind(const struct unwinder *unwinder, const struct unwind_sample *sample,
		       uint64_t *addresses, size_t capacity)
{
	struct walk walk = { .unwinder = unwinder, .stack = sample->stack, .is_interrupted = true };
	size_t count = 0;

	if (!start_walk(&walk, sample))
		return 0;
	while (count < capacity) {
		uint64_t pc = walk.registers[PC];
		uint64_t sp = walk.registers[unwinder->stack_pointer];
		bool was_interrupted = walk.is_interrupted;
		struct code_place place = { 0 };

		/* A return address outside all code shows that the walk has gone astray. */
		if (!sample->find_code(sample->context, pc - !was_interrupted, &place) && count > 0)
			break;

		bool has_caller = step(&walk, place) && walk.registers[PC];
		bool is_trampoline =
			has_caller && walk.is_interrupted; /* It is returned to, but made no call. */
		uint64_t caller_sp = walk.registers[unwinder->stack_pointer];

		addresses[count] = pc + (count > 0 && (was_interrupted || is_trampoline));
		count++;
		/* Each call takes stack, but for an interrupted one whose return address is still in a
		 * register. */
		if (!has_caller || (!is_trampoline && caller_sp < sp) ||
		    (caller_sp == sp && (!was_interrupted || walk.registers[PC] == pc)))
			break;
	}
	return count;
}
