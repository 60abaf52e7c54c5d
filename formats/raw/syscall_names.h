/* The names of Linux's system calls on x86-64 and arm64. */
#pragma once

#include "formats/util/bytes.h"

/* `arch` is as uname -m gives it, or NULL. The caller frees the name, which is NULL if it is not known. */
char *syscall_dup_name(const char *arch, int64_t number);
