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

/* The same rule for threads that someone else keeps: mark before a task, and after it ask, on that thread, how many
 * should now run. */
struct overlap_mark {
    int64_t wall_ns, cpu_ns, sleeps;
};
struct overlap_mark overlap_mark(void);
size_t overlap_threads_wanted(struct overlap_mark before, size_t threads, size_t most_threads);

/* How often the calling thread has gone to sleep. Being preempted does not count. */
int64_t thread_sleeps(void);
