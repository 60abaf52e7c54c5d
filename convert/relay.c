#include "convert/relay.h"

enum {
	BATCH_BYTES = 256 << 10,
	BATCH_COUNT = 32, /* enough to ride out either side's pauses */
};

/* A batch is a series of these, each followed by its body and payload and padded to 8 bytes. */
struct entry {
	struct record record;
	struct resolved_sample resolved;
};

struct batch {
	struct buffer entries;
	enum {
		THEN_CONTINUE,
		THEN_END_RECORDS,
		THEN_STOP
	} then;
};

struct relay {
	struct writer writer;
	struct writer *inner;
	struct resolver *resolver;
	struct stack_batch stacks; /* of the batch being filled */
	GThread *thread;	   /* NULL if the caller does the writing */
	GAsyncQueue *full;
	GAsyncQueue *empty;
	struct batch batches[BATCH_COUNT];
	struct batch *filling;
	GError *error; /* the thread's, to be read once `failed` is set or it has ended */
	int failed;
};

static size_t entry_size(const struct record *record)
{
	return ROUND_UP(sizeof(struct entry) + record->body.size + record->payload.size, 8);
}

static bool write_batch(struct relay *relay, struct batch *batch)
{
	for (size_t at = 0; at < batch->entries.size;) {
		struct entry *entry = (struct entry *)(batch->entries.data + at);
		struct record *record = &entry->record;

		record->body.data = (const uint8_t *)(entry + 1);
		record->payload.data = record->body.data + record->body.size;
		record->resolved = record->resolved ? &entry->resolved : NULL;
		if (!relay->inner->ops->write(relay->inner, record, &relay->error))
			return false;
		at += entry_size(record);
	}
	return batch->then != THEN_END_RECORDS || writer_end_records(relay->inner, &relay->error);
}

/* False after the last batch. */
static bool deliver(struct relay *relay, struct batch *batch)
{
	bool more = batch->then != THEN_STOP;

	if (!relay->error && !write_batch(relay, batch))
		g_atomic_int_set(&relay->failed, true);
	batch->entries.size = 0;
	batch->then = THEN_CONTINUE;
	g_async_queue_push_front(relay->empty, batch); /* The latest is still in the cache. */
	return more;
}

static void *run(void *argument)
{
	struct relay *relay = argument;

	while (deliver(relay, g_async_queue_pop(relay->full)))
		continue;
	return NULL;
}

/* Until now a sample's stack was only its position in the batch. */
static void intern_stacks(struct relay *relay)
{
	struct buffer *entries = &relay->filling->entries;

	resolver_intern_batch(relay->resolver, &relay->stacks);
	for (size_t at = 0; at < entries->size;) {
		struct entry *entry = (struct entry *)(entries->data + at);

		if (entry->record.resolved)
			entry->resolved.stack = stack_batch_stack(&relay->stacks, entry->resolved.stack);
		at += entry_size(&entry->record);
	}
	stack_batch_clear(&relay->stacks);
}

static bool check(struct relay *relay, GError **error)
{
	if (!g_atomic_int_get(&relay->failed))
		return true;
	g_propagate_error(error, g_error_copy(relay->error));
	return false;
}

static bool send(struct relay *relay, GError **error)
{
	if (relay->resolver)
		intern_stacks(relay);
	if (relay->thread)
		g_async_queue_push(relay->full, relay->filling);
	else
		deliver(relay, relay->filling);
	relay->filling = g_async_queue_pop(relay->empty);
	return check(relay, error);
}

static bool relay_write(struct writer *writer, const struct record *record, GError **error)
{
	struct relay *relay = (struct relay *)writer;
	struct entry *entry = (struct entry *)buffer_extend(&relay->filling->entries, entry_size(record));

	entry->record = *record;
	entry->record.resolved = NULL;
	if (relay->resolver && record->type == RECORD_SAMPLE)
		resolver_resolve(relay->resolver, record, &relay->stacks, &entry->record.resolved);
	if (entry->record.resolved)
		entry->resolved = *entry->record.resolved;
	if (record->body.size)
		memcpy(entry + 1, record->body.data, record->body.size);
	if (record->payload.size)
		memcpy((uint8_t *)(entry + 1) + record->body.size, record->payload.data,
		       record->payload.size);
	return relay->filling->entries.size < BATCH_BYTES || send(relay, error);
}

static bool relay_end_records(struct writer *writer, GError **error)
{
	struct relay *relay = (struct relay *)writer;

	relay->filling->then = THEN_END_RECORDS;
	return send(relay, error);
}

static void stop(struct relay *relay)
{
	if (!relay->thread)
		return;
	relay->filling->entries.size =
		0; /* There are none after end_records, unless the conversion failed. */
	relay->filling->then = THEN_STOP;
	g_async_queue_push(relay->full, relay->filling);
	g_thread_join(g_steal_pointer(&relay->thread));
}

static bool relay_finish(struct writer *writer, GError **error)
{
	struct relay *relay = (struct relay *)writer;

	stop(relay);
	return check(relay, error) && relay->inner->ops->finish(relay->inner, error);
}

static void relay_destroy(struct writer *writer)
{
	struct relay *relay = (struct relay *)writer;

	stop(relay);
	for (size_t i = 0; i < BATCH_COUNT; i++)
		buffer_deinit(&relay->batches[i].entries);
	stack_batch_deinit(&relay->stacks);
	g_async_queue_unref(relay->full);
	g_async_queue_unref(relay->empty);
	g_clear_error(&relay->error);
	writer_destroy(relay->inner);
	g_free(relay);
}

struct writer *relay_create(struct writer *writer, struct resolver *resolver, bool threaded)
{
	static const struct writer_ops ops = { .write = relay_write,
					       .end_records = relay_end_records,
					       .finish = relay_finish,
					       .destroy = relay_destroy };
	struct relay *relay = g_new0(struct relay, 1);

	relay->writer.ops = &ops;
	relay->inner = writer;
	relay->resolver = resolver;
	relay->full = g_async_queue_new();
	relay->empty = g_async_queue_new();
	relay->filling = &relay->batches[0];
	for (size_t i = 1; i < BATCH_COUNT; i++)
		g_async_queue_push(relay->empty, &relay->batches[i]);
	relay->thread = threaded ? g_thread_new("writer", run, relay) : NULL;
	return &relay->writer;
}
