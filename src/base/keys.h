/* Hashing and comparing rows by their key columns, for grouping, joining and partitioning. */
#pragma once

#include "base/table.h"

struct keys {
    const struct column *const *columns;
    size_t count;
};

struct keys keys_find(struct arena *arena, const struct table *table, const char *names);

static inline uint64_t keys_mix(uint64_t hash, enum column_type type, union cell cell)
{
    if (type >= COLUMN_TEXT)
        cell.i = cell.t ? cell.t->hash : 0;
    else if (type == COLUMN_REAL && (isnan(cell.r) || cell.r == 0))
        cell.i = 0;
    hash = (hash ^ (uint64_t)cell.i) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

static inline uint32_t keys_finish(uint64_t hash)
{
    return (uint32_t)((hash * 0xd6e8feb86659fd93) >> 32);
}

/* Depends on the values alone, so it is the same in every process. It decides a row's partition in a partial. */
static inline uint32_t keys_hash(struct keys keys, size_t row)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < keys.count; i++)
        hash = keys_mix(hash, keys.columns[i]->type, keys.columns[i]->cells[row]);
    return keys_finish(hash);
}

/* The same for `count` rows from `first` on. */
void keys_hash_rows(struct keys keys, size_t first, size_t count, uint32_t *hashes);

/* Nulls are equal to each other. The two sides have the same types. */
static inline bool keys_equal(struct keys a, size_t a_row, struct keys b, size_t b_row)
{
    for (size_t i = 0; i < a.count; i++) {
        union cell x = a.columns[i]->cells[a_row], y = b.columns[i]->cells[b_row];
        enum column_type type = a.columns[i]->type;
        if (x.i == y.i)
            continue;
        if (type == COLUMN_INT || (type == COLUMN_REAL ? cell_compare(type, x, y) != 0 : !text_equal(x.t, y.t)))
            return false;
    }
    return true;
}
