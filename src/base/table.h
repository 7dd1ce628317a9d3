/* The one data structure between the stages: a named table of typed columns, with nulls.
 *
 * Columns are named by the lists of base/names.h. Asking for a column that is absent, or has another type, is a
 * mistake in the calling code and is fatal. Operations return a new table and may share cells with their input, so
 * write only to columns that you added. Text cells point to memory that the table does not own: see table_copy. */
#pragma once

#include <math.h>

#include "base/text.h"

/* The numbers are part of the partial format. */
enum column_type { COLUMN_INT = 0, COLUMN_REAL = 1, COLUMN_TEXT = 2, COLUMN_BLOB = 3 };

#define NULL_INT INT64_MIN
#define NULL_REAL ((double)NAN)

union cell {
    int64_t i;            /* NULL_INT is null */
    double r;             /* NaN is null */
    const struct text *t; /* NULL is null */
};

struct column {
    const char *name;
    enum column_type type;
    const char *declared; /* the SQL type to write, where it is not INTEGER, REAL, TEXT or BLOB as `type` implies */
    union {
        union cell *cells;
        int64_t *ints;
        double *reals;
        const struct text **texts;
    };
};

struct table {
    struct arena *arena; /* for rows and columns that are added */
    const char *name;
    struct column *columns;
    size_t column_count;
    size_t row_count; /* below 2^32 */
    size_t row_capacity;
};

/* A typed cell. */
struct value {
    enum column_type type;
    union cell cell;
};

#define INT(number) ((struct value){COLUMN_INT, {.i = (int64_t)(number)}})
#define REAL(number) ((struct value){COLUMN_REAL, {.r = (double)(number)}})
#define TEXT(text) ((struct value){COLUMN_TEXT, {.t = (text)}})

static inline union cell cell_null(enum column_type type)
{
    return type == COLUMN_REAL ? (union cell){.r = NULL_REAL} : (union cell){.i = type == COLUMN_INT ? NULL_INT : 0};
}

static inline bool cell_is_null(enum column_type type, union cell cell)
{
    return type == COLUMN_INT ? cell.i == NULL_INT : type == COLUMN_REAL ? isnan(cell.r) : !cell.t;
}

/* a - b, or null if either is. */
static inline int64_t difference_of(int64_t a, int64_t b)
{
    return a == NULL_INT || b == NULL_INT ? NULL_INT : (int64_t)((uint64_t)a - (uint64_t)b);
}

/* Nulls are equal to each other, and come last. */
int cell_compare(enum column_type type, union cell a, union cell b);
/* "int", "real", "text" or "blob"; NULL means "int". */
enum column_type column_type_named(const char *name);

/* An empty table with columns such as "Rank, OpName:text, MeanNs:real". */
struct table *table_new(struct arena *arena, const char *name, const char *columns);
/* A table of `row_count` rows and no columns yet. */
struct table *table_with_rows(struct arena *arena, const char *name, size_t row_count);

/* TABLE_APPEND(table, INT(rank), TEXT(name), REAL(mean)). Pointers to the table's cells become stale. */
#define TABLE_APPEND(table, ...) \
    table_append(table, (struct value[]){__VA_ARGS__}, sizeof((struct value[]){__VA_ARGS__}) / sizeof(struct value))
void table_append(struct table *table, const struct value *values, size_t count);
/* Makes room for `row_count` rows in all, in cells of the table's own. */
void table_reserve(struct table *table, size_t row_count);

/* Each adds a column of nulls, or replaces the one of that name, and returns its cells to fill. */
int64_t *table_add_ints(struct table *table, const char *name);
double *table_add_reals(struct table *table, const char *name);
const struct text **table_add_texts(struct table *table, const char *name);
void table_add_constant(struct table *table, const char *name, struct value value);
/* Adds or replaces a column, sharing `cells`; when that is NULL the cells are new and uninitialised. */
union cell *table_add_column(struct table *table, const char *name, enum column_type type, union cell *cells);

/* NULL if there is no such column. */
struct column *table_find(const struct table *table, const char *name);
struct column *table_column(const struct table *table, const char *name);
int64_t *table_ints(const struct table *table, const char *name);
double *table_reals(const struct table *table, const char *name);
const struct text **table_texts(const struct table *table, const char *name);

/* Tables that are told apart by name. */
struct table_list {
    const struct table **items;
    size_t count;
};

/* Adds a view of `table` under `name`, in place of any that had this name. */
void table_list_put(struct arena *arena, struct table_list *list, const char *name, const struct table *table);
/* NULL if there is none. */
const struct table *table_list_find(const struct table_list *list, const char *name);
