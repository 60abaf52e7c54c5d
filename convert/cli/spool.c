#include "convert/cli/spool.h"

#include <unistd.h>
#include <zlib.h>

#include "convert/cli/foreign.h"
#include "formats/util/sink.h"

static bool check_stream(gzFile stream, GError **error)
{
	int code;
	const char *message = gzerror(stream, &code);
	const char *cause = strstr(message, ">: "); /* zlib starts with "<fd:N>: ". */

	if (code == Z_ERRNO)
		return fail_errno(error, "cannot read");
	if (code == Z_BUF_ERROR)
		return fail_malformed(error, "cut short: the gzip data ends early");
	return code == Z_OK || fail_malformed(error, "damaged gzip data: %s", cause ? cause + 3 : message);
}

static bool copy_stream(gzFile stream, struct sink *sink, GError **error)
{
	for (;;) {
		int count =
			gzread(stream, buffer_reserve(&sink->pending, SINK_FLUSH_BYTES), SINK_FLUSH_BYTES);

		if (count <= 0)
			return check_stream(stream, error);
		sink->pending.size = count;

		bool endless = sink->flushed_bytes == 0 && count == SINK_FLUSH_BYTES;
		const char *foreign =
			endless ? foreign_describe((struct span){ sink->pending.data, FOREIGN_PROBE_BYTES })
				: NULL;

		if (foreign)
			return fail(error, ERROR_UNSUPPORTED, "%s", foreign);
		if (!sink_flush(sink, error))
			return fail_within(error, "its temporary copy");
		/* A pipe has no offset to compare with. */
		if (gzoffset(stream) > 0 &&
		    gztell(stream) > INFLATE_FREE_BYTES + INFLATE_MAX_RATIO * gzoffset(stream))
			return fail(error, ERROR_LIMIT,
				    "the gzip data grows more than %d-fold, which is past the limit",
				    INFLATE_MAX_RATIO);
	}
}

struct temporary *spool_create(int fd, GError **error)
{
	g_autoptr(Temporary) spool = temporary_create(NULL, error);

	if (!spool)
		return NULL;

	gzFile stream = gzdopen(dup(fd), "rb");
	struct sink sink;

	if (!stream) {
		error_set_from_errno(error, "cannot read");
		return NULL;
	}
	gzbuffer(stream, SINK_FLUSH_BYTES / 4);
	sink_init(&sink, spool->fd);

	bool copied = copy_stream(stream, &sink, error);

	sink_deinit(&sink);
	gzclose(stream);
	return copied ? g_steal_pointer(&spool) : NULL;
}
