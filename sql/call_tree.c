#include "sql/call_tree.h"

enum {
	MAX_NODES = 1 << (31 - TERM_KIND_BITS),
	/* Inlining multiplies a stack's frames. Real programs stay far below this, on average. */
	MAX_FRAMES_PER_LOCATION = 64,
	FREE_FRAMES = 1 << 20,
};

struct builder {
	struct call_tree *tree;
	const struct profile *profile;
	uint32_t *location_ends; /* in location_keys, by location id + 1 */
	GArray *location_keys;	 /* uint32_t: each location's functions, outermost first */
	/* Most nodes have one child, so only the others are hashed. */
	struct interner later_children; /* parent and function */
	GArray *later_child_nodes;	/* uint32_t, by id in later_children - 1 */
};

#define U32_AT(array, index) g_array_index(array, uint32_t, index)

/* `firsts` is by string id. */
static uint32_t first_with_string(uint32_t *firsts, uint32_t string, uint32_t id)
{
	if (string && !firsts[string])
		firsts[string] = id;
	return firsts[string];
}

static void add_location_key(struct builder *builder, struct call_site site)
{
	struct call_key key = { .callee = site };
	uint32_t id = interner_add(&builder->tree->keys, &key, sizeof(key));

	g_array_append_val(builder->location_keys, id);
}

/* Location 0 stands for an unknown one. */
static void find_location_keys(struct builder *builder)
{
	const struct profile *profile = builder->profile;
	g_autofree uint32_t *first_functions = g_new0(uint32_t, profile->strings.count + 1);
	g_autofree uint32_t *first_dsos = g_new0(uint32_t, profile->strings.count + 1);

	for (uint32_t id = 0; id <= profile->locations.count; id++) {
		size_t count = 0;
		const struct profile_frame *frames = id ? profile_frames(profile, id, &count) : NULL;
		uint32_t mapping = id ? profile_location(profile, id)->mapping : 0;
		struct call_site site = { 0 };

		if (mapping)
			site.dso = first_with_string(first_dsos, profile_mapping(profile, mapping)->path,
						     mapping);
		if (count == 0)
			add_location_key(builder, site);
		while (count--) {
			uint32_t function = frames[count].function;

			site.function = first_with_string(
				first_functions, profile_function(profile, function)->name, function);
			add_location_key(builder, site);
		}
		builder->location_ends[id + 1] = builder->location_keys->len;
	}
}

static size_t node_count(const struct call_tree *tree)
{
	return tree->nodes.size / sizeof(struct call_node);
}

static uint32_t add_node(struct call_tree *tree, uint32_t parent, uint32_t function)
{
	struct call_node node = { .parent = parent, .function = function };

	buffer_append(&tree->nodes, &node, sizeof(node));
	return node_count(tree) - 1;
}

static uint32_t child_of(struct builder *builder, uint32_t parent, uint32_t function)
{
	struct call_tree *tree = builder->tree;
	uint32_t first = call_tree_node(tree, parent)->first_child;

	if (!first) {
		first = add_node(tree, parent, function);
		call_tree_node(tree, parent)->first_child = first;
	}
	if (call_tree_node(tree, first)->function == function)
		return first;

	uint32_t key[] = { parent, function };
	uint32_t id = interner_add(&builder->later_children, key, sizeof(key));

	if (id > builder->later_child_nodes->len) {
		uint32_t child = add_node(tree, parent, function);

		g_array_append_val(builder->later_child_nodes, child);
		call_tree_node(tree, child)->next_sibling = call_tree_node(tree, first)->next_sibling;
		call_tree_node(tree, first)->next_sibling = child;
	}
	return U32_AT(builder->later_child_nodes, id - 1);
}

/* Leaves each stack's node in stack_paths. */
static bool add_stacks(struct builder *builder, GError **error)
{
	static const uint32_t unknown = 0;
	const struct profile *profile = builder->profile;
	uint64_t frames_left =
		profile->stacks.keys.size / sizeof(uint32_t) * MAX_FRAMES_PER_LOCATION + FREE_FRAMES;
	/* A stack mostly starts like the one before it. */
	g_autofree struct {
		uint32_t location;
		uint32_t node;
	} *latest = g_malloc_n(MAX_STACK_DEPTH, sizeof(*latest));
	size_t latest_depth = 0;

	for (uint32_t id = 0; id <= profile->stacks.count; id++) {
		size_t depth, level = 0;
		const uint32_t *locations = profile_stack(profile, id, &depth);

		if (depth == 0)
			locations = &unknown;
		depth = CLAMP(depth, 1, MAX_STACK_DEPTH);
		while (level < MIN(depth, latest_depth) &&
		       latest[level].location == locations[depth - 1 - level])
			level++;

		uint32_t node = level ? latest[level - 1].node : 0;

		for (; level < depth; level++) {
			uint32_t location = locations[depth - 1 - level];
			const uint32_t *ends = &builder->location_ends[location];

			if (__builtin_sub_overflow(frames_left, ends[1] - ends[0], &frames_left) ||
			    node_count(builder->tree) > MAX_NODES)
				return fail(
					error, ERROR_LIMIT,
					"the stacks have too many frames, with their inlined calls; try --symbols functions");
			for (uint32_t i = ends[0]; i < ends[1]; i++)
				node = child_of(builder, node, U32_AT(builder->location_keys, i));
			latest[level].location = location;
			latest[level].node = node;
		}
		latest_depth = depth;
		builder->tree->stack_paths[id] = node;
	}
	return true;
}

struct latest_call {
	uint32_t caller;
	uint32_t key;
};

struct walk {
	struct call_tree *tree;
	uint32_t *node_paths;		  /* not 0 where a stack ends; the walk puts the path there */
	GArray *first_paths;		  /* uint32_t, by key id: where its open range starts, or 0 */
	struct latest_call *latest_calls; /* by the callee's key id */
};

static void add_term(struct call_tree *tree, uint32_t key, uint32_t path, enum term_kind kind)
{
	struct buffer *terms = &g_array_index(tree->terms, struct buffer, key);
	uint32_t term = path << TERM_KIND_BITS | kind;
	uint32_t *last = terms->size ? (uint32_t *)(terms->data + terms->size) - 1 : NULL;

	if (last && kind == TERM_SINGLE && *last == (path << TERM_KIND_BITS | TERM_SELF))
		*last |= TERM_SINGLE;
	else if (last && kind == TERM_RANGE_AFTER && *last == (term | TERM_RANGE_LAST))
		terms->size -= sizeof(term);
	else
		buffer_append(terms, &term, sizeof(term));
}

/* Gives the key, or 0 if its range is open already: recursion counts once. */
static uint32_t start_range(struct walk *walk, uint32_t key)
{
	if (U32_AT(walk->first_paths, key))
		return 0;
	U32_AT(walk->first_paths, key) = walk->tree->path_nodes->len;
	return key;
}

static void end_range(struct walk *walk, uint32_t key)
{
	if (!key)
		return;

	uint32_t first = U32_AT(walk->first_paths, key);
	uint32_t last = walk->tree->path_nodes->len - 1;

	if (first < last)
		add_term(walk->tree, key, first - 1, TERM_RANGE_AFTER);
	add_term(walk->tree, key, last, first < last ? TERM_RANGE_LAST : TERM_SINGLE);
	U32_AT(walk->first_paths, key) = 0;
}

static struct call_site end_of_call(const struct call_tree *tree, uint32_t function)
{
	struct call_site site = call_tree_key(tree, function)->callee;

	return (struct call_site){ site.function, site.function ? 0 : site.dso };
}

static void fit_keys(struct walk *walk)
{
	g_array_set_size(walk->first_paths, walk->tree->keys.count + 1);
	g_array_set_size(walk->tree->terms, walk->tree->keys.count + 1);
}

/* A function mostly has the caller that it had last time. */
static uint32_t call_between(struct walk *walk, uint32_t caller, uint32_t callee)
{
	struct latest_call *latest = &walk->latest_calls[callee];

	if (latest->caller != caller) {
		struct call_key call = { end_of_call(walk->tree, callee), end_of_call(walk->tree, caller),
					 true };

		*latest =
			(struct latest_call){ caller, interner_add(&walk->tree->keys, &call, sizeof(call)) };
		if (latest->key == walk->first_paths->len)
			fit_keys(walk);
	}
	return latest->key;
}

static void enter(struct walk *walk, uint32_t id)
{
	struct call_tree *tree = walk->tree;
	struct call_node *node = call_tree_node(tree, id);
	uint32_t caller = call_tree_node(tree, node->parent)->function;

	node->counted_function = start_range(walk, node->function);
	node->counted_call = caller ? start_range(walk, call_between(walk, caller, node->function)) : 0;
	if (walk->node_paths[id]) {
		walk->node_paths[id] = tree->path_nodes->len;
		g_array_append_val(tree->path_nodes, id);
		add_term(tree, node->function, walk->node_paths[id], TERM_SELF);
	}
}

static void number_paths(struct call_tree *tree, size_t stack_count)
{
	g_autofree uint32_t *node_paths = g_new0(uint32_t, node_count(tree));
	g_autofree struct latest_call *latest_calls = g_new0(struct latest_call, tree->keys.count + 1);
	g_autoptr(GArray) first_paths = g_array_new(false, true, sizeof(uint32_t));
	auto_buffer siblings = {
		0
	}; /* the next one of each node from the root down, as entering overwrites it */
	struct walk walk = { tree, node_paths, first_paths, latest_calls };

	fit_keys(&walk);
	for (size_t i = 0; i < stack_count; i++)
		node_paths[tree->stack_paths[i]] = true;
	for (uint32_t id = call_tree_node(tree, 0)->first_child; id;) {
		uint32_t next = call_tree_node(tree, id)->first_child;

		buffer_append(&siblings, &call_tree_node(tree, id)->next_sibling, sizeof(next));
		enter(&walk, id);
		for (; id && !next; id = call_tree_node(tree, id)->parent) {
			end_range(&walk, call_tree_node(tree, id)->counted_function);
			end_range(&walk, call_tree_node(tree, id)->counted_call);
			siblings.size -= sizeof(next);
			memcpy(&next, siblings.data + siblings.size, sizeof(next));
		}
		id = next;
	}
	for (size_t i = 0; i < stack_count; i++)
		tree->stack_paths[i] = node_paths[tree->stack_paths[i]];
}

struct call_tree *call_tree_create(const struct profile *profile, GError **error)
{
	struct call_tree *tree = g_new(struct call_tree, 1);
	g_autofree uint32_t *location_ends = g_new0(uint32_t, profile->locations.count + (size_t)2);
	g_autoptr(GArray) location_keys = g_array_new(false, false, sizeof(uint32_t));
	g_autoptr(GArray) later_child_nodes = g_array_new(false, false, sizeof(uint32_t));
	struct builder builder = { .tree = tree,
				   .profile = profile,
				   .location_ends = location_ends,
				   .location_keys = location_keys,
				   .later_child_nodes = later_child_nodes };

	*tree = (struct call_tree){
		.terms = g_array_new(false, true, sizeof(struct buffer)),
		.path_nodes = g_array_set_size(g_array_new(false, true, sizeof(uint32_t)), 1),
		.stack_paths = g_new(uint32_t, profile->stacks.count + (size_t)1),
	};
	g_array_set_clear_func(tree->terms, (GDestroyNotify)buffer_deinit);
	interner_init(&tree->keys, sizeof(struct call_key));
	interner_init(&builder.later_children, 2 * sizeof(uint32_t));
	add_node(tree, 0, 0);
	find_location_keys(&builder);

	bool added = add_stacks(&builder, error);

	interner_deinit(&builder.later_children);
	if (added)
		number_paths(tree, profile->stacks.count + (size_t)1);
	else
		g_clear_pointer(&tree, call_tree_destroy);
	return tree;
}

void call_tree_destroy(struct call_tree *tree)
{
	if (!tree)
		return;
	interner_deinit(&tree->keys);
	g_array_unref(tree->terms);
	buffer_deinit(&tree->nodes);
	g_array_unref(tree->path_nodes);
	g_free(tree->stack_paths);
	g_free(tree);
}
