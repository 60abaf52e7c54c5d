/* Rows to protobuf messages and back, by a binding. */
#pragma once

#include "formats/util/wire.h"
#include "proto/binding.h"

struct row_writer {
	struct buffer *out;
	bool big_endian; /* of the rows' arrays */
	struct shape_context context;
};

/* Appends the fields of the message, without a tag or a length of its own. */
void row_put(const struct row_writer *writer, const struct binding *binding, struct value *cells);
/* Likewise, looking only at the slots in a mask from binding_slots_in_plan(). */
void row_put_slots(const struct row_writer *writer, const struct binding *binding, uint64_t slots,
		   struct value *cells);

/*
 * Fills in cells that start absent. They borrow from the message and the arena. Unknown fields are skipped,
 * and values are checked when the row is encoded.
 */
bool row_get(const struct binding *binding, struct span message, bool big_endian, struct arena *arena,
	     struct value *cells, GError **error);

/* What an X_md5_prefix field holds. */
uint64_t md5_prefix(struct span text);
