/* quipper has one field for PERF_SAMPLE_ID and PERF_SAMPLE_IDENTIFIER, in samples and in trailers alike. */
#pragma once

#include "formats/perf/sample.h"

struct id_cells {
	struct value *id;
	struct value *identifier;
};

/* The row must be that of a kernel record. */
static inline struct id_cells id_cells_of(struct row row)
{
	if (row.layout == &samples_layout)
		return (struct id_cells){ &row.cells[CELL_ID], &row.cells[CELL_IDENTIFIER] };
	return (struct id_cells){ row_trailer(row, TRAILER_ID), row_trailer(row, TRAILER_IDENTIFIER) };
}

/* The event whose layout the record has, to judge by its ids. NULL only if the recording has none. */
static inline const struct event *id_cells_event(const struct recording *recording, struct id_cells cells)
{
	return recording_event_of_id(recording, cell_number_or(cells.identifier, cell_number_or(cells.id, 0)))
		       ?: recording_event_of_id(recording, 0);
}

/* Leaves `identifier` present only if it says something that `id` does not. */
static inline void id_cells_merge(struct id_cells cells)
{
	if (!cells.identifier->present)
		return;
	if (!cells.id->present)
		*cells.id = *cells.identifier;
	cells.identifier->present = cells.identifier->number != cells.id->number;
}

/* The reverse, for a record with this sample_type. */
static inline void id_cells_split(struct id_cells cells, uint64_t sample_type)
{
	if (!(sample_type & SAMPLE_IDENTIFIER))
		return;
	if (!cells.identifier->present)
		*cells.identifier = *cells.id;
	if (!(sample_type & SAMPLE_ID))
		cells.id->present = false;
}
