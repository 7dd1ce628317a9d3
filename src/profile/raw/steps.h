/* The framework's steps as the devices ran them, and where each step's time went. */
#pragma once

#include "profile/raw/framework.h"

struct device_step {
    const struct text *id; /* NULL for a capture without steps, which counts as one */
    int64_t start_ns, end_ns;
    int64_t host_start_ns; /* NULL_INT if unknown */
};

struct device_steps {
    struct device_step *items;
    size_t count;
};

/* A step lasts from its first task to its last, or to its end on the host if that is later. */
struct device_steps *device_steps_find(const struct raw_capture *capture, const struct framework *framework);
/* StepTraceTime. */
struct table *device_steps_table(const struct raw_capture *capture, const struct device_steps *steps);
