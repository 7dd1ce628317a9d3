#include "base/machine.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/number.h"

static bool read_small(const char *path, char *content, size_t capacity)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    int64_t size = fd_read_at(fd, content, capacity - 1, 0);
    close(fd);
    content[size > 0 ? size : 0] = '\0';
    return size > 0;
}

/* The first number in a cgroup file, over the second if it has one. 0 for "max", -1 and an absent file. */
static double read_limit(const char *folder, const char *name)
{
    char path[2 * PATH_MAX], content[64], *end;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    if (!read_small(path, content, sizeof content))
        return 0;
    double first = strtod(content, &end), second = strtod(end, NULL);
    return first <= 0 ? 0 : second > 0 ? first / second : first;
}

static double tighter(double a, double b)
{
    return a > 0 && (b <= 0 || a < b) ? a : b;
}

static double cpu_limit(const char *folder, bool is_v2)
{
    double quota = read_limit(folder, is_v2 ? "cpu.max" : "cpu.cfs_quota_us");
    double period = is_v2 || quota <= 0 ? 1 : read_limit(folder, "cpu.cfs_period_us");
    return period > 0 ? quota / period : 0;
}

static double memory_limit(const char *folder, bool is_v2)
{
    return read_limit(folder, is_v2 ? "memory.max" : "memory.limit_in_bytes");
}

static bool lists_controller(char *controllers, const char *wanted)
{
    for (const char *name; (name = strsep(&controllers, ","));)
        if (!strcmp(name, wanted))
            return true;
    return false;
}

/* The tightest limit from our cgroup up to the root, or 0. Each line of the file is ID:CONTROLLERS:PATH. */
static double cgroup_limit(const char *controller, double (*limit_at)(const char *folder, bool is_v2))
{
    char content[8192], *rest = content, folder[PATH_MAX];
    double limit = 0;
    if (!read_small("/proc/self/cgroup", content, sizeof content))
        return 0;
    for (char *line; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        bool is_v2 = controllers && !*controllers;
        if (!line || (!is_v2 && !lists_controller(controllers, controller)))
            continue;
        int root_size =
            snprintf(folder, sizeof folder, "/sys/fs/cgroup%s%s", is_v2 ? "" : "/", is_v2 ? "" : controller);
        snprintf(folder + root_size, sizeof folder - (size_t)root_size, "%s", strcmp(line, "/") != 0 ? line : "");
        for (char *end = strchr(folder, '\0'); end >= folder + root_size; end = strrchr(folder, '/')) {
            *end = '\0';
            limit = tighter(limit, limit_at(folder, is_v2));
        }
    }
    return limit;
}

static double from_environment(const char *name)
{
    const char *text = getenv(name);
    int64_t value;
    return text && number_parse_int(text, strlen(text), &value) && value > 0 ? (double)value : 0;
}

size_t machine_cpus(void)
{
    cpu_set_t set;
    double cpus = sched_getaffinity(0, sizeof set, &set) ? (double)sysconf(_SC_NPROCESSORS_ONLN) : CPU_COUNT(&set);
    cpus = tighter(cpus, cgroup_limit("cpu", cpu_limit));
    double per_task = from_environment("SLURM_CPUS_PER_TASK");
    cpus = tighter(cpus, per_task > 0 ? per_task : from_environment("SLURM_CPUS_ON_NODE"));
    return cpus > 1 ? (size_t)(cpus + 0.5) : 1;
}

uint64_t machine_memory_bytes(void)
{
    const double mib = 1 << 20;
    double bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    bytes = tighter(bytes, cgroup_limit("memory", memory_limit));
    bytes = tighter(bytes, from_environment("SLURM_MEM_PER_NODE") * mib);
    bytes = tighter(bytes, from_environment("SLURM_MEM_PER_CPU") * from_environment("SLURM_CPUS_ON_NODE") * mib);
    struct rlimit limit;
    if (!getrlimit(RLIMIT_AS, &limit) && limit.rlim_cur != RLIM_INFINITY)
        bytes = tighter(bytes, (double)limit.rlim_cur);
    return (uint64_t)bytes;
}

const char *machine_scratch_folder(void)
{
    const char *candidates[] = {getenv("TMPDIR"), "/var/tmp", "/tmp"}, *in_memory = NULL;
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        struct statfs status;
        if (!candidates[i] || access(candidates[i], W_OK | X_OK) || statfs(candidates[i], &status))
            continue;
        if (status.f_type != TMPFS_MAGIC && status.f_type != RAMFS_MAGIC)
            return candidates[i];
        in_memory = in_memory ? in_memory : candidates[i];
    }
    return in_memory ? in_memory : ".";
}

static int64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

int64_t clock_monotonic_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

int64_t clock_cpu_ns(void)
{
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

/* Not getrusage, whose peak includes the parent's memory from before the exec. */
uint64_t machine_peak_memory_bytes(void)
{
    char content[4096];
    const char *line = read_small("/proc/self/status", content, sizeof content) ? strstr(content, "VmHWM:") : NULL;
    return line ? strtoull(line + strlen("VmHWM:"), NULL, 10) * 1024 : 0;
}

struct residence machine_residence(void)
{
    char content[256], *at = content;
    uint64_t bytes[3] = {0};
    if (read_small("/proc/self/statm", content, sizeof content))
        for (size_t field = 0; field < COUNT_OF(bytes); field++)
            bytes[field] = strtoull(at, &at, 10) * (uint64_t)sysconf(_SC_PAGESIZE);
    return (struct residence){bytes[1], bytes[2]};
}
