#include "sql/row_defaults.h"

#include "formats/perf/sample.h"

static bool any_is_set(struct row row, const char *const *names)
{
	for (; *names; names++)
		if (row_cell(row, *names)->present)
			return true;
	return false;
}

uint32_t row_default_type(const struct record_kind *first, struct row row)
{
	static const char *const mmap2[] = { "build_id",       "maj",  "min",	"ino",
					     "ino_generation", "prot", "flags", NULL };
	static const char *const cpu_wide[] = { "next_prev_pid", "next_prev_tid", NULL };

	if (first->type == RECORD_MMAP && any_is_set(row, mmap2))
		return RECORD_MMAP2;
	return first->type == RECORD_SWITCH && any_is_set(row, cpu_wide) ? RECORD_SWITCH_CPU_WIDE
									 : first->type;
}

static enum cpumode cpumode_of_address(uint64_t address)
{
	return address >> 63 ? CPUMODE_KERNEL : CPUMODE_USER;
}

static uint16_t default_misc(uint32_t type, struct row row)
{
	if (type == RECORD_SAMPLE)
		return cpumode_of_address(cell_number_or(&row.cells[CELL_IP], 0));
	if (type == RECORD_HEADER_BUILD_ID)
		return CPUMODE_USER | MISC_BUILD_ID_SIZE;
	if (type != RECORD_MMAP && type != RECORD_MMAP2)
		return 0;
	return (row_number(row, "pid") == UINT64_MAX ? CPUMODE_KERNEL : CPUMODE_USER) |
	       (row_cell(row, "build_id")->present ? MISC_MMAP_BUILD_ID : 0);
}

/* perf script shows a sample's call chain in place of its ip, and its counter's increase in place of its
 * period. */
static void default_sample_fields(const struct recording *recording, const struct record *record,
				  struct row row, struct arena *arena)
{
	const struct event *event = record->event;
	struct value *cells = row.cells;

	if (event->sample_type & SAMPLE_CALLCHAIN && !cells[CELL_CALLCHAIN].present &&
	    cells[CELL_IP].present) {
		uint8_t *chain = arena_alloc(arena, 16);

		store_uint(chain, 8, recording->big_endian,
			   (record->misc & MISC_CPUMODE_MASK) == CPUMODE_KERNEL ? CONTEXT_KERNEL
										: CONTEXT_USER);
		store_uint(chain + 8, 8, recording->big_endian, cells[CELL_IP].number);
		cells[CELL_CALLCHAIN] = value_of_bytes((struct span){ chain, 16 });
	}
	if (event->sample_type & SAMPLE_READ && !cells[CELL_READ_VALUES].present) {
		row_set_group(row, "read_values", 1, arena);

		struct value *value = sample_group_item(row, CELL_READ_VALUES, 0);

		value[READ_CELL_VALUE] =
			value_of_number(cell_number_or(&cells[CELL_PERIOD], event->sample_period));
		value[READ_CELL_VALUE].has_previous = true;
		if (event->read_format & READ_ID)
			value[READ_CELL_ID] =
				value_of_number(event->ids->len ? g_array_index(event->ids, uint64_t, 0) : 0);
	}
}

void row_apply_defaults(const struct recording *recording, struct record *record, bool needs_misc,
			struct row row, struct arena *arena)
{
	if (needs_misc)
		record->misc = default_misc(record->type, row);
	if (record->type != RECORD_SAMPLE)
		return;
	row_default_ids(row, RECORD_SAMPLE, record->event);
	default_sample_fields(recording, record, row, arena);
}

void row_adopt_if_orphaned(const struct recording *recording, uint32_t type, struct row row)
{
	const struct value *id = row_trailer(
		row, row_trailer(row, TRAILER_IDENTIFIER)->present ? TRAILER_IDENTIFIER : TRAILER_ID);

	if (recording->events->len == 0 || !id->present || recording_event_of_id(recording, id->number))
		return;
	row_trailer(row, TRAILER_IDENTIFIER)->present = false;
	row_trailer(row, TRAILER_ID)->present = false;
	row_trailer(row, TRAILER_STREAM_ID)->present = false;
	row_default_ids(row, type, recording_event(recording, 0));
}
