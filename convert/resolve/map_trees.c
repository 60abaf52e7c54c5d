/*
 * The trees are treaps keyed by start address. Nothing is ever unmapped, so a map reaches up to the next key
 * at most, and one that loses its upper part needs no change.
 */
#include "convert/resolve/map_trees.h"

struct ranked_map {
	struct map map;
	uint32_t priority; /* random, so that no input can unbalance a tree; results never depend on it */
};

struct node {
	uint64_t start; /* the map's, so that a search touches only nodes */
	uint32_t map;
	uint32_t below;
	uint32_t above;
};

struct halves {
	uint32_t below;
	uint32_t above;
};

void map_trees_init(struct map_trees *trees)
{
	*trees = (struct map_trees){
		.maps = g_array_new(false, false, sizeof(struct ranked_map)),
		.nodes = g_array_set_size(g_array_new(false, true, sizeof(struct node)), 1),
	};
}

void map_trees_deinit(struct map_trees *trees)
{
	g_array_unref(trees->maps);
	g_array_unref(trees->nodes);
}

static struct node node_at(const struct map_trees *trees, uint32_t tree)
{
	return g_array_index(trees->nodes, struct node, tree);
}

static const struct ranked_map *map_of(const struct map_trees *trees, struct node node)
{
	return &g_array_index(trees->maps, struct ranked_map, node.map);
}

/* Gives `tree` with its root changed: in place if no other tree can see that node. */
static uint32_t with_root(struct map_trees *trees, uint32_t tree, struct node root)
{
	if (tree < trees->first_unshared_node)
		return g_array_append_val(trees->nodes, root)->len - 1;
	g_array_index(trees->nodes, struct node, tree) = root;
	return tree;
}

static uint32_t tree_of_one(struct map_trees *trees, struct map map)
{
	struct ranked_map ranked = { map, g_random_int() };

	return with_root(
		trees, 0,
		(struct node){ .start = map.start, .map = g_array_append_val(trees->maps, ranked)->len - 1 });
}

/* A map that starts at `address` goes above. */
static struct halves split(struct map_trees *trees, uint32_t tree, uint64_t address)
{
	if (!tree)
		return (struct halves){ 0 };

	struct node root = node_at(trees, tree);
	bool root_is_below = root.start < address;
	struct halves halves = split(trees, root_is_below ? root.above : root.below, address);

	if (root_is_below) {
		root.above = halves.below;
		halves.below = halves.above ? with_root(trees, tree, root) : tree;
	} else {
		root.below = halves.above;
		halves.above = halves.below ? with_root(trees, tree, root) : tree;
	}
	return halves;
}

static uint32_t join(struct map_trees *trees, uint32_t below, uint32_t above)
{
	if (!below || !above)
		return below ?: above;

	struct node lower = node_at(trees, below);
	struct node upper = node_at(trees, above);

	if (map_of(trees, lower)->priority > map_of(trees, upper)->priority) {
		lower.above = join(trees, lower.above, above);
		return with_root(trees, below, lower);
	}
	upper.below = join(trees, below, upper.below);
	return with_root(trees, above, upper);
}

uint32_t map_trees_add(struct map_trees *trees, uint32_t tree, struct map map)
{
	struct map rest = map_trees_find(trees, tree, map.end);

	trees->first_unshared_node = trees->nodes->len;

	struct halves halves = split(trees, tree, map.start);

	halves.above = split(trees, halves.above, map.end).above;
	if (rest.binary && rest.start < map.end) {
		rest.start = map.end;
		halves.above = join(trees, tree_of_one(trees, rest), halves.above);
	}
	halves.below = join(trees, halves.below, tree_of_one(trees, map));
	return join(trees, halves.below, halves.above);
}

struct map map_trees_find(const struct map_trees *trees, uint32_t tree, uint64_t address)
{
	uint32_t nearest = 0;
	uint64_t next_start = UINT64_MAX;

	while (tree) {
		struct node node = node_at(trees, tree);

		if (node.start <= address) {
			nearest = tree;
			tree = node.above;
		} else {
			next_start = node.start;
			tree = node.below;
		}
	}

	struct map found = nearest ? map_of(trees, node_at(trees, nearest))->map : (struct map){ 0 };

	if (address >= found.end)
		return (struct map){ .start = found.end, .end = next_start };
	found.end = MIN(found.end, next_start);
	return found;
}
