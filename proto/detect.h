/* Tells the protobuf formats apart by content, as neither has a magic number. */
#pragma once

#include "formats/util/input_file.h"

enum proto_kind {
	PROTO_NONE,
	PROTO_PERF_DATA, /* ours, even if it is cut, or quipper's */
	PROTO_PPROF,
};

/* The file must not be compressed. One that cannot be read is PROTO_NONE. */
enum proto_kind proto_detect(struct input_file *file);
