/* Hands batches of work, in order, to one other thread, while the caller fills the next. */
#pragma once

#include <stdbool.h>

#include "formats/util/error.h"

struct worker_plan {
	/* Does the work and empties the batch. After a failure it is not called again. */
	bool (*run)(void *batch, void *context, GError **error);
	GDestroyNotify deinit_batch;
	void *context;
	size_t batch_size;  /* A batch starts as this many zeros. */
	size_t batch_count; /* at least 2; more ride out either side's pauses */
	bool threaded;	    /* else the caller's thread does the work */
};

struct worker *worker_create(struct worker_plan plan);
/* Waits for the batches that were submitted. */
void worker_destroy(struct worker *worker);

/* The batch to fill, until the next submit. */
void *worker_batch(const struct worker *worker);

/* Each of these fails if any batch so far has. The next batch may then be one that was not emptied. */
bool worker_submit(struct worker *worker, GError **error);
bool worker_wait(struct worker *worker, GError **error);
