/* Asks libdw about .eh_frame and then .debug_frame, once for each address. */
#include "formats/symbols/call_frames.h"

#include <dwarf.h>

#include "formats/symbols/source.h"
#include "formats/util/interner.h"

struct call_frames {
	Dwarf_CFI *eh_frame;
	Elf *debug_elf; /* a handle of its own, since libdw inflates sections in place */
	Dwarf *debug_information;
	bool has_opened_debug_frame;
	struct interner addresses;
	GPtrArray *rules; /* by the id of the address, less 1 */
	struct arena arena;
};

static struct call_frames *create(const struct elf_file *file)
{
	struct call_frames *frames = g_new0(struct call_frames, 1);

	/* Falling back on the program headers makes libelf leak the sections that it has read. */
	if (elf_file_has_section(file, ".eh_frame") || !file->header.e_shnum)
		frames->eh_frame = dwarf_getcfi_elf(file->elf);
	interner_init(&frames->addresses, sizeof(uint64_t));
	frames->rules = g_ptr_array_new();
	return frames;
}

void call_frames_destroy(struct call_frames *frames)
{
	if (!frames)
		return;
	dwarf_cfi_end(frames->eh_frame);
	dwarf_end(frames->debug_information);
	elf_end(frames->debug_elf);
	interner_deinit(&frames->addresses);
	g_ptr_array_unref(frames->rules);
	arena_deinit(&frames->arena);
	g_free(frames);
}

static struct register_rule compile(struct call_frames *frames, const Dwarf_Op *operations, size_t count,
				    bool is_value)
{
	const Dwarf_Op *last = &operations[count - 1];

	if (!is_value && count == 2 && operations[0].atom == DW_OP_call_frame_cfa &&
	    last->atom == DW_OP_plus_uconst)
		return (struct register_rule){ .kind = RULE_AT_CFA, .offset = (int32_t)last->number };
	if (count == 1 && (last->atom == DW_OP_regx || (is_value && last->atom == DW_OP_bregx)))
		return (struct register_rule){ .kind = RULE_FROM_REGISTER,
					       .base = MIN(last->number, UNWIND_REGISTER_COUNT),
					       .offset = last->atom == DW_OP_bregx ? (int32_t)last->number2
										   : 0 };
	if (last->atom == DW_OP_stack_value) {
		is_value = true;
		count--;
	}
	if (count > UINT8_MAX)
		return (struct register_rule){ .kind = RULE_UNDEFINED };

	struct span bytes = { (const uint8_t *)operations, count * sizeof(*operations) };

	return (struct register_rule){ .kind = is_value ? RULE_EXPRESSION : RULE_AT_EXPRESSION,
				       .operation_count = count,
				       .operations =
					       (const Dwarf_Op *)arena_copy(&frames->arena, bytes).data };
}

static const struct frame_rule *compile_frame(struct call_frames *frames, Dwarf_Frame *frame,
					      unsigned machine)
{
	struct register_rule registers[UNWIND_REGISTER_COUNT];
	int register_count = machine == EM_X86_64 ? 17 : UNWIND_REGISTER_COUNT;
	struct frame_rule head = { 0 };
	int return_register = dwarf_frame_info(frame, NULL, NULL, &head.is_signal_frame);
	Dwarf_Op *operations;
	size_t count;

	if (return_register < 0 || return_register >= register_count ||
	    dwarf_frame_cfa(frame, &operations, &count) != 0 || count == 0)
		return NULL;
	head.return_register = return_register;
	head.cfa = compile(frames, operations, count, true);
	for (int number = 0; number < register_count; number++) {
		Dwarf_Op storage[3];

		if (dwarf_frame_register(frame, number, storage, &operations, &count) != 0)
			return NULL;
		/* libdw's defaults call some preserved registers undefined, so only the end of a stack
		 * counts. */
		if (count == 0 && (!operations || number != return_register))
			continue;
		/* The stack pointer becomes the CFA without a rule. */
		if (number != return_register && count == 2 && operations[0].atom == DW_OP_call_frame_cfa &&
		    operations[1].atom == DW_OP_stack_value)
			continue;
		registers[head.register_count] = count ? compile(frames, operations, count, false)
						       : (struct register_rule){ .kind = RULE_UNDEFINED };
		registers[head.register_count++].target = number;
	}

	struct frame_rule *rule =
		arena_alloc(&frames->arena, sizeof(head) + head.register_count * sizeof(*registers));

	*rule = head;
	memcpy(rule->registers, registers, head.register_count * sizeof(*registers));
	return rule;
}

/* libdw inflates every debug section on opening, so this waits until .eh_frame lacks an address. */
static Dwarf_CFI *debug_frame(struct symbol_source *source)
{
	struct call_frames *frames = source->call_frames;

	if (!frames->has_opened_debug_frame) {
		const struct elf_file *file = elf_file_has_section(source->file, ".debug_frame")
						      ? source->file
						      : source_debug_file(source);

		frames->has_opened_debug_frame = true;
		if (elf_file_has_section(file, ".debug_frame") ||
		    elf_file_has_section(file, ".zdebug_frame")) {
			frames->debug_elf = elf_begin(file->input->fd, ELF_C_READ, NULL);
			frames->debug_information =
				frames->debug_elf ? dwarf_begin_elf(frames->debug_elf, DWARF_C_READ, NULL)
						  : NULL;
		}
	}
	return dwarf_getcfi(frames->debug_information);
}

static const struct frame_rule *read_rule(struct symbol_source *source, unsigned machine, uint64_t address)
{
	g_autofree Dwarf_Frame *frame = NULL;
	uint64_t link_address;

	if (!source_link_address(source, address, &link_address))
		return NULL;
	if (dwarf_cfi_addrframe(source->call_frames->eh_frame, link_address, &frame) != 0 &&
	    dwarf_cfi_addrframe(debug_frame(source), link_address, &frame) != 0)
		return NULL;
	return compile_frame(source->call_frames, frame, machine);
}

const struct frame_rule *call_frames_find(struct symbol_source *source, unsigned machine, uint64_t address)
{
	if (!source->file || source->file->header.e_machine != machine)
		return NULL;
	if (!source->call_frames)
		source->call_frames = create(source->file);

	struct call_frames *frames = source->call_frames;
	uint32_t id = interner_add(&frames->addresses, &address, sizeof(address));

	if (id > frames->rules->len)
		g_ptr_array_add(frames->rules, (void *)read_rule(source, machine, address));
	return frames->rules->pdata[id - 1];
}
