/* The project's GError domain. Errors gain context on the way up and only programs print them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define PERFCONV_ERROR (perfconv_error_quark())
GQuark perfconv_error_quark(void);

enum error_kind {
	ERROR_MALFORMED,
	ERROR_UNSUPPORTED,
	ERROR_IO,
	ERROR_LIMIT,
	ERROR_USAGE,
};

/* Each of these is false, so that a failing function can end with `return fail(...)`. */
#define fail(error, kind, ...) (g_set_error(error, PERFCONV_ERROR, kind, __VA_ARGS__), false)
#define fail_malformed(error, ...) fail(error, ERROR_MALFORMED, __VA_ARGS__)
/* Appends the text of errno. */
#define fail_errno(error, ...) (error_set_from_errno(error, __VA_ARGS__), false)
/* Puts "context: " in front of an error that is already set. */
#define fail_within(error, ...) (error_add_context(error, __VA_ARGS__), false)

void error_set_from_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
void error_add_context(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
