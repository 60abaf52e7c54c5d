/* Shorthand for writing field tables. After a field's name and description come any further attributes. */
#pragma once

#include "formats/layout/layout.h"

/* clang-format off */
#define FIELD(kind_, name_, doc_, ...) { .name = name_, .doc = doc_, .kind = kind_, __VA_ARGS__ }

#define U8(name, doc, ...) FIELD(FIELD_UINT, name, doc, .width = 1, __VA_ARGS__)
#define U16(name, doc, ...) FIELD(FIELD_UINT, name, doc, .width = 2, __VA_ARGS__)
#define U32(name, doc, ...) FIELD(FIELD_UINT, name, doc, .width = 4, __VA_ARGS__)
#define U64(name, doc, ...) FIELD(FIELD_UINT, name, doc, .width = 8, __VA_ARGS__)
#define S32(name, doc, ...) FIELD(FIELD_SINT, name, doc, .width = 4, __VA_ARGS__)
#define ID32(name, doc, ...) FIELD(FIELD_ID, name, doc, .width = 4, __VA_ARGS__)
#define ID64(name, doc, ...) FIELD(FIELD_ID, name, doc, .width = 8, __VA_ARGS__)
#define DOUBLE(name, doc, ...) FIELD(FIELD_DOUBLE, name, doc, .width = 8, __VA_ARGS__)
#define RESERVED(name, bytes, ...) \
	FIELD(FIELD_UINT, name, "Reserved; NULL when zero", .width = bytes, .flags = FIELD_RESERVED, __VA_ARGS__)

#define WORD(name, bytes, ...) FIELD(FIELD_WORD, name, NULL, .width = bytes, __VA_ARGS__)
#define BITS(name, first, count, doc, ...) FIELD(FIELD_BITS, name, doc, .shift = first, .width = count, __VA_ARGS__)
#define FLAG(name, bit, doc) BITS(name, bit, 1, doc)
#define RESERVED_BITS(name, first, count) \
	BITS(name, first, count, "Bits with no name yet; NULL when zero", .flags = FIELD_RESERVED)

#define COUNT(name, bytes, ...) FIELD(FIELD_COUNT, name, NULL, .width = bytes, __VA_ARGS__)
#define TEXT(name, doc, ...) FIELD(FIELD_TEXT, name, doc, __VA_ARGS__)
#define BYTES(name, doc, ...) FIELD(FIELD_BYTES, name, doc, __VA_ARGS__)
#define ARRAY(name, bytes, doc, ...) FIELD(FIELD_ARRAY, name, doc, .width = bytes, __VA_ARGS__)
#define GROUP(name, layout, ...) FIELD(FIELD_GROUP, name, NULL, .rows = &(layout), __VA_ARGS__)
#define RUN(group, fields, ...) FIELD(FIELD_RUN, "", NULL, .argument = group, .members = fields, __VA_ARGS__)
#define TAIL(multiple) FIELD(FIELD_TAIL, "tail", "Bytes after the known fields", .align = (multiple))

/* Text to the end of a record, and perf's length-prefixed string. */
#define CSTR(name, doc, ...) TEXT(name, doc, REST, .align = 8, __VA_ARGS__)
#define STR(name, doc, ...) TEXT(name, doc, PREFIXED(4), .align = 64, __VA_ARGS__)

#define FIXED(count) .extent = EXTENT_FIXED, .size = (count)
#define PREFIXED(bytes) .extent = EXTENT_PREFIXED, .size = bytes
#define COUNTED(name) .extent = EXTENT_COUNTED, .argument = name
#define REST .extent = EXTENT_REST
#define PAYLOAD(name) .extent = EXTENT_PAYLOAD, .argument = name

#define ESSENTIAL .flags = FIELD_ESSENTIAL
#define WHEN(...) .when = { __VA_ARGS__ }
#define HAS(subject, bits) { subject, TEST_ANY_BIT, bits }
#define LACKS(subject, bits) { subject, TEST_NO_BIT, bits }
#define IS(subject, number) { subject, TEST_EQUAL, number }
#define AT_LEAST(subject, number) { subject, TEST_AT_LEAST, number }
#define BELOW(subject, number) { subject, TEST_BELOW, number }

/* Defines NAME_layout from its fields. */
#define LAYOUT(name, doc, ...) \
	const struct layout name##_layout = { \
		#name, doc, (const struct field[]){ __VA_ARGS__ }, \
		sizeof((const struct field[]){ __VA_ARGS__ }) / sizeof(struct field), \
	}
/* clang-format on */
