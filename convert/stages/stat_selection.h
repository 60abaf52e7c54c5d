/* Selection among the thread maps and counts of a recording. */
#pragma once

#include "convert/stages/filter.h"
#include "convert/stages/lineage.h"

/* It borrows its arguments. */
struct stat_selection *stat_selection_create(const struct recording *recording, const struct filter *filter,
					     const struct lineage *lineage);
void stat_selection_destroy(struct stat_selection *selection);

/* Takes every decoded record of a first pass. */
void stat_selection_survey(struct stat_selection *selection, const struct record *record, struct row row);
/* False if it has no counts; else gives the times of its first and last round. */
bool stat_selection_has_counts(const struct stat_selection *selection, struct range *times);

/* Removes the threads that are not selected from a map's row. Counts refer to the first map that it is given.
 */
void stat_selection_trim_map(struct stat_selection *selection, const struct record *record, struct row map);
/* For STAT and STAT_ROUND. A count that is kept gets its thread's new index. */
bool stat_selection_keeps(const struct stat_selection *selection, const struct record *record,
			  struct row row);
