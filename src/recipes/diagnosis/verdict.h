/* What an analysis concluded, as tables. The terminal, the JSON and the reports are all made from this and nothing
 * else, so they can also be made from a cluster_analysis.db. docs/diagnosis.md describes the columns. */
#pragma once

#include "recipes/diagnosis/phrase.h"
#include "recipes/result.h"

enum verdict_table {
    VERDICT_FINDINGS,
    VERDICT_EVIDENCE,
    VERDICT_ACTIONS,
    VERDICT_CHECKS,
    VERDICT_FIGURES,
    VERDICT_TEXTS,
    VERDICT_TABLES
};

/* Each table's columns, as for table_new. */
extern const char *const VERDICT_COLUMNS[VERDICT_TABLES];

/* static const struct result_spec VERDICT[] = VERDICT_SPECS("Diagnose"); and in the recipe,
 * .results = {VERDICT_RESULTS(VERDICT), ...} */
// clang-format off
#define VERDICT_SPECS(mode) { \
    {mode "Findings", "findings.csv", "What is wrong and where, costliest first.", .unit = CSV_AS_IS}, \
    {mode "Evidence", "evidence.csv", "The measurements behind each finding.", .unit = CSV_AS_IS}, \
    {mode "Actions", "actions.csv", "What to do about each finding.", .unit = CSV_AS_IS}, \
    {mode "Checks", "checks.csv", "How near each threshold came to being crossed.", .unit = CSV_AS_IS}, \
    {mode "Figures", "figures.csv", "The key figures.", .unit = CSV_AS_IS}, \
    {mode "Texts", NULL, "Each text of these tables, in English and Chinese."}}
// clang-format on
#define VERDICT_RESULTS(specs) &(specs)[0], &(specs)[1], &(specs)[2], &(specs)[3], &(specs)[4], &(specs)[5]

/* A further part of the report. Columns of the table that end in Ns are shown as durations. */
struct section {
    const char *title, *text;  /* `text` may be NULL */
    const struct table *table; /* may be NULL */
};

struct verdict {
    const char *mode;
    enum language language;
    const char *title;
    const char *report_path; /* below cluster_analysis_output; NULL if the mode writes a report of its own */
    bool is_quiet;           /* the terminal gets only the mode's remarks */
    const struct table *tables[VERDICT_TABLES];
    struct section *sections;
    size_t section_count;
};
