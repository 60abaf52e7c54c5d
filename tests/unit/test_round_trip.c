/* Seeded random recordings: bytes, then SQLite or protobuf, then bytes again is the identity. */
#include "formats/perf/features.h"
#include "sql/database.h"
#include "tests/support/builder.h"
#include "tests/support/convert.h"
#include "tests/support/unit.h"

enum {
	SEED_COUNT = 60,
	RECORDS_PER_SEED = 60,
};

/* It writes the bytes from the format's description, not from the field tables. */
struct generator {
	GRand *random;
	bool big_endian;
	struct buffer body;
};

static uint32_t below(struct generator *generator, uint32_t limit)
{
	return g_rand_int_range(generator->random, 0, (int32_t)limit);
}

static uint64_t any(struct generator *generator)
{
	uint64_t high = g_rand_int(generator->random);
	uint64_t bits = high << 32 | g_rand_int(generator->random);

	return below(generator, 8) == 0 ? UINT64_MAX : bits >> below(generator, 64);
}

static uint64_t put(struct generator *generator, size_t width, uint64_t value)
{
	buffer_append_uint(&generator->body, width, generator->big_endian, value);
	return value;
}

static void put_words(struct generator *generator, size_t count)
{
	while (count--)
		put(generator, 8, any(generator));
}

static void put_bytes(struct generator *generator, size_t count)
{
	while (count--)
		put(generator, 1, below(generator, 3) ? below(generator, 256) : 0);
}

static size_t bits_of(uint64_t word, uint64_t mask)
{
	return __builtin_popcountll(word & mask);
}

static void put_read(struct generator *generator, uint64_t format)
{
	size_t count = format & READ_GROUP ? put(generator, 8, below(generator, 4)) : 1;

	put_words(generator, bits_of(format, READ_TOTAL_TIME_ENABLED | READ_TOTAL_TIME_RUNNING) +
				     count * (1 + bits_of(format, READ_ID | READ_LOST)));
}

static void put_registers(struct generator *generator, uint64_t mask)
{
	put_words(generator, put(generator, 8, below(generator, 3)) ? bits_of(mask, UINT64_MAX) : 0);
}

static void put_sample(struct generator *generator, const struct event *event)
{
	uint64_t type = event->sample_type;

	if (type & SAMPLE_IDENTIFIER)
		put(generator, 8, 100 + event->index);
	put_words(generator, bits_of(type, SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_ADDR | SAMPLE_ID |
						   SAMPLE_STREAM_ID | SAMPLE_CPU | SAMPLE_PERIOD));
	if (type & SAMPLE_READ)
		put_read(generator, event->read_format);
	if (type & SAMPLE_CALLCHAIN)
		put_words(generator, put(generator, 8, below(generator, 6)));
	if (type & SAMPLE_RAW)
		put_bytes(generator, put(generator, 4, 4 + 8 * below(generator, 4)));
	if (type & SAMPLE_BRANCH_STACK) {
		size_t count = put(generator, 8, below(generator, 4));

		put_words(generator,
			  bits_of(event->branch_sample_type, BRANCH_HW_INDEX) +
				  count * (3 + bits_of(event->branch_sample_type, BRANCH_COUNTERS)));
	}
	if (type & SAMPLE_REGS_USER)
		put_registers(generator, event->sample_regs_user);
	if (type & SAMPLE_STACK_USER) {
		size_t size = put(generator, 8, 8 * below(generator, 4));

		put_bytes(generator, size ? size + 8 : 0);
	}
	put_words(generator, ((type & (SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT)) != 0) +
				     bits_of(type, SAMPLE_DATA_SRC | SAMPLE_TRANSACTION));
	if (type & SAMPLE_REGS_INTR)
		put_registers(generator, event->sample_regs_intr);
	put_words(generator, bits_of(type, SAMPLE_PHYS_ADDR | SAMPLE_CGROUP | SAMPLE_DATA_PAGE_SIZE |
						   SAMPLE_CODE_PAGE_SIZE));
	if (type & SAMPLE_AUX)
		put_bytes(generator, put(generator, 8, 8 * below(generator, 3)));
	put_words(generator, below(generator, 20) == 0);
}

/* Any type that needs no partner, with any body: what does not parse has to survive too. */
static uint32_t put_other(struct generator *generator)
{
	static const uint32_t excluded[] = {
		RECORD_SAMPLE,	       RECORD_HEADER_ATTR, RECORD_HEADER_TRACING_DATA,
		RECORD_AUXTRACE,       RECORD_THREAD_MAP,  RECORD_STAT,
		RECORD_HEADER_FEATURE, RECORD_COMPRESSED,  RECORD_COMPRESSED2
	};
	uint32_t type =
		below(generator, 2) ? below(generator, 25) : RECORD_FIRST_USER_TYPE + below(generator, 25);

	for (size_t i = 0; i < G_N_ELEMENTS(excluded); i++)
		type = type == excluded[i] ? RECORD_COMM : type;
	if (below(generator, 2))
		put(generator, 8, below(generator, 4));
	put_bytes(generator, below(generator, 4) ? 8 * below(generator, 20) : below(generator, 100));
	return type;
}

/* Returns how many samples it has. */
static int write_random_recording(uint32_t seed, const char *path)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	struct generator generator = { .random = random, .big_endian = seed % 2 };
	struct builder *builder = builder_create(generator.big_endian);
	size_t event_count = 1 + below(&generator, 3);
	bool sample_id_all = below(&generator, 4);
	int sample_count = 0;

	builder->source.recording->pipe_mode = seed % 3 == 0;
	for (size_t i = 0; i < event_count; i++) {
		uint64_t type =
			(g_rand_int(random) & SAMPLE_KNOWN_BITS) | (event_count > 1 ? SAMPLE_IDENTIFIER : 0);
		uint64_t read_format = below(&generator, READ_KNOWN_BITS + 1);
		uint64_t branch_type = below(&generator, BRANCH_KNOWN_BITS + 1);
		uint64_t registers = any(&generator);

		builder_add_event(builder, "event",
				  SETTINGS({ "sample_type", type }, { "read_format", read_format },
					   { "branch_sample_type", branch_type },
					   { "sample_regs_user", registers },
					   { "sample_regs_intr", registers >> 40 },
					   { "sample_id_all", sample_id_all }));
	}
	for (size_t i = 0; i < RECORDS_PER_SEED; i++) {
		struct record record = { .type = RECORD_SAMPLE, .misc = any(&generator) };

		generator.body.size = 0;
		if (below(&generator, 2))
			put_sample(&generator, recording_event(builder->source.recording,
							       below(&generator, event_count)));
		else
			record.type = put_other(&generator);
		sample_count += record.type == RECORD_SAMPLE;
		record.body = buffer_span(&generator.body);
		builder_add_encoded(builder, record);
	}
	builder_write(builder, path);
	source_destroy(&builder->source);
	buffer_deinit(&generator.body);
	return sample_count;
}

static int count_samples(const char *path)
{
	sqlite3 *db;

	assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);

	sqlite3_stmt *query = database_prepare(db, NULL, "SELECT count(event_id) FROM samples");
	int count = sqlite3_step(query) == SQLITE_ROW ? sqlite3_column_int(query, 0) : -1;

	sqlite3_finalize(query);
	sqlite3_close(db);
	return count;
}

static void convert_or_fail(uint32_t seed, const char *input, const char *output, enum format format)
{
	g_autoptr(GError) error = NULL;

	if (!convert_file(input, output, format, NULL, &error))
		g_error("seed %u: %s", seed, error->message);
}

static void test_identity(void **state G_GNUC_UNUSED)
{
	for (uint32_t seed = 0; seed < SEED_COUNT; seed++) {
		int sample_count = write_random_recording(seed, "in.data");

		convert_or_fail(seed, "in.data", "in.db", FORMAT_SQLITE);
		assert_int_equal(count_samples("in.db"), sample_count);
		convert_or_fail(seed, "in.db", "from-db.data", FORMAT_PERF);
		convert_or_fail(seed, "in.db", "in.pb", FORMAT_PROTO);
		convert_or_fail(seed, "in.pb", "from-pb.data", FORMAT_PERF);
		if (!files_are_equal("in.data", "from-db.data") ||
		    !files_are_equal("in.data", "from-pb.data"))
			g_error("seed %u: the bytes differ", seed);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(test_identity) };

	return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
