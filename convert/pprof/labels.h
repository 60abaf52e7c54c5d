/* Gives samples the labels that --labels asks for. */
#pragma once

#include "convert/options.h"
#include "formats/profile/profile.h"

/* What labels are made from. It has no padding. */
struct label_facts {
	int32_t pid; /* -1 if unknown, as are the next two */
	int32_t tid;
	int32_t cpu;
	uint32_t comm; /* string ids */
	uint32_t cgroup;
	enum cpumode mode;
	uint64_t data_src;
};

struct labeller {
	struct profile *profile;
	unsigned wanted; /* enum label */
	struct interner facts;
	GArray *label_sets; /* uint32_t, by facts id - 1 */
	uint32_t recent_id;
	struct buffer labels; /* struct profile_label: a set in the making */
};

void labeller_init(struct labeller *labeller, struct profile *profile, unsigned wanted);
void labeller_deinit(struct labeller *labeller);

/* These give the id of a label set. */
uint32_t labeller_label(struct labeller *labeller, struct label_facts facts);
/* `label_set` with one more label. */
uint32_t labeller_extend(struct labeller *labeller, uint32_t label_set, const char *key, struct span text);
