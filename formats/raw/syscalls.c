#include "formats/raw/syscalls.h"

#include "formats/perf/features.h"
#include "formats/perf/sample.h"
#include "formats/raw/syscall_names.h"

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

#define UNPAIRABLE UINT32_MAX

/* There is one for each sample, so it is kept to 32 bytes. */
struct half {
	uint64_t seq : 63;
	uint64_t is_exit : 1;
	uint64_t time;
	uint32_t tid; /* UNPAIRABLE if nothing can be said of its other half */
	int32_t number;
	union {
		int64_t ret;	      /* of an exit */
		size_t exit_plus_one; /* of an entry: the index of its exit, or 0 for none */
	};
};

/* Samples were lost at some time strictly between these. */
struct loss {
	uint64_t after;
	uint64_t before;
};

struct syscalls {
	const struct raw_decoders *decoders;
	char *arch;
	struct role *roles; /* by decoder */
	GArray *halves;
	GArray *losses;
	GHashTable *halves_so_far_by_cpu; /* how many there were after that CPU's latest */
	bool follows_loss;
	uint32_t loss_cpu;
	GHashTable *names; /* by number; NULL for one that has none */
};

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
	syscalls->halves = g_array_new(false, false, sizeof(struct half));
	syscalls->losses = g_array_new(false, false, sizeof(struct loss));
	syscalls->halves_so_far_by_cpu = g_hash_table_new(NULL, NULL);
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
	g_array_unref(syscalls->halves);
	g_array_unref(syscalls->losses);
	g_hash_table_unref(syscalls->halves_so_far_by_cpu);
	g_hash_table_unref(syscalls->names);
	g_free(syscalls);
}

static struct half *half_at(const struct syscalls *syscalls, size_t index)
{
	return &g_array_index(syscalls->halves, struct half, index);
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

void syscalls_add_sample(struct syscalls *syscalls, const struct record *record, struct row sample,
			 const struct value *payload)
{
	const struct event *event = record->event;
	const struct role *role = &syscalls->roles[raw_decoder_of(syscalls->decoders, event)->index];

	if (!role->used)
		return;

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
	g_array_append_val(syscalls->halves, half);
	g_hash_table_insert(syscalls->halves_so_far_by_cpu, GUINT_TO_POINTER(cpu),
			    GUINT_TO_POINTER(syscalls->halves->len));
}

void syscalls_add_loss(struct syscalls *syscalls, struct row lost)
{
	uint32_t cpu = cell_number_or(row_trailer(lost, TRAILER_CPU), UINT32_MAX);
	size_t so_far =
		GPOINTER_TO_UINT(g_hash_table_lookup(syscalls->halves_so_far_by_cpu, GUINT_TO_POINTER(cpu)));
	struct loss loss = {
		.after = so_far ? half_at(syscalls, so_far - 1)->time : 0,
		.before = cell_number_or(row_trailer(lost, TRAILER_TIME), UINT64_MAX),
	};

	g_array_append_val(syscalls->losses, loss);
	syscalls->follows_loss = true;
	syscalls->loss_cpu = cpu;
}

static int compare_numbers(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int compare_losses(const void *a, const void *b)
{
	return compare_numbers(((const struct loss *)a)->before, ((const struct loss *)b)->before);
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
	size_t low = 0, high = syscalls->losses->len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (loss_at(syscalls, middle)->before > start)
			high = middle;
		else
			low = middle + 1;
	}
	return low < syscalls->losses->len && loss_at(syscalls, low)->after < end;
}

static int compare_by_thread_and_time(const void *a, const void *b, void *syscalls)
{
	const struct half *first = half_at(syscalls, *(const uint32_t *)a);
	const struct half *second = half_at(syscalls, *(const uint32_t *)b);

	return first->tid != second->tid ? compare_numbers(first->tid, second->tid)
					 : compare_numbers(first->time, second->time);
}

static bool halves_match(const struct syscalls *syscalls, const struct half *entry, const struct half *exit)
{
	if (entry->is_exit || !exit->is_exit || entry->tid != exit->tid || entry->tid == UNPAIRABLE)
		return false;
	/* rt_sigreturn restores the registers, and with them loses its own number. */
	return entry->number == exit->number ||
	       (exit->number == -1 && g_strcmp0(syscalls_name(syscalls, entry->number), "rt_sigreturn") == 0);
}

void syscalls_pair(struct syscalls *syscalls, struct diagnostics *diagnostics)
{
	size_t count = syscalls->halves->len;
	g_autoptr(GArray) order = g_array_sized_new(false, false, sizeof(uint32_t), count);
	uint64_t doubtful = 0, unpairable = 0;

	for (uint32_t i = 0; i < count; i++) {
		g_array_append_val(order, i);
		unpairable += half_at(syscalls, i)->tid == UNPAIRABLE;
	}
	/* The sort is stable, so file order settles equal times. */
	g_array_sort_with_data(order, compare_by_thread_and_time, syscalls);
	index_losses(syscalls);
	for (size_t i = 1; i < count; i++) {
		struct half *entry = half_at(syscalls, g_array_index(order, uint32_t, i - 1));
		size_t exit = g_array_index(order, uint32_t, i);

		if (!halves_match(syscalls, entry, half_at(syscalls, exit)))
			continue;
		if (lost_between(syscalls, entry->time, half_at(syscalls, exit)->time))
			doubtful++;
		else
			entry->exit_plus_one = exit + 1;
	}
	diagnostics_add(diagnostics, "syscalls_unpaired", doubtful,
			"system calls have no duration, since records were lost while they ran");
	diagnostics_add(diagnostics, "syscalls_unpaired", unpairable,
			"system call samples were not paired: that takes a period of 1, times and threads");
}

bool syscalls_next(const struct syscalls *syscalls, size_t *position, struct syscall *call)
{
	while (*position < syscalls->halves->len) {
		const struct half *entry = half_at(syscalls, (*position)++);

		if (entry->is_exit)
			continue;
		*call = (struct syscall){ .enter_seq = entry->seq, .number = entry->number };
		if (entry->exit_plus_one) {
			const struct half *exit = half_at(syscalls, entry->exit_plus_one - 1);

			call->has_exit = true;
			call->exit_seq = exit->seq;
			call->ret = exit->ret;
		}
		return true;
	}
	return false;
}

const char *syscalls_name(const struct syscalls *syscalls, int32_t number)
{
	return g_hash_table_lookup(syscalls->names, GINT_TO_POINTER(number));
}
