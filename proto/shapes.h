/* Where perf_data.proto, to agree with quipper, names or shapes something otherwise than the field tables. */
#pragma once

#include "formats/perf/record.h"

enum {
	MAX_EXTRAS = 10
};

/* This runs for every message, so it writes no more than it must. */
static inline void extras_clear(struct value *extras)
{
	for (size_t i = 0; i < MAX_EXTRAS; i++)
		extras[i].present = false;
}

/* What a quirk may know beyond its row. */
struct shape_context {
	struct arena *arena;
	const struct event *event; /* of the record, on writing */
	uint16_t misc;		   /* likewise */
};

/* Fields of a message that are computed from the row: the "extras", of which each hook gets a cell each. */
struct quirk {
	const char *message;
	const char *extras[MAX_EXTRAS];
	void (*derive)(struct row row, struct value *extras, const struct shape_context *context);
	/* The reverse, once the whole message is read. NULL if the extras only repeat something. */
	bool (*settle)(struct row row, const struct value *extras, const struct shape_context *context,
		       GError **error);
};

/* NULL if the message has none. */
const struct quirk *shape_quirk(const char *message);

/* The dotted path to a field of the layout from this message. NULL if the message's quirk carries it. */
const char *shape_field_path(const char *message, const struct layout *layout, size_t cell);
/* The path to a feature from PerfDataProto, or NULL if it has no field to itself. The caller frees it. */
char *shape_feature_path(enum feature_id id);
/* A record's member of PerfEvent, less "_event". The caller frees it. */
char *shape_record_name(const struct record_kind *kind);
