/* Build ids as hex text. Their two stored forms keep the size beside a fixed array. */
#include "formats/perf/tables.h"
#include "formats/util/text.h"

enum {
	MMAP_ID_OFFSET = 4,
	ENTRY_SIZE_OFFSET = BUILD_ID_MAX_BYTES,
};

static struct span id_to_hex(const uint8_t *id, size_t size, struct arena *arena)
{
	return text_to_hex((struct span){ id, MIN(size, BUILD_ID_MAX_BYTES) }, arena);
}

static bool id_from_hex(struct span hex, uint8_t *id, uint8_t *size, GError **error)
{
	auto_arena arena = { 0 };
	struct span bytes;

	if (!text_from_hex(hex, &arena, &bytes, error))
		return false;
	if (bytes.size > BUILD_ID_MAX_BYTES)
		return fail_malformed(error, "has %zu bytes, and perf.data holds at most 20", bytes.size);
	memcpy(id, bytes.data, bytes.size);
	*size = bytes.size;
	return true;
}

static struct span decode_mmap_id(struct span stored, uint64_t unused G_GNUC_UNUSED, struct arena *arena)
{
	return id_to_hex(stored.data + MMAP_ID_OFFSET, stored.data[0], arena);
}

static bool encode_mmap_id(struct span hex, uint64_t unused G_GNUC_UNUSED, uint8_t *stored, GError **error)
{
	return id_from_hex(hex, stored + MMAP_ID_OFFSET, stored, error);
}

static struct span decode_entry_id(struct span stored, uint64_t misc, struct arena *arena)
{
	return id_to_hex(stored.data,
			 misc & MISC_BUILD_ID_SIZE ? stored.data[ENTRY_SIZE_OFFSET] : BUILD_ID_MAX_BYTES,
			 arena);
}

static bool encode_entry_id(struct span hex, uint64_t misc, uint8_t *stored, GError **error)
{
	uint8_t unrecorded_size;

	return id_from_hex(hex, stored,
			   misc & MISC_BUILD_ID_SIZE ? stored + ENTRY_SIZE_OFFSET : &unrecorded_size, error);
}

const struct text_form mmap_build_id_form = { decode_mmap_id, encode_mmap_id };
const struct text_form entry_build_id_form = { decode_entry_id, encode_entry_id };
