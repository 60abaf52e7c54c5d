/* The ranges of paths in a call tree give each function's total, and a tree that would be huge is refused. */
#include "sql/call_tree.h"
#include "tests/support/unit.h"

enum {
	FUNCTION_COUNT = 5,
	STACK_COUNT = 300,
	MAX_DEPTH = 7,
};

static uint32_t add_location(struct profile *profile, uint64_t address, size_t frame_count)
{
	g_autofree char *name = g_strdup_printf("f%" PRIu64, address);
	g_autofree struct profile_frame *frames = g_new0(struct profile_frame, frame_count);
	uint32_t location = profile_add_location(profile, 0, address);
	struct profile_function function = { .name = profile_add_string(profile, span_of_string(name)) };

	for (size_t i = 0; i < frame_count; i++)
		frames[i].function = profile_add_function(profile, function);
	profile_set_frames(profile, location, frames, frame_count);
	return location;
}

/* How often the terms count the path. */
static int times_counted(const struct call_tree *tree, uint32_t key, uint32_t path)
{
	const struct buffer *terms = &g_array_index(tree->terms, struct buffer, key);
	int count = 0;

	for (size_t i = 0; i < terms->size / sizeof(uint32_t); i++) {
		uint32_t term = ((const uint32_t *)terms->data)[i];

		if (term & TERM_SINGLE)
			count += path == term >> TERM_KIND_BITS;
		else if (!(term & TERM_SELF) && path <= term >> TERM_KIND_BITS)
			count += term & TERM_RANGE_LAST ? 1 : -1;
	}
	return count;
}

/* Location n is in function n. */
static bool stack_has(const struct profile *profile, uint32_t stack, const struct call_key *key)
{
	size_t depth;
	const uint32_t *locations = profile_stack(profile, stack, &depth);

	for (size_t i = 0; i < depth; i++)
		if (locations[i] == key->callee.function &&
		    (!key->is_call || (i + 1 < depth && locations[i + 1] == key->caller.function)))
			return true;
	return false;
}

static void counts_each_stack_once(void **state G_GNUC_UNUSED)
{
	g_autoptr(Profile) profile = profile_create();
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (uint32_t i = 1; i <= FUNCTION_COUNT; i++)
		add_location(profile, i, 1);
	for (size_t i = 0; i < STACK_COUNT; i++) {
		uint32_t locations[MAX_DEPTH];

		for (size_t j = 0; j < MAX_DEPTH; j++)
			locations[j] = g_rand_int_range(random, 1, FUNCTION_COUNT + 1);
		profile_add_stack(profile, locations, g_rand_int_range(random, 1, MAX_DEPTH + 1));
	}

	struct call_tree *tree = call_tree_create(profile, NULL);

	assert_int_equal(tree->stack_paths[0], 1);
	assert_int_equal(tree->keys.count, 1 + FUNCTION_COUNT + FUNCTION_COUNT * FUNCTION_COUNT);
	for (uint32_t key = 1; key <= tree->keys.count; key++)
		for (uint32_t stack = 1; stack <= profile->stacks.count; stack++)
			assert_int_equal(times_counted(tree, key, tree->stack_paths[stack]),
					 stack_has(profile, stack, call_tree_key(tree, key)));
	call_tree_destroy(tree);
}

static void refuses_endless_inlining(void **state G_GNUC_UNUSED)
{
	g_autoptr(Profile) profile = profile_create();
	g_autoptr(GError) error = NULL;
	uint32_t location = add_location(profile, 1, 1000);
	uint32_t locations[2000];

	for (size_t i = 0; i < G_N_ELEMENTS(locations); i++)
		locations[i] = location;
	profile_add_stack(profile, locations, G_N_ELEMENTS(locations));
	assert_null(call_tree_create(profile, &error));
	assert_true(g_error_matches(error, PERFCONV_ERROR, ERROR_LIMIT));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(counts_each_stack_once),
		cmocka_unit_test(refuses_endless_inlining),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
