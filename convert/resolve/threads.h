/* The name of every thread at every moment, from COMM and FORK records. */
#pragma once

#include "formats/perf/record.h"

struct threads *threads_create(const struct recording *recording);
void threads_destroy(struct threads *threads);

typedef struct threads Threads;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Threads, threads_destroy)

/* Takes any decoded record, in file order, and keeps what it says about threads. */
void threads_add(struct threads *threads, const struct record *record, struct row row);
/* Call it once, after the last record and before the first question. */
void threads_finish(struct threads *threads);

/*
 * The name as perf shows it for a record with this time (0 if it has none) and seq: ":TID" for a thread that
 * never gets one, and "swapper" for tid 0. It is valid UTF-8, and lasts until the next question.
 */
const char *threads_comm(struct threads *threads, int32_t tid, uint64_t time, uint64_t seq);

/* The same as a number, for code that runs per sample: equal names have equal numbers, counted from 1. */
uint32_t threads_comm_number(struct threads *threads, int32_t tid, uint64_t time, uint64_t seq);
const char *threads_comm_text(const struct threads *threads, uint32_t number);
