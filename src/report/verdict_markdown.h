/* A verdict as a Markdown report. */
#pragma once

#include "output/outcome.h"
#include "recipes/diagnosis/verdict.h"

/* `warnings` are shown under the headline: ranks that were left out, and the like. */
const char *verdict_markdown(struct arena *arena, const struct verdict *verdict, const char *const *warnings,
                             size_t warning_count);
/* Adds the report to the files of each mode that has a verdict. */
void outcome_add_reports(struct arena *arena, struct outcome *outcome);
