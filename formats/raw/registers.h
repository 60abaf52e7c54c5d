/*
 * Payloads that are dumps of hardware registers. A format reduces one to a few words, and every column is
 * some bits of one word. The database stores just the words, and its views take them apart by the same table.
 */
#pragma once

#include "formats/layout/layout.h"

enum {
	MAX_REGISTER_WORDS = 16,
	/* Every set's first word holds what the format worked out: which fields are valid, and outcomes. */
	WORD_DERIVED = 0,
};

/* Its value is (word >> shift) & mask. It is absent if the word is. */
struct register_column {
	const char *name;
	const char *doc;
	uint8_t word;
	uint8_t shift;
	uint64_t mask;
	uint64_t needs; /* it is also absent unless these bits of WORD_DERIVED are set */
	bool is_address;
	/* If set, the column is text: the entry of this array of mask + 1, or absent where that is NULL. */
	const char *const *names;
};

struct register_set {
	const char *name;
	const char *doc;
	size_t word_count;
	const struct register_column *columns;
	size_t column_count;
	/* Sets those of the words, which start out absent, that are valid. False declines the payload. */
	bool (*read_words)(const void *private, struct span payload, struct value *words);
};

/* clang-format off */
#define REGISTER_BITS(name_, word_, high, low, doc_, ...) \
	{ .name = name_, .doc = doc_, .word = word_, .shift = low, .mask = UINT64_MAX >> (63 - (high) + (low)), __VA_ARGS__ }
#define REGISTER_BIT(name, word, bit, doc, ...) REGISTER_BITS(name, word, bit, bit, doc, __VA_ARGS__)
#define REGISTER_WORD(name, word, doc, ...) REGISTER_BITS(name, word, 63, 0, doc, __VA_ARGS__)
#define REGISTER_ADDRESS(name, word, doc) REGISTER_WORD(name, word, doc, .is_address = true)
/* clang-format on */

static inline uint64_t register_bits(uint64_t word, unsigned high, unsigned low)
{
	return word >> low & low_bits_mask(high - low + 1);
}

static inline bool register_bit(uint64_t word, unsigned bit)
{
	return word >> bit & 1;
}

static inline uint64_t bit_if(bool condition, unsigned bit)
{
	return condition ? BIT(bit) : 0;
}

const struct layout *register_set_layout(const struct register_set *set, struct arena *arena);

/* Fills one cell for each word. */
bool register_set_read(const struct register_set *set, const void *private, struct span payload,
		       struct value *words);
/* Fills one cell for each column. */
bool register_set_decode(const struct register_set *set, const void *private, struct span payload,
			 struct value *cells);
