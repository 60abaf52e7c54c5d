/* Finds files by build id or debug link. Each result is checked against that id or checksum, or is NULL. */
#pragma once

#include "formats/symbols/locator.h"

/* Appends a regular file to `content`, also one in /proc or /sys that reports no size. */
bool read_whole_file(const char *path, struct buffer *content, GError **error);
bool read_to_end(const struct input_file *file, struct buffer *content, GError **error);

/* `path` under --symfs, which it cannot leave by "..", or NULL without that option. The caller frees it. */
char *path_in_symfs(const struct symbol_locator *locator, const char *path);

/* The path of `member` in the build-id cache's entry for `build_id`, or NULL. The caller frees it. */
char *path_in_cache(const struct symbol_locator *locator, struct span build_id, const char *member);
struct elf_file *search_cache(const struct symbol_locator *locator, struct span build_id, const char *member);

/* Tries `path` under --symfs and then as it is. */
struct elf_file *search_path(const struct symbol_locator *locator, const char *path, struct span build_id);

/* Asks the servers in DEBUGINFOD_URLS, but only with --debuginfod. */
struct elf_file *search_servers(const struct symbol_locator *locator, struct span build_id,
				bool wants_debug_file);

/* A debug file by its build id alone, without the network. */
struct elf_file *search_debug_directories(const struct symbol_locator *locator, struct span build_id);
/* The separate debug file of `file`, which ran as `recorded_path`. */
struct elf_file *search_debug_file(const struct symbol_locator *locator, const struct elf_file *file,
				   const char *recorded_path);
/* The file in which dwz put the DWARF that `file` shares with others. */
struct elf_file *search_shared_debug_file(const struct symbol_locator *locator, const struct elf_file *file);
