/* The forms in which DWARF stores the value of an attribute. */
#pragma once

#include "formats/symbols/reader.h"

enum {
	VARIABLE_SIZE = -1
};

struct value {
	uint64_t number; /* For DW_FORM_string, the address of the text. */
	uint32_t form;
};

/* What the sizes of forms depend on. */
struct encoding {
	uint8_t version;
	uint8_t offset_size;
	uint8_t address_size;
};

/* 0, 1, 2, 4 or 8 for a form that is a plain integer, else VARIABLE_SIZE. */
int form_size(struct encoding encoding, uint64_t form);
/* Skips a block. An unknown form fails the reader. */
struct value read_value(struct reader *reader, struct encoding encoding, uint64_t form);
