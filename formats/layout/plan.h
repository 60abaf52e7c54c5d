/*
 * A layout prepared for one set of circumstances, such as one event's sample_type: names are resolved and
 * the fields that cannot occur are gone. All decoding and encoding runs on plans.
 */
#pragma once

#include "formats/layout/layout.h"

/* Rows of one group. A thread map is the longest, and Linux has at most this many threads. */
#define MAX_GROUP_ROWS (1u << 22)

/* Something outside the bytes that conditions and lengths may name. A list of them ends at a NULL name. */
struct variable {
	const char *name;
	uint64_t value;
};

struct plan *plan_create(const struct layout *layout, const struct variable *variables, bool big_endian);
void plan_destroy(struct plan *plan);

typedef struct plan Plan;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_destroy)

/* Whether the field can be present under this plan. */
bool plan_includes(const struct plan *plan, size_t field_index);

/*
 * Fills `cells`, which borrow from the bytes and the arena. It leaves alone the cells that the plan does not
 * include, so they must start absent. Encoding the result gives the same bytes.
 */
bool plan_decode(const struct plan *plan, struct span body, struct span payload, struct arena *arena,
		 struct value *cells, GError **error);

enum encode_flag {
	ENCODE_DEFAULTS = 1 << 0,      /* an absent field that is not essential takes its default */
	ENCODE_FRESH_PADDING = 1 << 1, /* after an edit: padding is zeroed, as it may echo other strings */
};

/*
 * Appends to `body`, and points `payload`, if the layout has one, at its cell's bytes. A value that is out of
 * range, missing or not part of this plan is an error that starts with the field's name.
 */
bool plan_encode(const struct plan *plan, const struct value *cells, unsigned flags, struct buffer *body,
		 struct span *payload, GError **error);
