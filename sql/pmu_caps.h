/* perf keeps the capabilities of the PMU named cpu in one feature and all others in a second. They share a
 * table. */
#pragma once

#include "sql/catalog.h"

/* Fails for a PMU_CAPS that the table could not give back as it is. Any other feature passes. */
bool pmu_caps_check(enum feature_id id, struct row feature, GError **error);

/* `id` is FEATURE_CPU_PMU_CAPS or FEATURE_PMU_CAPS. */
bool pmu_caps_write(struct table *table, enum feature_id id, struct row feature, GError **error);
bool pmu_caps_read(struct table *table, enum feature_id id, struct arena *arena, struct row feature,
		   bool *found, GError **error);
