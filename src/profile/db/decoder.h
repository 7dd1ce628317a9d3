/* Decoding chosen columns from every row of a leaf page: the hottest loop of the program. */
#pragma once

#include "profile/db/record.h"

struct decoded_column {
    size_t index; /* in the record */
    enum column_type type;
    bool is_unique; /* its texts do not repeat, so interning them would be wasted */
};

struct decoder;

/* `table_width` is the number of columns that the table has. */
struct decoder *decoder_create(struct arena *arena, struct pages *pages, size_t table_width,
                               const struct decoded_column *columns, size_t count);
/* Fills `outputs[c][0 .. cell_count)` for each column, and `rowids` unless that is NULL. Pages must come in order.
 * The page need not have been checked; `is_snug` is for leaf_check. */
bool decoder_decode(struct decoder *decoder, const struct btree_page *page, union cell *const *outputs, int64_t *rowids,
                    bool *is_snug, struct error *error);
