#include "convert/pprof/labels.h"

#include "formats/raw/data_src.h"

void labeller_init(struct labeller *labeller, struct profile *profile, unsigned wanted)
{
	*labeller = (struct labeller){
		.profile = profile,
		.wanted = wanted,
		.label_sets = g_array_new(false, false, sizeof(uint32_t)),
	};
	interner_init(&labeller->facts, sizeof(struct label_facts));
}

void labeller_deinit(struct labeller *labeller)
{
	interner_deinit(&labeller->facts);
	g_array_unref(labeller->label_sets);
	buffer_deinit(&labeller->labels);
}

static uint32_t string_of(struct labeller *labeller, const char *text)
{
	return profile_add_string(labeller->profile, span_of_string(text));
}

/* pprof drops a 0 that has no unit. It takes the key for the unit of the other numbers, so the two agree. */
static void add_number(struct labeller *labeller, const char *key, int32_t number)
{
	if (number == -1)
		return;

	struct profile_label label = { .key = string_of(labeller, key), .number = number };

	label.unit = number ? 0 : label.key;
	buffer_append(&labeller->labels, &label, sizeof(label));
}

static void add_text(struct labeller *labeller, const char *key, uint32_t text)
{
	if (!text)
		return;

	struct profile_label label = { .key = string_of(labeller, key), .text = text };

	buffer_append(&labeller->labels, &label, sizeof(label));
}

static uint32_t finish_set(struct labeller *labeller)
{
	size_t count = labeller->labels.size / sizeof(struct profile_label);

	labeller->labels.size = 0;
	return profile_add_label_set(labeller->profile, (const struct profile_label *)labeller->labels.data,
				     count);
}

static uint32_t make_set(struct labeller *labeller, const struct label_facts *facts)
{
	static const char *const modes[MISC_CPUMODE_MASK + 1] = {
		[CPUMODE_KERNEL] = "kernel",	     [CPUMODE_USER] = "user",
		[CPUMODE_HYPERVISOR] = "hypervisor", [CPUMODE_GUEST_KERNEL] = "guest_kernel",
		[CPUMODE_GUEST_USER] = "guest_user",
	};

	add_number(labeller, "pid", facts->pid);
	add_number(labeller, "tid", facts->tid);
	add_text(labeller, "comm", facts->comm);
	add_number(labeller, "cpu", facts->cpu);
	add_text(labeller, "cgroup", facts->cgroup);
	add_text(labeller, "mode", string_of(labeller, modes[facts->mode] ?: ""));
	if (facts->data_src) {
		struct data_src_name name = data_src_name(facts->data_src);

		add_text(labeller, "data_src", string_of(labeller, name.text));
	}
	return finish_set(labeller);
}

uint32_t labeller_label(struct labeller *labeller, struct label_facts facts)
{
	unsigned wanted = labeller->wanted;
	struct label_facts kept = {
		.pid = wanted & LABEL_PID ? facts.pid : -1,
		.tid = wanted & LABEL_TID ? facts.tid : -1,
		.cpu = wanted & LABEL_CPU ? facts.cpu : -1,
		.comm = wanted & LABEL_COMM ? facts.comm : 0,
		.cgroup = wanted & LABEL_CGROUP ? facts.cgroup : 0,
		.mode = wanted & LABEL_MODE ? facts.mode : CPUMODE_UNKNOWN,
		.data_src = wanted & LABEL_DATA_SRC ? facts.data_src : 0,
	};

	if (!labeller->recent_id ||
	    memcmp(interner_key(&labeller->facts, labeller->recent_id).data, &kept, sizeof(kept)) != 0)
		labeller->recent_id = interner_add(&labeller->facts, &kept, sizeof(kept));
	if (labeller->recent_id > labeller->label_sets->len) {
		uint32_t label_set = make_set(labeller, &kept);

		g_array_append_val(labeller->label_sets, label_set);
	}
	return g_array_index(labeller->label_sets, uint32_t, labeller->recent_id - 1);
}

uint32_t labeller_extend(struct labeller *labeller, uint32_t label_set, const char *key, struct span text)
{
	size_t count;
	const struct profile_label *labels = profile_label_set(labeller->profile, label_set, &count);

	buffer_append(&labeller->labels, labels, count * sizeof(*labels));
	add_text(labeller, key, profile_add_string(labeller->profile, text));
	return finish_set(labeller);
}
