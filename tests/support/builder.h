/* Makes small recordings in memory, for tests. Any misuse aborts. */
#pragma once

#include "formats/perf/codec.h"
#include "formats/perf/stream.h"

/* A field and its value: { "pid", 7 }, { "comm", .text = "sh" } or { "raw", .bytes = { data, size } }. */
struct setting {
	const char *name;
	uint64_t number;
	const char *text;
	struct span bytes;
};

#define SETTINGS(...) ((const struct setting[]){ __VA_ARGS__, { 0 } })
/* A setting's bytes from u64s, for a little-endian recording: { "callchain", WORDS(CONTEXT_USER, 0x1000) }.
 */
#define WORDS(...) \
	.bytes = { (const uint8_t *)(const uint64_t[]){ __VA_ARGS__ }, \
		   sizeof((const uint64_t[]){ __VA_ARGS__ }) }

/* It is a source of the records added to it: pass &builder->source, and end with source_destroy(). */
struct builder {
	struct source source;
	struct codec *codec;
	struct arena arena;
	GArray *records;
	size_t next;
};

struct builder *builder_create(bool big_endian);

/* Add every event before any record. Its attr has 128 bytes, and its one id is 100 + its index. */
struct event *builder_add_event(struct builder *builder, const char *name, const struct setting *attr);
/* Fields that are not set are zero or empty, and ids are the event's. `event` may be NULL but for a sample.
 */
void builder_add(struct builder *builder, uint32_t type, uint16_t misc, const struct event *event,
		 const struct setting *settings);
/* For a record with groups: fill in a row from builder_row(), and add that. */
struct row builder_row(struct builder *builder, uint32_t type, const struct setting *settings);
void builder_add_row(struct builder *builder, uint32_t type, uint16_t misc, const struct event *event,
		     struct row row);
/* Copies a record that is already encoded. */
void builder_add_encoded(struct builder *builder, struct record record);
void builder_set_feature(struct builder *builder, enum feature_id id, const struct setting *settings);

void row_apply(struct row row, const struct setting *settings);

/* Writes the recording as perf.data. */
void builder_write(struct builder *builder, const char *path);
