/* What a payload format uses to offer its decoders. To add one, declare it here and list it in decoder.c. */
#pragma once

#include "formats/raw/decoder.h"

extern const struct raw_format tracepoint_format;
extern const struct raw_format ibs_op_format;
extern const struct raw_format ibs_fetch_format;

/* For whatever must live as long as the decoders. */
struct arena *raw_decoders_arena(struct raw_decoders *decoders);

/* `layout` is NULL for a format that has registers, whose columns follow from them. */
const struct raw_decoder *raw_decoders_add(struct raw_decoders *decoders, const struct raw_format *format,
					   const struct layout *layout, const void *private);

/* Gives the decoder to the event, unless an earlier format has claimed it. */
void raw_decoders_assign(struct raw_decoders *decoders, const struct event *event,
			 const struct raw_decoder *decoder);

static inline bool event_has_payloads(const struct event *event, uint32_t type)
{
	return event->type == type && event->sample_type & SAMPLE_RAW;
}

/* Gives one decoder to all the events of a type that have payloads, if there are any. */
void raw_decoders_claim_type(struct raw_decoders *decoders, const struct raw_format *format, uint32_t type,
			     const void *private);
