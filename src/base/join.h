/* Joining tables on equal keys. As in SQL, a null key matches nothing. */
#pragma once

#include "base/table.h"

enum join_kind {
    JOIN_INNER,
    JOIN_LEFT, /* a left row with no match is kept, with nulls */
    JOIN_SEMI, /* the left rows that have a match, once each, with no right columns */
    JOIN_ANTI  /* the left rows that have none */
};

/* `on` is such as "globalTaskId" or "connectionId=id, Rank" (left=right). Rows keep the left table's order, then the
 * right's. The result has the left columns, then the right ones other than its keys; a name on both sides is fatal. */
struct table *table_join(struct arena *arena, const struct table *left, const struct table *right, const char *on,
                         enum join_kind kind);

/* For each left row, the number of the first right row that matches, or NO_ROW. */
uint32_t *table_lookup(struct arena *arena, const struct table *left, const struct table *right, const char *on);
