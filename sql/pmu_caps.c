#include "sql/pmu_caps.h"

#define CORE_PMU "cpu"

bool pmu_caps_check(enum feature_id id, struct row feature, GError **error)
{
	g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	g_hash_table_add(names, g_strdup(CORE_PMU));
	for (size_t i = 0; id == FEATURE_PMU_CAPS && i < row_group_size(feature, "entries"); i++) {
		struct row pmu = row_group_item(feature, "entries", i);
		struct span name = row_bytes(pmu, "pmu");

		if (row_group_size(pmu, "caps") == 0 ||
		    !g_hash_table_add(names, g_strndup((const char *)name.data, name.size)))
			return fail_malformed(error, "a PMU is repeated or has no capabilities");
	}
	return true;
}

static void copy_capability(struct row to, struct row from)
{
	*row_cell(to, "name") = *row_cell(from, "name");
	*row_cell(to, "value") = *row_cell(from, "value");
}

static bool write_pmu(struct table *table, struct value name, struct row owner, const char *group,
		      GError **error)
{
	auto_arena arena = { 0 };
	struct row row = row_create(&pmu_caps_layout, &arena);

	*row_cell(row, "pmu") = name;
	for (size_t i = 0; i < row_group_size(owner, group); i++) {
		row_set_number(row, "position", table->row_count);
		copy_capability(row, row_group_item(owner, group, i));
		if (!table_insert(table, row.cells, NULL, error))
			return false;
	}
	return true;
}

bool pmu_caps_write(struct table *table, enum feature_id id, struct row feature, GError **error)
{
	if (id == FEATURE_CPU_PMU_CAPS)
		return write_pmu(table, value_of_bytes(span_of_string(CORE_PMU)), feature, "entries", error);
	for (size_t i = 0; i < row_group_size(feature, "entries"); i++) {
		struct row pmu = row_group_item(feature, "entries", i);

		if (!write_pmu(table, *row_cell(pmu, "pmu"), pmu, "caps", error))
			return false;
	}
	return true;
}

static void fill_pmu(struct row owner, const char *group, const GArray *rows, struct arena *arena)
{
	row_set_group(owner, group, rows->len, arena);
	for (size_t i = 0; i < rows->len; i++)
		copy_capability(row_group_item(owner, group, i), g_array_index(rows, struct row, i));
}

/* Gives an array of struct row for each PMU that belongs to the feature, in order of first appearance. */
static bool read_by_pmu(struct table *table, enum feature_id id, struct arena *arena, GPtrArray *pmus,
			GError **error)
{
	g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);

	if (!table_start(table, error))
		return false;
	while (table->has_row) {
		struct row row = row_create(&pmu_caps_layout, arena);

		if (!table_read(table, arena, row.cells, NULL, error))
			return false;
		for (size_t i = 0; i < pmu_caps_layout.field_count; i++)
			if (!row.cells[i].present)
				return fail_malformed(
					error, "pmu_caps: row with position %" PRId64 ": %s: is not set",
					row_number(row, "position"), pmu_caps_layout.fields[i].name);

		char *name = (char *)row_bytes(row, "pmu").data; /* The arena's copy is terminated. */

		if ((strcmp(name, CORE_PMU) == 0) != (id == FEATURE_CPU_PMU_CAPS))
			continue;
		if (!g_hash_table_contains(by_name, name)) {
			g_ptr_array_add(pmus, g_array_new(false, false, sizeof(struct row)));
			g_hash_table_insert(by_name, name, g_ptr_array_index(pmus, pmus->len - 1));
		}
		g_array_append_val((GArray *)g_hash_table_lookup(by_name, name), row);
	}
	return true;
}

bool pmu_caps_read(struct table *table, enum feature_id id, struct arena *arena, struct row feature,
		   bool *found, GError **error)
{
	g_autoptr(GPtrArray) pmus = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);

	if (!read_by_pmu(table, id, arena, pmus, error))
		return false;
	*found = pmus->len > 0;
	if (id == FEATURE_CPU_PMU_CAPS) {
		if (*found)
			fill_pmu(feature, "entries", g_ptr_array_index(pmus, 0), arena);
		return true;
	}
	row_set_group(feature, "entries", pmus->len, arena);
	for (size_t i = 0; i < pmus->len; i++) {
		const GArray *rows = g_ptr_array_index(pmus, i);
		struct row pmu = row_group_item(feature, "entries", i);

		*row_cell(pmu, "pmu") = *row_cell(g_array_index(rows, struct row, 0), "pmu");
		fill_pmu(pmu, "caps", rows, arena);
	}
	return true;
}
