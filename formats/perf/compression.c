#include "formats/perf/compression.h"

#include <zstd.h>

#include "formats/perf/features.h"

enum {
	UNPACK_STEP_BYTES = 128 << 10,
	/* Even if nothing compresses, this much input fits one record. */
	PACK_STEP_BYTES = 64000,
	COMPRESSION_ZSTD = 1,
	DEFAULT_LEVEL = 1,
	DEFAULT_MMAP_LEN = 528384,
	MIN_MMAP_LEN = 4096,
};

struct unpacker {
	bool big_endian;
	ZSTD_DStream *stream;
	ZSTD_inBuffer input;
	bool drained; /* zstd has nothing more to give for the input so far */
	struct buffer output;
	size_t consumed;
	uint64_t budget_bytes;
};

struct unpacker *unpacker_create(bool big_endian)
{
	struct unpacker *unpacker = g_new(struct unpacker, 1);

	*unpacker = (struct unpacker){ .big_endian = big_endian,
				       .stream = ZSTD_createDStream(),
				       .drained = true,
				       .budget_bytes = UNPACK_FREE_BYTES };
	buffer_reserve(&unpacker->output, 0);
	return unpacker;
}

void unpacker_destroy(struct unpacker *unpacker)
{
	if (!unpacker)
		return;
	ZSTD_freeDStream(unpacker->stream);
	buffer_deinit(&unpacker->output);
	g_free(unpacker);
}

bool unpacker_feed(struct unpacker *unpacker, const struct record *compressed, GError **error)
{
	struct cursor cursor = cursor_over(compressed->body, unpacker->big_endian);
	uint64_t size = cursor.left;
	struct span data;

	if ((compressed->type == RECORD_COMPRESSED2 && !cursor_uint(&cursor, 8, &size, error)) ||
	    !cursor_take(&cursor, size, &data, error))
		return fail_within(error, "compressed data");
	unpacker->input = (ZSTD_inBuffer){ data.data, data.size, 0 };
	unpacker->drained = false;
	unpacker->budget_bytes += data.size * UNPACK_MAX_RATIO;
	return true;
}

static bool unpack_more(struct unpacker *unpacker, GError **error)
{
	struct buffer *buffer = &unpacker->output;

	buffer->size -= unpacker->consumed;
	memmove(buffer->data, buffer->data + unpacker->consumed, buffer->size);
	unpacker->consumed = 0;

	ZSTD_outBuffer output = { buffer_reserve(buffer, UNPACK_STEP_BYTES), UNPACK_STEP_BYTES, 0 };
	size_t result = ZSTD_decompressStream(unpacker->stream, &output, &unpacker->input);

	if (ZSTD_isError(result))
		return fail_malformed(error, "compressed data: %s", ZSTD_getErrorName(result));
	if (output.pos > unpacker->budget_bytes)
		return fail(error, ERROR_LIMIT,
			    "compressed data grows more than %d-fold, which is past the limit",
			    UNPACK_MAX_RATIO);
	unpacker->budget_bytes -= output.pos;
	unpacker->drained = unpacker->input.pos == unpacker->input.size && output.pos < output.size;
	buffer->size += output.pos;
	return true;
}

bool unpacker_next(struct unpacker *unpacker, struct record *record, GError **error)
{
	for (;;) {
		struct span waiting = { unpacker->output.data + unpacker->consumed,
					unpacker_leftover(unpacker) };

		if (waiting.size >= RECORD_HEADER_BYTES) {
			struct frame frame = frame_read(waiting, unpacker->big_endian);

			if (frame.size < RECORD_HEADER_BYTES || frame.type == RECORD_COMPRESSED ||
			    frame.type == RECORD_COMPRESSED2)
				return fail_malformed(error,
						      "compressed data holds a record of type %u and size %u",
						      frame.type, frame.size);
			if (frame.total_bytes <= waiting.size) {
				frame_to_record(&frame, waiting.data, record);
				unpacker->consumed += frame.total_bytes;
				return true;
			}
		}
		if (unpacker->drained || !unpack_more(unpacker, error))
			return false;
	}
}

size_t unpacker_leftover(const struct unpacker *unpacker)
{
	return unpacker->output.size - unpacker->consumed;
}

struct packer {
	uint32_t type;
	bool big_endian;
	size_t step_bytes;
	ZSTD_CStream *stream;
	struct buffer waiting;
	struct buffer body;
};

void compression_ensure_feature(struct recording *recording)
{
	auto_arena arena = { 0 };
	struct row row;

	if (feature_decode(recording, FEATURE_COMPRESSED, &arena, &row, NULL) &&
	    row_number(row, "type") == COMPRESSION_ZSTD && row_number(row, "mmap_len") >= MIN_MMAP_LEN)
		return;
	row = row_create(feature_kind_of(FEATURE_COMPRESSED)->layout, &arena);
	row_set_number(row, "type", COMPRESSION_ZSTD);
	row_set_number(row, "level", DEFAULT_LEVEL);
	row_set_number(row, "mmap_len", DEFAULT_MMAP_LEN);
	feature_encode(recording, FEATURE_COMPRESSED, row, ENCODE_DEFAULTS, NULL);
}

struct packer *packer_create(const struct recording *recording)
{
	struct packer *packer = g_new(struct packer, 1);
	auto_arena arena = { 0 };
	struct row feature;

	feature_decode(recording, FEATURE_COMPRESSED, &arena, &feature, NULL);
	*packer = (struct packer){
		.type = recording->compression,
		.big_endian = recording->big_endian,
		/* perf unpacks each record into a buffer of mmap_len bytes. */
		.step_bytes = MIN(row_number(feature, "mmap_len"), PACK_STEP_BYTES),
		.stream = ZSTD_createCStream(),
	};
	ZSTD_CCtx_setParameter(packer->stream, ZSTD_c_compressionLevel, (int)row_number(feature, "level"));
	return packer;
}

void packer_destroy(struct packer *packer)
{
	if (!packer)
		return;
	ZSTD_freeCStream(packer->stream);
	buffer_deinit(&packer->waiting);
	buffer_deinit(&packer->body);
	g_free(packer);
}

static bool pack(struct packer *packer, struct span bytes, struct buffer *out, GError **error)
{
	size_t prefix_bytes = packer->type == RECORD_COMPRESSED2 ? 8 : 0;
	uint8_t *body = buffer_reserve(&packer->body, RECORD_MAX_BODY_BYTES);
	ZSTD_outBuffer output = { body + prefix_bytes, RECORD_MAX_BODY_BYTES - 16, 0 };
	size_t result = ZSTD_compressStream2(packer->stream, &output,
					     &(ZSTD_inBuffer){ bytes.data, bytes.size, 0 }, ZSTD_e_flush);
	size_t size = prefix_bytes + output.pos;

	if (result != 0)
		return fail(error, ERROR_IO, "cannot compress: %s", ZSTD_getErrorName(result));
	if (prefix_bytes) {
		store_uint(body, 8, packer->big_endian, output.pos);
		memset(body + size, 0, -size & 7);
		size = ROUND_UP(size, 8);
	}
	frame_append(out, &(struct record){ .type = packer->type, .body = { body, size } },
		     packer->big_endian);
	return true;
}

bool packer_flush(struct packer *packer, struct buffer *out, GError **error)
{
	struct span waiting = buffer_span(&packer->waiting);

	packer->waiting.size = 0;
	for (size_t done = 0; done < waiting.size; done += packer->step_bytes)
		if (!pack(packer,
			  (struct span){ waiting.data + done, MIN(waiting.size - done, packer->step_bytes) },
			  out, error))
			return false;
	return true;
}

bool packer_add(struct packer *packer, const struct record *record, struct buffer *out, GError **error)
{
	if (packer->waiting.size + RECORD_HEADER_BYTES + record->body.size > packer->step_bytes &&
	    !packer_flush(packer, out, error))
		return false;
	frame_append(&packer->waiting, record, packer->big_endian);
	return true;
}
