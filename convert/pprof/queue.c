#include "convert/pprof/queue.h"

enum {
	BATCH_BYTES = 256 << 10
};

static void sum_batch(void *data, void *context)
{
	struct sample_batch *batch = data;
	struct sample_queue *queue = context;
	const struct pprof_total *addends = (const struct pprof_total *)batch->addends.data;

	resolver_intern_batch(queue->resolver, &batch->stacks);
	for (size_t i = 0; i < batch->addends.size / sizeof(*addends); i++) {
		struct pprof_total addend = addends[i];

		addend.stack = stack_batch_stack(&batch->stacks, addend.stack);
		totals_add(queue->totals, addend);
	}
	stack_batch_clear(&batch->stacks);
	batch->addends.size = 0;
	g_async_queue_push_front(queue->idle, batch);
}

void sample_queue_init(struct sample_queue *queue, struct resolver *resolver, struct totals *totals,
		       unsigned jobs)
{
	*queue = (struct sample_queue){
		.filling = &queue->batches[0],
		.resolver = resolver,
		.totals = totals,
		.worker = jobs > 1 ? g_thread_pool_new(sum_batch, queue, 1, true, NULL) : NULL,
		.idle = g_async_queue_new(),
	};
	for (size_t i = 1; i < QUEUE_BATCHES; i++)
		g_async_queue_push(queue->idle, &queue->batches[i]);
}

void sample_queue_deinit(struct sample_queue *queue)
{
	if (queue->worker)
		g_thread_pool_free(queue->worker, true, true);
	g_async_queue_unref(queue->idle);
	for (size_t i = 0; i < QUEUE_BATCHES; i++) {
		stack_batch_deinit(&queue->batches[i].stacks);
		buffer_deinit(&queue->batches[i].addends);
	}
}

static void submit(struct sample_queue *queue)
{
	if (queue->worker)
		g_thread_pool_push(queue->worker, queue->filling, NULL);
	else
		sum_batch(queue->filling, queue);
	queue->filling = g_async_queue_pop(queue->idle);
}

void sample_queue_submit_if_full(struct sample_queue *queue)
{
	const struct sample_batch *batch = queue->filling;

	if (batch->stacks.frames.size + batch->stacks.stacks.size + batch->addends.size >= BATCH_BYTES)
		submit(queue);
}

void sample_queue_drain(struct sample_queue *queue)
{
	struct sample_batch *others[QUEUE_BATCHES - 1];

	if (queue->filling->stacks.stacks.size)
		submit(queue);
	for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
		others[i] = g_async_queue_pop(queue->idle);
	for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
		g_async_queue_push(queue->idle, others[i]);
}
