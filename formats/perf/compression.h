/* The zstd stream that runs through the COMPRESSED or COMPRESSED2 records of one file. */
#pragma once

#include "formats/perf/framing.h"

/* Unpacked records may total this many bytes, plus this many times their packed size. */
#define UNPACK_FREE_BYTES (UINT64_C(64) << 20)
#define UNPACK_MAX_RATIO 2000

struct unpacker *unpacker_create(bool big_endian);
void unpacker_destroy(struct unpacker *unpacker);

/* Borrows the record's bytes until unpacker_next() has run dry. */
bool unpacker_feed(struct unpacker *unpacker, const struct record *compressed, GError **error);
/* False when it needs feeding, or on failure. A record may straddle any number of feedings. */
bool unpacker_next(struct unpacker *unpacker, struct record *record, GError **error);
/* Bytes of a record that was never completed. */
size_t unpacker_leftover(const struct unpacker *unpacker);

/* Takes the record type, level and buffer size from the recording, which must have the COMPRESSED feature. */
struct packer *packer_create(const struct recording *recording);
void packer_destroy(struct packer *packer);

/* These append compressed records to `out`. After a flush, everything added so far can be unpacked. */
bool packer_add(struct packer *packer, const struct record *record, struct buffer *out, GError **error);
bool packer_flush(struct packer *packer, struct buffer *out, GError **error);

/* Gives the recording a COMPRESSED feature with perf's defaults, unless it has a usable one. */
void compression_ensure_feature(struct recording *recording);
