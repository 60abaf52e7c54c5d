/* Android's simpleperf cuts a record of more than 64 KiB into SPLIT records, closed by a SPLIT_END. */
#pragma once

#include "formats/perf/record.h"

/*
 * Pass every record of a stream through this, with one zero-initialised buffer. It gives false for a part,
 * the joined record for a SPLIT_END, and any other record unchanged.
 */
bool simpleperf_join(struct buffer *parts, bool big_endian, struct record *record);
