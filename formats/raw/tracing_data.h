/* The tracing data of a recording: the texts that describe its tracepoints, and saved command lines. */
#pragma once

#include "formats/util/bytes.h"

struct tracepoint_text {
	uint64_t id; /* as in attr.config */
	struct span system;
	struct span name;
	struct span text; /* all of it */
};

/* It borrows from the bytes that were read. */
struct tracing_data {
	bool big_endian;
	size_t long_size;
	GArray *tracepoints;	   /* struct tracepoint_text, in the order of the file */
	struct span command_lines; /* with the size before them; data is NULL if there are none */
};

/* Damaged data is an error, but what came before the damage is there to use. Deinit it either way. */
bool tracing_data_init(struct tracing_data *data, struct span bytes, GError **error);
void tracing_data_deinit(struct tracing_data *data);
#define auto_tracing_data __attribute__((cleanup(tracing_data_deinit))) struct tracing_data

/*
 * Maps each tracepoint's ID (a pointer to uint64_t, as attr.config) to "system:name" in valid UTF-8. Damaged
 * data gives the names before the damage. The caller unrefs the table.
 */
GHashTable *tracing_data_event_names(struct span tracing_data);

/*
 * A copy whose list of command lines, which repeats thread names, is empty. It is padded to a multiple of 8
 * bytes if the original was. Data that has no such list, or cannot be walked as far, is copied as it is.
 */
GBytes *tracing_data_without_command_lines(struct span tracing_data);
