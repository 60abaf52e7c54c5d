/*
 * Turns SAMPLE records into samples as perf prints them, with their stacks in a profile. That only interns
 * addresses; naming them is a later step, which reads each binary once.
 */
#pragma once

#include "convert/options.h"
#include "convert/resolve/stack_batch.h"
#include "formats/perf/stream.h"
#include "formats/util/diagnostics.h"

/*
 * Makes one pass over the source's side-band records; rewind the source afterwards. It borrows all four
 * arguments, but needs the source only up to the last sample. Locations that others add to the profile
 * must have names.
 */
struct resolver *resolver_create(struct source *source, const struct options *options,
				 struct profile *profile, struct diagnostics *diagnostics, GError **error);
void resolver_destroy(struct resolver *resolver);

typedef struct resolver Resolver;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Resolver, resolver_destroy)

/*
 * Call it once for each SAMPLE, in file order. It lends, until the next call, the samples that perf prints
 * for the record, and returns their count. They differ only in event and period. Even when the count is 0,
 * (*out)[0] has the record's thread, comm and stack; *out is NULL only if the record does not decode. A
 * sample's `stack` is a position in the batch.
 */
size_t resolver_resolve(struct resolver *resolver, const struct record *record, struct stack_batch *batch,
			const struct resolved_sample **out);
/* The same for a caller that has decoded the record. It sets `previous` in the row's READ values. */
size_t resolver_resolve_row(struct resolver *resolver, const struct record *record, struct row row,
			    struct stack_batch *batch, const struct resolved_sample **out);
/*
 * After this, a position in the batch leads to the stack's id. It may run on another thread; meanwhile nobody
 * else may use the profile's locations and stacks.
 */
void resolver_intern_batch(struct resolver *resolver, struct stack_batch *batch);

/*
 * Call it once, after the last sample. It names the locations on up to options->jobs threads, and reports
 * what stayed unmapped or unnamed. Meanwhile another thread may read the profile's stacks, locations and
 * label sets, but nothing else of it.
 */
bool resolver_name_locations(struct resolver *resolver, GError **error);

/* What follows "[kernel.kallsyms]" in the name of the kernel's map, such as "_text". Never NULL. */
const char *resolver_kernel_reference_symbol(const struct resolver *resolver);
