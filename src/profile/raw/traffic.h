/* What `msprof --analyze` finds: each communication operator's waiting and transit, by transport and by link. */
#pragma once

#include "profile/raw/steps.h"

struct traffic {
    struct table *times, *bandwidths, *links; /* CommAnalyzerTime, CommAnalyzerBandwidth and CommAnalyzerMatrix */
};

/* With `steps`, in torch_npu's form: rows have a step and a type, and links are sampled. NULL gives msprof's. */
struct traffic traffic_analyze(const struct raw_capture *capture, const struct device_steps *steps);
