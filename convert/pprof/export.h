/* Sums the samples of one or more inputs into a pprof profile. */
#pragma once

#include "convert/options.h"
#include "formats/perf/stream.h"
#include "formats/util/diagnostics.h"
#include "formats/util/sink.h"

/* Borrows both arguments. */
struct pprof_export *pprof_export_create(const struct options *options, struct diagnostics *diagnostics);
void pprof_export_destroy(struct pprof_export *export);

typedef struct pprof_export PprofExport;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PprofExport, pprof_export_destroy)

/* Reads the whole source, which may then be destroyed. */
bool pprof_export_add(struct pprof_export *export, struct source *source, GError **error);
/* Call it once, after at least one input. It writes the gzipped profile and flushes the sink. */
bool pprof_export_finish(struct pprof_export *export, struct sink *sink, GError **error);
