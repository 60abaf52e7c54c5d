/* The tracing data of a recording: the texts that describe its tracepoints, and saved command lines. */
#pragma once

#include "formats/util/bytes.h"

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
