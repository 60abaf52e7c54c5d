/* Each block is deflated alone and ends on a byte boundary, so the blocks can simply follow one another. */
#include "formats/util/gzip.h"

#include <zlib.h>

#include "formats/util/cores.h"

enum {
	BLOCKS_PER_THREAD = 4,
	SYNC_MARKER_BYTES = 16, /* more than the empty block that a flush adds to deflateBound() */
};

struct block {
	struct buffer plain;
	struct buffer packed;
	uint32_t crc;
	bool is_last;
	bool failed;
	GAsyncQueue *done; /* gets the block when it is packed */
};

static void block_destroy(void *data)
{
	struct block *block = data;

	buffer_deinit(&block->plain);
	buffer_deinit(&block->packed);
	g_async_queue_unref(block->done);
	g_free(block);
}

static bool deflate_block(struct block *block)
{
	z_stream stream = { .next_in = block->plain.data, .avail_in = block->plain.size };

	if (block->plain.size > INT_MAX ||
	    deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK)
		return false;
	stream.avail_out = deflateBound(&stream, block->plain.size) + SYNC_MARKER_BYTES;
	stream.next_out = buffer_reserve(&block->packed, stream.avail_out);

	int status = deflate(&stream, block->is_last ? Z_FINISH : Z_SYNC_FLUSH);

	block->packed.size = stream.total_out;
	deflateEnd(&stream);
	return status == (block->is_last ? Z_STREAM_END : Z_OK) && stream.avail_out > 0;
}

static void pack(struct block *block)
{
	g_autoptr(GAsyncQueue) done = g_async_queue_ref(block->done); /* The block may go at once. */

	block->crc = crc32_z(0, block->plain.data, block->plain.size);
	block->failed = !deflate_block(block);
	g_async_queue_push(done, block);
}

static void pack_in_pool(void *block, void *unused G_GNUC_UNUSED)
{
	cores_take();
	pack(block);
	cores_give();
}

bool gzip_init(struct gzip *gzip, struct sink *sink, unsigned jobs, GError **error)
{
	/* The magic, deflate, no flags, no time, the fastest level, Unix. */
	static const uint8_t header[] = { 0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 4, 3 };

	*gzip = (struct gzip){ .sink = sink, .in_flight = G_QUEUE_INIT };
	if (jobs > 1) {
		gzip->max_in_flight = (size_t)BLOCKS_PER_THREAD * jobs;
		gzip->pool = g_thread_pool_new(pack_in_pool, NULL, jobs, false, error);
		if (!gzip->pool)
			return false;
	}
	return sink_write(sink, (struct span){ header, sizeof(header) }, error);
}

void gzip_deinit(struct gzip *gzip)
{
	cores_give();
	if (gzip->pool)
		g_thread_pool_free(gzip->pool, true, true);
	cores_take();
	g_queue_clear_full(&gzip->in_flight, block_destroy);
	buffer_deinit(&gzip->pending);
}

static bool write_oldest(struct gzip *gzip, GError **error)
{
	const struct block *oldest = g_queue_pop_head(&gzip->in_flight);
	struct block *block = cores_pop(oldest->done);
	bool written = block->failed ? fail(error, ERROR_LIMIT, "a block is too large to compress")
				     : sink_write(gzip->sink, buffer_span(&block->packed), error);

	gzip->crc = crc32_combine(gzip->crc, block->crc, block->plain.size);
	gzip->size_bytes += block->plain.size;
	block_destroy(block);
	return written;
}

static bool submit(struct gzip *gzip, bool is_last, GError **error)
{
	struct block *block = g_new(struct block, 1);

	*block = (struct block){ .plain = gzip->pending, .is_last = is_last, .done = g_async_queue_new() };
	gzip->pending = (struct buffer){ 0 };
	if (!is_last)
		buffer_reserve(&gzip->pending, GZIP_BLOCK_BYTES + GZIP_BLOCK_BYTES / 8);
	g_queue_push_tail(&gzip->in_flight, block);
	if (!gzip->pool || is_last)
		pack(block);
	else if (!g_thread_pool_push(gzip->pool, block, error))
		return false;
	while (gzip->in_flight.length > (is_last ? 0 : gzip->max_in_flight))
		if (!write_oldest(gzip, error))
			return false;
	return true;
}

bool gzip_flush(struct gzip *gzip, GError **error)
{
	return submit(gzip, false, error);
}

bool gzip_finish(struct gzip *gzip, GError **error)
{
	if (!submit(gzip, true, error))
		return false;
	buffer_append_uint(&gzip->sink->pending, 4, false, gzip->crc);
	buffer_append_uint(&gzip->sink->pending, 4, false, gzip->size_bytes);
	return sink_flush(gzip->sink, error);
}
