/* Turns bytes from a file into text that is safe to store and to show. */
#pragma once

#include "formats/util/arena.h"

/* `bytes` itself if it is UTF-8 without a NUL, else a copy in `arena` with U+FFFD for each bad byte. */
struct span text_make_valid(struct span bytes, struct arena *arena);

/* One line for a message: bad bytes are replaced and control characters escaped. The caller frees it. */
char *text_for_terminal(const char *text);

/* Takes a line off the front, and gives it without its LF or CRLF. */
struct span text_take_line(struct span *text);

/* Lowercase hex, NUL-terminated. */
struct span text_to_hex(struct span bytes, struct arena *arena);
/* Fails unless `hex` is whole pairs of hex digits. */
bool text_from_hex(struct span hex, struct arena *arena, struct span *bytes, GError **error);
