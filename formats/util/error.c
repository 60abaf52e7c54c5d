#include "formats/util/error.h"

#include <errno.h>

G_DEFINE_QUARK(perfconv_error, perfconv_error)

void error_set_from_errno(GError **error, const char *format, ...)
{
	int cause = errno;
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *action = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	g_set_error(error, PERFCONV_ERROR, ERROR_IO, "%s: %s", action, g_strerror(cause));
}

void error_add_context(GError **error, const char *format, ...)
{
	va_list arguments;

	if (!error)
		return;
	va_start(arguments, format);
	g_autofree char *context = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	g_prefix_error(error, "%s: ", context);
}
