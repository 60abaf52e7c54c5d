/* Hands resolved samples, in batches, to a thread that interns their stacks and sums them. */
#pragma once

#include "convert/pprof/totals.h"
#include "convert/resolve/resolver.h"

struct sample_batch {
	struct stack_batch stacks;
	struct buffer addends; /* struct pprof_total, whose `stack` is a position in `stacks` */
};

struct sample_queue {
	struct sample_batch *filling;

	struct resolver *resolver;
	struct totals *totals;
	struct worker *worker;
	bool is_busy; /* since the last drain */
};

/* Until a drain, the totals and the profile's locations and stacks are the worker's. */
void sample_queue_init(struct sample_queue *queue, struct resolver *resolver, struct totals *totals,
		       unsigned jobs);
void sample_queue_deinit(struct sample_queue *queue);

/* Call it between records. */
void sample_queue_submit_if_full(struct sample_queue *queue);
/* Waits until all that was added is in the totals. */
void sample_queue_drain(struct sample_queue *queue);
