/* Arrays that are indexed by ids, and grow as new ids appear. */
#pragma once

#include <glib.h>

/* The array must clear its new elements. It grows by many at once, since that takes a call into GLib. */
static inline GArray *array_reaching(GArray *array, size_t index)
{
	return G_LIKELY(index < array->len) ? array : g_array_set_size(array, index + 256);
}

/* A pointer to an element, which is zero at first. */
#define array_slot(array, type, index) (&g_array_index(array_reaching(array, index), type, index))
