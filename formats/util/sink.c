#include "formats/util/sink.h"

#include <errno.h>
#include <unistd.h>

void sink_init(struct sink *sink, int fd)
{
	*sink = (struct sink){ .fd = fd };
}

void sink_deinit(struct sink *sink)
{
	buffer_deinit(&sink->pending);
}

static bool write_all(int fd, struct span bytes, GError **error)
{
	for (size_t done = 0; done < bytes.size;) {
		ssize_t count = write(fd, bytes.data + done, bytes.size - done);

		if (count < 0 && errno != EINTR)
			return fail_errno(error, "cannot write");
		done += MAX(count, 0);
	}
	return true;
}

bool sink_flush(struct sink *sink, GError **error)
{
	if (!write_all(sink->fd, buffer_span(&sink->pending), error))
		return false;
	sink->flushed_bytes += sink->pending.size;
	sink->pending.size = 0;
	return true;
}

bool sink_patch(struct sink *sink, uint64_t offset, struct span bytes, GError **error)
{
	if (!sink_flush(sink, error))
		return false;
	if (lseek(sink->fd, offset, SEEK_SET) < 0)
		return fail_errno(error, "cannot seek");
	if (!write_all(sink->fd, bytes, error))
		return false;
	return lseek(sink->fd, sink->flushed_bytes, SEEK_SET) >= 0 || fail_errno(error, "cannot seek");
}
