#include "convert/relay.h"

#include "formats/util/worker.h"

enum {
	BATCH_BYTES = 256 << 10,
	BATCH_COUNT = 8,
};

/* A batch is a series of these, each followed by its body and payload and padded to 8 bytes. */
struct entry {
	struct record record;
	struct resolved_sample resolved;
};

struct batch {
	struct buffer entries;
	bool ends_records;
};

struct relay {
	struct writer writer;
	struct writer *inner;
	struct resolver *resolver;
	struct worker *worker;
	struct buffer *entries;	   /* of the batch being filled */
	struct stack_batch stacks; /* likewise */
};

static size_t entry_size(const struct record *record)
{
	return ROUND_UP(sizeof(struct entry) + record->body.size + record->payload.size, 8);
}

static bool write_batch(void *data, void *context, GError **error)
{
	struct batch *batch = data;
	struct writer *writer = context;
	struct span entries = buffer_span(&batch->entries);
	bool ends_records = batch->ends_records;

	batch->entries.size = 0;
	batch->ends_records = false;
	for (size_t at = 0; at < entries.size;) {
		struct entry *entry = (struct entry *)(entries.data + at);
		struct record *record = &entry->record;

		record->body.data = (const uint8_t *)(entry + 1);
		record->payload.data = record->body.data + record->body.size;
		record->resolved = record->resolved ? &entry->resolved : NULL;
		if (!writer->ops->write(writer, record, error))
			return false;
		at += entry_size(record);
	}
	return !ends_records || writer_end_records(writer, error);
}

static void batch_deinit(void *batch)
{
	buffer_deinit(&((struct batch *)batch)->entries);
}

static struct batch *filling(const struct relay *relay)
{
	return worker_batch(relay->worker);
}

/* Until now a sample's stack was only its position in the batch. */
static void intern_stacks(struct relay *relay)
{
	resolver_intern_batch(relay->resolver, &relay->stacks);
	for (size_t at = 0; at < relay->entries->size;) {
		struct entry *entry = (struct entry *)(relay->entries->data + at);

		if (entry->record.resolved)
			entry->resolved.stack = stack_batch_stack(&relay->stacks, entry->resolved.stack);
		at += entry_size(&entry->record);
	}
	stack_batch_clear(&relay->stacks);
}

static bool submit(struct relay *relay, GError **error)
{
	if (relay->resolver)
		intern_stacks(relay);
	if (!worker_submit(relay->worker, error))
		return false;
	relay->entries = &filling(relay)->entries;
	return true;
}

static bool relay_write(struct writer *writer, const struct record *record, GError **error)
{
	struct relay *relay = (struct relay *)writer;
	struct entry *entry = (struct entry *)buffer_extend(relay->entries, entry_size(record));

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
	return relay->entries->size < BATCH_BYTES || submit(relay, error);
}

static bool relay_end_records(struct writer *writer, GError **error)
{
	struct relay *relay = (struct relay *)writer;

	filling(relay)->ends_records = true;
	return submit(relay, error);
}

static bool relay_finish(struct writer *writer, GError **error)
{
	struct relay *relay = (struct relay *)writer;

	return (relay->entries->size == 0 || submit(relay, error)) && worker_wait(relay->worker, error) &&
	       relay->inner->ops->finish(relay->inner, error);
}

static void relay_destroy(struct writer *writer)
{
	struct relay *relay = (struct relay *)writer;

	worker_destroy(relay->worker);
	stack_batch_deinit(&relay->stacks);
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
	relay->worker = worker_create((struct worker_plan){ .run = write_batch,
							    .deinit_batch = batch_deinit,
							    .context = writer,
							    .batch_size = sizeof(struct batch),
							    .batch_count = BATCH_COUNT,
							    .threaded = threaded });
	relay->entries = &filling(relay)->entries;
	return &relay->writer;
}
