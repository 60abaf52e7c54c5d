/*
 * Address spaces as persistent search trees. Adding a map gives a new tree that shares all but one path with
 * the old one, so every past state stays at hand and a fork copies nothing.
 */
#pragma once

#include "formats/util/bytes.h"

struct map {
	uint64_t start;
	uint64_t end;
	uint64_t to_offset;    /* added to an address, gives its offset in the binary */
	struct binary *binary; /* NULL for a hole */
};

/* A tree is known by its number. 0 is the empty one. */
struct map_trees {
	GArray *maps;
	GArray *nodes;
	uint32_t first_unshared_node;
};

void map_trees_init(struct map_trees *trees);
void map_trees_deinit(struct map_trees *trees);

/* The new map wins wherever it overlaps older ones. */
uint32_t map_trees_add(struct map_trees *trees, uint32_t tree, struct map map);
/* The part of a map that holds `address` and that no newer map has won; else a hole around the address. */
struct map map_trees_find(const struct map_trees *trees, uint32_t tree, uint64_t address);
