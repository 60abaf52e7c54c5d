/* Turns PerfEvent messages into records. */
#pragma once

#include "formats/perf/codec.h"
#include "proto/binding.h"

struct event_parser {
	const struct recording *recording;
	bool own; /* the file is ours: no field that a record needs may be missing from a sample */
	struct codec *codec;
	struct record_bindings bindings;
	struct arena scratch;
};

void event_parser_init(struct event_parser *parser, const struct recording *recording, bool own);
void event_parser_deinit(struct event_parser *parser);

/* Sets the record's type and misc, which is cheap. */
bool event_parse_header(struct span message, struct record *record, GError **error);
/* Whether the message can only be a header: quipper once wrote those for types that it has no fields for. */
bool event_is_hollow(struct event_parser *parser, uint32_t type);
/* Sets the rest but its seq. The record borrows from the message, and is valid until the next call. */
bool event_parse(struct event_parser *parser, struct span message, struct record *record, GError **error);
