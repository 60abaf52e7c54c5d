/* Makes running out of memory or threads end as any other failure does: one line, exit 1, no file left
 * behind. */
#pragma once

void exhaustion_handle(void);
