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
/* The pages of files that this process has in memory now, or 0 if the system does not tell. */
uint64_t machine_mapped_bytes(void);
