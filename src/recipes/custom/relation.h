/* Our tables as SQLite's virtual tables. Only the columns that a query uses are loaded, and GROUP BY, ORDER BY and
 * equalities are answered from our own sort, which is several times faster than SQLite's. */
#pragma once

#include "recipes/custom/sandbox.h"

enum { MOST_ACCESS_KEYS = 8 };

/* A way to go through the rows: those with given keys, in their own order; or all, by the keys and then in theirs. */
struct access {
    uint64_t used; /* see column_is_used */
    bool is_lookup;
    size_t key_count;
    struct access_key {
        size_t column;
        bool descending, matches_null;
    } keys[MOST_ACCESS_KEYS];
};

bool access_has_same_keys(const struct access *a, const struct access *b);

struct relation {
    const char *name;
    const struct table *model; /* its columns: integers, reals and texts */
    size_t likely_row_count;
    /* A table with at least the used columns, by the model's names, and always the same rows. NULL, with the sandbox's
     * error set, on failure. Without `load` or `spill`, the model is the table. */
    const struct table *(*load)(const struct relation *relation, uint64_t used);
    struct spill *spill; /* where the rows are, if they do not fit in memory */
    bool follows_step;
    void *context;
};

/* The names of those three types, as lists of columns have them. */
extern const char *const RELATION_TYPES[];

/* The last bit stands for all later columns too. */
static inline bool column_is_used(uint64_t used, size_t column)
{
    return used >> MIN_OF(column, (size_t)63) & 1;
}

/* A real table of the same name hides it. */
void relation_register(struct sandbox *sandbox, struct relation relation);
/* Adds a row to `columns` (the texts table, column and type) for each of the model's. */
void relation_describe(struct table *columns, const char *name, const struct table *model);
