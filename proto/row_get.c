/* The wire to rows. row_put.c is its mirror. */
#include "formats/layout/plan.h"
#include "formats/util/text.h"
#include "proto/row_wire.h"

/* Two bytes of input make a row, so the memory for a message is bounded: by its size, and by the largest map.
 */
#define MAX_ROW_BYTES_PER_BYTE 256
#define MAX_ROW_BYTES (sizeof(struct value) * 2 * MAX_GROUP_ROWS)

struct row_reader {
	bool big_endian;
	size_t bytes_allowed;
	struct shape_context context;
	GError **error;
};

static bool get_message(struct row_reader *reader, const struct binding *binding, struct span message,
			struct value *cells);

static void *allocate(struct row_reader *reader, size_t size)
{
	if (size > reader->bytes_allowed) {
		g_set_error(reader->error, PERFCONV_ERROR, ERROR_LIMIT, "too many items");
		return NULL;
	}
	reader->bytes_allowed -= size;
	return arena_alloc(reader->context.arena, size);
}

static bool fail_wire_type(const struct row_reader *reader)
{
	return fail_malformed(reader->error, "has the wrong wire type");
}

static bool fail_range(const struct row_reader *reader, uint64_t item)
{
	return fail_malformed(reader->error, "%" PRIu64 " is out of range", item);
}

/* Takes every occurrence in the message, packed or not. */
static bool get_array(struct row_reader *reader, const struct slot *slot, struct span message,
		      struct value *cell)
{
	const size_t width = slot->width;
	const bool big_endian = reader->big_endian;
	const uint64_t most = low_bits_mask(8 * width);
	uint8_t *items = allocate(reader, cell->bytes.size + message.size * width);
	struct wire_field field;

	if (!items)
		return false;

	uint8_t *to = cell->present ? mempcpy(items, cell->bytes.data, cell->bytes.size) : items;

	while (wire_next_numbered(&message, slot->number, &field)) {
		const uint8_t *end = field.bytes.data + field.bytes.size;

		if (field.type == WIRE_VARINT) {
			if (field.value > most)
				return fail_range(reader, field.value);
			store_uint(to, width, big_endian, field.value);
			to += width;
		} else if (field.type != WIRE_DELIMITED) {
			return fail_wire_type(reader);
		}
		for (const uint8_t *next = field.bytes.data; next < end; to += width) {
			uint64_t item;

			next = wire_load_varint(next, end, &item);
			if (!next)
				return fail_malformed(reader->error, "a number is damaged");
			if (item > most)
				return fail_range(reader, item);
			store_uint(to, width, big_endian, item);
		}
	}
	*cell = value_of_bytes((struct span){ items, to - items });
	return true;
}

/* Takes every occurrence in the message. There may be rows already, from an earlier part of the same name. */
static bool get_rows(struct row_reader *reader, const struct slot *slot, struct span message,
		     struct value *group)
{
	size_t stride = slot->inner->layout->field_count;
	size_t count = group->rows.count;
	struct wire_field field;

	for (struct span rest = message; wire_next_numbered(&rest, slot->number, &field);)
		count++;

	struct value *cells = allocate(reader, count * stride * sizeof(*cells));

	if (!cells)
		return false;
	memset(cells, 0, count * stride * sizeof(*cells));
	if (group->present)
		memcpy(cells, group->rows.cells, group->rows.count * stride * sizeof(*cells));
	group->present = true;
	group->rows.cells = cells;
	for (; wire_next_numbered(&message, slot->number, &field); group->rows.count++) {
		struct value *row = cells + group->rows.count * stride;

		if (field.type != WIRE_DELIMITED)
			return fail_wire_type(reader);
		if (slot->kind == SLOT_TEXT_ROWS)
			*row = value_of_bytes(field.bytes);
		else if (!get_message(reader, slot->inner, field.bytes, row))
			return fail_within(reader->error, "item %zu", group->rows.count);
	}
	return true;
}

/* As in perf_to_profile, a name that was removed for privacy becomes its digest in hex. */
static void get_digest(const struct row_reader *reader, uint64_t digest, struct value *text)
{
	uint8_t bytes[8];

	if (text->present)
		return;
	store_uint(bytes, sizeof(bytes), true, digest);
	text->bytes = text_to_hex((struct span){ bytes, sizeof(bytes) }, reader->context.arena);
	text->present = true;
}

static bool get_single(struct row_reader *reader, const struct slot *slot, const struct wire_field *field,
		       struct value *cells)
{
	static const enum wire_type types[] = {
		[SLOT_NUMBER] = WIRE_VARINT,	  [SLOT_DOUBLE] = WIRE_FIXED64, [SLOT_BYTES] = WIRE_DELIMITED,
		[SLOT_ORIGINAL] = WIRE_DELIMITED, [SLOT_DIGEST] = WIRE_VARINT,	[SLOT_PART] = WIRE_DELIMITED,
	};
	struct value *cell = &cells[slot->cell];

	if (field->type != types[slot->kind])
		return fail_wire_type(reader);
	switch (slot->kind) {
	case SLOT_PART:
		return get_message(reader, slot->inner, field->bytes, cells);
	case SLOT_ORIGINAL:
		cell->original = field->bytes;
		return true;
	case SLOT_DIGEST:
		get_digest(reader, field->value, cell);
		return true;
	case SLOT_BYTES:
		cell->bytes = field->bytes;
		break;
	default:
		cell->number = slot->is_signed ? (uint64_t)sign_extend(field->value, 4) : field->value;
	}
	cell->present = true;
	return true;
}

static bool get_message(struct row_reader *reader, const struct binding *binding, struct span message,
			struct value *cells)
{
	const struct quirk *quirk = binding->quirk;
	uint64_t taken[(MAX_SLOTS + 63) / 64] = { 0 }; /* the repeated slots that are done */
	struct value extras[MAX_EXTRAS];
	struct wire_field field;

	extras_clear(extras);
	for (struct span from_here = message; wire_next(&message, &field); from_here = message) {
		const struct slot *slot = binding_find(binding, field.number);
		bool sound = true;

		if (!slot)
			continue;

		size_t index = slot - binding->slots;

		if (slot->kind < SLOT_ARRAY || slot->kind == SLOT_PART) {
			sound = get_single(reader, slot, &field, slot->is_extra ? extras : cells);
		} else if (!(taken[index / 64] & BIT(index % 64))) {
			taken[index / 64] |= BIT(index % 64);
			sound = (slot->kind == SLOT_ARRAY ? get_array : get_rows)(reader, slot, from_here,
										  &cells[slot->cell]);
		}
		if (!sound)
			return fail_within(reader->error, "%s", slot->name);
	}
	return wire_check_end(message, reader->error) &&
	       (!quirk || !quirk->settle ||
		quirk->settle((struct row){ binding->layout, cells }, extras, &reader->context,
			      reader->error));
}

bool row_get(const struct binding *binding, struct span message, bool big_endian, struct arena *arena,
	     struct value *cells, GError **error)
{
	struct row_reader reader = {
		.big_endian = big_endian,
		.bytes_allowed = MIN((message.size + 1) * MAX_ROW_BYTES_PER_BYTE, MAX_ROW_BYTES),
		.context.arena = arena,
		.error = error,
	};

	return get_message(&reader, binding, message, cells);
}
