/* Opens the symbols of binaries, and keeps those that unwinding uses open from one sample to the next. */
#pragma once

#include "convert/resolve/binaries.h"

/* Borrows both arguments. */
struct symbol_files *symbol_files_create(struct symbol_locator *locator,
					 const struct symbol_options *options);
void symbol_files_destroy(struct symbol_files *files);

/* NULL if the binary has no usable file. The source is lent until the next trim. */
struct symbol_source *symbol_files_lend(struct symbol_files *files, const struct binary *binary);
/* Closes what is open if that is too much. */
void symbol_files_trim(struct symbol_files *files);

/* Gives the caller a source of its own, or fails as symbol_source_open() does. Thread-safe. */
struct symbol_source *symbol_files_take(struct symbol_files *files, const struct binary *binary,
					GError **error);
