/* What this process was given: CPUs, memory, a place for temporary files, and the time that it has used. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

/* The least of the affinity mask, the cgroup's quota and Slurm's share. */
size_t machine_cpus(void);
/* The least of the machine's memory, the cgroup's limit, Slurm's share and `ulimit -v`. */
uint64_t machine_memory_bytes(void);
/* The first writable of $TMPDIR, /var/tmp and /tmp that is not in memory; failing that, the first writable. */
const char *machine_scratch_folder(void);

int64_t clock_monotonic_ns(void);
int64_t clock_cpu_ns(void);
uint64_t machine_peak_memory_bytes(void);

/* What this process has in memory now, and how much of that is pages of files. Zeros if the system does not tell. */
struct residence {
    uint64_t all_bytes, mapped_bytes;
};
struct residence machine_residence(void);
