/* One capture's run, as it is reported to the user. */
#pragma once

#include "cli/command.h"
#include "coordinator/analysis.h"
#include "output/write.h"
#include "report/report.h"

struct finished {
    enum exit_code code;
    const struct error *failure;   /* why nothing was written; NULL if results were */
    struct outcome outcome;        /* has no modes if the run failed before they ran */
    const struct written *written; /* for each mode; NULL on failure */
    struct run_stats stats;
    struct report_written documents; /* those of `report` */
};

/* Whether nothing that was asked for was left out. */
static inline bool finished_is_whole(const struct finished *finished)
{
    return outcome_is_whole(&finished->outcome) && !finished->documents.lacks_format;
}
