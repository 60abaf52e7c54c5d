/* One record of the stream that joins any reader to any writer, and the field tables of the record types. */
#pragma once

#include "formats/perf/recording.h"

/*
 * The body is encoded as in perf.data, in the recording's byte order, and is borrowed until the next record.
 * The stream holds no COMPRESSED record, nor the HEADER_ATTR and HEADER_FEATURE records that give a pipe
 * stream its events and features: their content is unpacked, or in the recording. A THREAD_MAP is whole,
 * whatever its size.
 */
struct record {
	uint64_t seq; /* rises from 1, with gaps. Events and features of a pipe stream count too */
	uint32_t type;
	uint16_t misc;
	bool has_payload;
	bool unattributed;   /* a sample whose id no event has; `event` then only gives its layout, or is NULL
			      */
	struct span body;    /* after the 8-byte header */
	struct span payload; /* of AUXTRACE and HEADER_TRACING_DATA: the bytes beyond header.size */
	const struct event *event; /* of a kernel record; set by record_attribute() */
	/* In the source's stored profile, or 0: what the source already knows of a sample. */
	uint32_t stack_id;
	uint32_t label_set_id;
	const struct resolved_sample *resolved; /* of a sample on its way from the resolver to a writer */
};

/* A bit of header.misc that has a name in some record type. */
struct misc_flag {
	const char *name;
	uint16_t mask;
	const char *doc;
};

struct record_kind {
	uint32_t type;
	const char *name;	     /* the kernel's, without PERF_RECORD_ */
	const struct layout *layout; /* MMAP and MMAP2 share one, as do the two kinds of SWITCH */
	struct misc_flag flags[3];
};

/* NULL for a type that we do not know. */
const struct record_kind *record_kind_of(uint32_t type);
/* Every type that has a kind is below this. */
#define RECORD_TYPE_LIMIT 128

extern const struct layout attr_layout;
extern const struct layout samples_layout;

/* The layout of every kernel record but SAMPLE ends with these fields, whatever it calls them. */
enum trailer_field {
	TRAILER_PID,
	TRAILER_TID,
	TRAILER_TIME,
	TRAILER_ID,
	TRAILER_STREAM_ID,
	TRAILER_CPU,
	TRAILER_CPU_RESERVED,
	TRAILER_IDENTIFIER,
	TRAILER_FIELD_COUNT,
};

static inline bool record_has_trailer(uint32_t type)
{
	return type < RECORD_FIRST_USER_TYPE && type != RECORD_SAMPLE;
}

static inline struct value *row_trailer(struct row row, enum trailer_field field)
{
	return &row.cells[row.layout->field_count - TRAILER_FIELD_COUNT + field];
}

/* Sets `event` and `unattributed` from the id in the body. */
void record_attribute(const struct recording *recording, struct record *record);

/* Gives the row of a kernel record the event's first id, in each place where it needs one and has none. */
void row_default_ids(struct row row, uint32_t type, const struct event *event);
