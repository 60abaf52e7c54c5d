#include "convert/resolve/stacks.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "formats/perf/features.h"
#include "formats/symbols/unwind.h"

enum {
	WINDOW_COUNT = 4,
	MAX_UNWOUND_FRAMES = 8192, /* a copied stack has under 64 KiB */
	REGS_ABI_64 = 2,
	MAX_MEMOS = 1 << 18,
	INPUT_BYTES_PER_MEMO = 256, /* A small input must not pay for pages that it hardly uses. */
};

/* A range of one address space in which every address becomes a location in the same way. */
struct window {
	uint64_t start;
	uint64_t size;
	uint64_t to_address;
	space_id space;
	uint32_t mapping;
};

struct stack_builder {
	struct side_band *side_band;
	struct symbol_files *files;
	struct profile *profile;
	bool big_endian;
	uint64_t call_distance;		 /* what moves a return address of a recorded chain into its call */
	const struct unwinder *unwinder; /* NULL if we cannot unwind this architecture */

	uint64_t not_unwound;
	uint64_t missing_deferred_chains;

	/* Most programs have the same chains again and again. Each digest stands for the stack in its memo.
	 */
	XXH128_hash_t *digests;
	uint32_t memo_mask;

	/* The stack in hand. */
	const struct stack_sample *sample;
	size_t depth;
	struct profile_location *frames; /* room for MAX_STACK_DEPTH, in the batch */
	uint64_t unwound[MAX_UNWOUND_FRAMES];
	space_id user_space;

	/* The maps that were used last, the latest first. Most frames need no search for theirs. */
	struct window windows[WINDOW_COUNT];
};

struct stack_builder *stack_builder_create(const struct recording *recording, struct side_band *side_band,
					   struct symbol_files *files, struct profile *profile)
{
	struct stack_builder *builder = g_new0(struct stack_builder, 1);
	g_autofree char *arch = feature_dup_text(recording, FEATURE_ARCH);

	builder->side_band = side_band;
	builder->files = files;
	builder->profile = profile;
	builder->big_endian = recording->big_endian;
	/* simpleperf has done that before writing. */
	builder->call_distance = !recording_has_feature(recording, FEATURE_SIMPLEPERF_META_INFO);
	builder->unwinder = unwinder_for(arch);
	builder->memo_mask = low_bits_mask(
		g_bit_storage(MIN(recording->origin.size_bytes / INPUT_BYTES_PER_MEMO, MAX_MEMOS - 1)));
	builder->digests = g_new0(XXH128_hash_t, builder->memo_mask + 1);

	return builder;
}

void stack_builder_destroy(struct stack_builder *builder)
{
	if (!builder)
		return;
	g_free(builder->digests);
	g_free(builder);
}

static inline bool window_holds(const struct window *window, space_id space, uint64_t ip)
{
	return window->space == space && ip - window->start < window->size;
}

static struct window open_window(struct stack_builder *builder, space_id space, uint64_t ip)
{
	struct map map = spaces_find(&builder->side_band->spaces, space, ip);
	struct window window = { .start = map.start, .size = map.end - map.start, .space = space };

	if (map.binary) {
		window.mapping =
			binaries_mapping(&builder->side_band->binaries, map.binary, builder->profile);
		window.to_address = map.to_offset + binary_bias(map.binary);
	}
	return window;
}

static void bring_window_to_front(struct stack_builder *builder, space_id space, uint64_t ip)
{
	struct window *windows = builder->windows;
	size_t position = 1;

	while (position < WINDOW_COUNT - 1 && !window_holds(&windows[position], space, ip))
		position++;

	struct window window = window_holds(&windows[position], space, ip) ? windows[position]
									   : open_window(builder, space, ip);

	for (; position > 0; position--)
		windows[position] = windows[position - 1];
	windows[0] = window;
}

static inline void push(struct stack_builder *builder, space_id space, uint64_t ip)
{
	const struct window *window = &builder->windows[0];

	if (G_UNLIKELY(!window_holds(window, space, ip)))
		bring_window_to_front(builder, space, ip);
	if (G_LIKELY(builder->depth < MAX_STACK_DEPTH))
		builder->frames[builder->depth++] =
			(struct profile_location){ ip + window->to_address, window->mapping };
}

static space_id space_of(struct stack_builder *builder, enum cpumode mode)
{
	return spaces_at(&builder->side_band->spaces, mode, builder->sample->pid, builder->sample->moment);
}

static uint64_t entry_at(const struct stack_builder *builder, struct span chain, size_t offset)
{
	return load_uint(chain.data + offset, 8, builder->big_endian);
}

static bool is_precise(const struct stack_sample *sample)
{
	return sample->exact_ip || sample->event->precise_ip;
}

/*
 * Whether the first address recorded for a mode stands for the leaf, which is already there. With a precise
 * event it is the place where the interrupt arrived, a little after the sample's ip.
 */
static bool repeats_leaf(const struct stack_builder *builder, enum cpumode mode, uint64_t ip)
{
	const struct stack_sample *sample = builder->sample;

	return sample->has_ip && builder->depth == 1 &&
	       (ip == sample->ip || (mode == sample->mode && is_precise(sample)));
}

/*
 * Adds the addresses up to the next marker, and returns the rest. The first of each mode is where it was
 * interrupted: moving that back would blame a page fault at a function's entry on the function before it.
 */
static struct span push_run(struct stack_builder *builder, enum cpumode mode, struct span chain)
{
	space_id space = space_of(builder, mode);
	size_t offset = 0;

	for (; offset < chain.size; offset += 8) {
		uint64_t ip = entry_at(builder, chain, offset);

		if (ip >= CONTEXT_MAX)
			break;
		if (offset)
			push(builder, space, ip ? ip - builder->call_distance : 0);
		else if (!repeats_leaf(builder, mode, ip))
			push(builder, space, ip);
	}
	return (struct span){ chain.data + offset, chain.size - offset };
}

static void push_deferred(struct stack_builder *builder, uint64_t cookie)
{
	struct span chain = deferred_chains_find(&builder->side_band->deferred, builder->sample->tid, cookie);

	if (chain.size)
		push_run(builder, CPUMODE_USER, chain);
	else
		builder->missing_deferred_chains++;
}

/* What follows an unknown marker stays unmapped. Mostly it is garbage from a broken frame pointer. */
static enum cpumode mode_of_marker(uint64_t marker)
{
	switch (marker) {
	case CONTEXT_KERNEL:
		return CPUMODE_KERNEL;
	case CONTEXT_USER:
		return CPUMODE_USER;
	case CONTEXT_HV:
		return CPUMODE_HYPERVISOR;
	case CONTEXT_GUEST:
	case CONTEXT_GUEST_KERNEL:
		return CPUMODE_GUEST_KERNEL;
	case CONTEXT_GUEST_USER:
		return CPUMODE_GUEST_USER;
	default:
		return CPUMODE_UNKNOWN;
	}
}

/* Returns the depth at which the chain's user frames start, or the whole depth if it has none. */
static size_t push_chain(struct stack_builder *builder, struct span chain)
{
	enum cpumode mode = builder->sample->mode;
	size_t user_start = mode == CPUMODE_USER ? 0 : SIZE_MAX;

	while (chain.size) {
		uint64_t entry = entry_at(builder, chain, 0);

		if (entry < CONTEXT_MAX) {
			chain = push_run(builder, mode, chain);
			continue;
		}
		if (entry == CONTEXT_USER || entry == CONTEXT_USER_DEFERRED)
			user_start = MIN(user_start, builder->depth);
		if (entry == CONTEXT_USER_DEFERRED) {
			push_deferred(builder, chain.size > 8 ? entry_at(builder, chain, 8) : 0);
			break;
		}
		mode = mode_of_marker(entry);
		chain = (struct span){ chain.data + 8, chain.size - 8 };
	}
	return MIN(user_start, builder->depth);
}

/* Each entry is a call still in progress, and `from` is the call itself. They replace the user callers. */
static void push_branches(struct stack_builder *builder, size_t user_start)
{
	struct row row = builder->sample->row;
	space_id space = space_of(builder, CPUMODE_USER);

	if (builder->depth > user_start)
		builder->depth = user_start + 1;
	else
		push(builder, space, sample_group_item(row, CELL_BRANCHES, 0)[BRANCH_CELL_TO].number);
	for (size_t i = 0; i < row.cells[CELL_BRANCHES].rows.count; i++)
		push(builder, space, sample_group_item(row, CELL_BRANCHES, i)[BRANCH_CELL_FROM].number);
}

static bool find_code(void *context, uint64_t ip, struct code_place *place)
{
	struct stack_builder *builder = context;
	struct map map = spaces_find(&builder->side_band->spaces, builder->user_space, ip);

	if (!map.binary || !map.binary->executable)
		return false;
	*place = (struct code_place){
		.source = map.binary->identity.kind == BINARY_JIT
				  ? NULL
				  : symbol_files_lend(builder->files, map.binary),
		.address = ip + map.to_offset,
	};
	return true;
}

static void push_unwound(struct stack_builder *builder)
{
	const struct value *cells = builder->sample->row.cells;
	struct span recorded = cells[CELL_REGS_USER].bytes;
	uint64_t registers[64] = { 0 };
	struct unwind_sample sample = {
		.register_mask = builder->sample->event->sample_regs_user,
		.registers = registers,
		.stack = cells[CELL_STACK_USER].bytes,
		.find_code = find_code,
		.context = builder,
	};

	if (!builder->unwinder || builder->big_endian || cells[CELL_REGS_USER_ABI].number != REGS_ABI_64) {
		builder->not_unwound++;
		return;
	}
	for (size_t i = 0; i < MIN(recorded.size / 8, G_N_ELEMENTS(registers)); i++)
		registers[i] = entry_at(builder, recorded, 8 * i);
	sample.stack.size = MIN(sample.stack.size, cell_number_or(&cells[CELL_STACK_DYN_SIZE], 0));
	builder->user_space = space_of(builder, CPUMODE_USER);
	symbol_files_trim(builder->files);

	size_t count = unwinder_unwind(builder->unwinder, &sample, builder->unwound, MAX_UNWOUND_FRAMES);

	/* A user sample's ip stands for the first frame, whatever skid or an edit did to it. */
	if (count && !(builder->sample->has_ip && builder->sample->mode == CPUMODE_USER))
		push(builder, builder->user_space, builder->unwound[0]);
	for (size_t i = 1; i < count; i++)
		push(builder, builder->user_space, builder->unwound[i] - 1);
}

/* Whether the stack follows from the chain alone, and has enough frames to be worth remembering. */
static bool is_memorable(const struct stack_builder *builder)
{
	const struct stack_sample *sample = builder->sample;
	uint64_t cookie;

	return sample->chain.size > 2 * sizeof(uint64_t) && !sample->row.cells[CELL_STACK_USER].present &&
	       !(sample->event->branch_sample_type & BRANCH_CALL_STACK) &&
	       !callchain_cookie(sample->chain, builder->big_endian, &cookie);
}

/* Of all that such a stack depends on. */
static XXH128_hash_t digest_of(struct stack_builder *builder)
{
	const struct stack_sample *sample = builder->sample;
	XXH128_hash_t chain = XXH3_128bits(sample->chain.data, sample->chain.size);
	const uint64_t facts[] = {
		chain.low64,
		chain.high64,
		sample->has_ip ? sample->ip : 0,
		(uint64_t)space_of(builder, CPUMODE_USER) << 32 | space_of(builder, CPUMODE_KERNEL),
		sample->mode << 2 | sample->has_ip << 1 | is_precise(sample),
	};

	return XXH3_128bits(facts, sizeof(facts));
}

/* Appends the sample's frames to the batch, and gives their count. */
static uint32_t add_frames(struct stack_builder *builder, struct stack_batch *batch)
{
	const struct stack_sample *sample = builder->sample;
	const struct value *cells = sample->row.cells;
	size_t user_leaf = sample->has_ip && sample->mode == CPUMODE_USER;

	builder->depth = 0;
	builder->frames = (struct profile_location *)buffer_reserve(
		&batch->frames, MAX_STACK_DEPTH * sizeof(*builder->frames));
	if (sample->has_ip)
		push(builder, space_of(builder, sample->mode), sample->ip);

	size_t user_start = push_chain(builder, sample->chain);
	bool in_host = sample->mode == CPUMODE_USER || sample->mode == CPUMODE_KERNEL;

	if (in_host && sample->event->branch_sample_type & BRANCH_CALL_STACK &&
	    cells[CELL_BRANCHES].present && cells[CELL_BRANCHES].rows.count)
		push_branches(builder, user_start);
	else if (in_host && cells[CELL_REGS_USER].present && cells[CELL_STACK_USER].present &&
		 builder->depth - user_start <= user_leaf)
		push_unwound(builder);
	if (!builder->depth)
		push(builder, SPACE_EMPTY, 0);
	batch->frames.size += builder->depth * sizeof(*builder->frames);
	return builder->depth;
}

uint32_t stack_builder_build(struct stack_builder *builder, const struct stack_sample *sample,
			     struct stack_batch *batch)
{
	struct stack_entry entry = { 0 };

	builder->sample = sample;
	if (is_memorable(builder)) {
		XXH128_hash_t digest = digest_of(builder);
		uint32_t slot = digest.low64 & builder->memo_mask;

		entry.memo = slot + 1;
		if (XXH128_isEqual(builder->digests[slot], digest))
			return stack_batch_add(batch, entry);
		builder->digests[slot] = digest;
	}
	entry.depth = add_frames(builder, batch);
	return stack_batch_add(batch, entry);
}

void stack_builder_report(const struct stack_builder *builder, struct diagnostics *diagnostics)
{
	diagnostics_add(diagnostics, "incomplete_stacks", builder->not_unwound,
			"samples lack their user callers: only 64-bit x86 and Arm stacks can be unwound");
	diagnostics_add(diagnostics, "incomplete_stacks", builder->missing_deferred_chains,
			"samples lack their user frames: the deferred call chain is not in the recording");
}
