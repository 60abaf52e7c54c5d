/* EVENT_DESC repeats every attr and id list beside the event's name. The recording holds each fact once. */
#pragma once

#include "formats/perf/recording.h"

/* If the feature matches the events one for one, moves its content into them and marks it derived. */
void event_desc_absorb(struct recording *recording);
/* Makes the recording write an EVENT_DESC from its events, in place of any other. */
void event_desc_derive(struct recording *recording);

/* Appends a feature's body as perf.data holds it, which for a derived EVENT_DESC means building it. */
bool feature_append_body(const struct recording *recording, enum feature_id id, struct buffer *out,
			 GError **error);

/* Appends the event's ids as u64s in the recording's byte order. */
void event_append_ids(const struct recording *recording, const struct event *event, struct buffer *out);
