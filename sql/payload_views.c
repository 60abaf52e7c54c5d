#include "sql/payload_views.h"

/* Each column is on a line of its own, with its description after it, for `.schema` to show. */
static sqlite3_str *begin_view(sqlite3 *db, const char *name, const char *doc)
{
	sqlite3_str *sql = sqlite3_str_new(db);

	sqlite3_str_appendf(sql, "CREATE VIEW \"%w\" AS -- %s\nSELECT p.seq, s.time, s.cpu, s.tid\n", name,
			    doc);
	return sql;
}

static bool end_view(sqlite3 *db, sqlite3_str *sql, struct payload_source source, size_t cell_count,
		     GError **error)
{
	if (source.store) {
		sqlite3_str_appendf(sql, "FROM %s p", source.store);
	} else {
		/* An empty store would cost a page. */
		sqlite3_str_appendall(sql, "FROM (SELECT 0 seq, NULL decoder");
		for (unsigned i = 0; i < cell_count; i++)
			sqlite3_str_appendf(sql, ", 0 c%u", i);
		sqlite3_str_appendall(sql, " WHERE 0) p");
	}
	sqlite3_str_appendf(sql, " JOIN samples s USING (seq) WHERE p.decoder = %u", source.decoder);

	char *text = sqlite3_str_finish(sql);
	bool done = text ? database_run(db, error, "%s", text)
			 : fail(error, ERROR_LIMIT, "out of memory for a view");

	sqlite3_free(text);
	return done;
}

bool payload_view_of_fields(sqlite3 *db, const struct layout *layout, struct payload_source source,
			    GError **error)
{
	sqlite3_str *sql = begin_view(db, layout->name, layout->doc);

	/* A description is one line, so it cannot leave its comment. */
	for (unsigned i = 0; i < layout->field_count; i++)
		sqlite3_str_appendf(sql, ", p.c%u AS \"%w\" -- %s\n", i, layout->fields[i].name,
				    layout->fields[i].doc);
	return end_view(db, sql, source, layout->field_count, error);
}

static void append_bits(sqlite3_str *sql, const struct register_column *column)
{
	sqlite3_str_appendf(sql, "p.c%u", column->word);
	if (column->shift)
		sqlite3_str_appendf(sql, " >> %u", column->shift);
	if (column->mask != UINT64_MAX)
		sqlite3_str_appendf(sql, " & 0x%llx", (unsigned long long)column->mask);
}

static void append_name(sqlite3_str *sql, const struct register_column *column)
{
	sqlite3_str_appendall(sql, "CASE ");
	append_bits(sql, column);
	for (unsigned number = 0; number <= column->mask; number++)
		if (column->names[number])
			sqlite3_str_appendf(sql, " WHEN %u THEN %Q", number, column->names[number]);
	sqlite3_str_appendall(sql, " END");
}

static void append_column(sqlite3_str *sql, const struct register_column *column)
{
	sqlite3_str_appendall(sql, ", ");
	if (column->needs)
		sqlite3_str_appendf(sql, "iif(~p.c%u & 0x%llx, NULL, ", WORD_DERIVED,
				    (unsigned long long)column->needs);
	if (column->names)
		append_name(sql, column);
	else
		append_bits(sql, column);
	sqlite3_str_appendf(sql, "%s AS %s -- %s\n", column->needs ? ")" : "", column->name, column->doc);
	if (!column->is_address)
		return;
	sqlite3_str_appendf(sql, ", iif(p.c%u IS NULL, NULL, printf('0x%%x', ", column->word);
	append_bits(sql, column);
	sqlite3_str_appendf(sql, ")) AS %s_hex\n", column->name);
}

bool payload_view_of_registers(sqlite3 *db, const struct register_set *set, struct payload_source source,
			       GError **error)
{
	sqlite3_str *sql = begin_view(db, set->name, set->doc);

	for (size_t i = 0; i < set->column_count; i++)
		append_column(sql, &set->columns[i]);
	return end_view(db, sql, source, set->word_count, error);
}
