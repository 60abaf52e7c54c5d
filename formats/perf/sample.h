/* The cells of a decoded SAMPLE, by number: code that runs per sample does not look names up. */
#pragma once

#include "formats/perf/record.h"

/* In the order of samples_layout, whose table is indexed by these. */
enum sample_cell {
	CELL_IDENTIFIER,
	CELL_IP,
	CELL_PID,
	CELL_TID,
	CELL_TIME,
	CELL_ADDR,
	CELL_ID,
	CELL_STREAM_ID,
	CELL_CPU,
	CELL_CPU_RESERVED,
	CELL_PERIOD,
	CELL_READ_COUNT,
	CELL_READ_VALUES,
	CELL_TIME_ENABLED = CELL_READ_VALUES + 2,
	CELL_TIME_RUNNING,
	CELL_CALLCHAIN = CELL_TIME_RUNNING + 3,
	CELL_RAW,
	CELL_BRANCH_COUNT,
	CELL_HW_IDX,
	CELL_BRANCHES,
	CELL_REGS_USER_ABI = CELL_BRANCHES + 2,
	CELL_REGS_USER,
	CELL_STACK_USER,
	CELL_STACK_DYN_SIZE,
	CELL_WEIGHT,
	CELL_WEIGHT_STRUCT,
	CELL_VAR1_DW,
	CELL_VAR2_W,
	CELL_VAR3_W,
	CELL_DATA_SRC,
	CELL_TRANSACTION,
	CELL_REGS_INTR_ABI,
	CELL_REGS_INTR,
	CELL_PHYS_ADDR,
	CELL_CGROUP,
	CELL_DATA_PAGE_SIZE,
	CELL_CODE_PAGE_SIZE,
	CELL_AUX,
	CELL_TAIL,
};

/* The cells of each row of CELL_READ_VALUES, and the first of each row of CELL_BRANCHES. */
enum {
	READ_CELL_VALUE,
	READ_CELL_ID,
	READ_CELL_LOST,
	READ_CELL_COUNT,
};

enum {
	BRANCH_CELL_FROM,
	BRANCH_CELL_TO,
};

static inline uint64_t cell_number_or(const struct value *cell, uint64_t otherwise)
{
	return cell->present ? cell->number : otherwise;
}

/* The cells of one row of a group. */
static inline struct value *sample_group_item(struct row sample, enum sample_cell group, size_t position)
{
	return sample.cells[group].rows.cells + position * sample.layout->fields[group].rows->field_count;
}

/* True if a chain ends in the cookie of a CALLCHAIN_DEFERRED record, which has the rest of it. */
static inline bool callchain_cookie(struct span chain, bool big_endian, uint64_t *cookie)
{
	if (chain.size < 16 ||
	    load_uint(chain.data + chain.size - 16, 8, big_endian) != CONTEXT_USER_DEFERRED)
		return false;
	*cookie = load_uint(chain.data + chain.size - 8, 8, big_endian);
	return true;
}
