/* Unwinding of x86-64 stacks by hand-written rules: those that a compiled test program seldom meets. */
#include <dwarf.h>

#include "formats/symbols/source.h"
#include "formats/symbols/unwind.h"
#include "tests/support/unit.h"

#define BYTES(...) \
	((struct span){ (const uint8_t[]){ __VA_ARGS__ }, sizeof((const uint8_t[]){ __VA_ARGS__ }) })

enum {
	BX = 3,
	BP = 6,
	SP = 7,
	RA = 16,
	BX_BP_SP_IP = 0x1c2,
	FUNCTION = 0x40, /* has the rules under test, for 0x40 bytes */
	STACK = 0x7000,
	FIRST_WORD =
		0x9000, /* The stack's words count up from it, and are addresses of code without rules. */
	WORD_COUNT = 8,
	NO_CALLER = -1,
};

static void append_entry(struct buffer *section, struct span head, struct span instructions)
{
	buffer_append_uint(section, 4, false, head.size + instructions.size);
	buffer_append(section, head.data, head.size);
	buffer_append(section, instructions.data, instructions.size);
}

static struct elf_file *file_with_rules(struct span instructions)
{
	struct {
		Elf64_Ehdr header;
		Elf64_Phdr segment;
		Elf64_Shdr sections[3];
		char names[16];
	} head = {
		.header = { .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
					 G_BYTE_ORDER == G_BIG_ENDIAN ? ELFDATA2MSB : ELFDATA2LSB,
					 EV_CURRENT },
			    .e_version = EV_CURRENT,
			    .e_machine = EM_X86_64,
			    .e_phoff = offsetof(typeof(head), segment),
			    .e_phnum = 1,
			    .e_shoff = offsetof(typeof(head), sections),
			    .e_shnum = 3,
			    .e_shstrndx = 1 },
		.segment = { .p_type = PT_LOAD, .p_filesz = 2 * FUNCTION },
		.sections[1] = { .sh_type = SHT_STRTAB,
				 .sh_offset = offsetof(typeof(head), names),
				 .sh_size = 16 },
		.sections[2] = { .sh_name = 1, .sh_type = SHT_PROGBITS, .sh_offset = sizeof(head) },
		.names = "\0.debug_frame",
	};
	auto_buffer image = { 0 };

	buffer_append_zeros(&image, sizeof(head));
	append_entry(&image, BYTES(0xff, 0xff, 0xff, 0xff, 1, 0, 1, 0x78 /* -8 */, RA),
		     BYTES(DW_CFA_def_cfa, SP, 8, DW_CFA_offset | RA, 1));
	append_entry(&image, BYTES(0, 0, 0, 0, FUNCTION, 0, 0, 0, 0, 0, 0, 0, FUNCTION, 0, 0, 0, 0, 0, 0, 0),
		     instructions);
	head.sections[2].sh_size = image.size - sizeof(head);
	memcpy(image.data, &head, sizeof(head));
	return elf_file_from_image(buffer_span(&image), NULL);
}

static bool find_code(void *source, uint64_t ip, struct code_place *place)
{
	*place = (struct code_place){ source, ip };
	return ip < 2 * FUNCTION || ip >= FIRST_WORD - 1;
}

/* Which word of the stack is taken for the return address. bx holds word 7, and bp points at word 4. */
static int caller_word(struct span instructions, uint64_t ip)
{
	g_autoptr(SymbolSource) source =
		source_from_file(NULL, file_with_rules(instructions), "", ADDRESSED_BY_OFFSET);
	const struct unwinder *unwinder = unwinder_for("x86_64");
	const uint64_t registers[] = { FIRST_WORD + 7, STACK + 4 * 8, STACK, ip };
	auto_buffer stack = { 0 };
	uint64_t addresses[8];

	for (int i = 0; i < WORD_COUNT; i++)
		buffer_append_uint(&stack, 8, false, FIRST_WORD + i);

	struct unwind_sample sample = { BX_BP_SP_IP, registers, buffer_span(&stack), find_code, source };
	size_t count = unwinder_unwind(unwinder, &sample, addresses, G_N_ELEMENTS(addresses));

	assert_in_range(count, 1, 3);
	assert_int_equal(addresses[0], ip);
	return count > 1 ? (int)(addresses[1] - FIRST_WORD) : NO_CALLER;
}

static void a_plt_stub_has_pushed_from_its_eleventh_byte(void **state G_GNUC_UNUSED)
{
	struct span rules = BYTES(DW_CFA_def_cfa_expression, 11, DW_OP_breg7, 8, DW_OP_breg16, 0, DW_OP_lit15,
				  DW_OP_and, DW_OP_lit11, DW_OP_ge, DW_OP_lit3, DW_OP_shl, DW_OP_plus);

	assert_int_equal(caller_word(rules, FUNCTION + 10), 0);
	assert_int_equal(caller_word(rules, FUNCTION + 11), 1);
}

static void rules_change_along_the_function(void **state G_GNUC_UNUSED)
{
	struct span rules =
		BYTES(DW_CFA_advance_loc | 1, DW_CFA_def_cfa_offset, 16, DW_CFA_GNU_args_size, 8,
		      DW_CFA_advance_loc1, 1, DW_CFA_remember_state, DW_CFA_def_cfa_sf, BP, 0x7e,
		      DW_CFA_advance_loc2, 1, 0, DW_CFA_restore_state, DW_CFA_advance_loc4, 1, 0, 0, 0,
		      DW_CFA_register, RA, BX, DW_CFA_advance_loc | 1, DW_CFA_def_cfa_offset_sf, 0x7c,
		      DW_CFA_offset_extended, RA, 2, DW_CFA_advance_loc | 1, DW_CFA_restore_extended, RA,
		      DW_CFA_advance_loc | 1, DW_CFA_offset_extended_sf, RA, 0x7e, DW_CFA_advance_loc | 1,
		      DW_CFA_undefined, RA);
	static const int words[] = { 0, 1, 5, 1, 7, 2, 3, 6, NO_CALLER };

	for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
		assert_int_equal(caller_word(rules, FUNCTION + i), words[i]);
}

static void expressions_compute(void **state G_GNUC_UNUSED)
{
	assert_int_equal(caller_word(BYTES(DW_CFA_val_expression, RA, 11, DW_OP_const2s, 0xff, 0xff,
					   DW_OP_lit8, DW_OP_mul, DW_OP_minus, DW_OP_plus_uconst, 8,
					   DW_OP_deref, DW_OP_lit0, DW_OP_drop),
				     FUNCTION),
			 3);
	assert_int_equal(caller_word(BYTES(DW_CFA_expression, RA, 2, DW_OP_drop, DW_OP_drop), FUNCTION),
			 NO_CALLER);
	assert_int_equal(caller_word(BYTES(DW_CFA_expression, RA, 1, DW_OP_neg), FUNCTION), NO_CALLER);
}

static void a_walk_ends_where_it_goes_astray(void **state G_GNUC_UNUSED)
{
	/* beyond the copy, at an address that is no code, and without progress */
	assert_int_equal(caller_word(BYTES(DW_CFA_def_cfa_offset, 8 * WORD_COUNT + 1), FUNCTION), NO_CALLER);
	assert_int_equal(caller_word(BYTES(DW_CFA_val_offset, RA, 0), FUNCTION), NO_CALLER);
	assert_int_equal(caller_word(BYTES(DW_CFA_def_cfa_offset, 0, DW_CFA_same_value, RA), FUNCTION),
			 NO_CALLER);
}

static void damaged_rules_give_way_to_the_frame_pointer(void **state G_GNUC_UNUSED)
{
	assert_int_equal(caller_word(BYTES(DW_CFA_nop), FUNCTION - 1), 5);
	assert_int_equal(caller_word(BYTES(DW_CFA_restore_state), FUNCTION), 5);
	assert_int_equal(caller_word(BYTES(DW_CFA_high_user), FUNCTION), 5);
}

static void other_architectures_and_missing_registers_are_refused(void **state G_GNUC_UNUSED)
{
	const struct unwinder *unwinder = unwinder_for("arm64");
	uint64_t address = 0;

	assert_null(unwinder_for("s390x"));
	assert_int_equal(
		unwinder_unwind(unwinder,
				&(struct unwind_sample){ .register_mask = BIT(32), .registers = &address },
				&address, 1),
		0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_plt_stub_has_pushed_from_its_eleventh_byte),
		cmocka_unit_test(rules_change_along_the_function),
		cmocka_unit_test(expressions_compute),
		cmocka_unit_test(a_walk_ends_where_it_goes_astray),
		cmocka_unit_test(damaged_rules_give_way_to_the_frame_pointer),
		cmocka_unit_test(other_architectures_and_missing_registers_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
