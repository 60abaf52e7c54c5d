#include "convert/stages/side_band_cache.h"

enum {
	MAX_CACHED_BYTES = 32 << 20
};

struct cache {
	struct source source;
	enum {
		CACHE_EMPTY,
		CACHE_COMPLETE,
		CACHE_TOO_SMALL
	} state;
	enum {
		PASSING,
		FILLING,
		REPLAYING
	} activity;
	bool lacks_no_counts; /* the source is known to have none */
	GArray *records;
	struct arena bodies;
	size_t size_bytes;
	size_t next;
};

static void empty(struct cache *cache)
{
	g_clear_pointer(&cache->records, g_array_unref);
	arena_deinit(&cache->bodies);
	cache->size_bytes = 0;
}

static bool cache_rewind(struct source *source, enum pass pass, GError **error)
{
	struct cache *cache = (struct cache *)source;

	bool holds_enough = pass == PASS_SIDE_BAND || (pass == PASS_COUNTS && cache->lacks_no_counts);

	cache->next = 0;
	if (pass != PASS_ALL && cache->state == CACHE_EMPTY)
		cache->activity = FILLING;
	else if (cache->state == CACHE_COMPLETE && holds_enough)
		cache->activity = REPLAYING;
	else
		cache->activity = PASSING;
	if (cache->activity == FILLING) {
		empty(cache);
		cache->records = g_array_new(false, false, sizeof(struct record));
		cache->lacks_no_counts = pass == PASS_COUNTS;
	}
	return cache->activity == REPLAYING || source_rewind(source->inner, pass, error);
}

static void keep(struct cache *cache, struct record record)
{
	cache->size_bytes += sizeof(record) + record.body.size + record.payload.size;
	if (cache->size_bytes > MAX_CACHED_BYTES) {
		empty(cache);
		cache->state = CACHE_TOO_SMALL;
		cache->activity = PASSING;
		return;
	}
	record.body = arena_copy(&cache->bodies, record.body);
	if (record.has_payload)
		record.payload = arena_copy(&cache->bodies, record.payload);
	g_array_append_val(cache->records, record);
}

static bool cache_next(struct source *source, struct record *record, GError **error)
{
	struct cache *cache = (struct cache *)source;

	if (cache->activity == PASSING)
		return source_next(source->inner, record, error);
	if (cache->activity == REPLAYING) {
		if (cache->next == cache->records->len)
			return false;
		*record = g_array_index(cache->records, struct record, cache->next++);
		return true;
	}
	if (!source_next(source->inner, record, error)) {
		cache->state = *error ? CACHE_EMPTY : CACHE_COMPLETE;
		return false;
	}
	cache->lacks_no_counts &= record->type != RECORD_STAT;
	if (pass_needs(PASS_SIDE_BAND, record->type))
		keep(cache, *record);
	return true;
}

static void cache_destroy(struct source *source)
{
	empty((struct cache *)source);
	g_free(source);
}

struct source *side_band_cache(struct source *source)
{
	static const struct source_ops ops = { .rewind = cache_rewind,
					       .next = cache_next,
					       .destroy = cache_destroy };

	struct cache *cache = g_new0(struct cache, 1);

	return source_wrap(&cache->source, &ops, source);
}
