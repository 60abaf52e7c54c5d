#include "formats/perf/counters.h"

#include "formats/perf/sample.h"

struct counter_key {
	uint64_t id;
	uint32_t thread;
	uint32_t cpu;
	uint64_t field; /* 0 for a READ value; a STAT's cell, plus 1 */
};

struct counters {
	struct interner keys;
	GArray *totals; /* uint64_t, by key id - 1 */
};

struct counters *counters_create(void)
{
	struct counters *counters = g_new(struct counters, 1);

	interner_init(&counters->keys, sizeof(struct counter_key));
	counters->totals = g_array_new(false, true, sizeof(uint64_t));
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

static void update_cell(struct counters *counters, struct counter_key key, struct value *cell, bool rebase)
{
	uint32_t id = interner_add(&counters->keys, &key, sizeof(key));

	if (id > counters->totals->len)
		g_array_set_size(counters->totals, id);

	uint64_t *total = &g_array_index(counters->totals, uint64_t, id - 1);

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
		struct counter_key key = { cell_number_or(&cells[READ_CELL_ID], event->index), thread, 0, 0 };

		if (!cells[READ_CELL_ID].present)
			key.cpu = i + 1;
		update_cell(counters, key, &cells[READ_CELL_VALUE], rebase);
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

	struct counter_key key = { row_number(row, "id"), row_number(row, "thread"), row_number(row, "cpu"),
				   0 };

	for (size_t i = 0; i < row.layout->field_count; i++) {
		key.field = i + 1;
		if (row.layout->fields[i].flags & FIELD_CUMULATIVE)
			update_cell(counters, key, &row.cells[i], rebase);
	}
}

void counters_advance(struct counters *counters, const struct record *record, struct row row)
{
	update_row(counters, record, row, false);
}

void counters_rebase(struct counters *counters, const struct record *record, struct row row)
{
	update_row(counters, record, row, true);
}
