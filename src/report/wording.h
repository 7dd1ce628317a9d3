/* The words around a verdict's own, and its rows as sentences, for the terminal and the reports. */
#pragma once

#include "recipes/diagnosis/verdict.h"

/* A heading such as "evidence", or a stored word such as "high". One that is not known stands for itself. */
const char *word_for(const struct verdict *verdict, const char *key);
/* "" for null. */
const char *row_text(const struct table *table, const char *column, size_t row);
/* A row's Label, with its Scope if it has one. */
const char *row_label(struct arena *arena, const struct table *table, size_t row);
/* A row's Value in its Unit, and its Threshold as "> 1.05x" or "". */
const char *row_value(struct arena *arena, const struct table *table, size_t row);
const char *row_threshold(struct arena *arena, const struct table *table, size_t row);

/* "2 findings, costliest first.", or that there is none. */
const char *verdict_headline(struct arena *arena, const struct verdict *verdict);
/* These are NULL where no gain is known. */
const char *finding_gain(struct arena *arena, const struct verdict *verdict, size_t finding_row);
const char *action_gain(struct arena *arena, const struct verdict *verdict, const struct table *actions, size_t row);
/* The rows of the evidence or the actions that belong to the finding in this row. */
struct table *finding_rows(struct arena *arena, const struct verdict *verdict, enum verdict_table which, size_t row);
