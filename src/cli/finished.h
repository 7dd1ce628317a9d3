/* One capture's run, as it is reported to the user. */
#pragma once

#include "cli/command.h"
#include "coordinator/analysis.h"
#include "output/write.h"

struct finished {
    enum exit_code code;
    const struct error *failure;   /* why nothing was written; NULL if results were */
    struct outcome outcome;        /* has no modes if the run failed before they ran */
    const struct written *written; /* for each mode; NULL on failure */
    struct run_stats stats;
};
