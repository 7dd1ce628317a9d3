/* The page scanner: a table's pages to columns, without libsqlite3. */
#pragma once

#include "base/table.h"
#include "profile/db/pages.h"
#include "profile/db/schema.h"
#include "profile/reading.h"

/* One column of the result. */
struct scan_field {
    const char *name;
    enum column_type type;
    size_t column;  /* its place in the schema */
    bool subtracts; /* the result is `column` minus `minus`, as integers, so that neither has to be kept */
    size_t minus;
    bool is_unique; /* its texts do not repeat */
};

struct scan {
    const char *table;
    const struct schema *schema;
    const struct scan_field *fields;
    size_t field_count;
    struct batch_sink *sink; /* if not NULL, it may be given rows early, and the result has only the rest */
};

/* A large table is split over `threads`. NULL on failure. */
struct table *scan_table(struct arena *arena, struct pages *pages, uint32_t root, const struct scan *scan,
                         size_t threads, struct error *error);
