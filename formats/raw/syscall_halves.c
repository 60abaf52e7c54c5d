#include "formats/raw/syscall_halves.h"

#include "formats/util/sorted.h"

enum {
	CHUNK_BYTES = 8192 * sizeof(struct half)
};

void halves_deinit(struct halves *halves)
{
	spill_deinit(&halves->spill);
	buffer_deinit(&halves->chunk);
	buffer_deinit(&halves->earliest);
	buffer_deinit(&halves->window);
	buffer_deinit(&halves->spare);
}

static uint64_t earliest_in(const struct buffer *chunk)
{
	uint64_t time = UINT64_MAX;

	for (size_t at = 0; at < chunk->size; at += sizeof(struct half))
		time = MIN(time, leading_key(chunk->data + at));
	return time;
}

bool halves_add(struct halves *halves, const struct half *half, GError **error)
{
	buffer_append(&halves->chunk, half, sizeof(*half));
	if (halves->chunk.size < CHUNK_BYTES)
		return true;

	uint64_t time = earliest_in(&halves->chunk);

	buffer_append(&halves->earliest, &time, sizeof(time));
	return spill_write(&halves->spill, &halves->chunk, error);
}

/* Makes each chunk's time the lowest of all that follow it. */
static void look_ahead(struct halves *halves)
{
	uint64_t *times = (uint64_t *)halves->earliest.data;
	uint64_t later = earliest_in(&halves->chunk);

	for (size_t i = halves->earliest.size / sizeof(*times); i-- > 0;) {
		uint64_t own = times[i];

		times[i] = later;
		later = MIN(later, own);
	}
}

/* Also gives the time up to which the window is then complete. */
static bool read_chunk(struct halves *halves, uint64_t *complete_until, GError **error)
{
	size_t position = halves->next_chunk++;

	if (halves_are_done(halves)) {
		*complete_until = UINT64_MAX;
		buffer_append(&halves->window, halves->chunk.data, halves->chunk.size);
		return true;
	}
	*complete_until = ((const uint64_t *)halves->earliest.data)[position];
	return spill_read(&halves->spill, CHUNK_BYTES, &halves->window, error);
}

bool halves_next(struct halves *halves, const struct half **next, size_t *count, GError **error)
{
	struct buffer *window = &halves->window;
	size_t left_bytes = window->size - halves->given_bytes;
	uint64_t complete_until;

	if (halves->next_chunk == 0)
		look_ahead(halves);
	if (left_bytes)
		memmove(window->data, window->data + halves->given_bytes, left_bytes);
	window->size = left_bytes;
	/* At least half of what is sorted is new, which keeps the work linear. */
	do {
		if (!read_chunk(halves, &complete_until, error))
			return false;
	} while (window->size < 2 * left_bytes && !halves_are_done(halves));
	sort_by_key(window, &halves->spare, sizeof(**next), leading_key);
	*next = (const struct half *)window->data;
	*count = count_keys_up_to(*next, window->size / sizeof(**next), sizeof(**next), leading_key,
				  complete_until);
	halves->given_bytes = *count * sizeof(**next);
	return true;
}
