#include "sql/payload_triggers.h"

#define HAS_ROW(table) "EXISTS (SELECT 1 FROM " table " WHERE seq = old.seq)"

/* The statements that remove what was decoded from the sample with this seq. */
static char *dup_withdrawals(const GPtrArray *tables, const char *seq)
{
	GString *statements = g_string_new(NULL);

	for (size_t i = 0; i < tables->len; i++)
		g_string_append_printf(statements, "  DELETE FROM %s WHERE seq = %s;\n",
				       (const char *)g_ptr_array_index(tables, i), seq);
	return g_string_free(statements, false);
}

bool payload_triggers_follow_samples(sqlite3 *db, const GPtrArray *tables, GError **error)
{
	static const char mark[] = "  INSERT INTO edited_payloads VALUES (new.seq) ON CONFLICT DO NOTHING;\n";
	g_autofree char *deleted = dup_withdrawals(tables, "old.seq");
	g_autofree char *inserted = dup_withdrawals(tables, "new.seq");

	/* An insert may replace a sample, which fires no trigger for the deletion. */
	return database_run(
		db, error,
		"CREATE TRIGGER payloads_follow_delete AFTER DELETE ON samples BEGIN\n"
		"  DELETE FROM edited_payloads WHERE seq = old.seq;\n%sEND;"
		"CREATE TRIGGER payloads_follow_insert AFTER INSERT ON samples BEGIN\n%s%sEND;"
		"CREATE TRIGGER payloads_follow_update AFTER UPDATE OF seq, event_id, raw ON samples\n"
		"WHEN (old.seq, old.event_id, old.raw) IS NOT (new.seq, new.event_id, new.raw) BEGIN\n"
		"  DELETE FROM edited_payloads WHERE seq = old.seq AND old.seq != new.seq;\n%s%s%sEND",
		deleted, mark, inserted, mark, deleted, inserted);
}

/* `condition` tells a user's write from one of the triggers above. */
static bool refuse(sqlite3 *db, const char *table, const char *verb, const char *condition, GError **error)
{
	return database_run(db, error,
			    "CREATE TRIGGER %s_refuses_%s BEFORE %s ON %s WHEN %s BEGIN"
			    " SELECT RAISE(ABORT, '%s is derived: edit samples.raw'); END",
			    table, verb, verb, table, condition, table);
}

static bool guard_decoded_rows(sqlite3 *db, const char *table, GError **error)
{
	return refuse(db, table, "insert", "true", error) && refuse(db, table, "update", "true", error) &&
	       refuse(db, table, "delete", HAS_ROW("samples") " AND NOT " HAS_ROW("edited_payloads"), error);
}

bool payload_triggers_guard(sqlite3 *db, const GPtrArray *tables, GError **error)
{
	for (size_t i = 0; i < tables->len; i++)
		if (!guard_decoded_rows(db, (const char *)g_ptr_array_index(tables, i), error))
			return false;
	return refuse(db, "edited_payloads", "update", "true", error) &&
	       refuse(db, "edited_payloads", "delete", HAS_ROW("samples"), error);
}

bool payload_triggers_guard_empty_view(sqlite3 *db, const char *view, GError **error)
{
	return database_run(db, error,
			    "CREATE TRIGGER \"%w_refuses_insert\" INSTEAD OF INSERT ON \"%w\" BEGIN"
			    " SELECT RAISE(ABORT, 'this is derived: edit samples'); END",
			    view, view);
}
