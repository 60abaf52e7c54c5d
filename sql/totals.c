#include "sql/totals.h"

#include "formats/util/cores.h"
#include "formats/util/json_array.h"
#include "formats/util/slots.h"
#include "formats/util/sorted.h"
#include "sql/call_tree.h"
#include "sql/inserter.h"

/* As views/totals.sql reads stack_paths. */
enum {
	STACKS_PER_ROW = 32,
	PATH_DIGITS = 9,
};

struct weight {
	uint64_t samples;
	uint64_t period;
};

/* What one event's samples with one stack add up to. */
struct stack_weight {
	uint32_t event_id;
	uint32_t stack;
	struct weight weight;
};

struct key_total {
	uint32_t event_id;
	uint32_t key;
	struct weight self;
	struct weight total;
};

struct totals {
	sqlite3 *db;
	struct worker *insert_thread; /* NULL if all is to run on the caller's */
	const struct profile *profile;
	size_t event_count;
	bool has_counters; /* a record may stand for several samples, which the database knows */
	/* Most stacks have one event, so only the others are hashed. */
	GArray *first_weights;	    /* struct stack_weight, by stack id */
	struct interner later_keys; /* event id and stack id */
	GArray *later_weights;	    /* struct stack_weight, by id in later_keys - 1 */

	/* Samples are added many at once, so that their cache misses overlap. */
	struct stack_weight waiting[256];
	size_t waiting_count;

	GThread *thread;
	/* What the thread leaves. */
	struct call_tree *tree;
	GArray *rows; /* struct key_total */
	GError *error;
};

struct totals *totals_create(sqlite3 *db, struct worker *thread, const struct recording *recording,
			     const struct profile *profile)
{
	struct totals *totals = g_new(struct totals, 1);

	*totals = (struct totals){
		.db = db,
		.insert_thread = thread,
		.profile = profile,
		.event_count = recording->events->len,
		.first_weights = g_array_new(false, true, sizeof(struct stack_weight)),
		.later_weights = g_array_new(false, true, sizeof(struct stack_weight)),
		.rows = g_array_new(false, false, sizeof(struct key_total)),
	};
	interner_init(&totals->later_keys, 2 * sizeof(uint32_t));
	for (size_t i = 0; i < recording->events->len; i++)
		totals->has_counters |= !!(recording_event(recording, i)->sample_type & SAMPLE_READ);
	return totals;
}

static void join(struct totals *totals)
{
	if (totals->thread)
		cores_join(g_steal_pointer(&totals->thread));
}

void totals_destroy(struct totals *totals)
{
	if (!totals)
		return;
	join(totals);
	g_array_unref(totals->first_weights);
	interner_deinit(&totals->later_keys);
	g_array_unref(totals->later_weights);
	call_tree_destroy(totals->tree);
	g_array_unref(totals->rows);
	g_clear_error(&totals->error);
	g_free(totals);
}

static void add_weight(struct weight *sum, struct weight weight)
{
	sum->samples += weight.samples;
	sum->period += weight.period;
}

static void subtract_weight(struct weight *sum, struct weight weight)
{
	sum->samples -= weight.samples;
	sum->period -= weight.period;
}

static struct stack_weight *weight_at(GArray *weights, size_t index)
{
	return array_slot(weights, struct stack_weight, index);
}

static void add_waiting(struct totals *totals)
{
	for (size_t i = 0; i < totals->waiting_count; i++) {
		const struct stack_weight *sample = &totals->waiting[i];
		struct stack_weight *sum = weight_at(totals->first_weights, sample->stack);

		if (sum->event_id && sum->event_id != sample->event_id) {
			uint32_t key[] = { sample->event_id, sample->stack };

			sum = weight_at(totals->later_weights,
					interner_add(&totals->later_keys, key, sizeof(key)) - 1);
		}
		sum->event_id = sample->event_id;
		sum->stack = sample->stack;
		add_weight(&sum->weight, sample->weight);
	}
	totals->waiting_count = 0;
}

static void add_sample(struct totals *totals, uint32_t event_id, uint32_t stack, uint64_t period)
{
	totals->waiting[totals->waiting_count++] = (struct stack_weight){ event_id, stack, { 1, period } };
	if (totals->waiting_count == G_N_ELEMENTS(totals->waiting))
		add_waiting(totals);
}

void totals_add_record(struct totals *totals, const struct record *record)
{
	const struct resolved_sample *sample = record->resolved;

	if (sample && sample->stack && !record->unattributed && !totals->has_counters)
		add_sample(totals, record->event->index + 1, sample->stack, sample->period);
}

bool totals_end_records(struct totals *totals, GError **error)
{
	if (!totals->has_counters)
		return true;

	g_autoptr(Statement) rows =
		database_prepare(totals->db, error, "SELECT event_id, stack_id, period FROM counted_samples");

	while (rows && statement_step(rows, error))
		add_sample(totals, sqlite3_column_int64(rows, 0), sqlite3_column_int64(rows, 1),
			   sqlite3_column_int64(rows, 2));
	return !*error;
}

struct summing {
	const struct call_tree *tree;
	struct weight *paths;	/* by path */
	struct key_total *keys; /* by key id */
	GArray *used_paths;	/* uint32_t */
	GArray *used_keys;	/* uint32_t */
};

static void credit(struct summing *summing, uint32_t key, struct weight weight)
{
	if (!key)
		return;
	if (summing->keys[key].total.samples == 0)
		g_array_append_val(summing->used_keys, key);
	add_weight(&summing->keys[key].total, weight);
}

/* Costs the depth of each path that the event has, and leaves `paths` and `keys` zero again. */
static void sum_by_climbing(struct summing *summing, uint32_t event_id, GArray *rows)
{
	const struct call_tree *tree = summing->tree;

	for (size_t i = 0; i < summing->used_paths->len; i++) {
		uint32_t path = g_array_index(summing->used_paths, uint32_t, i);
		const struct call_node *node =
			call_tree_node(tree, g_array_index(tree->path_nodes, uint32_t, path));
		struct weight weight = summing->paths[path];

		add_weight(&summing->keys[node->function].self, weight);
		for (; node->function; node = call_tree_node(tree, node->parent)) {
			credit(summing, node->counted_function, weight);
			credit(summing, node->counted_call, weight);
		}
		summing->paths[path] = (struct weight){ 0 };
	}
	for (size_t i = 0; i < summing->used_keys->len; i++) {
		uint32_t key = g_array_index(summing->used_keys, uint32_t, i);
		struct key_total row = { event_id, key, summing->keys[key].self, summing->keys[key].total };

		g_array_append_val(rows, row);
		summing->keys[key] = (struct key_total){ 0 };
	}
	g_array_set_size(summing->used_keys, 0);
}

static void apply_term(struct key_total *row, uint32_t term, const struct weight *running)
{
	const struct weight *up_to = &running[term >> TERM_KIND_BITS];

	if (term & (TERM_SELF | TERM_SINGLE)) {
		struct weight own = up_to[0];

		subtract_weight(&own, up_to[-1]);
		if (term & TERM_SELF)
			add_weight(&row->self, own);
		if (term & TERM_SINGLE)
			add_weight(&row->total, own);
	} else if (term & TERM_RANGE_LAST) {
		add_weight(&row->total, *up_to);
	} else {
		subtract_weight(&row->total, *up_to);
	}
}

/* The same, at the cost of the whole tree. */
static void sum_by_terms(struct summing *summing, uint32_t event_id, GArray *rows)
{
	const struct call_tree *tree = summing->tree;

	for (size_t path = 1; path < tree->path_nodes->len; path++)
		add_weight(&summing->paths[path], summing->paths[path - 1]);
	for (uint32_t key = 1; key <= tree->keys.count; key++) {
		const struct buffer *terms = &g_array_index(tree->terms, struct buffer, key);
		struct key_total row = { event_id, key };

		for (size_t i = 0; i < terms->size / sizeof(uint32_t); i++)
			apply_term(&row, ((const uint32_t *)terms->data)[i], summing->paths);
		if (row.total.samples)
			g_array_append_val(rows, row);
	}
	memset(summing->paths, 0, tree->path_nodes->len * sizeof(*summing->paths));
}

static void sum_event(struct summing *summing, uint32_t event_id, const GPtrArray *weights, GArray *rows)
{
	g_array_set_size(summing->used_paths, 0);
	for (size_t i = 0; i < weights->len; i++) {
		const struct stack_weight *stack = g_ptr_array_index(weights, i);
		uint32_t path = summing->tree->stack_paths[stack->stack];

		if (summing->paths[path].samples == 0)
			g_array_append_val(summing->used_paths, path);
		add_weight(&summing->paths[path], stack->weight);
	}
	/* There may be thousands of events, each with few of the paths. */
	if (summing->used_paths->len < summing->tree->path_nodes->len / 8)
		sum_by_climbing(summing, event_id, rows);
	else
		sum_by_terms(summing, event_id, rows);
}

static void distribute(const GArray *weights, GPtrArray *by_event)
{
	for (size_t i = 0; i < weights->len; i++) {
		struct stack_weight *stack = &g_array_index(weights, struct stack_weight, i);

		if (stack->event_id)
			g_ptr_array_add(g_ptr_array_index(by_event, stack->event_id - 1), stack);
	}
}

static int compare_rows(const void *left, const void *right)
{
	const struct key_total *a = left, *b = right;

	return COMPARE(a->key, b->key) ?: COMPARE(a->event_id, b->event_id);
}

static void *sum(void *argument)
{
	struct totals *totals = argument;
	const struct call_tree *tree = totals->tree = call_tree_create(totals->profile, &totals->error);

	if (!tree)
		return NULL;

	g_autoptr(GPtrArray) by_event = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	g_autofree struct weight *paths = g_new0(struct weight, tree->path_nodes->len);
	g_autofree struct key_total *keys = g_new0(struct key_total, tree->keys.count + 1);
	g_autoptr(GArray) used_paths = g_array_new(false, false, sizeof(uint32_t));
	g_autoptr(GArray) used_keys = g_array_new(false, false, sizeof(uint32_t));
	struct summing summing = { tree, paths, keys, used_paths, used_keys };

	while (by_event->len < totals->event_count)
		g_ptr_array_add(by_event, g_ptr_array_new());
	distribute(totals->first_weights, by_event);
	distribute(totals->later_weights, by_event);
	for (uint32_t i = 0; i < by_event->len; i++)
		sum_event(&summing, i + 1, g_ptr_array_index(by_event, i), totals->rows);
	g_array_sort(totals->rows, compare_rows);
	return NULL;
}

void totals_start_summing(struct totals *totals)
{
	add_waiting(totals);
	if (totals->insert_thread)
		totals->thread = cores_start_thread("totals", sum, totals);
	else
		sum(totals);
}

static bool write_stack_paths(const struct totals *totals, GError **error)
{
	g_autoptr(Inserter) rows =
		inserter_create(totals->db, totals->insert_thread, "stack_paths", "id, paths", 2);
	size_t stack_count = totals->profile->stacks.count + (size_t)1;

	for (size_t first = 0; first < stack_count; first += STACKS_PER_ROW) {
		inserter_integer(rows, first / STACKS_PER_ROW);

		uint8_t *digits = inserter_reserve(rows, SQLITE_BLOB, STACKS_PER_ROW * PATH_DIGITS);

		for (size_t i = 0; i < STACKS_PER_ROW; i++) {
			uint32_t path = totals->tree->stack_paths[first + i < stack_count ? first + i : 0];

			for (size_t digit = PATH_DIGITS; digit--; path /= 10)
				digits[i * PATH_DIGITS + digit] = '0' + path % 10;
		}
		if (!inserter_end_row(rows, error))
			return false;
	}
	return inserter_flush(rows, error);
}

static bool write_keys(const struct totals *totals, GError **error)
{
	const struct call_tree *tree = totals->tree;
	g_autoptr(Inserter) rows = inserter_create(
		totals->db, totals->insert_thread, "call_keys",
		"id, is_call, function_id, dso_id, caller_function_id, caller_dso_id, terms", 7);
	auto_buffer json = { 0 };

	for (uint32_t id = 1; id <= tree->keys.count; id++) {
		const struct call_key *key = call_tree_key(tree, id);

		json.size = 0;
		json_array_append(&json, buffer_span(&g_array_index(tree->terms, struct buffer, id)),
				  sizeof(uint32_t), G_BYTE_ORDER == G_BIG_ENDIAN);
		inserter_key(rows, id);
		inserter_integer(rows, key->is_call);
		inserter_id(rows, key->callee.function);
		inserter_id(rows, key->callee.dso);
		inserter_id(rows, key->caller.function);
		inserter_id(rows, key->caller.dso);
		inserter_text(rows, buffer_span(&json));
		if (!inserter_end_row(rows, error))
			return false;
	}
	return inserter_flush(rows, error);
}

static bool write_rows(const struct totals *totals, GError **error)
{
	g_autoptr(Inserter) rows =
		inserter_create(totals->db, totals->insert_thread, "unedited_totals",
				"key_id, event_id, self_samples, self_period, samples, period", 6);

	for (size_t i = 0; i < totals->rows->len; i++) {
		const struct key_total *row = &g_array_index(totals->rows, struct key_total, i);

		inserter_integer(rows, row->key);
		inserter_integer(rows, row->event_id);
		inserter_integer(rows, row->self.samples);
		inserter_integer(rows, row->self.period);
		inserter_integer(rows, row->total.samples);
		inserter_integer(rows, row->total.period);
		if (!inserter_end_row(rows, error))
			return false;
	}
	return inserter_flush(rows, error);
}

bool totals_write(struct totals *totals, GError **error)
{
	join(totals);
	if (totals->error) {
		g_propagate_error(error, g_steal_pointer(&totals->error));
		return false;
	}
	return write_stack_paths(totals, error) && write_keys(totals, error) && write_rows(totals, error);
}

uint32_t totals_path_count(const struct totals *totals)
{
	return totals->tree->path_nodes->len - 1;
}
