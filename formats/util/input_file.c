#include "formats/util/input_file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
	WINDOW_BYTES = 256 << 10 /* small enough to stay in the L2 cache */
};

struct input_file *input_file_open(const char *path, GError **error)
{
	struct stat status;

	/* Merely opening a device can act on it, so look first; adopting checks again what was opened. */
	if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
		g_set_error(error, PERFCONV_ERROR, ERROR_IO, "not a regular file");
		return NULL;
	}

	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	if (fd < 0) {
		error_set_from_errno(error, "cannot open");
		return NULL;
	}
	return input_file_adopt(fd, error);
}

struct input_file *input_file_adopt(int fd, GError **error)
{
	g_autoptr(InputFile) file = g_new0(struct input_file, 1);

	file->fd = fd;
	if (fstat(fd, &file->status) != 0 || !S_ISREG(file->status.st_mode)) {
		g_set_error(error, PERFCONV_ERROR, ERROR_IO, "not a regular file");
		return NULL;
	}
	file->size_bytes = file->status.st_size;
	buffer_reserve(&file->window, 0);
	return g_steal_pointer(&file);
}

void input_file_destroy(struct input_file *file)
{
	if (!file)
		return;
	close(file->fd);
	buffer_deinit(&file->window);
	g_free(file);
}

bool read_exactly(int fd, uint64_t offset, uint8_t *to, size_t size, GError **error)
{
	for (size_t done = 0; done < size;) {
		ssize_t count = TEMP_FAILURE_RETRY(pread(fd, to + done, size - done, offset + done));

		if (count == 0)
			return fail(error, ERROR_IO, "the file shrank while it was read, at offset %" PRIu64,
				    offset + done);
		if (count < 0)
			return fail_errno(error, "cannot read at offset %" PRIu64, offset + done);
		done += count;
	}
	return true;
}

bool input_file_slide(struct input_file *file, uint64_t offset, uint64_t size, GError **error)
{
	if (offset > file->size_bytes || size > file->size_bytes - offset)
		return fail_malformed(error,
				      "cut short: %" PRIu64 " bytes are needed at offset %" PRIu64
				      ", but the file ends at offset %" PRIu64,
				      size, offset, file->size_bytes);

	size_t wanted = MIN(MAX(size, WINDOW_BYTES), file->size_bytes - offset);

	file->window_offset = offset;
	file->window.size = 0;
	if (!read_exactly(file->fd, offset, buffer_reserve(&file->window, wanted), wanted, error))
		return false;
	file->window.size = wanted;
	return true;
}
