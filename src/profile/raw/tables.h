/* The tables of msprof's database, as views of a decoded capture. */
#pragma once

#include "profile/raw/decode.h"

enum { MOST_RAW_COLUMNS = 24 };

enum raw_type {
    RAW_INT,
    RAW_NUMBER, /* an integer in a NUMERIC column */
    RAW_REAL,   /* also NUMERIC */
    RAW_DOUBLE, /* in a REAL column */
    RAW_TEXT,
    RAW_NAME, /* an id in STRING_IDS */
    RAW_KEY   /* the INTEGER PRIMARY KEY, which ascends from row to row */
};

struct raw_column {
    const char *name;
    enum raw_type type;
    const struct enum_item *names; /* of its values, if it is an enumeration */
};

/* Receives the rows of a table, one after another. */
struct raw_rows {
    void (*add)(struct raw_rows *rows, const union cell *cells);
    struct arena *arena; /* for text cells */
};

struct raw_table {
    const char *name;
    unsigned parts; /* that must have been decoded */
    /* Only reads the capture. A table with no rows is absent. */
    void (*produce)(const struct raw_capture *capture, const struct raw_table *table, struct raw_rows *rows);
    struct raw_column columns[MOST_RAW_COLUMNS]; /* ends with one that has no name */
    const char *index, *indexed;                 /* the name and the columns of its index, if it has one */
    const struct enum_item *items;               /* for the ENUM_ tables */
    enum sample_kind samples;                    /* for those of RAW_SAMPLES */
};

/* Ends with one that has no name. */
extern const struct raw_table RAW_TABLES[];

/* NULL if there is none. */
const struct raw_table *raw_table_named(const char *name);
/* In SQL. */
const char *raw_declared_type(enum raw_type type);
size_t raw_column_count(const struct raw_table *table);
/* Its place, or SIZE_MAX. The name may be NULL. */
size_t raw_column_named(const struct raw_table *table, const char *name);
/* Whether the step is a row of COMMUNICATION_TASK_INFO. */
bool step_is_shown(const struct raw_capture *capture, const struct raw_step *step);
