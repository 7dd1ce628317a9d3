/* A table's rows in the order of an access's keys, as SQL orders them, and finding keys among them. */
#pragma once

#include "recipes/custom/relation.h"

/* `columns` are in the model's order; only the keys' need be there. */
const uint32_t *row_order(struct arena *arena, const struct column *columns, size_t row_count,
                          const struct access *access);
/* The places in a lookup's `order` where the rows have these keys: from `*first` to before `*end`. */
void row_order_find(const struct column *columns, const uint32_t *order, size_t row_count, const struct access *access,
                    const struct value *keys, size_t *first, size_t *end);
