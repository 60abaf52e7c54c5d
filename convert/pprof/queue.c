#include "convert/pprof/queue.h"

#include "formats/util/worker.h"

enum {
	BATCH_BYTES = 256 << 10,
	BATCH_COUNT = 16,
};

static bool sum_batch(void *data, void *context, GError **error G_GNUC_UNUSED)
{
	struct sample_batch *batch = data;
	const struct sample_queue *queue = context;
	const struct pprof_total *addends = (const struct pprof_total *)batch->addends.data;

	resolver_intern_batch(queue->resolver, &batch->stacks);
	for (size_t i = 0; i < batch->addends.size / sizeof(*addends); i++) {
		struct pprof_total addend = addends[i];

		addend.stack = stack_batch_stack(&batch->stacks, addend.stack);
		totals_add(queue->totals, addend);
	}
	stack_batch_clear(&batch->stacks);
	batch->addends.size = 0;
	return true;
}

static void batch_deinit(void *data)
{
	struct sample_batch *batch = data;

	stack_batch_deinit(&batch->stacks);
	buffer_deinit(&batch->addends);
}

void sample_queue_init(struct sample_queue *queue, struct resolver *resolver, struct totals *totals,
		       unsigned jobs)
{
	*queue = (struct sample_queue){ .resolver = resolver, .totals = totals };
	queue->worker = worker_create((struct worker_plan){ .run = sum_batch,
							    .deinit_batch = batch_deinit,
							    .context = queue,
							    .batch_size = sizeof(struct sample_batch),
							    .batch_count = BATCH_COUNT,
							    .threaded = jobs > 1 });
	queue->filling = worker_batch(queue->worker);
}

void sample_queue_deinit(struct sample_queue *queue)
{
	worker_destroy(queue->worker);
}

static void submit(struct sample_queue *queue)
{
	queue->is_busy = true;
	worker_submit(queue->worker, NULL);
	queue->filling = worker_batch(queue->worker);
}

void sample_queue_submit_if_full(struct sample_queue *queue)
{
	const struct sample_batch *batch = queue->filling;

	if (batch->stacks.frames.size + batch->stacks.entries.size + batch->addends.size >= BATCH_BYTES)
		submit(queue);
}

void sample_queue_drain(struct sample_queue *queue)
{
	if (queue->filling->stacks.entries.size)
		submit(queue);
	if (queue->is_busy)
		worker_wait(queue->worker, NULL);
	queue->is_busy = false;
}
