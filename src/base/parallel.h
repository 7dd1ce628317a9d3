/* Running numbered tasks on several threads. */
#pragma once

#include <stddef.h>

/* `thread` is below the number of threads, for indexing what each has to itself. */
typedef void parallel_task(void *context, size_t index, size_t thread);

/* Runs tasks 0 to count - 1, started in that order, on at most `threads` threads, the caller's among them, and
 * returns when all are done. Where the system refuses a thread, the others do its share. */
void parallel_for(size_t threads, size_t count, parallel_task *task, void *context);
