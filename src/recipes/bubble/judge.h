/* Holding runs against the thresholds. */
#pragma once

#include "recipes/bubble/rules.h"

/* The run that the findings and the report are about. */
struct kernel_run {
    const struct table *row; /* its own, of the table of runs */
    const struct table *cores, *tasks, *statistics, *files;
};

static inline double run_real(const struct kernel_run *run, const char *column)
{
    return table_reals(run->row, column)[0];
}

/* Adds Bottlenecks, which counts them, and TuneNext: the names of the stages, with commas between. */
void runs_judge(struct table *runs, const struct table *thresholds);
/* Adds the run's checks, figures and findings, the severest first. */
void run_add_findings(struct findings *findings, const struct kernel_run *run);
const struct rule *rule_of(const struct finding *finding);
