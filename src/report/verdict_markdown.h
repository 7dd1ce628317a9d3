/* A verdict as a Markdown report. */
#pragma once

#include "base/buffer.h"
#include "output/outcome.h"
#include "recipes/diagnosis/verdict.h"

/* `warnings` are shown under the headline: ranks that were left out, and the like. */
const char *verdict_markdown(struct arena *arena, const struct verdict *verdict, const char *const *warnings,
                             size_t warning_count);
/* Its findings, figures, sections and checks, each under a heading of this level. */
void verdict_markdown_body(struct buffer *page, const struct verdict *verdict, int level);
/* Adds the report to the files of each mode that has a verdict. */
void outcome_add_reports(struct arena *arena, struct outcome *outcome);
