/* Reads a whole pprof profile into the interned model, and checks it as pprof does. */
#pragma once

#include "formats/profile/profile.h"
#include "formats/util/input_file.h"

/* String ids. */
struct pprof_value_type {
	uint32_t type;
	uint32_t unit;
};

struct pprof_sample {
	uint32_t stack;
	uint32_t label_set;
};

struct pprof {
	struct profile *profile; /* its first mapping is the main binary */
	GArray *types;		 /* struct pprof_value_type */
	GArray *samples;	 /* struct pprof_sample */
	struct buffer values;	 /* int64_t: one for each type, sample after sample */
	GPtrArray *header;	 /* the other fields as KEY=VALUE */
	uint32_t drop_frames;	 /* string ids */
	uint32_t keep_frames;
};

struct pprof *pprof_parse(struct input_file *file, GError **error);
void pprof_destroy(struct pprof *pprof);

typedef struct pprof Pprof;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pprof, pprof_destroy)

static inline int64_t pprof_value(const struct pprof *pprof, size_t sample, size_t type)
{
	return ((const int64_t *)pprof->values.data)[sample * pprof->types->len + type];
}
