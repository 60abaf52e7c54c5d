/* Reads a plain section in chunks, and inflates a compressed one as far as it is needed. */
#include "formats/symbols/section.h"

#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "formats/util/input_file.h"

enum {
	CHUNK_BYTES = 16 << 10,
	INFLATE_STEP_BYTES = 64 << 10,
	MAX_INFLATION = 1024, /* zlib's limit; real debugging information inflates less than tenfold */
};

struct section {
	struct section_extent extent;
	const uint8_t *data;
	uint8_t *storage;     /* Its pages cost nothing until they are filled. */
	uint64_t ready_bytes; /* from the start */
	bool *chunk_is_ready; /* of a plain section */
	uint64_t consumed_bytes;
	z_stream zlib;
	ZSTD_DStream *zstd;
	bool is_broken;
};

struct section *section_create(const struct section_extent *extent)
{
	if (!extent->size_bytes || extent->size_bytes / MAX_INFLATION > extent->stored_bytes ||
	    extent->size_bytes > SIZE_MAX)
		return NULL;

	struct section *section = g_new0(struct section, 1);

	section->extent = *extent;
	section->data = section->storage = g_malloc(extent->size_bytes);
	if (extent->compression == SECTION_PLAIN) {
		section->chunk_is_ready = g_new0(bool, extent->size_bytes / CHUNK_BYTES + 1);
	} else if (extent->compression == SECTION_ZLIB) {
		/* The checksum comes at the end, after the bytes have been used. */
		section->is_broken =
			inflateInit(&section->zlib) != Z_OK || inflateValidate(&section->zlib, false) != Z_OK;
	} else {
		section->zstd = ZSTD_createDStream();
		section->is_broken = !section->zstd;
	}
	return section;
}

struct section *section_over(struct span bytes)
{
	struct section *section = g_new0(struct section, 1);

	section->data = bytes.data;
	section->ready_bytes = section->extent.size_bytes = bytes.size;
	return section;
}

void section_destroy(struct section *section)
{
	if (!section)
		return;
	inflateEnd(&section->zlib);
	ZSTD_freeDStream(section->zstd);
	g_free(section->chunk_is_ready);
	g_free(section->storage);
	g_free(section);
}

uint64_t section_size(const struct section *section)
{
	return section ? section->extent.size_bytes : 0;
}

static bool read_stored(const struct section *section, uint64_t offset, uint8_t *to, size_t size)
{
	return read_exactly(section->extent.fd, section->extent.file_offset + offset, to, size, NULL);
}

static bool read_chunks(struct section *section, uint64_t offset, uint64_t end)
{
	for (uint64_t first = offset / CHUNK_BYTES; first * CHUNK_BYTES < end; first++) {
		uint64_t start = first * CHUNK_BYTES;
		uint64_t after = first;

		while (after * CHUNK_BYTES < end && !section->chunk_is_ready[after])
			after++;
		if (!read_stored(section, start, section->storage + start,
				 MIN(after * CHUNK_BYTES, section->extent.size_bytes) - start))
			return false;
		while (first < after)
			section->chunk_is_ready[first++] = true;
	}
	return true;
}

/* Returns false if it made no progress. */
static bool inflate_step(struct section *section)
{
	uint8_t stored[INFLATE_STEP_BYTES];
	ZSTD_inBuffer in = { stored,
			     MIN(sizeof(stored), section->extent.stored_bytes - section->consumed_bytes), 0 };
	ZSTD_outBuffer out = { section->storage + section->ready_bytes,
			       MIN(section->extent.size_bytes - section->ready_bytes, UINT_MAX), 0 };

	if (!read_stored(section, section->consumed_bytes, stored, in.size))
		return false;
	if (section->zstd) {
		if (ZSTD_isError(ZSTD_decompressStream(section->zstd, &out, &in)))
			return false;
	} else {
		z_stream *zlib = &section->zlib;

		zlib->next_in = stored;
		zlib->avail_in = in.size;
		zlib->next_out = out.dst;
		zlib->avail_out = out.size;
		if (inflate(zlib, Z_NO_FLUSH) < Z_OK)
			return false;
		in.pos = in.size - zlib->avail_in;
		out.pos = out.size - zlib->avail_out;
	}
	section->consumed_bytes += in.pos;
	section->ready_bytes += out.pos;
	return in.pos || out.pos;
}

static bool make_ready(struct section *section, uint64_t offset, uint64_t end)
{
	if (section->chunk_is_ready)
		return read_chunks(section, offset, end);
	while (section->ready_bytes < end && !section->is_broken)
		section->is_broken = !inflate_step(section);
	return section->ready_bytes >= end;
}

struct span section_view(struct section *section, uint64_t offset, uint64_t size)
{
	if (offset >= section_size(section))
		return (struct span){ 0 };
	size = MIN(size, section->extent.size_bytes - offset);
	if (!make_ready(section, offset, offset + size))
		return (struct span){ 0 };
	return (struct span){ section->data + offset, size };
}

const char *section_string(struct section *section, uint64_t offset)
{
	for (uint64_t size = 256;; size *= 4) {
		struct span bytes = section_view(section, offset, size);

		if (span_until_nul(bytes).size < bytes.size)
			return (const char *)bytes.data;
		if (bytes.size < size)
			return NULL;
	}
}
