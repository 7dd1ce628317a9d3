/* Cutting a rank's window into steps, and telling the phase of each. */
#pragma once

#include "recipes/inference/activity.h"

/* The steps follow each other with no gap: step i lasts from bounds_ns[i] to bounds_ns[i + 1]. */
struct steps {
    size_t count;
    int64_t *bounds_ns;
    enum phase *phases;
    const char *basis;                    /* "profiler", "markers", "repeats" or "none" */
    const char *phase_basis, *confidence; /* see docs/bottleneck.md */
};

/* `marked` is as timed_steps gives it. There must be some work. */
struct steps steps_find(struct arena *arena, const struct device_work *work, const struct host_work *host,
                        const struct table *marked);
/* The step that holds this time, or the nearest. */
size_t steps_index(const struct steps *steps, int64_t time_ns);

struct phase_hints {
    enum phase given, of_folder;
    double least_ratio;      /* between long and short steps */
    struct intervals window; /* without its pauses */
};
void steps_add_phases(struct arena *arena, struct steps *steps, const struct device_work *work,
                      const struct host_work *host, struct phase_hints hints);
