#include "formats/raw/syscalls.h"

#include "formats/perf/features.h"
#include "formats/perf/sample.h"
#include "formats/raw/syscall_halves.h"
#include "formats/raw/syscall_names.h"
#include "formats/util/slots.h"
#include "formats/util/sorted.h"

/* The tracepoints that give halves of calls. A table that ends in _ is followed by the call's name. */
static const struct half_source {
	const char *table;
	bool is_exit;
} half_sources[] = {
	{ "tp_raw_syscalls_sys_enter", false },
	{ "tp_raw_syscalls_sys_exit", true },
	{ "tp_syscalls_sys_enter_", false },
	{ "tp_syscalls_sys_exit_", true },
};

/* How to read one decoder's cells. */
struct role {
	bool used;
	bool is_exit;
	int number_column;
	int ret_column;
	const char *name; /* NULL for raw_syscalls */
};

/* The tid of a half if nothing can be said of its other half. */
#define UNPAIRABLE UINT32_MAX

/* Samples were lost at some time strictly between these. */
struct loss {
	uint64_t before;
	uint64_t after;
};

/* An item for each thread or CPU. Samples come in runs from one. */
struct by_task {
	struct interner tasks;
	GArray *items; /* by id in `tasks`; zero at first */
	uint32_t recent_task;
	uint32_t recent_id;
};

struct syscalls {
	const struct raw_decoders *decoders;
	char *arch;
	struct role *roles; /* by decoder */
	GHashTable *names;  /* by number; NULL for one that has none */
	struct halves halves;
	GArray *losses;
	struct by_task latest_times; /* uint64_t, by CPU */
	bool follows_loss;
	uint32_t loss_cpu;

	struct by_task entries; /* struct half, by tid: the one that awaits its exit, or a seq of 0 */
	struct buffer calls;	/* struct syscall: paired, and waiting to be given */
	size_t given_bytes;
	struct buffer spare;
	uint64_t doubtful_count;
	uint64_t unpairable_count;
};

static void by_task_init(struct by_task *table, size_t item_size)
{
	interner_init(&table->tasks, sizeof(uint32_t));
	table->items = g_array_new(false, true, item_size);
}

static void by_task_deinit(struct by_task *table)
{
	interner_deinit(&table->tasks);
	g_array_unref(table->items);
}

static size_t by_task_index(struct by_task *table, uint32_t task)
{
	if (task != table->recent_task || !table->recent_id) {
		table->recent_task = task;
		table->recent_id = interner_add(&table->tasks, &task, sizeof(task));
		array_reaching(table->items, table->recent_id);
	}
	return table->recent_id;
}

#define by_task_item(table, type, task) \
	({ \
		size_t index = by_task_index(table, task); \
		&g_array_index((table)->items, type, index); \
	})

static int integer_column(const struct layout *layout, const char *name)
{
	int column = layout_find(layout, name);

	return column >= 0 && field_is_integer(&layout->fields[column]) ? column : -1;
}

static struct role role_of(const struct layout *layout)
{
	for (size_t i = 0; i < G_N_ELEMENTS(half_sources); i++) {
		const char *table = half_sources[i].table;
		bool is_named = g_str_has_suffix(table, "_");

		if (is_named ? !g_str_has_prefix(layout->name, table) : !g_str_equal(layout->name, table))
			continue;

		struct role role = {
			.is_exit = half_sources[i].is_exit,
			.number_column = integer_column(layout, is_named ? "__syscall_nr" : "id"),
			.ret_column = integer_column(layout, "ret"),
			.name = is_named ? layout->name + strlen(table) : NULL,
		};

		if (role.number_column < 0) /* Its name in older kernels. */
			role.number_column = integer_column(layout, "nr");
		role.used = role.number_column >= 0 && (!role.is_exit || role.ret_column >= 0);
		return role;
	}
	return (struct role){ 0 };
}

struct syscalls *syscalls_create(const struct recording *recording, const struct raw_decoders *decoders)
{
	struct syscalls *syscalls = g_new0(struct syscalls, 1);
	size_t count = raw_decoders_count(decoders);
	bool has_raw[2] = { false, false }; /* by is_exit */

	syscalls->decoders = decoders;
	syscalls->arch = feature_dup_text(recording, FEATURE_ARCH);
	syscalls->roles = g_new(struct role, count);
	by_task_init(&syscalls->latest_times, sizeof(uint64_t));
	by_task_init(&syscalls->entries, sizeof(struct half));
	syscalls->losses = g_array_new(false, false, sizeof(struct loss));

	syscalls->names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	for (size_t i = 0; i < count; i++) {
		struct role role = syscalls->roles[i] = role_of(raw_decoders_at(decoders, i)->layout);

		has_raw[role.is_exit] |= role.used && !role.name;
	}
	/* Where both kinds were recorded, each call is there twice. */
	for (size_t i = 0; i < count; i++)
		if (syscalls->roles[i].name && has_raw[syscalls->roles[i].is_exit])
			syscalls->roles[i].used = false;
	return syscalls;
}

void syscalls_destroy(struct syscalls *syscalls)
{
	if (!syscalls)
		return;
	g_free(syscalls->arch);
	g_free(syscalls->roles);
	halves_deinit(&syscalls->halves);
	g_array_unref(syscalls->losses);
	by_task_deinit(&syscalls->latest_times);
	by_task_deinit(&syscalls->entries);
	buffer_deinit(&syscalls->calls);
	buffer_deinit(&syscalls->spare);
	g_hash_table_unref(syscalls->names);
	g_free(syscalls);
}

static struct loss *loss_at(const struct syscalls *syscalls, size_t index)
{
	return &g_array_index(syscalls->losses, struct loss, index);
}

static void note_name(struct syscalls *syscalls, int32_t number, const char *event_name)
{
	if (g_hash_table_contains(syscalls->names, GINT_TO_POINTER(number)))
		return;

	/* The table comes first, since some events have the kernel's inner name: newfstat for fstat. */
	char *name = syscall_dup_name(syscalls->arch, number);

	g_hash_table_insert(syscalls->names, GINT_TO_POINTER(number), name ? name : g_strdup(event_name));
}

static uint32_t pairing_tid(const struct event *event, struct row sample)
{
	/* Threads outside the recorder's pid namespace all have tid 0. */
	uint32_t tid = cell_number_or(&sample.cells[CELL_TID], 0);
	/* If only some calls were sampled, the next exit may be that of a later call. */
	bool is_complete = !event->freq && event->sample_period <= 1;

	return tid && is_complete && sample.cells[CELL_TIME].present ? tid : UNPAIRABLE;
}

bool syscalls_add_sample(struct syscalls *syscalls, const struct record *record, struct row sample,
			 const struct value *payload, GError **error)
{
	const struct event *event = record->event;
	const struct role *role = &syscalls->roles[raw_decoder_of(syscalls->decoders, event)->index];

	if (!role->used)
		return true;

	uint32_t cpu = cell_number_or(&sample.cells[CELL_CPU], UINT32_MAX);
	struct half half = {
		.seq = record->seq,
		.is_exit = role->is_exit,
		.time = cell_number_or(&sample.cells[CELL_TIME], 0),
		.tid = pairing_tid(event, sample),
		.number = payload[role->number_column].number,
		.ret = role->is_exit ? payload[role->ret_column].number : 0,
	};

	/* The kernel writes LOST just before the first record that fits again, which is the better bound. */
	if (syscalls->follows_loss && syscalls->loss_cpu == cpu) {
		struct loss *loss = loss_at(syscalls, syscalls->losses->len - 1);

		loss->after = MIN(loss->after, half.time - 1);
		loss->before = MIN(loss->before, half.time);
	}
	syscalls->follows_loss = false;
	if (!half.is_exit)
		note_name(syscalls, half.number, role->name);
	syscalls->unpairable_count += half.tid == UNPAIRABLE;
	*by_task_item(&syscalls->latest_times, uint64_t, cpu) = half.time;
	return halves_add(&syscalls->halves, &half, error);
}

void syscalls_add_loss(struct syscalls *syscalls, struct row lost)
{
	uint32_t cpu = cell_number_or(row_trailer(lost, TRAILER_CPU), UINT32_MAX);
	struct loss loss = {
		.after = *by_task_item(&syscalls->latest_times, uint64_t, cpu),
		.before = cell_number_or(row_trailer(lost, TRAILER_TIME), UINT64_MAX),
	};

	g_array_append_val(syscalls->losses, loss);
	syscalls->follows_loss = true;
	syscalls->loss_cpu = cpu;
}

static int compare_losses(const void *a, const void *b)
{
	return COMPARE(leading_key(a), leading_key(b));
}

/* Sorts them by their end, and gives each the earliest start of itself and all later ones. */
static void index_losses(struct syscalls *syscalls)
{
	g_array_sort(syscalls->losses, compare_losses);
	for (size_t i = syscalls->losses->len; i > 1; i--)
		loss_at(syscalls, i - 2)->after =
			MIN(loss_at(syscalls, i - 2)->after, loss_at(syscalls, i - 1)->after);
}

/* On any CPU, since the thread may have been there meanwhile. */
static bool lost_between(const struct syscalls *syscalls, uint64_t start, uint64_t end)
{
	size_t low = count_keys_up_to(syscalls->losses->data, syscalls->losses->len, sizeof(struct loss),
				      leading_key, start);
	return low < syscalls->losses->len && loss_at(syscalls, low)->after < end;
}

static bool halves_match(const struct syscalls *syscalls, const struct half *entry, const struct half *exit)
{
	if (!exit->is_exit || entry->tid == UNPAIRABLE)
		return false;
	/* rt_sigreturn restores the registers, and with them loses its own number. */
	return entry->number == exit->number ||
	       (exit->number == -1 && g_strcmp0(syscalls_name(syscalls, entry->number), "rt_sigreturn") == 0);
}

/* `next` is what the thread did after the entry, or NULL. */
static void add_call(struct syscalls *syscalls, const struct half *entry, const struct half *next)
{
	bool matches = next && halves_match(syscalls, entry, next);
	bool has_exit = matches && !lost_between(syscalls, entry->time, next->time);

	syscalls->doubtful_count += matches && !has_exit;
	*(struct syscall *)buffer_extend(&syscalls->calls, sizeof(struct syscall)) = (struct syscall){
		.enter_seq = entry->seq,
		.number = entry->number,
		.has_exit = has_exit,
		.exit_seq = has_exit ? next->seq : 0,
		.ret = has_exit ? next->ret : 0,
	};
}

static bool pair_more(struct syscalls *syscalls, GError **error)
{
	const GArray *entries = syscalls->entries.items;
	const struct half *halves;
	size_t count;

	if (syscalls->halves.next_chunk == 0)
		index_losses(syscalls);
	if (!halves_next(&syscalls->halves, &halves, &count, error))
		return false;
	syscalls->calls.size = syscalls->given_bytes = 0;
	for (size_t i = 0; i < count; i++) {
		struct half *entry = by_task_item(&syscalls->entries, struct half, halves[i].tid);

		if (entry->seq)
			add_call(syscalls, entry, &halves[i]);
		*entry = halves[i].is_exit ? (struct half){ 0 } : halves[i];
	}
	for (size_t i = 0; halves_are_done(&syscalls->halves) && i < entries->len; i++)
		if (g_array_index(entries, struct half, i).seq)
			add_call(syscalls, &g_array_index(entries, struct half, i), NULL);
	sort_by_key(&syscalls->calls, &syscalls->spare, sizeof(struct syscall), leading_key);
	return true;
}

bool syscalls_next(struct syscalls *syscalls, struct syscall *call, GError **error)
{
	while (syscalls->given_bytes == syscalls->calls.size)
		if (halves_are_done(&syscalls->halves) || !pair_more(syscalls, error))
			return false;
	memcpy(call, syscalls->calls.data + syscalls->given_bytes, sizeof(*call));
	syscalls->given_bytes += sizeof(*call);
	return true;
}

void syscalls_report(const struct syscalls *syscalls, struct diagnostics *diagnostics)
{
	diagnostics_add(diagnostics, "syscalls_unpaired", syscalls->doubtful_count,
			"system calls have no duration, since records were lost while they ran");
	diagnostics_add(diagnostics, "syscalls_unpaired", syscalls->unpairable_count,
			"system call samples were not paired: that takes a period of 1, times and threads");
}

const char *syscalls_name(const struct syscalls *syscalls, int32_t number)
{
	return g_hash_table_lookup(syscalls->names, GINT_TO_POINTER(number));
}
