/* Carries records to a writer in batches, which lets it run on a thread of its own, and resolves samples on
 * the way. */
#pragma once

#include "convert/resolve/resolver.h"

/*
 * Takes over the writer, and gives one that copies records to it; its failure shows at a later call. With a
 * resolver, samples arrive with `resolved` set.
 */
struct writer *relay_create(struct writer *writer, struct resolver *resolver, bool threaded);
