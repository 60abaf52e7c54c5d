/*
 * Merges the stacks into a tree of functions, and numbers its paths depth first. The paths that pass through
 * a node then form one range, so a function's total is a few differences of running sums, whatever the
 * samples' weights become. See views/totals.sql.
 */
#pragma once

#include "formats/profile/profile.h"

/* Ids in the profile: the first function with that name and the first mapping with that path, or 0. */
struct call_site {
	uint32_t function;
	uint32_t dso;
};

/* What is totalled: a function in a binary, or a call. The ends of a call have a binary only if unnamed. */
struct call_key {
	struct call_site callee;
	struct call_site caller;
	uint32_t is_call;
};

/* A term of a key's total is path << TERM_KIND_BITS | kind. */
enum term_kind {
	TERM_RANGE_AFTER = 0, /* less the paths up to this one */
	TERM_SELF = 1,	      /* this path ends in the function */
	TERM_SINGLE = 2,      /* plus this path; may be combined with TERM_SELF */
	TERM_RANGE_LAST = 4,  /* plus the paths up to this one */
	TERM_KIND_BITS = 3,
};

struct call_node {
	uint32_t parent; /* 0 is the root, which has no function */
	uint32_t function;
	union {
		/* The keys that count here: each is 0 if it has already counted nearer the root. */
		struct {
			uint32_t counted_function;
			uint32_t counted_call;
		};
		/* Only while the tree is built. There are millions of nodes. */
		struct {
			uint32_t first_child;
			uint32_t next_sibling;
		};
	};
};

struct call_tree {
	struct interner keys; /* struct call_key */
	GArray *terms;	      /* struct buffer of uint32_t, by key id */
	struct buffer nodes;  /* struct call_node */
	GArray *path_nodes;   /* uint32_t, by path; paths count from 1 */
	/* By stack id. Stack 0, of a sample without one, is a single unknown frame and has path 1. */
	uint32_t *stack_paths;
};

/* Only reads the profile, whose locations must have their names. */
struct call_tree *call_tree_create(const struct profile *profile, GError **error);
void call_tree_destroy(struct call_tree *tree);

static inline struct call_node *call_tree_node(const struct call_tree *tree, uint32_t id)
{
	return (struct call_node *)tree->nodes.data + id;
}

static inline const struct call_key *call_tree_key(const struct call_tree *tree, uint32_t id)
{
	return (const struct call_key *)interner_key(&tree->keys, id).data;
}
