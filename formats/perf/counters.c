#include "formats/perf/counters.h"

#include "formats/perf/sample.h"
#include "formats/util/slots.h"

struct counter_key {
	uint64_t id;
	uint64_t thread; /* with BIT(32) in a STAT's */
	uint64_t cpu;
};

/* Only a STAT has more than one. */
struct counter {
	uint64_t totals[STAT_CELL_RUN - STAT_CELL_VAL + 1];
};

struct counters {
	struct interner keys;
	GArray *totals; /* struct counter, by key id */
};

struct counters *counters_create(void)
{
	struct counters *counters = g_new(struct counters, 1);

	interner_init(&counters->keys, sizeof(struct counter_key));
	counters->totals = g_array_new(false, true, sizeof(struct counter));
	return counters;
}

void counters_destroy(struct counters *counters)
{
	if (!counters)
		return;
	interner_deinit(&counters->keys);
	g_array_unref(counters->totals);
	g_free(counters);
}

static uint64_t *totals_of(struct counters *counters, const struct counter_key *key)
{
	uint32_t id = interner_add(&counters->keys, key, sizeof(*key));

	return array_slot(counters->totals, struct counter, id)->totals;
}

static void update_cell(uint64_t *total, struct value *cell, bool rebase)
{

	if (!cell->present)
		return;
	if (rebase && cell->has_previous)
		cell->number += *total - cell->previous;
	cell->has_previous = true;
	cell->previous = *total;
	*total = cell->number;
}

static void update_read_values(struct counters *counters, const struct event *event, struct row sample,
			       bool rebase)
{
	const struct value *values = &sample.cells[CELL_READ_VALUES];
	/* Inherited counters share an id, but each thread counts from zero. */
	uint32_t thread = event->inherit ? cell_number_or(&sample.cells[CELL_TID], 0) : 0;

	for (size_t i = 0; values->present && i < values->rows.count; i++) {
		struct value *cells = sample_group_item(sample, CELL_READ_VALUES, i);
		struct counter_key key = { cell_number_or(&cells[READ_CELL_ID], event->index), thread, 0 };

		if (!cells[READ_CELL_ID].present)
			key.cpu = i + 1;
		update_cell(totals_of(counters, &key), &cells[READ_CELL_VALUE], rebase);
	}
}

static void update_row(struct counters *counters, const struct record *record, struct row row, bool rebase)
{
	if (!record_has_counters(record))
		return;
	if (record->type == RECORD_SAMPLE) {
		update_read_values(counters, record->event, row, rebase);
		return;
	}

	struct counter_key key = { cell_number_or(&row.cells[STAT_CELL_ID], 0),
				   cell_number_or(&row.cells[STAT_CELL_THREAD], 0) | BIT(32),
				   (uint32_t)cell_number_or(&row.cells[STAT_CELL_CPU], 0) };
	uint64_t *totals = totals_of(counters, &key);

	for (size_t i = STAT_CELL_VAL; i <= STAT_CELL_RUN; i++)
		update_cell(&totals[i - STAT_CELL_VAL], &row.cells[i], rebase);
}

void counters_advance(struct counters *counters, const struct record *record, struct row row)
{
	update_row(counters, record, row, false);
}

void counters_rebase(struct counters *counters, const struct record *record, struct row row)
{
	update_row(counters, record, row, true);
}
