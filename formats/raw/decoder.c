/* The table of payload formats, and the decoders that they offer for one recording. */
#include "formats/raw/format.h"
#include "formats/raw/registers.h"

const struct raw_format *const raw_formats[] = {
	&tracepoint_format, &profileme_format, &ibs_op_format, &ibs_fetch_format, NULL,
};

struct raw_decoders {
	const struct recording *recording;
	struct arena arena;
	GPtrArray *all;
	const struct raw_decoder **by_event;
};

struct raw_decoders *raw_decoders_create(const struct recording *recording, struct diagnostics *diagnostics)
{
	struct raw_decoders *decoders = g_new0(struct raw_decoders, 1);

	decoders->recording = recording;
	decoders->all = g_ptr_array_new();
	decoders->by_event = g_new0(const struct raw_decoder *, recording->events->len);
	for (const struct raw_format *const *format = raw_formats; *format; format++)
		(*format)->attach(decoders, recording, diagnostics);
	return decoders;
}

void raw_decoders_destroy(struct raw_decoders *decoders)
{
	if (!decoders)
		return;
	arena_deinit(&decoders->arena);
	g_ptr_array_unref(decoders->all);
	g_free(decoders->by_event);
	g_free(decoders);
}

struct arena *raw_decoders_arena(struct raw_decoders *decoders)
{
	return &decoders->arena;
}

const struct raw_decoder *raw_decoders_add(struct raw_decoders *decoders, const struct raw_format *format,
					   const struct layout *layout, const void *private)
{
	struct raw_decoder *decoder = arena_alloc(&decoders->arena, sizeof(*decoder));

	*decoder = (struct raw_decoder){
		.format = format,
		.layout = layout ? layout : register_set_layout(format->registers, &decoders->arena),
		.index = decoders->all->len,
		.private = private,
	};
	g_ptr_array_add(decoders->all, decoder);
	return decoder;
}

void raw_decoders_assign(struct raw_decoders *decoders, const struct event *event,
			 const struct raw_decoder *decoder)
{
	if (!decoders->by_event[event->index])
		decoders->by_event[event->index] = decoder;
}

void raw_decoders_claim_type(struct raw_decoders *decoders, const struct raw_format *format, uint32_t type,
			     const void *private)
{
	const struct raw_decoder *decoder = NULL;

	for (size_t i = 0; i < decoders->all->len; i++)
		if (raw_decoders_at(decoders, i)->format == format)
			decoder = raw_decoders_at(decoders, i);
	for (size_t i = 0; i < decoders->recording->events->len; i++) {
		const struct event *event = recording_event(decoders->recording, i);

		if (!event_has_payloads(event, type))
			continue;
		if (!decoder)
			decoder = raw_decoders_add(decoders, format, NULL, private);
		raw_decoders_assign(decoders, event, decoder);
	}
}

size_t raw_decoders_count(const struct raw_decoders *decoders)
{
	return decoders->all->len;
}

const struct raw_decoder *raw_decoders_at(const struct raw_decoders *decoders, size_t index)
{
	return g_ptr_array_index(decoders->all, index);
}

const struct raw_decoder *raw_decoder_of(const struct raw_decoders *decoders, const struct event *event)
{
	return decoders->by_event[event->index];
}

bool raw_decode(const struct raw_decoder *decoder, struct span payload, struct value *cells,
		struct arena *arena)
{
	if (decoder->format->registers)
		return register_set_decode(decoder->format->registers, decoder->private, payload, cells);
	return decoder->format->decode(decoder, payload, cells, arena);
}

void raw_report_declined(const struct raw_decoder *decoder, uint64_t count, struct diagnostics *diagnostics)
{
	diagnostics_add(diagnostics, "payloads_not_decoded", count,
			"payloads that are too short for %s, or not marked valid, were not decoded",
			decoder->layout->name);
}
