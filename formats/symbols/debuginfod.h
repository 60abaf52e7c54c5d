/* libdebuginfod, loaded only when it is asked for: it brings thirty libraries, which would slow every start.
 */
#pragma once

#include "formats/util/bytes.h"

/* Whether it was there when the program was built, and is now. */
bool debuginfod_is_available(void);

/* The path of the downloaded binary or debug file, or NULL. The caller frees it. */
char *debuginfod_fetch(struct span build_id, bool wants_debug_file);
