/* Joins the inputs, through the stages that the options call for, to the writer of the output. */
#pragma once

#include "convert/options.h"
#include "formats/util/diagnostics.h"

/* A failure starts with the name of the file at fault, and leaves no output. `error` must not be NULL. */
bool convert(const struct options *options, struct diagnostics *diagnostics, GError **error);
