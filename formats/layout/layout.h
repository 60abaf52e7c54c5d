/*
 * Field tables and the rows of values that they describe. A layout is declared once; decoding, encoding,
 * byte order, SQL columns and protobuf fields all follow from it.
 */
#pragma once

#include "formats/util/arena.h"

enum field_kind {
	/* value.number */
	FIELD_UINT,
	FIELD_SINT,
	FIELD_ID,   /* a pid, tid or cpu: unsigned, except that all ones is -1 */
	FIELD_BITS, /* part of the FIELD_WORD before it */
	/* value.real */
	FIELD_DOUBLE,
	/* value.bytes */
	FIELD_TEXT,
	FIELD_BYTES,
	FIELD_ARRAY, /* unsigned integers of `width`, in the recording's byte order */
	FIELD_TAIL,  /* whatever follows the known fields; absent if it is just zeros up to `align` */
	/* value.rows */
	FIELD_GROUP,
	/* These shape the bytes but hold no value of their own, so nothing stores them. */
	FIELD_COUNT, /* the length of a later field */
	FIELD_WORD,
	FIELD_RUN, /* more members of each row of an earlier group */
};

/* How the length of text, bytes, an array or a group is known. */
enum field_extent {
	EXTENT_FIXED,	 /* it is `size` */
	EXTENT_PREFIXED, /* an integer of `size` bytes comes first */
	EXTENT_COUNTED,	 /* `argument` gives it; 1 if that field is absent */
	EXTENT_REST,	 /* it runs to the end */
	EXTENT_PAYLOAD,	 /* bytes that follow the record, outside header.size; `argument` counts them */
};

enum field_flag {
	FIELD_RESERVED = 1 << 0,   /* absent when zero */
	FIELD_ESSENTIAL = 1 << 1,  /* an inserted row has no default for it */
	FIELD_CUMULATIVE = 1 << 2, /* a running total: see counters.h */
	FIELD_TRAILER = 1 << 3,	   /* found from the end of the record */
	FIELD_MIRRORED = 1 << 4,   /* a word of C bit fields, which big-endian compilers fill from the top */
	FIELD_OMISSIBLE = 1 << 5,  /* some writers leave it out; only the record's size tells */
	FIELD_PACKED = 1 << 6,	   /* an array too bulky to store as text */
	FIELD_PADDED = 1 << 7,	   /* edited bytes are padded so that the next field is aligned to 8 */
};

/* A test of an earlier field, a field of an enclosing row or a variable. It fails if that is absent. */
struct condition {
	const char *subject;
	enum {
		TEST_ANY_BIT,
		TEST_NO_BIT,
		TEST_EQUAL,
		TEST_AT_LEAST,
		TEST_BELOW
	} test;
	uint64_t operand;
};

struct value;

/* Converts between text and a fixed number of bytes in some odd form. `argument` is the field's. */
struct text_form {
	struct span (*decode)(struct span stored, uint64_t argument, struct arena *arena);
	bool (*encode)(struct span text, uint64_t argument, uint8_t *stored, GError **error);
};

struct field {
	const char *name;
	const char *doc;
	enum field_kind kind;
	unsigned flags;
	struct condition when[2]; /* the field is there if both hold */
	uint8_t width;		  /* of an integer or an array element in bytes; of FIELD_BITS in bits */
	uint8_t shift;		  /* of FIELD_BITS */
	uint8_t optional; /* if not 0, it and all but the tail after it are absent unless this many bytes are
			     left */
	uint8_t align;	  /* text and tails are padded to a multiple of this */
	enum field_extent extent;
	uint16_t size;
	const char *argument; /* names a field or variable; for FIELD_RUN, the group */
	uint8_t bias;	      /* a count that includes this many other bytes */
	uint8_t per_item;     /* the count is of bits, this many to an element */
	const struct layout *rows;
	uint32_t members; /* which fields of `rows` this group or run holds; 0 is all, MEMBERS_NONE none */
	const struct text_form *form;
	uint64_t fallback; /* the default in an inserted row */
};

#define MEMBERS_NONE (1u << 31)

struct layout {
	const char *name; /* also that of its SQL table */
	const char *doc;
	const struct field *fields;
	size_t field_count;
};

struct value {
	bool present;
	bool has_previous;
	union {
		uint64_t number; /* sign-extended for FIELD_SINT and FIELD_ID */
		double real;
		struct span bytes; /* text is valid UTF-8 with no NUL, and not terminated */
		struct {
			struct value *cells; /* row after row */
			size_t count;
		} rows;
	};
	union {
		/*
		 * Text as it was stored, padding included, where encoding the text would give other bytes;
		 * else data is NULL. It is written back only while it still decodes to the text.
		 */
		struct span original;
		uint64_t previous; /* of a cumulative field */
	};
};

/* One cell for each field of the layout. */
struct row {
	const struct layout *layout;
	struct value *cells;
};

static inline bool field_is_stored(const struct field *field)
{
	return field->kind < FIELD_COUNT;
}

static inline bool field_is_integer(const struct field *field)
{
	return field->kind <= FIELD_BITS;
}

static inline struct value value_of_number(uint64_t number)
{
	return (struct value){ .present = true, .number = number };
}

static inline struct value value_of_bytes(struct span bytes)
{
	return (struct value){ .present = true, .bytes = bytes };
}

/* For code that runs per sample: assigning one of the above stalls on copying it from the stack. */
static inline void cell_set_number(struct value *cell, uint64_t number)
{
	cell->present = true;
	cell->has_previous = false;
	cell->number = number;
}

static inline void cell_set_bytes(struct value *cell, struct span bytes)
{
	cell->present = true;
	cell->bytes = bytes;
	cell->original = (struct span){ 0 };
}

/* The number of a field, or -1. */
int layout_find(const struct layout *layout, const char *name);

/* A row with every cell absent. */
struct row row_create(const struct layout *layout, struct arena *arena);

/* These look a field up by name, which must exist; per-sample code keeps the index instead. */
struct value *row_cell(struct row row, const char *name);
/* 0 if absent. */
uint64_t row_number(struct row row, const char *name);
/* Text or bytes; empty if absent. */
struct span row_bytes(struct row row, const char *name);
/* Text as the recorder wrote it, which need not be UTF-8: for opening a path. The caller frees it. */
char *row_dup_original_text(struct row row, const char *name);
size_t row_group_size(struct row row, const char *name);
struct row row_group_item(struct row row, const char *name, size_t position);

void row_set_number(struct row row, const char *name, uint64_t number);
/* Borrows the text or bytes. */
void row_set_bytes(struct row row, const char *name, struct span bytes);
/* Gives the group `count` rows with every cell absent. */
void row_set_group(struct row row, const char *name, size_t count, struct arena *arena);
