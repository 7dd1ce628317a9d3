/* One kind of input, seen as the tables of the profiler's databases: the same names, columns and units, whether they
 * come from a database, text files or raw records. Recipes reach sources only through profile/rank.h. */
#pragma once

#include "base/table.h"
#include "profile/reading.h"

/* Every table with startNs and endNs has this column too: their difference. */
#define DURATION_COLUMN "durationNs"

/* A column that is wanted. As text, a column of string ids or enum values gives the strings that they stand for. */
struct field {
    const char *name;
    enum column_type type;
    const char *key; /* what to call it in the result */
};

struct source {
    /* The fields that the table has; the others are left out. Every read gives the rows in the same order.
     * NULL on failure, which for an absent table is of kind ERROR_LACKING. The message names the file. */
    struct table *(*read)(struct source *source, const char *table, const struct field *fields, size_t count,
                          struct error *error);
    /* What there is to read, as the text columns `table`, `column` and `type` ("int", "real" or "text"). */
    struct table *(*describe)(struct source *source, struct error *error);
    /* Optional: like `read`, but it may give rows to the sink early, and returns only the rest. */
    struct table *(*stream)(struct source *source, const char *table, const struct field *fields, size_t count,
                            struct batch_sink *sink, struct error *error);
};

/* Implements `read` for a source that has built the whole table, with its strings as text. */
struct table *source_project(struct arena *arena, const struct table *whole, const struct field *fields, size_t count);
/* The name that other CANN versions give this column, or NULL. */
const char *source_other_name(const char *column);
