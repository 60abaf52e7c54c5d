#include "sql/triggers.h"

#include "sql/scripts.h"

static const char *const verbs[] = { "INSERT", "UPDATE", "DELETE" };
static const char *const lowercase_verbs[] = { "insert", "update", "delete" };

enum verb {
	INSERT,
	UPDATE,
	DELETE,
	VERB_COUNT
};

#define NAMES_ADVICE "edit samples, mmaps or comms"

static const struct {
	const char *table;
	const char *advice;
	bool deletable;
} derived_tables[] = {
	{ "recording", "use the options --mode, --compress and --no-compress" },
	{ "reported", "it only tells what the conversion reported" },
	{ "dsos", "edit mmaps" },
	{ "source_files", NAMES_ADVICE },
	{ "functions", NAMES_ADVICE },
	{ "frames", NAMES_ADVICE },
	{ "locations", NAMES_ADVICE },
	{ "stacks", NAMES_ADVICE },
	{ "stack_paths", NAMES_ADVICE },
	{ "call_keys", NAMES_ADVICE },
	{ "unedited_totals", "edit samples" },
	{ "thread_names", "edit comms" },
	{ "labels", "edit samples" },
	{ "sample_overrides", "edit samples.raw", true },
	{ "sample_time", "edit samples.time", true },
	{ "auxtrace_index", "edit auxtraces", true },
	{ "file_layout", "it only describes the original file", true },
	{ "file_sections", "it only describes the original file", true },
};

/* Changing any of these can change the name of an address or a thread. */
static const char *const attributing_tables[] = { "mmaps",    "comms",	   "forks",
						  "ksymbols", "build_ids", "build_id_records",
						  NULL };

/*
 * CREATE TRIGGER searches the whole schema, and hundreds of them took a third of a small conversion. This
 * connection fires none, so their text is just added to the schema table, for the next one to parse.
 */
static bool add_trigger(struct inserter *schema, const char *table, const char *suffix, const char *timing,
			const char *when, const char *body, GError **error)
{
	g_autofree char *name = g_strconcat(table, "_", suffix, NULL);
	char *sql = sqlite3_mprintf("CREATE TRIGGER \"%w\" %s ON \"%w\"%s BEGIN%s END", name, timing, table,
				    when, body);

	inserter_text(schema, span_of_string("trigger"));
	inserter_text(schema, span_of_string(name));
	inserter_text(schema, span_of_string(table));
	inserter_integer(schema, 0);
	inserter_text(schema, span_of_string(sql));
	sqlite3_free(sql);
	return inserter_end_row(schema, error);
}

static bool refuse(struct inserter *schema, const char *name, bool is_view, enum verb verb,
		   const char *advice, GError **error)
{
	g_autofree char *suffix = g_strconcat("refuses_", lowercase_verbs[verb], NULL);
	g_autofree char *timing = g_strconcat(is_view ? "INSTEAD OF " : "BEFORE ", verbs[verb], NULL);
	char *body = sqlite3_mprintf(" SELECT RAISE(ABORT, '%q is derived: %q');", name, advice);
	bool added = add_trigger(schema, name, suffix, timing, "", body, error);

	sqlite3_free(body);
	return added;
}

static bool refuse_derived_tables(struct inserter *schema, GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(derived_tables); i++)
		for (enum verb verb = 0; verb < (derived_tables[i].deletable ? DELETE : VERB_COUNT); verb++)
			if (!refuse(schema, derived_tables[i].table, false, verb, derived_tables[i].advice,
				    error))
				return false;
	return true;
}

/* SQLite refuses by itself, but does not say what to edit instead. */
static bool refuse_views(sqlite3 *db, struct inserter *schema, GError **error)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(Statement) views =
		database_prepare(db, error,
				 "SELECT name FROM sqlite_schema WHERE type = 'view' AND name NOT IN"
				 " (SELECT tbl_name FROM sqlite_schema WHERE type = 'trigger')");

	while (views && statement_step(views, error))
		g_ptr_array_add(names, g_strdup((const char *)sqlite3_column_text(views, 0)));
	for (size_t i = 0; i < names->len && !*error; i++) {
		const char *name = g_ptr_array_index(names, i);
		const char *advice = g_str_has_prefix(name, "stat_")
					     ? "edit stats, stat_rounds or thread_map_entries"
					     : "edit samples, or the other tables of the recording";

		for (enum verb verb = 0; verb < VERB_COUNT && !*error; verb++)
			refuse(schema, name, true, verb, advice, error);
	}
	return !*error;
}

static void append_note(GString *body, const char *name)
{
	g_string_append_printf(body, " INSERT INTO edits VALUES ('%s') ON CONFLICT DO NOTHING;", name);
}

static const char *key_name(const struct table *table, size_t index)
{
	return g_array_index(table->columns, struct column, index).name;
}

/* The rows of a group go with their row, and follow its key. */
static bool cascade_groups(struct inserter *schema, const struct table *table, GError **error)
{
	if (!table->name || table->key_count != 1 || table->groups->len == 0)
		return true;

	const char *own = key_name(table, 0);
	g_autofree char *timing = g_strconcat("AFTER UPDATE OF ", own, NULL);
	g_autoptr(GString) condition = g_string_new(NULL);
	g_autoptr(GString) deleting = g_string_new(NULL);
	g_autoptr(GString) moving = g_string_new(NULL);

	/* Changing a key takes a temporary table, which costs twenty times as much as looking first. */

	for (size_t i = 0; i < table->groups->len; i++) {
		const struct table *group = g_ptr_array_index(table->groups, i);
		const char *theirs = key_name(group, 0);

		g_string_append_printf(deleting, " DELETE FROM %s WHERE %s = OLD.%s;", group->name, theirs,
				       own);
		g_string_append_printf(moving, " UPDATE %s SET %s = NEW.%s WHERE %s = OLD.%s;", group->name,
				       theirs, own, theirs, own);
		g_string_append_printf(condition, "%sEXISTS (SELECT 1 FROM %s WHERE %s = OLD.%s)",
				       i ? " OR " : " WHEN ", group->name, theirs, own);
	}
	return add_trigger(schema, table->name, "takes_rows", "AFTER DELETE", "", deleting->str, error) &&
	       add_trigger(schema, table->name, "moves_rows", timing, condition->str, moving->str, error);
}

static bool note_edits(struct inserter *schema, const struct catalog *catalog, const struct table *table,
		       GError **error)
{
	bool holds_records = table->name && table->key_count == 1 && strcmp(key_name(table, 0), "seq") == 0;

	for (enum verb verb = 0; table->name && verb < VERB_COUNT; verb++) {
		g_autoptr(GString) body = g_string_new(NULL);

		/* An empty table cannot be changed without an insert, which is noted. */
		if (verb != INSERT && table->row_count == 0)
			break;
		append_note(body, table->name);
		if (g_strv_contains(attributing_tables, table->name) ||
		    (table == catalog->samples && verb == INSERT) ||
		    (verb != DELETE && strcmp(table->name, "deferred_callchains") == 0))
			append_note(body, "attribution");
		if (table == catalog->samples && verb == INSERT)
			append_note(body, "sample_columns");
		if (holds_records && verb == INSERT)
			g_string_append(
				body,
				" UPDATE sqlite_sequence SET seq = NEW.seq WHERE seq < NEW.seq AND name NOT IN ('events', 'thread_map_entries');");

		g_autofree char *suffix = g_strconcat("notes_", lowercase_verbs[verb], NULL);
		g_autofree char *timing = g_strconcat("AFTER ", verbs[verb], NULL);

		if (!add_trigger(schema, table->name, suffix, timing, "", body->str, error))
			return false;
	}
	for (size_t i = 0; i < table->groups->len; i++)
		if (!note_edits(schema, catalog, g_ptr_array_index(table->groups, i), error))
			return false;
	return cascade_groups(schema, table, error);
}

/* The reader fetches only the columns that were written, until one of the others is set. */
static bool note_unused_sample_columns(const struct table *samples, GError **error)
{
	g_autoptr(GString) unused = g_string_new(NULL);
	g_autoptr(GString) body = g_string_new(NULL);

	for (size_t i = 0, used = 0; i < samples->columns->len; i++)
		if (used < samples->used->len &&
		    g_array_index(samples->used, struct column, used).name == key_name(samples, i))
			used++;
		else
			g_string_append_printf(unused, "%s%s", unused->len ? ", " : "", key_name(samples, i));
	append_note(body, "sample_columns");
	return unused->len == 0 ||
	       database_run(samples->db, error,
			    "CREATE TRIGGER samples_notes_columns AFTER UPDATE OF %s ON samples BEGIN%s END",
			    unused->str, body->str);
}

static void append_emptying(GString *body, const struct table *table, unsigned feature)
{
	if (table->name && table->row_count > 0)
		g_string_append_printf(body, "\n  DELETE FROM %s WHERE OLD.id = %u;", table->name, feature);
	for (size_t i = 0; i < table->groups->len; i++)
		append_emptying(body, g_ptr_array_index(table->groups, i), feature);
}

static bool cascade_features(const struct catalog *catalog, GError **error)
{
	g_autoptr(GString) body = g_string_new(NULL);

	for (unsigned id = 0; id < FEATURE_ID_COUNT; id++)
		if (catalog->by_feature[id])
			append_emptying(body, catalog->by_feature[id], id);
	return body->len == 0 ||
	       database_run(catalog->features->db, error,
			    "CREATE TRIGGER features_take_tables AFTER DELETE ON features BEGIN%s\nEND",
			    body->str);
}

static bool start_sequences(const struct catalog *catalog, uint64_t last_seq, GError **error)
{
	g_autoptr(GString) names = g_string_new(NULL);

	for (size_t i = 0; i < catalog->records->len; i++)
		g_string_append_printf(names, "%s('%s')", i ? "," : "",
				       g_array_index(catalog->records, struct record_table, i).table->name);
	return database_run(catalog->samples->db, error,
			    "DELETE FROM sqlite_sequence WHERE name IN (VALUES %s);"
			    "INSERT INTO sqlite_sequence SELECT column1, %lld FROM (VALUES %s)",
			    names->str, (long long)last_seq, names->str);
}

bool triggers_create(const struct catalog *catalog, uint64_t last_seq, GError **error)
{
	sqlite3 *db = catalog->samples->db;
	g_autoptr(Inserter) schema =
		inserter_create(db, NULL, "sqlite_schema", "type, name, tbl_name, rootpage, sql", 5);

	if (catalog->by_type[RECORD_CALLCHAIN_DEFERRED]->table->row_count &&
	    !database_run(db, error, "%s", sql_deferred_script))
		return false;
	if (!start_sequences(catalog, last_seq, error) ||
	    !note_unused_sample_columns(catalog->samples, error) || !cascade_features(catalog, error) ||
	    !database_run(db, error, "%s", sql_edits_script) ||
	    !database_run(db, error, "PRAGMA writable_schema = ON") || !refuse_views(db, schema, error) ||
	    !refuse_derived_tables(schema, error))
		return false;
	for (size_t i = 0; i < catalog->all->len; i++)
		if (!note_edits(schema, catalog, g_ptr_array_index(catalog->all, i), error))
			return false;
	return inserter_flush(schema, error);
}
