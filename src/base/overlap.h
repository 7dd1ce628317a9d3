/* Work that may wait for storage. On NFS or Lustre, or with a cold cache, each call can take a millisecond, and the
 * CPUs stay busy only if many calls are under way at once. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/parallel.h"

/* How many tasks that open files may run at once, for this many CPUs. Fewer than those under a low `ulimit -n`. */
size_t overlap_most_threads(size_t threads);

/* As parallel_for, but while the tasks mostly wait, threads are added until about `threads` are computing. `thread` is
 * below `most_threads`. */
void overlap_for(size_t threads, size_t most_threads, size_t count, parallel_task *task, void *context);

/* How often the calling thread has gone to sleep. Being preempted does not count. */
int64_t thread_sleeps(void);
