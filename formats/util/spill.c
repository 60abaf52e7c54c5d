#include "formats/util/spill.h"

#include <unistd.h>

void spill_deinit(struct spill *spill)
{
	input_file_destroy(spill->file);
}

static struct input_file *create_file(GError **error)
{
	g_autofree char *path = NULL;
	int fd = g_file_open_tmp(".perfconv-XXXXXX", &path, error);

	if (fd < 0)
		return NULL;
	unlink(path);
	return input_file_adopt(fd, error);
}

bool spill_write(struct spill *spill, struct buffer *chunk, GError **error)
{
	if (!spill->file && !(spill->file = create_file(error)))
		return fail_within(error, "TMPDIR");

	struct sink sink = { .fd = spill->file->fd, .pending = *chunk };

	spill->file->size_bytes += chunk->size;
	chunk->size = 0;
	return sink_flush(&sink, error) || fail_within(error, "a temporary file in %s", g_get_tmp_dir());
}

bool spill_read(struct spill *spill, size_t size, struct buffer *out, GError **error)
{
	spill->read_bytes += size;
	return read_exactly(spill->file->fd, spill->read_bytes - size, buffer_extend(out, size), size, error);
}
