/* Small messages through protobuf-c's structs. */
#pragma once

#include <protobuf-c/protobuf-c.h>

#include "formats/util/arena.h"
#include "formats/util/wire.h"

/* Appends the message's fields, without a tag or a length of its own. */
void message_append(struct buffer *out, const ProtobufCMessage *message);
void message_put(struct buffer *out, uint32_t number, const ProtobufCMessage *message);

/* Unpacks a field into a struct that lives in the arena. */
void *message_get(const ProtobufCMessageDescriptor *type, const struct wire_field *field, struct arena *arena,
		  GError **error);

static inline ProtobufCBinaryData binary_of_span(struct span bytes)
{
	return (ProtobufCBinaryData){ bytes.size, (uint8_t *)bytes.data };
}

static inline struct span span_of_binary(ProtobufCBinaryData bytes)
{
	return (struct span){ bytes.data, bytes.len };
}
