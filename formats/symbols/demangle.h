/* Turns C++ and Rust symbol names into the names that `perf report` prints, each name once. */
#pragma once

#include "formats/util/arena.h"

/* Zero-initialise it. */
struct demangler {
	GHashTable *by_address;
	struct arena names;
	struct buffer scratch;
};

void demangler_deinit(struct demangler *demangler);

/*
 * Returns `name` itself unless it is mangled. Results are cached by the address of `name`, so it must stay
 * in place as long as the demangler is used. They last as long as the demangler.
 */
const char *demangle(struct demangler *demangler, const char *name);
