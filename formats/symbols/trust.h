/* Decides whether a file on this machine is the one that ran. A refusal's message gives the reason and cure.
 */
#pragma once

#include "formats/symbols/locator.h"

enum {
	RECORDED_BUILD_ID_BYTES = 20
};

/* Compares as perf stores them: cut or padded with zeros to 20 bytes. A missing id matches nothing. */
bool build_ids_match(struct span a, struct span b);

/* For a file that the user named: only a different build id speaks against it. */
bool trust_vouched_file(const struct elf_file *file, struct span build_id, GError **error);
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
