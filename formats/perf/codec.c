#include "formats/perf/codec.h"

#include "formats/util/slots.h"

/* Everything that a record's plan depends on. */
struct plan_key {
	uint32_t type;
	uint32_t event_number; /* index + 1, or 0 */
	uint32_t misc;
	uint32_t has_payload;
};

struct prepared {
	struct plan *plan;
	struct row row;
};

struct codec {
	const struct recording *recording;
	struct interner keys;
	GPtrArray *prepared; /* by key id - 1 */
	GArray *for_samples; /* struct prepared *, by event index, to spare the hashing */
	struct arena cells;
	struct arena scratch;
	struct buffer encoded;
};

static void prepared_destroy(void *pointer)
{
	struct prepared *prepared = pointer;

	plan_destroy(prepared->plan);
	g_free(prepared);
}

struct codec *codec_create(const struct recording *recording)
{
	struct codec *codec = g_new0(struct codec, 1);

	codec->recording = recording;
	interner_init(&codec->keys, sizeof(struct plan_key));
	codec->prepared = g_ptr_array_new_with_free_func(prepared_destroy);
	codec->for_samples = g_array_new(false, true, sizeof(struct prepared *));
	return codec;
}

void codec_destroy(struct codec *codec)
{
	if (!codec)
		return;
	interner_deinit(&codec->keys);
	g_ptr_array_unref(codec->prepared);
	g_array_unref(codec->for_samples);
	arena_deinit(&codec->cells);
	arena_deinit(&codec->scratch);
	buffer_deinit(&codec->encoded);
	g_free(codec);
}

static struct prepared *prepare(struct codec *codec, struct plan_key key, const struct event *event)
{
	static const struct event no_event = { 0 };
	const struct layout *layout = record_kind_of(key.type)->layout;
	struct prepared *prepared = g_new(struct prepared, 1);

	event = event ?: &no_event;
	const struct variable variables[] = {
		{ "record_type", key.type },
		{ "misc", key.misc },
		{ "has_payload", key.has_payload },
		{ "sample_type", event->sample_type },
		{ "trailer_type", event->sample_id_all ? event->sample_type : 0 },
		{ "read_format", event->read_format },
		{ "branch_sample_type", event->branch_sample_type },
		{ "branch_counters", event->branch_counters },
		{ "regs_user_count", __builtin_popcountll(event->sample_regs_user) },
		{ "regs_intr_count", __builtin_popcountll(event->sample_regs_intr) },
		{ 0 },
	};

	*prepared = (struct prepared){ plan_create(layout, variables, codec->recording->big_endian),
				       row_create(layout, &codec->cells) };
	return prepared;
}

static struct prepared *find_or_prepare(struct codec *codec, const struct record *record)
{
	struct plan_key key = {
		.type = record->type,
		.event_number = record->event ? record->event->index + 1 : 0,
		.misc = record->type == RECORD_SAMPLE
				? 0
				: record->misc & (MISC_MMAP_BUILD_ID | MISC_BUILD_ID_SIZE),
		.has_payload = record->has_payload,
	};

	uint32_t id = interner_add(&codec->keys, &key, sizeof(key));

	if (id > codec->prepared->len)
		g_ptr_array_add(codec->prepared, prepare(codec, key, record->event));
	return g_ptr_array_index(codec->prepared, id - 1);
}

static inline struct prepared *prepared_for(struct codec *codec, const struct record *record)
{
	if (record->type != RECORD_SAMPLE)
		return find_or_prepare(codec, record);

	struct prepared **slot = array_slot(codec->for_samples, struct prepared *, record->event->index);

	return *slot ?: (*slot = find_or_prepare(codec, record));
}

const struct plan *codec_sample_plan(struct codec *codec, const struct event *event)
{
	return prepared_for(codec, &(struct record){ .type = RECORD_SAMPLE, .event = event })->plan;
}

static bool check_known(const struct record *record, GError **error)
{
	if (record->type != RECORD_SAMPLE)
		return record_kind_of(record->type) || fail(error, ERROR_UNSUPPORTED, "unknown type");
	if (!record->event)
		return fail_malformed(error, "no event has its id");
	return record->event->decodable ||
	       fail(error, ERROR_UNSUPPORTED, "its event samples fields that are unknown");
}

bool codec_decode(struct codec *codec, const struct record *record, struct row *row, GError **error)
{
	if (!check_known(record, error))
		return false;

	const struct prepared *prepared = prepared_for(codec, record);

	if (codec->scratch.used)
		arena_reset(&codec->scratch);
	*row = prepared->row;
	return plan_decode(prepared->plan, record->body, record->payload, &codec->scratch, row->cells, error);
}

static const struct event *event_of_trailer(const struct recording *recording, struct row row)
{
	const struct value *id = row_trailer(row, TRAILER_IDENTIFIER);

	if (!id->present)
		id = row_trailer(row, TRAILER_ID);
	return recording_event_of_id(recording, id->present ? id->number : 0)
		       ?: recording_event_of_id(recording, 0);
}

static const char *longest_field(struct row row)
{
	const char *name = row.layout->name;
	size_t most = 0;

	for (size_t i = 0; i < row.layout->field_count; i++) {
		const struct field *field = &row.layout->fields[i];
		const struct value *cell = &row.cells[i];

		if (!cell->present || field->kind < FIELD_TEXT || field->kind > FIELD_GROUP)
			continue;

		size_t size =
			field->kind == FIELD_GROUP ? cell->rows.count * sizeof(uint64_t) : cell->bytes.size;

		if (size > most) {
			most = size;
			name = field->name;
		}
	}
	return name;
}

bool codec_encode(struct codec *codec, struct row row, unsigned flags, struct record *record, GError **error)
{
	if (!check_known(record, error))
		return false;
	if (record->type != RECORD_SAMPLE)
		record->event =
			record_has_trailer(record->type) ? event_of_trailer(codec->recording, row) : NULL;
	record->has_payload = record->type == RECORD_AUXTRACE ||
			      (record->type == RECORD_HEADER_TRACING_DATA && row_cell(row, "data")->present);
	record->payload = (struct span){ 0 };
	codec->encoded.size = 0;
	if (!plan_encode(prepared_for(codec, record)->plan, row.cells, flags, &codec->encoded,
			 &record->payload, error))
		return false;
	record->body = buffer_span(&codec->encoded);
	if (record->body.size <= RECORD_MAX_BODY_BYTES || record->type == RECORD_THREAD_MAP)
		return true;
	return fail(error, ERROR_LIMIT,
		    "%s: makes the record %zu bytes long, and 64 KiB is the most that perf.data holds",
		    longest_field(row), record->body.size + RECORD_HEADER_BYTES);
}
