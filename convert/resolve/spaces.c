#include "convert/resolve/spaces.h"

/* A space_id is the number of its tree, shifted to make room for this. */
enum {
	SPACE_IS_KERNEL = 1
};

struct space_change {
	struct moment moment;
	enum {
		CHANGE_USER_MAP,
		CHANGE_KERNEL_MAP,
		CHANGE_FORK,
		CHANGE_FORK_WITHOUT_MAPS,
	} kind;
	int32_t pid;
	int32_t parent_pid;
	struct map map;
};

void spaces_init(struct spaces *spaces, struct binaries *binaries)
{
	spaces->binaries = binaries;
	spaces->changes = g_array_new(false, false, sizeof(struct space_change));
	map_trees_init(&spaces->trees);
	timeline_init(&spaces->processes);
	timeline_init(&spaces->kernel);
}

void spaces_deinit(struct spaces *spaces)
{
	g_clear_pointer(&spaces->changes, g_array_unref);
	map_trees_deinit(&spaces->trees);
	timeline_deinit(&spaces->processes);
	timeline_deinit(&spaces->kernel);
}

static bool describe_change(struct spaces *spaces, const struct record *record, struct row row,
			    struct space_change *change)
{
	if (record->type == RECORD_KSYMBOL) {
		change->kind = CHANGE_KERNEL_MAP;
		return binaries_add_ksymbol(spaces->binaries, row, &change->map);
	}
	change->pid = row_number(row, "pid");
	if (record->type == RECORD_FORK) {
		change->kind = record->misc & MISC_FORK_EXEC ? CHANGE_FORK_WITHOUT_MAPS : CHANGE_FORK;
		change->parent_pid = row_number(row, "ppid");
		/* A new thread shares the space that its process has. */
		return change->pid != change->parent_pid && change->pid == (int32_t)row_number(row, "tid");
	}
	change->kind =
		(record->misc & MISC_CPUMODE_MASK) == CPUMODE_KERNEL ? CHANGE_KERNEL_MAP : CHANGE_USER_MAP;
	return binaries_add_mmap(spaces->binaries, record, row, change->moment, &change->map);
}

void spaces_add(struct spaces *spaces, const struct record *record, struct row row, struct moment moment)
{
	struct space_change change = { .moment = moment };

	if (describe_change(spaces, record, row, &change))
		g_array_append_val(spaces->changes, change);
}

static void add_map(struct spaces *spaces, struct timeline *timeline, int32_t pid,
		    const struct space_change *change)
{
	uint32_t before = timeline_get(timeline, pid, MOMENT_END);

	timeline_set(timeline, pid, change->moment, map_trees_add(&spaces->trees, before, change->map));
}

/* As in perf, an exec changes nothing: the old maps stay until new ones cover them. */
static void replay(struct spaces *spaces, const struct space_change *change)
{
	switch (change->kind) {
	case CHANGE_USER_MAP:
		add_map(spaces, &spaces->processes, change->pid, change);
		break;
	case CHANGE_KERNEL_MAP:
		add_map(spaces, &spaces->kernel, 0, change);
		break;
	case CHANGE_FORK:
		timeline_set(&spaces->processes, change->pid, change->moment,
			     timeline_get(&spaces->processes, change->parent_pid, MOMENT_END));
		break;
	case CHANGE_FORK_WITHOUT_MAPS:
		timeline_set(&spaces->processes, change->pid, change->moment, 0);
	}
}

void spaces_finish(struct spaces *spaces)
{
	g_autoptr(GArray) changes = g_steal_pointer(&spaces->changes);

	g_array_sort(changes, moment_compare);
	for (size_t i = 0; i < changes->len; i++)
		replay(spaces, &g_array_index(changes, struct space_change, i));
}

space_id spaces_at(struct spaces *spaces, enum cpumode mode, int32_t pid, struct moment moment)
{
	if (mode == CPUMODE_KERNEL)
		return timeline_get(&spaces->kernel, 0, moment) << 1 | SPACE_IS_KERNEL;
	return mode == CPUMODE_USER ? timeline_get(&spaces->processes, pid, moment) << 1 : SPACE_EMPTY;
}

struct map spaces_find(const struct spaces *spaces, space_id space, uint64_t address)
{
	struct map map = map_trees_find(&spaces->trees, space >> 1, address);
	const struct map *kernel = &spaces->binaries->kernel;

	if (map.binary || !(space & SPACE_IS_KERNEL))
		return map;
	/* The kernel fills the holes, because in old files its map also spans the modules. */
	if (address < kernel->start)
		return (struct map){ .start = map.start, .end = MIN(map.end, kernel->start) };
	if (address >= kernel->end)
		return (struct map){ .start = MAX(map.start, kernel->end), .end = map.end };
	return (struct map){ MAX(map.start, kernel->start), MIN(map.end, kernel->end), 0, kernel->binary };
}
