/*
 * Reads the text in which the kernel describes a tracepoint: its name, its ID and a line for each field.
 * The "print fmt" that follows them is a C expression, which nothing here needs or looks at.
 */
#pragma once

#include "formats/util/bytes.h"

enum {
	MAX_TRACEPOINT_FIELDS = 500,
	MAX_TRACEPOINT_NAME_BYTES = 256,
};

/* Where a field's bytes are. */
enum tracepoint_place {
	PLACE_FIXED,
	PLACE_REST,	/* from its offset to the end of the payload */
	PLACE_DATA_LOC, /* a word at its offset gives their place in the payload and their length */
	PLACE_REL_LOC,	/* the same, but counting from the end of that word */
};

enum tracepoint_form {
	FORM_INTEGER,
	FORM_STRING,
	FORM_ARRAY, /* of integers */
	FORM_BYTES,
};

struct tracepoint_field {
	struct span declaration; /* in C */
	struct span name;
	enum tracepoint_place place;
	enum tracepoint_form form;
	uint16_t offset;
	uint16_t size;
	uint8_t width; /* of the integer or of each element */
	bool is_signed;
};

/* False if the text does not start with a name and an ID. */
bool tracepoint_text_identify(struct span text, struct span *name, uint64_t *id);

/* An array of struct tracepoint_field that borrows from the text, or NULL. The caller unrefs it. */
GArray *tracepoint_text_fields(struct span text, size_t long_size, GError **error);

/* A name from the file as one line of UTF-8, cut to MAX_TRACEPOINT_NAME_BYTES. The caller frees it. */
char *tracepoint_dup_name(struct span name);
