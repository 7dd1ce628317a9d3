/* performance_analysis_report.md, in its nine sections, and the one line for the terminal. */
#pragma once

#include "recipes/bubble/judge.h"

#define REPORT_TITLE ((struct phrase){{"PyPTO kernel performance", "PyPTO 算子性能分析"}})

struct report {
    const struct findings *findings;
    const struct kernel_run *run;
    const struct table *runs;
    const struct table *unread; /* the Name of each run that was left out */
    const char *folder;         /* the run's, from the one that was searched */
};

const char *report_markdown(const struct report *report);
const char *report_line(const struct report *report);
