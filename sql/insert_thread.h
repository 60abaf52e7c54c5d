/* Runs inserters' batches on a thread of their own, in order, so that SQLite works while the next rows are
 * made. */
#pragma once

#include "sql/inserter.h"

struct insert_thread *insert_thread_create(void);
/* Destroy its inserters first. */
void insert_thread_destroy(struct insert_thread *thread);

/* For inserter.c. Each fails if any batch so far has. */

/* Takes over the inserter's waiting rows, and leaves it empty. */
bool insert_thread_submit(struct insert_thread *thread, struct inserter *inserter, GError **error);
bool insert_thread_wait(struct insert_thread *thread, GError **error);
