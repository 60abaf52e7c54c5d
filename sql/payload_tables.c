/*
 * Stores decoded payloads. A table costs a page and a recording
 * may have thousands of tracepoints, so payloads whose cells have the same types share a store.
 */
#include "sql/payload_tables.h"

#include "formats/perf/sample.h"
#include "formats/raw/syscalls.h"
#include "sql/inserter.h"
#include "sql/payload_triggers.h"
#include "sql/payload_views.h"

struct store {
	char *name;
	struct inserter *inserter;
};

/* Where one decoder's payloads go. */
struct target {
	struct store *store;
	bool has_rows;
	uint64_t declined;
};

struct payload_tables {
	sqlite3 *db;
	struct worker *thread;
	struct diagnostics *diagnostics;
	struct raw_decoders *decoders;
	struct syscalls *syscalls;
	struct target *targets; /* by decoder */
	GPtrArray *stores;
	GHashTable *stores_by_columns;
	struct value *cells;
	struct arena arena;
};

static const char schema[] =
	"CREATE TABLE edited_payloads( -- Samples inserted, or given a new seq, event_id or raw, since the\n"
	"-- conversion. Views of payloads leave them out until perf2sqlite rebuilds the database.\n"
	"  seq INTEGER PRIMARY KEY\n"
	") STRICT;"
	"CREATE TABLE syscall_pairs( -- Behind the view syscalls\n"
	"  seq INTEGER PRIMARY KEY, -- The sample of the entry\n"
	"  nr INTEGER NOT NULL, -- The call's number\n"
	"  exit_distance INTEGER, -- What to add to seq for the sample of the exit\n"
	"  ret INTEGER -- What it returned\n"
	");"
	"CREATE TABLE syscall_names( -- The system calls in this recording\n"
	"  nr INTEGER PRIMARY KEY,\n"
	"  name TEXT NOT NULL\n"
	") STRICT;";

static void store_destroy(void *pointer)
{
	struct store *store = pointer;

	inserter_destroy(store->inserter);
	g_free(store->name);
	g_free(store);
}

static size_t stored_cell_count(const struct raw_decoder *decoder)
{
	return decoder->format->registers ? decoder->format->registers->word_count
					  : decoder->layout->field_count;
}

static enum field_kind stored_cell_kind(const struct raw_decoder *decoder, size_t cell)
{
	return decoder->format->registers ? FIELD_UINT : decoder->layout->fields[cell].kind;
}

/* Finds or makes the store for a decoder. */
static struct store *store_for(struct payload_tables *tables, const struct raw_decoder *decoder,
			       GError **error)
{
	g_autoptr(GString) definitions = g_string_new(NULL);
	g_autoptr(GString) names = g_string_new("seq, decoder");

	for (size_t i = 0; i < stored_cell_count(decoder); i++) {
		enum field_kind kind = stored_cell_kind(decoder, i);

		g_string_append_printf(names, ", c%zu", i);
		g_string_append_printf(definitions, ", c%zu %s", i,
				       kind == FIELD_TEXT    ? "TEXT"
				       : kind == FIELD_BYTES ? "BLOB"
							     : "INTEGER");
	}

	struct store *store = g_hash_table_lookup(tables->stores_by_columns, definitions->str);

	if (store)
		return store;
	store = g_new(struct store, 1);
	store->name = g_strdup_printf("payload_store_%u", tables->stores->len + 1);
	store->inserter = inserter_create(tables->db, tables->thread, store->name, names->str,
					  2 + stored_cell_count(decoder));
	g_ptr_array_add(tables->stores, store);
	g_hash_table_insert(tables->stores_by_columns, g_strdup(definitions->str), store);
	if (!database_run(tables->db, error,
			  "CREATE TABLE %s( -- Decoded payloads; views name the cells\n"
			  "  seq INTEGER PRIMARY KEY, decoder INTEGER NOT NULL%s\n)",
			  store->name, definitions->str))
		return NULL;
	return store;
}

static bool create_target(struct payload_tables *tables, const struct raw_decoder *decoder, GError **error)
{
	struct store *store = tables->targets[decoder->index].store = store_for(tables, decoder, error);

	if (!store)
		return false;

	struct payload_source source = { store->name, decoder->index };

	if (decoder->format->registers)
		return payload_view_of_registers(tables->db, decoder->format->registers, source, error);
	return payload_view_of_fields(tables->db, decoder->layout, source, error);
}

static bool has_decoder(const struct payload_tables *tables, const struct raw_format *format)
{
	for (size_t i = 0; i < raw_decoders_count(tables->decoders); i++)
		if (raw_decoders_at(tables->decoders, i)->format == format)
			return true;
	return false;
}

static bool create_targets(struct payload_tables *tables, GError **error)
{
	size_t most_cells = 0;

	for (size_t i = 0; i < raw_decoders_count(tables->decoders); i++) {
		const struct raw_decoder *decoder = raw_decoders_at(tables->decoders, i);

		most_cells = MAX(most_cells, stored_cell_count(decoder));
		if (!create_target(tables, decoder, error))
			return false;
	}
	tables->cells = g_new(struct value, most_cells);
	/* Every database has the views whose columns do not depend on the recording. */
	for (const struct raw_format *const *format = raw_formats; *format; format++)
		if ((*format)->registers && !has_decoder(tables, *format) &&
		    !payload_view_of_registers(tables->db, (*format)->registers, (struct payload_source){ 0 },
					       error))
			return false;
	return true;
}

struct payload_tables *payload_tables_create(sqlite3 *database, struct worker *thread,
					     const struct recording *recording,
					     struct diagnostics *diagnostics, GError **error)
{
	g_autoptr(PayloadTables) tables = g_new0(struct payload_tables, 1);

	tables->db = database;
	tables->thread = thread;
	tables->diagnostics = diagnostics;
	tables->decoders = raw_decoders_create(recording, diagnostics);
	tables->syscalls = syscalls_create(recording, tables->decoders);
	tables->targets = g_new0(struct target, raw_decoders_count(tables->decoders));
	tables->stores = g_ptr_array_new_with_free_func(store_destroy);
	tables->stores_by_columns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	if (!database_run(database, error, "%s", schema) || !create_targets(tables, error))
		return NULL;
	return g_steal_pointer(&tables);
}

void payload_tables_destroy(struct payload_tables *tables)
{
	if (!tables)
		return;
	syscalls_destroy(tables->syscalls);
	raw_decoders_destroy(tables->decoders);
	g_ptr_array_unref(tables->stores);
	g_hash_table_unref(tables->stores_by_columns);
	arena_deinit(&tables->arena);
	g_free(tables->targets);
	g_free(tables->cells);
	g_free(tables);
}

static bool insert_cells(struct inserter *inserter, uint64_t seq, const struct raw_decoder *decoder,
			 const struct value *cells, GError **error)
{
	inserter_key(inserter, seq);
	inserter_integer(inserter, decoder->index);
	for (size_t i = 0; i < stored_cell_count(decoder); i++) {
		enum field_kind kind = stored_cell_kind(decoder, i);

		if (!cells[i].present)
			inserter_null(inserter);
		else if (kind == FIELD_TEXT)
			inserter_text(inserter, cells[i].bytes);
		else if (kind == FIELD_BYTES)
			inserter_blob(inserter, cells[i].bytes);
		else
			inserter_integer(inserter, cells[i].number);
	}
	return inserter_end_row(inserter, error);
}

bool payload_tables_add(struct payload_tables *tables, const struct record *record, struct row row,
			GError **error)
{
	if (record->type == RECORD_LOST)
		syscalls_add_loss(tables->syscalls, row);
	if (record->type != RECORD_SAMPLE || record->unattributed || !row.cells[CELL_RAW].present)
		return true;

	const struct raw_decoder *decoder = raw_decoder_of(tables->decoders, record->event);

	if (!decoder)
		return true;

	const struct register_set *registers = decoder->format->registers;
	struct target *target = &tables->targets[decoder->index];
	struct span payload = row.cells[CELL_RAW].bytes;

	arena_reset(&tables->arena);
	if (registers ? !register_set_read(registers, decoder->private, payload, tables->cells)
		      : !raw_decode(decoder, payload, tables->cells, &tables->arena)) {
		target->declined++;
		return true;
	}
	target->has_rows = true;
	return syscalls_add_sample(tables->syscalls, record, row, tables->cells, error) &&
	       insert_cells(target->store->inserter, record->seq, decoder, tables->cells, error);
}

static bool insert_syscalls(struct payload_tables *tables, GError **error)
{
	g_autoptr(Inserter) pairs = inserter_create(tables->db, tables->thread, "syscall_pairs",
						    "seq, nr, exit_distance, ret", 4);
	g_autoptr(Inserter) names =
		inserter_create(tables->db, tables->thread, "syscall_names", "nr, name", 2);
	g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
	struct syscall call;

	while (syscalls_next(tables->syscalls, &call, error)) {
		inserter_integer(pairs, call.enter_seq);
		inserter_integer(pairs, call.number);
		if (call.has_exit) {
			inserter_integer(pairs, call.exit_seq - call.enter_seq);
			inserter_integer(pairs, call.ret);
		} else {
			inserter_null(pairs);
			inserter_null(pairs);
		}
		if (!inserter_end_row(pairs, error))
			return false;
		if (!g_hash_table_add(numbers, GINT_TO_POINTER(call.number)) ||
		    !syscalls_name(tables->syscalls, call.number))
			continue;
		inserter_integer(names, call.number);
		inserter_text(names, span_of_string(syscalls_name(tables->syscalls, call.number)));
		if (!inserter_end_row(names, error))
			return false;
	}
	syscalls_report(tables->syscalls, tables->diagnostics);
	return !*error && inserter_flush(pairs, error) && inserter_flush(names, error);
}

static bool finish_target(struct payload_tables *tables, const struct raw_decoder *decoder, GError **error)
{
	const struct target *target = &tables->targets[decoder->index];

	raw_report_declined(decoder, target->declined, tables->diagnostics);
	return target->has_rows ? inserter_flush(target->store->inserter, error)
				: payload_triggers_guard_empty_view(tables->db, decoder->layout->name, error);
}

bool payload_tables_finish(struct payload_tables *tables, GError **error)
{
	g_autoptr(GPtrArray) keyed_by_seq = g_ptr_array_new();

	for (size_t i = 0; i < raw_decoders_count(tables->decoders); i++)
		if (!finish_target(tables, raw_decoders_at(tables->decoders, i), error))
			return false;
	for (size_t i = 0; i < tables->stores->len; i++)
		g_ptr_array_add(keyed_by_seq, ((struct store *)g_ptr_array_index(tables->stores, i))->name);
	g_ptr_array_add(keyed_by_seq, "syscall_pairs");
	return insert_syscalls(tables, error) && payload_triggers_guard(tables->db, keyed_by_seq, error) &&
	       (tables->stores->len == 0 || payload_triggers_follow_samples(tables->db, keyed_by_seq, error));
}
