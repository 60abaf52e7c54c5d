/* The header's feature sections: their field tables, and decoding and encoding by them. */
#pragma once

#include "formats/layout/plan.h"
#include "formats/perf/recording.h"

struct feature_kind {
	const char *name; /* perf's */
	const struct layout *layout;
};

/* NULL for a feature that we do not know. */
const struct feature_kind *feature_kind_of(enum feature_id id);

/*
 * Decodes a feature into a row that borrows from the recording and the arena. False if the feature is missing
 * or unknown or its body does not parse; with a NULL `error`, that makes it a handy test.
 */
bool feature_decode(const struct recording *recording, enum feature_id id, struct arena *arena,
		    struct row *row, GError **error);
/* Sets the feature from a row of its layout; `flags` are plan_encode's. Set NRCPUS before CPU_TOPOLOGY. */
bool feature_encode(struct recording *recording, enum feature_id id, struct row row, unsigned flags,
		    GError **error);

/* The text of a feature that is one string, such as HOSTNAME, or NULL. The caller frees it. */
char *feature_dup_text(const struct recording *recording, enum feature_id id);

/* What to add to a recorded time to get one since 1970, or 0 if the recording does not say. */
int64_t feature_wall_clock_offset(const struct recording *recording);

/* The kinds of section in FEATURE_FILE_LAYOUT. */
enum section_kind {
	SECTION_GAP,
	SECTION_IDS,
	SECTION_ATTRS,
	SECTION_EVENT_TYPES,
	SECTION_DATA,
	SECTION_FEATURE_TABLE,
	SECTION_FEATURE,
};
