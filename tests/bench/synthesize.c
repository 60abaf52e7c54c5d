/*
 * Writes a recording of a chosen shape, larger in one respect than any that is practical to record.
 * Usage: synthesize OUTPUT SAMPLES STACKS PROCESSES MAPPINGS EVENTS DEPTH
 * One process makes all the mappings, and then forks the others.
 */
#include <fcntl.h>
#include <stdio.h>

#include "formats/perf/sample.h"
#include "formats/perf/writer.h"
#include "tests/support/builder.h"

enum {
	FIRST_PID = 1000,
	MAPPING_BYTES = 1 << 16,
	FIRST_ADDRESS = 1 << 24,
};

struct shape {
	uint64_t samples, stacks, processes, mappings, events, depth;
};

static uint64_t scramble(uint64_t number)
{
	return (number + 1) * UINT64_C(0x9e3779b97f4a7c15) >> 20;
}

static void add_side_band(struct builder *builder, const struct shape *shape)
{
	builder_add(builder, RECORD_COMM, 0, NULL,
		    SETTINGS({ "pid", FIRST_PID }, { "tid", FIRST_PID }, { "comm", .text = "synthetic" }));
	for (uint64_t i = 0; i < shape->mappings; i++) {
		g_autofree char *path = g_strdup_printf("/synthetic/library-%" PRIu64, i);

		builder_add(builder, RECORD_MMAP2, CPUMODE_USER, NULL,
			    SETTINGS({ "pid", FIRST_PID }, { "tid", FIRST_PID },
				     { "start", FIRST_ADDRESS + i * MAPPING_BYTES }, { "len", MAPPING_BYTES },
				     { "filename", .text = path }, { "time", 1 + i }));
	}
	for (uint64_t pid = FIRST_PID + 1; pid < FIRST_PID + shape->processes; pid++)
		builder_add(builder, RECORD_FORK, 0, NULL,
			    SETTINGS({ "pid", pid }, { "tid", pid }, { "ppid", pid - 1 }, { "ptid", pid - 1 },
				     { "time", shape->mappings + pid },
				     { "sample_time", shape->mappings + pid }));
}

static bool write_samples(struct builder *builder, const struct shape *shape, struct writer *writer,
			  GError **error)
{
	g_autofree uint64_t *chain = g_new0(uint64_t, shape->depth + 1);
	struct row row = builder_row(builder, RECORD_SAMPLE, SETTINGS({ "period", 1000 }));

	row.cells[CELL_CALLCHAIN] =
		value_of_bytes((struct span){ (const uint8_t *)chain, (shape->depth + 1) * sizeof(*chain) });
	g_assert(shape->stacks && shape->events && shape->processes && shape->mappings && shape->depth);
	chain[0] = CONTEXT_USER;
	for (uint64_t i = 0; i < shape->samples; i++) {
		uint64_t stack = scramble(i) % shape->stacks;
		struct record record = { .seq = builder->records->len + 1 + i,
					 .type = RECORD_SAMPLE,
					 .misc = CPUMODE_USER,
					 .event = recording_event(builder->source.recording,
								  stack % shape->events) };

		/* Like real stacks, they differ most near the leaf. */
		for (uint64_t depth = 0; depth < shape->depth; depth++)
			chain[depth + 1] =
				FIRST_ADDRESS + scramble((stack >> MIN(depth, 10)) * 1009 + depth) %
							(shape->mappings * MAPPING_BYTES);
		row.cells[CELL_IDENTIFIER] = value_of_number(100 + record.event->index);
		row.cells[CELL_IP] = value_of_number(chain[1]);
		row.cells[CELL_PID] = row.cells[CELL_TID] =
			value_of_number(FIRST_PID + stack % shape->processes);
		row.cells[CELL_TIME] = value_of_number(1000000000 + 1000 * i);
		if (!codec_encode(builder->codec, row, 0, &record, error) ||
		    !writer->ops->write(writer, &record, error))
			return false;
	}
	return true;
}

static bool synthesize(const struct shape *shape, struct sink *sink, GError **error)
{
	struct builder *builder = builder_create(G_BYTE_ORDER == G_BIG_ENDIAN);
	g_autoptr(Source) source = &builder->source;
	struct record record;

	for (uint64_t i = 0; i < shape->events; i++) {
		g_autofree char *name = g_strdup_printf("event%" PRIu64, i);

		builder_add_event(
			builder, name,
			SETTINGS({ "config", 2 }, { "sample_id_all", true },
				 { "sample_type", SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME |
							  SAMPLE_PERIOD | SAMPLE_CALLCHAIN }));
	}
	add_side_band(builder, shape);

	g_autoptr(Writer) writer = perf_writer_create(source->recording, sink, NULL, error);

	while (writer && !*error && source_next(source, &record, error))
		writer->ops->write(writer, &record, error);
	return writer && !*error && write_samples(builder, shape, writer, error) &&
	       writer->ops->finish(writer, error);
}

int main(int argc, char **argv)
{
	uint64_t numbers[6];
	g_autoptr(GError) error = NULL;
	struct sink sink;

	for (int i = 0; i < 6; i++)
		if (argc != 8 ||
		    !g_ascii_string_to_unsigned(argv[2 + i], 10, 1, UINT32_MAX, &numbers[i], NULL)) {
			fputs("usage: synthesize OUTPUT SAMPLES STACKS PROCESSES MAPPINGS EVENTS DEPTH\n",
			      stderr);
			return 2;
		}
	sink_init(&sink, open(argv[1], O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
	if (!synthesize(
		    &(struct shape){ numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], numbers[5] },
		    &sink, &error))
		fprintf(stderr, "synthesize: %s\n", error->message);
	sink_deinit(&sink);
	return error != NULL;
}
