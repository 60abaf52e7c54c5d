#include "proto/message.h"

/* Unpacking takes up to some fifty times the size of the input. A sound message needs far less than this. */
#define MAX_UNPACKED_BYTES (UINT64_C(512) << 20)

void message_append(struct buffer *out, const ProtobufCMessage *message)
{
	protobuf_c_message_pack(message, buffer_extend(out, protobuf_c_message_get_packed_size(message)));
}

void message_put(struct buffer *out, uint32_t number, const ProtobufCMessage *message)
{
	size_t start = wire_open(out, number);

	message_append(out, message);
	wire_close(out, start);
}

struct allowance {
	struct arena *arena;
	uint64_t asked_bytes;
};

static void *allocate(void *data, size_t size)
{
	struct allowance *allowance = data;

	allowance->asked_bytes += size;
	return allowance->asked_bytes <= MAX_UNPACKED_BYTES ? arena_alloc(allowance->arena, size) : NULL;
}

static void leave_to_arena(void *data G_GNUC_UNUSED, void *pointer G_GNUC_UNUSED)
{
}

void *message_get(const ProtobufCMessageDescriptor *type, const struct wire_field *field, struct arena *arena,
		  GError **error)
{
	struct allowance allowance = { arena, 0 };
	ProtobufCAllocator allocator = { allocate, leave_to_arena, &allowance };
	void *message =
		field->type == WIRE_DELIMITED
			? protobuf_c_message_unpack(type, &allocator, field->bytes.size, field->bytes.data)
			: NULL;

	if (allowance.asked_bytes > MAX_UNPACKED_BYTES)
		g_set_error(error, PERFCONV_ERROR, ERROR_LIMIT, "a %s needs over 512 MiB", type->short_name);
	else if (!message)
		g_set_error(error, PERFCONV_ERROR, ERROR_MALFORMED, "a %s is damaged", type->short_name);
	return message;
}
