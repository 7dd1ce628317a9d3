/* The tables that are not in msprof's database: those of its communication analysis, and those that torch_npu adds. */
#pragma once

#include "profile/raw/framework.h"
#include "profile/raw/steps.h"

struct derived {
    struct raw_capture *capture;
    const char *framework_folder; /* the *_ascend_pt folder; NULL if there is none */
    struct framework *framework;
    struct device_steps *steps;
    struct table_list tables;
};

struct derived_table {
    const char *name;
    unsigned parts; /* of the capture, which must have been decoded */
    bool needs_framework;
    /* Adds this table to `tables`, and perhaps others. */
    bool (*build)(struct derived *derived, struct error *error);
};

/* Ends with one that has no name. */
extern const struct derived_table DERIVED_TABLES[];

/* Whether the table belongs in analysis.db, and not in a rank's main database. */
static inline bool is_of_analysis(const char *table)
{
    return !strncmp(table, "CommAnalyzer", strlen("CommAnalyzer")) || !strcmp(table, "StepTraceTime");
}

/* NULL if this rank has no such derived table. */
const struct derived_table *derived_find(const struct derived *derived, const char *name);
/* NULL on failure. */
const struct table *derived_read(struct derived *derived, const struct derived_table *table, struct error *error);
