/* The fixed parts of the perf.data container, for its reader and its writer. */
#pragma once

#include "formats/perf/features.h"

#define MAGIC_VERSION_1 "PERFFILE"
#define MAGIC_LITTLE_ENDIAN "PERFILE2"
#define MAGIC_BIG_ENDIAN "2ELIFREP"

/* Ends each message about damage that --salvage gets past. */
#define SALVAGE_HINT "; --salvage converts what can be read"

enum {
	MAGIC_BYTES = 8,
	PIPE_HEADER_BYTES = 16,
	OLD_FILE_HEADER_BYTES = 72, /* it has no feature bitmap */
	FILE_HEADER_BYTES = 104,
	SECTION_POINTER_BYTES = 16,
	MIN_ATTR_BYTES = 64,
	MAX_SECTION_BYTES = 1 << 30, /* of anything but the records */
};

struct section {
	enum section_kind kind;
	uint32_t number; /* the event's index, or the feature */
	uint64_t offset;
	uint64_t size;
	bool unplaced;	   /* empty, with an offset that is no place between other sections */
	struct span bytes; /* of a gap, unless it is all zeros */
};

/* How a file-mode file is laid out. */
struct file_layout {
	uint8_t magic_version;
	uint8_t bitmap_word_size;
	uint32_t header_size;
	uint64_t attr_size;
	GArray *sections; /* struct section, in file order */
};

static inline void file_layout_deinit(struct file_layout *layout)
{
	g_clear_pointer(&layout->sections, g_array_unref);
}

/* Keeps the layout in the recording, as FEATURE_FILE_LAYOUT. */
void file_layout_store(struct recording *recording, const struct file_layout *layout);
/*
 * The stored layout if it still fits the recording, else perf's usual one. Only gaps have their sizes and
 * only unplaced sections their offsets. It borrows from the recording.
 */
bool file_layout_for(const struct recording *recording, struct file_layout *layout, GError **error);

/* After an edit or a selection: zeroes the gaps and drops a stream's tail, where removed data could linger.
 */
void recording_forget_unused_bytes(struct recording *recording);
