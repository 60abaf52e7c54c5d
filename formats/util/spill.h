/* Keeps chunks of data that grow with the input in a temporary file, and gives them back in order. */
#pragma once

#include "formats/util/input_file.h"
#include "formats/util/sink.h"

/* Zero-initialise it. The file is made for the first chunk, and has no name. */
struct spill {
	struct input_file *file;
	uint64_t read_bytes;
};

void spill_deinit(struct spill *spill);

/* Leaves `chunk` empty. */
bool spill_write(struct spill *spill, struct buffer *chunk, GError **error);

/* Appends the next `size` bytes. */
bool spill_read(struct spill *spill, size_t size, struct buffer *out, GError **error);
