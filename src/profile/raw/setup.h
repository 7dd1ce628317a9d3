/* What the small files beside a `data` folder say: the chip, the clocks and the profiler's settings. */
#pragma once

#include "profile/raw/clock.h"
#include "profile/raw/slices.h"

enum { PMU_COUNTERS = 8 };
enum core { CORE_CUBE, CORE_VECTOR, CORE_KINDS };
enum platform { PLATFORM_910 = 1, PLATFORM_310P = 4, PLATFORM_910B = 5, PLATFORM_310B = 7 };

struct core_setup {
    const char *metrics; /* the group of counters, such as "PipeUtilization" */
    uint32_t events[PMU_COUNTERS];
    uint32_t count; /* of cores */
};

/* Of the host, or of one device. */
struct raw_setup {
    const char *name; /* "host", "device_0" */
    struct slices slices;
    struct raw_clock clock;
    struct raw_clock host_clock; /* as this folder's own logs tie it down */
    uint64_t monotonic_ns;       /* a device's monotonic clock, at the reference of `clock` */
    int64_t start_ns, end_ns;
    int64_t monotonic_offset_ns; /* from the host's monotonic clock to the time of day */
    int64_t skew_ns;             /* the part of the reference that comes from `cntvct_diff` */
    bool is_finished;            /* if not, `end_ns` is half an hour after the start, as in msprof */
    int64_t platform, pid;
    const char *host_uid, *host_name, *process_name;
    bool is_level_0;
    bool has_range_tag; /* from CANN 9.1, mstx marks and ranges are told apart on the device */
    bool is_version_2;  /* of the layout of the memory's samples */
    bool has_sampled_counters;
    const char *cache_direction; /* which accesses the samples of the last-level cache count */
    uint32_t core_mhz;
    struct core_setup cores[CORE_KINDS];
};

/* The older chips' task scheduler is HWTS; that of the others is STARS. */
static inline bool has_hwts(const struct raw_setup *setup)
{
    return setup->platform == PLATFORM_910 || setup->platform == PLATFORM_310P;
}

/* Reads FOLDER/name. */
bool setup_read(struct arena *arena, const char *folder, const char *name, struct raw_setup *setup,
                struct error *error);
/* NULL for a platform that msprof has no name for. */
const char *platform_name(int64_t platform);
