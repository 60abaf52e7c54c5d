/*
 * Reads a regular file through a sliding window. It is read, not mapped: memory stays flat, and a file
 * that shrinks meanwhile gives an error rather than SIGBUS.
 */
#pragma once

#include <sys/stat.h>

#include "formats/util/bytes.h"

struct input_file {
	int fd;
	struct stat status; /* when it was opened */
	uint64_t size_bytes;
	uint64_t window_offset;
	struct buffer window;
};

/* Opens a path that may be untrusted: anything but a regular file is refused, and never blocks. */
struct input_file *input_file_open(const char *path, GError **error);
/* Takes over the descriptor of a regular file, also on failure. */
struct input_file *input_file_adopt(int fd, GError **error);
void input_file_destroy(struct input_file *file);

typedef struct input_file InputFile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(InputFile, input_file_destroy)

#define NANOSECONDS_PER_SECOND INT64_C(1000000000)

/* A time beyond the year 2262 wraps. */
static inline int64_t nanoseconds_of(struct timespec time)
{
	return (int64_t)((uint64_t)time.tv_sec * NANOSECONDS_PER_SECOND + time.tv_nsec);
}

static inline bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Bytes that are not there are an error. */
bool read_exactly(int fd, uint64_t offset, uint8_t *to, size_t size, GError **error);

bool input_file_slide(struct input_file *file, uint64_t offset, uint64_t size, GError **error);

/* Lends `size` bytes until the next call. A range beyond the end is malformed input. */
static inline bool input_file_view(struct input_file *file, uint64_t offset, uint64_t size, struct span *out,
				   GError **error)
{
	uint64_t skipped = offset - file->window_offset;

	if (G_UNLIKELY(skipped > file->window.size || size > file->window.size - skipped)) {
		if (!input_file_slide(file, offset, size, error))
			return false;
		skipped = 0;
	}
	*out = (struct span){ file->window.data + skipped, size };
	return true;
}
