/* Build ids as recordings hold them: cut to 20 bytes, and in old ones padded to that with zeros. */
#pragma once

#include "formats/util/bytes.h"

enum {
	BUILD_ID_MAX_BYTES = 20
};

/* A missing id matches nothing. */
static inline bool build_ids_match(struct span a, struct span b)
{
	for (size_t i = 0; i < BUILD_ID_MAX_BYTES; i++)
		if ((i < a.size ? a.data[i] : 0) != (i < b.size ? b.data[i] : 0))
			return false;
	return !span_is_zero(a);
}

/* Real sizes are multiples of 4. */
static inline struct span build_id_without_padding(struct span id)
{
	if (id.size == BUILD_ID_MAX_BYTES)
		while (id.size > 0 && span_is_zero((struct span){ id.data + id.size - 4, 4 }))
			id.size -= 4;
	return id;
}
