#include "proto/pprof_chains.h"

#define FIRST_SYMBOL_ADDRESS UINT64_C(0xffffc00000000000)
/* Mappings that overlap, as those of different processes do, are moved to here and up. */
#define FIRST_SPARE_ADDRESS BIT(57)
#define MAX_MAPPING_BYTES BIT(36)

enum {
	MAX_CHAIN_ENTRIES = 8000, /* they and the other fields fit in 64 KiB */
	MAX_MAPPINGS = 1 << 24,	  /* so many of the largest fit in the spare addresses */
};

uint64_t chain_symbol_start(size_t index)
{
	return FIRST_SYMBOL_ADDRESS + index * CHAIN_SYMBOL_BYTES;
}

static bool is_symbol(uint64_t ip)
{
	return ip >= FIRST_SYMBOL_ADDRESS;
}

/* Whether the location has no name, and lies in a file in which perf may find one. */
static bool is_left_to_perf(const struct profile *profile, uint32_t id)
{
	const struct profile_location *location = profile_location(profile, id);

	if (profile_frame_list_of(profile, id) || !location->mapping || location->mapping > MAX_MAPPINGS)
		return false;

	const struct profile_mapping *mapping = profile_mapping(profile, location->mapping);

	return profile_string(profile, mapping->path)[0] == '/' && mapping->start > 0 &&
	       mapping->limit <= FIRST_SPARE_ADDRESS &&
	       mapping->limit - mapping->start <= MAX_MAPPING_BYTES && location->address >= mapping->start &&
	       location->address < mapping->limit;
}

/* A mapping keeps its address if it comes after those before it, as all do in a profile of one process. */
static void place_mappings(struct chains *chains)
{
	const struct profile *profile = chains->profile;
	uint64_t taken_up_to = 0;
	uint64_t spare = FIRST_SPARE_ADDRESS;

	chains->mapping_starts = g_new0(uint64_t, profile->mappings->len + 1);
	for (uint32_t id = 1; id <= profile->locations.count; id++)
		if (is_left_to_perf(profile, id))
			chains->mapping_starts[profile_location(profile, id)->mapping] = true;
	for (uint32_t id = 1; id <= profile->mappings->len; id++) {
		const struct profile_mapping *mapping = profile_mapping(profile, id);

		if (!chains->mapping_starts[id])
			continue;
		if (mapping->start >= taken_up_to) {
			chains->mapping_starts[id] = mapping->start;
			taken_up_to = mapping->limit;
		} else {
			chains->mapping_starts[id] = spare;
			spare += MAX_MAPPING_BYTES;
		}
	}
}

/* What pprof calls a location that has no function. */
static uint32_t add_stand_in_name(struct profile *profile, uint32_t path)
{
	g_autofree char *base = g_path_get_basename(profile_string(profile, path));
	g_autofree char *name = path ? g_strdup_printf("[%s]", base) : g_strdup("<unknown>");

	return profile_add_string(profile, span_of_string(name));
}

/* pprof counts functions of one name as one, wherever they are. */
static uint64_t address_of_name(struct chains *chains, struct interner *names, uint32_t name)
{
	uint32_t id = interner_add(names, &name, sizeof(name));

	if (id > chains->symbols->len)
		g_array_append_val(chains->symbols, ((struct chain_symbol){ .name = name }));
	return chain_symbol_start(id - 1) + CHAIN_SYMBOL_BYTES / 2; /* inside it, even less 1 */
}

static void place_locations(struct chains *chains, struct profile *profile)
{
	g_autofree uint32_t *stand_ins = g_new0(uint32_t, profile->strings.count + 1); /* by path */
	struct interner names;

	interner_init(&names, sizeof(uint32_t));
	chains->first_ips = g_new0(uint32_t, profile->locations.count + 1);
	for (uint32_t id = 1; id <= profile->locations.count; id++) {
		const struct profile_location *location = profile_location(profile, id);
		uint32_t mapping = location->mapping;
		uint32_t path = mapping ? profile_mapping(profile, mapping)->path : 0;
		size_t count;
		const struct profile_frame *frames = profile_frames(profile, id, &count);

		for (size_t i = 0; i < MAX(count, 1); i++) {
			uint32_t name = count ? profile_function(profile, frames[i].function)->name : 0;
			uint64_t ip;

			if (is_left_to_perf(profile, id)) {
				ip = location->address - profile_mapping(profile, mapping)->start +
				     chains->mapping_starts[mapping];
			} else {
				if (!name && !stand_ins[path])
					stand_ins[path] = add_stand_in_name(profile, path);
				ip = address_of_name(chains, &names, name ?: stand_ins[path]);
			}
			g_array_append_val(chains->ips, ip);
		}
		chains->first_ips[id] = chains->ips->len;
	}
	interner_deinit(&names);
}

/* The pattern is untrusted and this engine backtracks, so its effort is limited. NULL if it is not valid. */
static GRegex *compile(const char *pattern)
{
	g_autofree char *whole = g_strdup_printf("(*LIMIT_MATCH=20000)^(?:%s)$", pattern);

	return g_regex_new(whole, 0, 0, NULL);
}

static size_t length_before_arguments(const char *name)
{
	for (const char *open = strchr(name, '('); open; open = strchr(open + 1, '('))
		if (!g_str_has_prefix(open, "(anonymous namespace)") &&
		    !(open - name >= 8 && g_str_has_prefix(open - 8, "operator()")))
			return open - name;
	return strlen(name);
}

static void mark_dropped(struct chains *chains, const struct pprof *pprof, struct diagnostics *diagnostics)
{
	g_autoptr(GRegex) drop = compile(profile_string(pprof->profile, pprof->drop_frames));
	g_autoptr(GRegex) keep = compile(profile_string(pprof->profile, pprof->keep_frames));

	chains->drops_frames = drop && keep;
	diagnostics_add(diagnostics, "perf_only", !chains->drops_frames,
			"ignored the profile's drop_frames: it or keep_frames is not a valid pattern");
	for (size_t i = 0; chains->drops_frames && i < chains->symbols->len; i++) {
		struct chain_symbol *symbol = &g_array_index(chains->symbols, struct chain_symbol, i);
		const char *name = profile_string(pprof->profile, symbol->name);
		size_t length = length_before_arguments(name);

		symbol->dropped = length > 0 && g_regex_match_full(drop, name, length, 0, 0, NULL, NULL) &&
				  !g_regex_match_full(keep, name, length, 0, 0, NULL, NULL);
	}
}

void chains_init(struct chains *chains, struct pprof *pprof, struct diagnostics *diagnostics)
{
	*chains = (struct chains){
		.profile = pprof->profile,
		.symbols = g_array_new(false, false, sizeof(struct chain_symbol)),
		.ips = g_array_new(false, false, sizeof(uint64_t)),
	};
	place_mappings(chains);
	place_locations(chains, pprof->profile);
	if (pprof->drop_frames)
		mark_dropped(chains, pprof, diagnostics);
}

void chains_deinit(struct chains *chains)
{
	g_array_unref(chains->symbols);
	g_array_unref(chains->ips);
	g_free(chains->mapping_starts);
	g_free(chains->first_ips);
}

uint32_t chains_mapping_of(const struct chains *chains, uint32_t location)
{
	return is_symbol(g_array_index(chains->ips, uint64_t, chains->first_ips[location - 1]))
		       ? 0
		       : profile_location(chains->profile, location)->mapping;
}

static bool is_dropped(const struct chains *chains, uint64_t ip)
{
	return is_symbol(ip) && g_array_index(chains->symbols, struct chain_symbol,
					      (ip - FIRST_SYMBOL_ADDRESS) / CHAIN_SYMBOL_BYTES)
					.dropped;
}

/* From the root, the first dropped frame under one that stays goes, with all that it called. */
static size_t count_dropped(const struct chains *chains, const uint64_t *ips, size_t count)
{
	while (count > 0 && is_dropped(chains, ips[count - 1]))
		count--;
	while (count > 0 && !is_dropped(chains, ips[count - 1]))
		count--;
	return count;
}

bool chains_build(const struct chains *chains, uint32_t stack, struct buffer *out)
{
	uint64_t ips[MAX_CHAIN_ENTRIES + 1];
	size_t depth, count = 0;
	const uint32_t *locations = profile_stack(chains->profile, stack, &depth);
	uint64_t context = 0;

	for (size_t i = 0; i < depth; i++)
		for (size_t k = chains->first_ips[locations[i] - 1];
		     k < chains->first_ips[locations[i]] && count < G_N_ELEMENTS(ips); k++)
			ips[count++] = g_array_index(chains->ips, uint64_t, k);
	out->size = 0;
	for (size_t i = chains->drops_frames ? count_dropped(chains, ips, count) : 0; i < count; i++) {
		uint64_t wanted = is_symbol(ips[i]) ? CONTEXT_KERNEL : CONTEXT_USER;

		if (out->size >= MAX_CHAIN_ENTRIES * sizeof(*ips))
			return false;
		if (context != wanted)
			buffer_append_uint(out, 8, false, context = wanted);
		buffer_append_uint(out, 8, false, ips[i]);
	}
	return count < G_N_ELEMENTS(ips);
}
