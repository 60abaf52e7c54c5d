/* Counts what a conversion lost, repaired or left unresolved, for one summary at its end. Thread-safe. */
#pragma once

#include <glib.h>
#include <stdint.h>

struct diagnostic {
	const char *kind; /* a stable snake_case name, listed in docs/commands.md */
	char *detail;	  /* one line: what happened, and the cure if there is one */
	uint64_t count;	  /* of the things that the detail speaks of */
};

struct diagnostics *diagnostics_create(void);
void diagnostics_destroy(struct diagnostics *diagnostics);

typedef struct diagnostics Diagnostics;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diagnostics, diagnostics_destroy)

/*
 * Adds `count` to the entry with this kind and detail. The summary prints "DETAIL (COUNT)", or only the
 * detail for a count of 1. `kind` must be a literal. Text from a file may be passed as it is. It formats
 * on every call: count hot cases locally and add them once. A NULL `diagnostics` or a count of 0 adds
 * nothing.
 */
void diagnostics_add(struct diagnostics *diagnostics, const char *kind, uint64_t count, const char *format,
		     ...) G_GNUC_PRINTF(4, 5);

/* A sorted array of borrowed struct diagnostic pointers: by kind, then falling count. The caller unrefs it.
 */
GPtrArray *diagnostics_list(struct diagnostics *diagnostics);
