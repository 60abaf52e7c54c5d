#include "convert/cli/progress.h"

#include <stdio.h>
#include <unistd.h>

enum {
	RECORDS_PER_LOOK = 4096,
	FIRST_DRAW_US = 1000000,
	REDRAW_US = 100000,
	BAR_WIDTH = 30,
};

struct progress {
	struct source source;
	uint64_t record_count;
	int64_t next_draw_us;
	bool drawn;
};

static void erase(struct progress *progress)
{
	if (progress->drawn)
		fputs("\r\033[K", stderr);
	progress->drawn = false;
}

static void draw(struct progress *progress)
{
	const struct source *reader = progress->source.inner;

	fprintf(stderr, "\r%" PRIu64 " records", progress->record_count);
	if (reader->ops->progress) {
		double done = CLAMP(reader->ops->progress(reader), 0, 1);
		g_autofree char *bar = g_strnfill((size_t)(done * BAR_WIDTH), '#');

		fprintf(stderr, " [%-*s] %3.0f%%", BAR_WIDTH, bar, 100 * done);
	}
	progress->drawn = true;
	progress->next_draw_us = g_get_monotonic_time() + REDRAW_US;
}

static bool progress_next(struct source *source, struct record *record, GError **error)
{
	struct progress *progress = (struct progress *)source;

	if (!source_next(source->inner, record, error)) {
		erase(progress);
		progress->record_count = 0;
		return false;
	}
	if (++progress->record_count % RECORDS_PER_LOOK == 0 &&
	    g_get_monotonic_time() >= progress->next_draw_us)
		draw(progress);
	return true;
}

static void progress_destroy(struct source *source)
{
	erase((struct progress *)source);
	g_free(source);
}

struct source *progress_show(struct source *source)
{
	static const struct source_ops ops = { .rewind = source_rewind_inner,
					       .next = progress_next,
					       .destroy = progress_destroy };

	if (!isatty(STDERR_FILENO))
		return source;

	struct progress *progress = g_new0(struct progress, 1);

	progress->next_draw_us = g_get_monotonic_time() + FIRST_DRAW_US;
	return source_wrap(&progress->source, &ops, source);
}
