#include "formats/perf/deferred_chains.h"

#include "formats/perf/sample.h"
#include "formats/util/slots.h"

struct deferred_key {
	int64_t tid;
	uint64_t cookie;
};

void deferred_chains_init(struct deferred_chains *deferred)
{
	interner_init(&deferred->keys, sizeof(struct deferred_key));
	interner_init(&deferred->chains, 0);
	deferred->chain_of_key = g_array_new(false, true, sizeof(uint32_t));
}

void deferred_chains_deinit(struct deferred_chains *deferred)
{
	interner_deinit(&deferred->keys);
	interner_deinit(&deferred->chains);
	g_array_unref(deferred->chain_of_key);
}

void deferred_chains_add(struct deferred_chains *deferred, struct row row)
{
	struct deferred_key key = { cell_number_or(row_trailer(row, TRAILER_TID), -1),
				    row_number(row, "cookie") };
	struct span ips = row_bytes(row, "ips");

	if (ips.size == 0)
		return;

	uint32_t id = interner_add(&deferred->keys, &key, sizeof(key));

	*array_slot(deferred->chain_of_key, uint32_t, id) =
		interner_add(&deferred->chains, ips.data, ips.size);
}

struct span deferred_chains_find(const struct deferred_chains *deferred, int32_t tid, uint64_t cookie)
{
	struct deferred_key key = { tid, cookie };
	uint32_t id = interner_find(&deferred->keys, &key, sizeof(key));

	return id ? interner_key(&deferred->chains, g_array_index(deferred->chain_of_key, uint32_t, id))
		  : (struct span){ 0 };
}
