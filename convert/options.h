/* What the user asked for. */
#pragma once

#include "formats/symbols/symbols.h"

static inline bool is_standard_stream(const char *path)
{
	return strcmp(path, "-") == 0;
}

enum format {
	FORMAT_UNSET,
	FORMAT_PERF,
	FORMAT_SQLITE,
	FORMAT_PPROF,
	FORMAT_PROTO,
};

/* Each is a list, spelled as in perf script, or NULL for everything. */
struct selection_options {
	char *pids;
	char *tids;
	char *comms;
	char *cpus;
	char *events;
	char *times;
};

static inline bool selection_is_given(const struct selection_options *selection)
{
	return selection->pids || selection->tids || selection->comms || selection->cpus ||
	       selection->events || selection->times;
}

enum perf_mode {
	MODE_KEEP,
	MODE_FILE,
	MODE_PIPE,
};

enum perf_compression {
	COMPRESSION_KEEP,
	COMPRESSION_ON,
	COMPRESSION_OFF,
};

struct perf_options {
	enum perf_mode mode;
	enum perf_compression compression;
	char *for_perf; /* a version, or NULL */
};

enum label {
	LABEL_PID = 1 << 0,
	LABEL_TID = 1 << 1,
	LABEL_COMM = 1 << 2,
	LABEL_CPU = 1 << 3,
	LABEL_CGROUP = 1 << 4,
	LABEL_MODE = 1 << 5,
	LABEL_DATA_SRC = 1 << 6,
};

struct options {
	GPtrArray *inputs; /* paths; more than one only for pprof */
	char *output;
	enum format format;
	bool force;
	bool salvage;
	bool quiet;
	bool limits_cores; /* to `jobs`; else the machine does */
	unsigned jobs;	   /* at least 1 */
	unsigned labels;
	struct symbol_options symbols;
	struct selection_options selection;
	struct perf_options perf;
};
