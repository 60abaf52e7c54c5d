/* Decodes and encodes the records of one recording, keeping a plan for each event and type. One per thread.
 */
#pragma once

#include "formats/layout/plan.h"
#include "formats/perf/record.h"

struct codec *codec_create(const struct recording *recording);
void codec_destroy(struct codec *codec);

typedef struct codec Codec;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Codec, codec_destroy)

/*
 * Gives a row that borrows from the record and is valid until the next call. Its present cells may be
 * changed. False if the type is unknown, the event's samples cannot be decoded or the body does not parse: a
 * writer then carries the record opaquely, and anyone else skips it.
 */
bool codec_decode(struct codec *codec, const struct record *record, struct row *row, GError **error);

/*
 * Sets the record's body and payload from a row; they are valid until the next call. The caller sets `type`
 * and `misc`, and for a sample `event`. Other kernel records get the event that their trailer's id names.
 * `flags` are plan_encode's. A body over 64 KiB is an error, except for a thread map.
 */
bool codec_encode(struct codec *codec, struct row row, unsigned flags, struct record *record, GError **error);

/* The plan of an event's samples, which tells the fields that they have. */
const struct plan *codec_sample_plan(struct codec *codec, const struct event *event);
