/* Decides whether a file on this machine is the one that ran. A refusal's message gives the reason and cure.
 */
#pragma once

#include "formats/symbols/locator.h"
#include "formats/util/build_id.h"

/* For a file that the user named: only a different build id speaks against it. */
bool trust_vouched_file(const struct elf_file *file, struct span build_id, GError **error);
/* Fails if the build id may be that of only the last of several files that had the binary's inode. */
bool trust_recorded_id(const struct symbol_locator *locator, const struct binary_identity *binary,
		       GError **error);

/* For the file at the recorded path. */
bool trust_file_in_place(const struct symbol_locator *locator, const struct binary_identity *binary,
			 const struct elf_file *file, GError **error);
/* For a JIT map that was opened from `path`. */
bool trust_jit_map(const struct symbol_locator *locator, const char *path, const struct input_file *file,
		   GError **error);
/* Whether the running kernel is the recorded build. Its addresses may still have moved. */
bool trust_running_kernel(const struct symbol_locator *locator);
/* True also if the recording names no host. */
bool trust_host(const struct symbol_locator *locator);
