#include "formats/perf/event_names.h"

static const char *const hardware_names[] = {
	"cycles",	 "instructions", "cache-references",	    "cache-misses",	      "branches",
	"branch-misses", "bus-cycles",	 "stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles",
};

static const char *const software_names[] = {
	"cpu-clock",	    "task-clock",   "page-faults",  "context-switches",
	"cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
	"emulation-faults", "dummy",	    "bpf-output",   "cgroup-switches",
};

static bool append_cache_name(GString *name, uint32_t config)
{
	static const char *const caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
					      "iTLB",	   "branch",	"node" };
	static const char *const accesses[] = { "loads", "stores", "prefetches" };
	static const char *const misses[] = { "load-misses", "store-misses", "prefetch-misses" };
	uint8_t cache = config;
	uint8_t operation = config >> 8;
	uint32_t missed = config >> 16;

	if (cache >= G_N_ELEMENTS(caches) || operation >= G_N_ELEMENTS(accesses) || missed > 1)
		return false;
	g_string_append_printf(name, "%s-%s", caches[cache],
			       missed ? misses[operation] : accesses[operation]);
	return true;
}

static void append_base_name(GString *name, const struct event *event, struct row attr)
{
	uint32_t generic = event->config; /* Hybrid machines put the PMU in the upper half. */

	if (event->type == EVENT_HARDWARE && generic < G_N_ELEMENTS(hardware_names))
		g_string_append(name, hardware_names[generic]);
	else if (event->type == EVENT_SOFTWARE && event->config < G_N_ELEMENTS(software_names))
		g_string_append(name, software_names[event->config]);
	else if (event->type == EVENT_RAW)
		g_string_append_printf(name, "raw 0x%" PRIx64, event->config);
	else if (event->type == EVENT_BREAKPOINT)
		g_string_append_printf(name, "mem:0x%" PRIx64, row_number(attr, "config1"));
	else if (event->type != EVENT_HW_CACHE || !append_cache_name(name, generic))
		g_string_append_printf(name, "type=%u,config=0x%" PRIx64, event->type, event->config);
}

static void append_modifiers(GString *modifiers, struct row attr)
{
	static const char *const privileges[][2] = { { "exclude_kernel", "k" },
						     { "exclude_user", "u" },
						     { "exclude_hv", "h" } };
	bool restricted = false;

	for (size_t i = 0; i < G_N_ELEMENTS(privileges); i++)
		restricted |= row_number(attr, privileges[i][0]) != 0;
	for (size_t i = 0; restricted && i < G_N_ELEMENTS(privileges); i++)
		if (!row_number(attr, privileges[i][0]))
			g_string_append(modifiers, privileges[i][1]);
	g_string_append_len(modifiers, "ppp", row_number(attr, "precise_ip"));

	/* perf spells out host and guest only where they differ from what the other modifiers imply. */
	bool guest_implied = restricted || row_number(attr, "precise_ip");

	if (!row_number(attr, "exclude_host") && row_number(attr, "exclude_guest") != guest_implied)
		return;
	g_string_append(modifiers, row_number(attr, "exclude_host") ? "" : "H");
	g_string_append(modifiers, row_number(attr, "exclude_guest") ? "" : "G");
}

char *event_name_from_attr(const struct recording *recording, const struct event *event)
{
	auto_arena arena = { 0 };
	struct row attr = event_attr(recording, event, &arena);
	GString *name = g_string_new(NULL);
	g_autoptr(GString) modifiers = g_string_new(NULL);

	append_base_name(name, event, attr);
	append_modifiers(modifiers, attr);
	if (modifiers->len)
		g_string_append_printf(name, ":%s", modifiers->str);
	return g_string_free(name, false);
}
