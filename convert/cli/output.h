/* An output that appears whole or not at all, and is never readable by more people than its inputs. */
#pragma once

#include "convert/options.h"
#include "formats/util/sink.h"

/*
 * Checks that the options' output may be written, and prepares it. With `needs_file` the result is built in a
 * regular file even if it is bound for a stream.
 */
struct output *output_open(const struct options *options, bool needs_file, GError **error);
/* Without a commit, nothing is left. */
void output_destroy(struct output *output);

typedef struct output Output;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Output, output_destroy)

/* Write either to the sink or, if the output needs a file, to the empty one at this path. */
struct sink *output_sink(struct output *output);
const char *output_build_path(const struct output *output);

/* A file that it becomes gets this modification time. */
void output_set_time(struct output *output, struct timespec modified_at);

bool output_commit(struct output *output, GError **error);
