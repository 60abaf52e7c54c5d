/*
 * Which field of a protobuf message holds each field of a layout. They are matched by name through the
 * message's descriptor, with the exceptions in shapes.c. A field with no place is our bug, and aborts.
 */
#pragma once

#include <protobuf-c/protobuf-c.h>

#include "formats/layout/plan.h"
#include "proto/perf_fields.h"
#include "proto/shapes.h"

enum slot_kind {
	SLOT_NUMBER,
	SLOT_DOUBLE,
	SLOT_BYTES,
	SLOT_ORIGINAL, /* of text */
	SLOT_DIGEST,   /* of text */
	SLOT_ARRAY,
	SLOT_ROWS,
	SLOT_TEXT_ROWS, /* rows of one text each, as a repeated string */
	SLOT_PART,	/* a message that holds more fields of the same row */
};

/* One field of a message. */
struct slot {
	enum slot_kind kind;
	uint32_t number;
	uint16_t cell;
	bool is_extra;	/* the cell is one of the quirk's, not of the row */
	bool is_signed; /* of 32 bits */
	bool keep_empty;
	uint8_t width; /* of an array's items */
	uint64_t mask; /* the bits that the protobuf type holds */
	const char *name;
	struct binding *inner;
};

enum {
	MAX_SLOTS = 96,
	MAX_FIELD_NUMBERS = 64, /* of quipper's in one message, and as many of ours */
};

struct binding {
	const struct layout *layout;
	const ProtobufCMessageDescriptor *message;
	const struct quirk *quirk;
	size_t slot_count;
	struct slot slots[MAX_SLOTS];
	uint8_t slot_ids[2][MAX_FIELD_NUMBERS]; /* index + 1 */
};

/* Binds a row to a message of this type. */
struct binding *binding_create(const struct layout *layout, const ProtobufCMessageDescriptor *message);
/* Binds an attr to a PerfFileAttr. */
struct binding *binding_create_for_attr(void);
/* Binds all of a known feature but its tail to a PerfDataProto. */
struct binding *binding_create_for_feature(enum feature_id id);
void binding_destroy(struct binding *binding);

typedef struct binding Binding;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Binding, binding_destroy)

/* A mask of the slots, of which there must be at most 64, for the cells of this plan and one other. */
uint64_t binding_slots_in_plan(const struct binding *binding, const struct plan *plan, size_t other_cell);

/* NULL for a field that holds nothing of the row. */
static inline const struct slot *binding_find(const struct binding *binding, uint32_t number)
{
	bool own = number >= FIRST_OWN_FIELD;
	uint32_t index = number - own * FIRST_OWN_FIELD;
	uint8_t id = index < MAX_FIELD_NUMBERS ? binding->slot_ids[own][index] : 0;

	return id ? &binding->slots[id - 1] : NULL;
}

/* The member of PerfEvent for a type of record. */
struct record_binding {
	uint32_t number;
	struct binding *binding;
};

/* Zero-initialise it; each type is bound on first use. */
struct record_bindings {
	struct record_binding by_type[RECORD_TYPE_LIMIT];
};

void record_bindings_deinit(struct record_bindings *bindings);
const struct record_binding *record_bindings_get(struct record_bindings *bindings,
						 const struct record_kind *kind);
