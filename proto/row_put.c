/* Rows to the wire. row_get.c is its mirror. */
#include "proto/row_wire.h"

uint64_t md5_prefix(struct span text)
{
	g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
	uint8_t digest[16];
	gsize size = sizeof(digest);

	g_checksum_update(checksum, text.data, text.size);
	g_checksum_get_digest(checksum, digest, &size);
	return load_uint(digest, 8, true);
}

static void put_array(const struct row_writer *writer, const struct slot *slot, struct span items)
{
	struct buffer *out = writer->out;
	const size_t width = slot->width;
	const bool big_endian = writer->big_endian;

	if (items.size == 0)
		return;

	size_t start = wire_open(out, slot->number);
	uint8_t *to = buffer_reserve(out, items.size / width * WIRE_MAX_VARINT_BYTES);

	for (size_t i = 0; i < items.size; i += width)
		to = wire_store_varint(to, load_uint(items.data + i, width, big_endian));
	out->size = to - out->data;
	wire_close(out, start);
}

static void put_message(const struct row_writer *writer, const struct slot *slot, struct value *cells)
{
	size_t before = writer->out->size;
	size_t start = wire_open(writer->out, slot->number);

	row_put(writer, slot->inner, cells);
	if (slot->kind == SLOT_PART && writer->out->size == start && !slot->keep_empty)
		writer->out->size = before;
	else
		wire_close(writer->out, start);
}

static void put_value(const struct row_writer *writer, const struct slot *slot, const struct value *cell)
{
	struct buffer *out = writer->out;

	switch (slot->kind) {
	case SLOT_DOUBLE:
		wire_append_varint(out, slot->number << 3 | WIRE_FIXED64);
		buffer_append_uint(out, 8, false, cell->number);
		break;
	case SLOT_BYTES:
		wire_put_bytes(out, slot->number, cell->bytes);
		break;
	case SLOT_ORIGINAL:
		if (cell->original.data)
			wire_put_bytes(out, slot->number, cell->original);
		break;
	case SLOT_DIGEST:
		wire_put_varint(out, slot->number, md5_prefix(cell->bytes));
		break;
	case SLOT_ARRAY:
		put_array(writer, slot, cell->bytes);
		break;
	case SLOT_TEXT_ROWS:
		for (size_t i = 0; i < cell->rows.count; i++)
			row_put(writer, slot->inner, &cell->rows.cells[i]);
		break;
	default:
		for (size_t i = 0; i < cell->rows.count; i++)
			put_message(writer, slot, &cell->rows.cells[i * slot->inner->layout->field_count]);
	}
}

static inline void put_slot(const struct row_writer *writer, const struct slot *slot, struct value *cells,
			    const struct value *extras)
{
	const struct value *cell = &(slot->is_extra ? extras : cells)[slot->cell];

	if (slot->kind == SLOT_PART)
		put_message(writer, slot, cells);
	else if (cell->present && slot->kind == SLOT_NUMBER)
		wire_put_varint(writer->out, slot->number, cell->number & slot->mask);
	else if (cell->present)
		put_value(writer, slot, cell);
}

static inline void derive_extras(const struct row_writer *writer, const struct binding *binding,
				 struct value *cells, struct value *extras)
{
	extras_clear(extras);
	if (binding->quirk)
		binding->quirk->derive((struct row){ binding->layout, cells }, extras, &writer->context);
}

void row_put(const struct row_writer *writer, const struct binding *binding, struct value *cells)
{
	struct value extras[MAX_EXTRAS];

	derive_extras(writer, binding, cells, extras);
	for (size_t i = 0; i < binding->slot_count; i++)
		put_slot(writer, &binding->slots[i], cells, extras);
}

void row_put_slots(const struct row_writer *writer, const struct binding *binding, uint64_t slots,
		   struct value *cells)
{
	struct value extras[MAX_EXTRAS];

	derive_extras(writer, binding, cells, extras);
	for (; slots; slots &= slots - 1)
		put_slot(writer, &binding->slots[__builtin_ctzll(slots)], cells, extras);
}
