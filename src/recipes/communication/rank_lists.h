/* The ways in which the peer writes a list of ranks. */
#pragma once

#include "base/table.h"

enum list_style {
    LIST_PLAIN,   /* 0,4 */
    LIST_COMPACT, /* (0,4) */
    LIST_TUPLE,   /* (0, 4) and (0,) */
    LIST_JSON     /* [0, 4] */
};

/* The distinct `keys` of a table, with the text column "ranks": their values of the column `rank`, in row order. */
struct table *table_rank_lists(struct arena *arena, const struct table *table, const char *keys, const char *rank,
                               enum list_style style);
