/* The JSON writer's arithmetic, against printf. */
#include "formats/util/json_array.h"
#include "tests/support/unit.h"

static void check(uint64_t number)
{
	uint64_t items[] = { GUINT64_TO_LE(number), GUINT64_TO_LE(-number) };
	struct span bytes = { (const uint8_t *)items, sizeof(items) };
	g_autofree char *expected = g_strdup_printf("[%" PRId64 ",%" PRId64 "]", number, -number);
	auto_arena arena = { 0 };
	struct span json = json_array_of(bytes, 8, false, false, &arena);
	struct span parsed;

	assert_string_equal(arena_copy(&arena, json).data, expected);
	assert_true(json_array_parse(json, 8, false, &arena, &parsed, NULL));
	assert_true(span_equal(parsed, bytes));
}

static void test_numbers(void **state G_GNUC_UNUSED)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (uint64_t small = 0; small < 10000; small++)
		check(small * 10001);
	for (uint64_t power = 1; power < UINT64_MAX / 10; power *= 10) {
		check(power - 1);
		check(power);
	}
	for (unsigned i = 0; i < 10000; i++)
		check(((uint64_t)g_rand_int(random) << 32 | i) >> i % 64);
	check(BIT(63));
}

static void test_what_is_not_an_array(void **state G_GNUC_UNUSED)
{
	static const char *const texts[] = { "",     "1",     "[",     "[1",
					     "[1,]", "[,1]",  "[1 2]", "[1.5]",
					     "[1]x", "[256]", "[-1]",  "[99999999999999999999]" };
	auto_arena arena = { 0 };
	struct span parsed;

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		assert_false(json_array_parse(span_of_string(texts[i]), 1, false, &arena, &parsed, NULL));
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(test_numbers),
					    cmocka_unit_test(test_what_is_not_an_array) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
