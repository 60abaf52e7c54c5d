/* Recognises the files that people pass by mistake, in order to say what they are. */
#pragma once

#include "formats/util/bytes.h"

enum {
	FOREIGN_PROBE_BYTES = 4096
};

/* A message such as "is a tar archive...", or NULL if these first bytes could start one of our inputs. */
const char *foreign_describe(struct span start);
