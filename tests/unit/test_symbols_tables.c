/* The rules for overlaps, aliases and mangled names, and the parsers of symbols in text and from simpleperf.
 */
#include "formats/symbols/simpleperf.h"
#include "formats/symbols/symbol_lists.h"
#include "tests/support/unit.h"

#define BYTES(literal) ((struct span){ (const uint8_t *)(literal), sizeof(literal) - 1 })

static const char *name_at(const struct symbol_table *table, uint64_t address)
{
	struct demangler demangler = { 0 };
	const char *name = symbol_table_find(table, address, &demangler);

	demangler_deinit(&demangler);
	return name ?: "?";
}

static void ranges_agree_with_a_linear_search(void **state G_GNUC_UNUSED)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	struct range_index index = { 0 };
	struct range ranges[300];
	const uint64_t scale = 0x0101010101;

	for (uint32_t i = 0; i < G_N_ELEMENTS(ranges); i++) {
		ranges[i].start = g_rand_int_range(random, 0, 3000) * scale;
		ranges[i].end = ranges[i].start + g_rand_int_range(random, 0, i % 20 ? 10 : 200) * scale;
		range_index_add(&index, ranges[i].start, ranges[i].end, i);
	}
	range_index_finish(&index);
	for (uint64_t address = 0; address < 3300 * scale; address += scale) {
		const struct range *found = range_index_find(&index, address);
		const struct range *found_highest = range_index_find_highest(&index, address);
		int last_to_start = -1;
		int highest = -1;

		for (int i = 0; i < (int)G_N_ELEMENTS(ranges); i++) {
			if (address < ranges[i].start || address >= ranges[i].end)
				continue;
			highest = i;
			if (last_to_start < 0 || ranges[i].start >= ranges[last_to_start].start)
				last_to_start = i;
		}
		assert_int_equal(found ? (int)found->value : -1, last_to_start);
		assert_int_equal(found_highest ? (int)found_highest->value : -1, highest);
	}
	range_index_deinit(&index);
}

static void aliases_are_chosen_as_perf_chooses(void **state G_GNUC_UNUSED)
{
	static const struct symbol pairs[][2] = {
		/* The first of each pair wins, in either order. */
		{ { "__local", BINDING_LOCAL, false }, { "weak_and_long", BINDING_WEAK, false } },
		{ { "__global", BINDING_GLOBAL, false }, { "local_and_long", BINDING_LOCAL, false } },
		{ { "_one", BINDING_GLOBAL, false }, { "__two_underscores", BINDING_GLOBAL, false } },
		{ { "longer", BINDING_GLOBAL, false }, { "short", BINDING_GLOBAL, false } },
		{ { "_Z9demangledv", BINDING_GLOBAL, false }, { "plain", BINDING_GLOBAL, false } },
	};

	for (size_t i = 0; i < 2 * G_N_ELEMENTS(pairs); i++) {
		struct symbol_table table = { 0 };

		symbol_table_add(&table, 100, 10, pairs[i / 2][i % 2]);
		symbol_table_add(&table, 100, 10, pairs[i / 2][1 - i % 2]);
		symbol_table_finish(&table);
		assert_string_equal(name_at(&table, 109), pairs[i / 2][0].name);
		assert_string_equal(name_at(&table, 110), "?");
		symbol_table_deinit(&table);
	}
}

static void names_are_demangled_without_parameters(void **state G_GNUC_UNUSED)
{
	static const char *const names[][2] = {
		{ "_ZN6shapes4workERSt6vectorIiSaIiEE", "shapes::work" },
		{ "_ZN6shapes4workEv.cold", "shapes::work" },
		{ "_Znwm@plt", "operator new@plt" },
		{ "_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write" },
		{ "_RNvNtCs1234_7mycrate6shapes4work", "mycrate::shapes::work" },
		{ "_Zebra", "_Zebra" },
		{ "main.(*counter).bump", "main.(*counter).bump" },
	};
	struct demangler demangler = { 0 };
	g_autoptr(GString) bomb = g_string_new("_Z1fI1pIiiE");

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		assert_string_equal(demangle(&demangler, names[i][0]), names[i][1]);

	/* Each argument is a pair of the one before, which doubles the length. */
	for (const char *digit = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *digit; digit++)
		g_string_append_printf(bomb, "S0_IS%c_S%c_E", *digit, *digit);
	g_string_append(bomb, "Evv");
	assert_ptr_equal(demangle(&demangler, bomb->str), bomb->str);
	demangler_deinit(&demangler);
}

static void kallsyms_is_split_by_module(void **state G_GNUC_UNUSED)
{
	struct kallsyms *kallsyms = kallsyms_parse(span_of_string("0000000000000000 T hidden\n"
								  "ffff1000 T first_alias\r\n"
								  "ffff1000  t last_alias \r\n"
								  "not a line\n\n"
								  "ffff1010 t $x\n"
								  "ffff1020 r constant\n"
								  "ffff9000 t in_module\t[ext4] \r\n"
								  "ffff1100 T unterminated"));

	assert_string_equal(name_at(&kallsyms->kernel, 0), "?");
	assert_string_equal(name_at(&kallsyms->kernel, 0xffff10ff), "last_alias");
	assert_string_equal(name_at(&kallsyms->kernel, 0xffff1100), "unterminated");
	assert_string_equal(name_at(&kallsyms->kernel, 0xffff9000), "?");
	assert_string_equal(name_at(g_hash_table_lookup(kallsyms->modules, "ext4"), 0xffff9001), "in_module");
	kallsyms_destroy(kallsyms);
}

static void later_jit_code_replaces_earlier(void **state G_GNUC_UNUSED)
{
	struct symbol_table table = { 0 };

	jit_map_parse(span_of_string("1010 100 JS:~old a.js:1\n"
				     "0x1000 0x20 int Main.work(int)\n"
				     "2000 10\n"
				     "11112222333344445 1 too many digits\n"
				     "FFFFFFFFFFFFFFF0 ff top"),
		      &table);
	assert_string_equal(name_at(&table, 0x101f), "int Main.work(int)");
	assert_string_equal(name_at(&table, 0x1020), "JS:~old a.js:1");
	assert_string_equal(name_at(&table, 0x2000), "?");
	assert_string_equal(name_at(&table, UINT64_MAX - 1), "top");
	symbol_table_deinit(&table);
}

static const char *embedded_name(struct embedded_symbols *embedded, struct binary_identity binary,
				 uint64_t address)
{
	uint64_t bias = 0;
	const struct symbol_table *table = embedded_symbols_find(embedded, &binary, &bias);

	return table ? name_at(table, address + bias) : "no table";
}

static void simpleperf_features_place_their_symbols(void **state G_GNUC_UNUSED)
{
	/* Each has the symbol f at 0x3010, for 4 bytes, and its address 0x3000 lies at offset 0x1000. */
	const struct span features[] = {
		[EMBEDDED_FILE_FEATURE] = BYTES("\x29\0\0\0/a\0\2\0\0\0\0\x30\0\0\0\0\0\0\1\0\0\0"
						"\x10\x30\0\0\0\0\0\0\4\0\0\0f\0\0\x10\0\0\0\0\0\0"),
		[EMBEDDED_FILE2_FEATURE] = BYTES("\x18\0\0\0\x0a\2/a\x10\2\x18\x80\x60"
						 "\x22\x08\x08\x90\x60\x10\4\x1a\1f\x32\3\x08\x80\x20"),
	};

	for (size_t kind = 0; kind < G_N_ELEMENTS(features); kind++) {
		for (size_t size = 1; size <= features[kind].size; size++) {
			struct embedded_symbols embedded = { 0 };
			struct binary_identity binary = { .path = "/a" };
			bool is_whole = size == features[kind].size;

			assert_int_equal(embedded_symbols_add(&embedded, kind,
							      (struct span){ features[kind].data, size },
							      NULL),
					 is_whole);
			assert_string_equal(embedded_name(&embedded, binary, 0x1013),
					    is_whole ? "f" : "no table");
			assert_string_equal(embedded_name(&embedded, binary, 0x1014),
					    is_whole ? "?" : "no table");
			embedded_symbols_deinit(&embedded);
		}
	}
}

static void simpleperf_records_are_read(void **state G_GNUC_UNUSED)
{
	struct embedded_symbols embedded = { 0 };
	struct span symbol = BYTES("\x10\x30\0\0\0\0\0\0\4\0\0\0\0\0\0\0\7\0\0\0\0\0\0\0f\0");

	assert_false(embedded_symbols_add(&embedded, EMBEDDED_SYMBOL, symbol, NULL));
	assert_true(embedded_symbols_add(&embedded, EMBEDDED_DSO,
					 BYTES("\2\0\0\0\0\0\0\0\7\0\0\0\0\0\0\0\0\x30\0\0\0\0\0\0/a\0"),
					 NULL));
	assert_true(embedded_symbols_add(&embedded, EMBEDDED_SYMBOL, symbol, NULL));
	assert_string_equal(
		embedded_name(&embedded, (struct binary_identity){ .path = "/a", .map_pgoff = 0x500 }, 0x510),
		"f");

	/* The oldest form has no address before the path. */
	assert_true(embedded_symbols_add(&embedded, EMBEDDED_DSO,
					 BYTES("\0\0\0\0\0\0\0\0\7\0\0\0\0\0\0\0[kernel.kallsyms]\0"), NULL));
	assert_true(embedded_symbols_add(&embedded, EMBEDDED_SYMBOL, symbol, NULL));
	assert_string_equal(
		embedded_name(&embedded, (struct binary_identity){ .kind = BINARY_KERNEL }, 0x3010), "f");

	assert_true(embedded_symbols_add(&embedded, EMBEDDED_KALLSYMS, BYTES("\6\0\0\0001 T k\n\0\0"), NULL));
	assert_true(span_equal(buffer_span(&embedded.kallsyms), BYTES("1 T k\n")));
	embedded_symbols_deinit(&embedded);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ranges_agree_with_a_linear_search),
		cmocka_unit_test(aliases_are_chosen_as_perf_chooses),
		cmocka_unit_test(names_are_demangled_without_parameters),
		cmocka_unit_test(kallsyms_is_split_by_module),
		cmocka_unit_test(later_jit_code_replaces_earlier),
		cmocka_unit_test(simpleperf_features_place_their_symbols),
		cmocka_unit_test(simpleperf_records_are_read),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
