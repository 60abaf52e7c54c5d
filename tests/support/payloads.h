/* Makes recordings with RAW payloads, and checks what they decode to. Any misuse aborts. */
#pragma once

#include "formats/raw/decoder.h"
#include "tests/support/builder.h"

/* An event with a period of 1, whose samples have tid, time, cpu and a payload. */
struct event *payloads_add_event(struct builder *builder, uint32_t type, uint64_t config);
void payloads_add_sample(struct builder *builder, const struct event *event, uint32_t tid, uint64_t time,
			 uint32_t cpu, struct span payload);

enum {
	IBS_FETCH_TYPE = 10,
	IBS_OP_TYPE = 11,
};

/* Describes an AMD machine with both IBS PMUs. `capability` is one name for PMU_CAPS, or NULL. */
void payloads_set_amd(struct builder *builder, const char *cpuid, const char *capability);

/* A little-endian u32 and then u64s, as ProfileMe and IBS lay their payloads out. */
struct span payloads_registers(struct arena *arena, uint32_t first, const uint64_t *words, size_t count);
#define REGISTERS(arena, first, ...) \
	payloads_registers(arena, first, (const uint64_t[]){ __VA_ARGS__ }, \
			   sizeof((const uint64_t[]){ __VA_ARGS__ }) / 8)

struct test_tracepoint {
	const char *system;
	const char *name;
	const char *fields; /* the lines after those of the common fields, which take 8 bytes */
};

#define FIELD_LINE(declaration, offset, size, is_signed) \
	"\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:" #is_signed ";\n"

/*
 * Sets the tracing data and adds an event for each tracepoint, whose ID is its index plus 1. The saved
 * command lines name a thread "secret".
 */
void payloads_set_tracepoints(struct builder *builder, const struct test_tracepoint *tracepoints,
			      size_t count);

/*
 * Decodes a payload of the event and gives the columns that `expected` names, in the same form: name=value,
 * separated by commas and spaces. Integers are decimal, or hex where `expected` has 0x. Else it is "no
 * decoder" or "declined". The text is in the builder's arena.
 */
const char *payloads_describe(struct builder *builder, const struct event *event, struct span payload,
			      const char *expected);
#define assert_decodes(builder, event, payload, expected) \
	assert_string_equal(payloads_describe(builder, event, payload, expected), expected)

/* The summary lines of the diagnostics, with their counts. The caller frees it. */
char *payloads_dup_report(struct diagnostics *diagnostics);
