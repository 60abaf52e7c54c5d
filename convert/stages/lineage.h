/* Which threads and processes a selection needs: those that it keeps, and the ones that they inherited from.
 */
#pragma once

#include "formats/perf/record.h"

struct lineage *lineage_create(void);
void lineage_destroy(struct lineage *lineage);

/* Takes the row of a FORK record. */
void lineage_add_fork(struct lineage *lineage, const struct record *record, struct row fork);
void lineage_keep(struct lineage *lineage, int32_t pid, int32_t tid);
/* Call it once, after all of the above and before any question. */
void lineage_finish(struct lineage *lineage);

bool lineage_keeps_thread(const struct lineage *lineage, int32_t tid);
/* Whether what happened to it at this time is needed. An ancestor matters only until its last needed fork. */
bool lineage_needs_thread(const struct lineage *lineage, int32_t tid, uint64_t time);
bool lineage_needs_process(const struct lineage *lineage, int32_t pid, uint64_t time);
