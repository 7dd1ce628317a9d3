#include "base/group.h"

#include <stdlib.h>

#include "base/cpu.h"
#include "base/keys.h"
#include "base/select.h"

struct slot {
    uint32_t hash;
    uint32_t group; /* counted from 1; 0 is an empty slot */
};

/* On the heap, since the number of groups is not known until the end. */
struct group_index {
    struct keys keys;
    struct slot *slots;
    size_t mask, count;
    uint32_t *first_row, *sizes;
};

static void index_resize(struct group_index *index, size_t slot_count)
{
    struct slot *slots = memset(heap_resize(NULL, slot_count, sizeof *slots), 0, slot_count * sizeof *slots);
    for (size_t old = 0; index->slots && old <= index->mask; old++) {
        if (!index->slots[old].group)
            continue;
        size_t at = index->slots[old].hash & (slot_count - 1);
        while (slots[at].group)
            at = (at + 1) & (slot_count - 1);
        slots[at] = index->slots[old];
    }
    free(index->slots);
    index->slots = slots;
    index->mask = slot_count - 1;
    index->first_row = heap_resize(index->first_row, slot_count / 2 + 1, sizeof *index->first_row);
    index->sizes = heap_resize(index->sizes, slot_count / 2 + 1, sizeof *index->sizes);
}

static uint32_t index_add(struct group_index *index, size_t row)
{
    uint32_t hash = keys_hash(index->keys, row);
    size_t at = hash & index->mask;
    for (struct slot slot; (slot = index->slots[at]).group; at = (at + 1) & index->mask)
        if (slot.hash == hash && keys_equal(index->keys, row, index->keys, index->first_row[slot.group - 1]))
            return slot.group - 1;
    uint32_t group = (uint32_t)index->count++;
    index->slots[at] = (struct slot){hash, group + 1};
    index->first_row[group] = (uint32_t)row;
    index->sizes[group] = 0;
    if (2 * index->count > index->mask)
        index_resize(index, 4 * (index->mask + 1));
    return group;
}

enum { RECENT_BITS = 11, MOST_RECENT_KEYS = 4, FEWEST_ROWS_FOR_RECENT = 512 };

/* The hot loop. A rank has few distinct keys, and its equal strings are one pointer, so a small table of the cells
 * seen lately answers nearly every row without touching a string or probing. */
static ALWAYS_INLINE void assign_through_recent(struct group_index *index, uint32_t *of_row, size_t row_count,
                                                size_t key_count, uint64_t *recent)
{
    const uint64_t *cells[MOST_RECENT_KEYS];
    for (size_t k = 0; k < key_count; k++)
        cells[k] = (const uint64_t *)index->keys.columns[k]->cells;
    for (size_t row = 0; row < row_count; row++) {
        uint64_t hash = 0, differs = 0;
        for (size_t k = 0; k < key_count; k++)
            hash = (hash + cells[k][row]) * 0x9e3779b97f4a7c15;
        uint64_t *entry = recent + (hash >> (64 - RECENT_BITS)) * (key_count + 1);
        for (size_t k = 0; k < key_count; k++)
            differs |= entry[k + 1] ^ cells[k][row];
        if (UNLIKELY(differs || !entry[0])) {
            entry[0] = (uint64_t)index_add(index, row) + 1;
            for (size_t k = 0; k < key_count; k++)
                entry[k + 1] = cells[k][row];
        }
        uint32_t group = (uint32_t)entry[0] - 1;
        of_row[row] = group;
        index->sizes[group]++;
    }
}

static void assign_rows(struct arena *arena, struct group_index *index, uint32_t *of_row, size_t row_count)
{
    size_t key_count = index->keys.count;
    if (row_count < FEWEST_ROWS_FOR_RECENT || !key_count || key_count > MOST_RECENT_KEYS) {
        for (size_t row = 0; row < row_count; row++) {
            of_row[row] = index_add(index, row);
            index->sizes[of_row[row]]++;
        }
        return;
    }
    struct arena_mark mark = arena_mark(arena);
    uint64_t *recent = ARENA_ZEROS(arena, uint64_t, (key_count + 1) << RECENT_BITS);
    if (key_count == 1)
        assign_through_recent(index, of_row, row_count, 1, recent);
    else if (key_count == 2)
        assign_through_recent(index, of_row, row_count, 2, recent);
    else if (key_count == 3)
        assign_through_recent(index, of_row, row_count, 3, recent);
    else
        assign_through_recent(index, of_row, row_count, MOST_RECENT_KEYS, recent);
    arena_rewind(arena, mark);
}

struct groups groups_of_columns(struct arena *arena, const struct column *const *columns, size_t column_count,
                                size_t row_count)
{
    struct group_index index = {.keys = {columns, column_count}};
    struct groups groups = {.row_count = row_count, .of_row = ARENA_ARRAY(arena, uint32_t, row_count)};
    index_resize(&index, row_count < FEWEST_ROWS_FOR_RECENT ? 256 : 1024);
    assign_rows(arena, &index, groups.of_row, row_count);
    groups.count = index.count;
    groups.first_row = arena_copy(arena, index.first_row, index.count, sizeof *index.first_row);
    groups.sizes = arena_copy(arena, index.sizes, index.count, sizeof *index.sizes);
    free(index.slots);
    free(index.first_row);
    free(index.sizes);
    return groups;
}

struct groups groups_find(struct arena *arena, const struct table *table, const char *keys)
{
    struct keys found = keys_find(arena, table, keys);
    return groups_of_columns(arena, found.columns, found.count, table->row_count);
}

struct group_rows groups_list_rows(struct arena *arena, const struct groups *groups)
{
    struct group_rows list = {ARENA_ARRAY(arena, uint32_t, groups->count + 1),
                              ARENA_ARRAY(arena, uint32_t, groups->row_count)};
    uint32_t *next = list.starts + 1, total = 0;
    list.starts[0] = 0;
    for (size_t group = 0; group < groups->count; group++) {
        next[group] = total;
        total += groups->sizes[group];
    }
    for (size_t row = 0; row < groups->row_count; row++)
        list.rows[next[groups->of_row[row]]++] = (uint32_t)row;
    return list;
}

struct table *groups_keys(struct arena *arena, const struct groups *groups, const struct table *table, const char *keys)
{
    return table_take(arena, table_select(arena, table, keys ? keys : ""), groups->first_row, groups->count);
}

struct table *table_distinct(struct arena *arena, const struct table *table, const char *keys)
{
    struct groups groups = groups_find(arena, table, keys);
    return table_take(arena, table, groups.first_row, groups.count);
}

struct table **table_split(struct arena *arena, const struct table *table, const char *keys, size_t *count)
{
    struct groups groups = groups_find(arena, table, keys);
    struct group_rows list = groups_list_rows(arena, &groups);
    const struct table *grouped = table_take(arena, table, list.rows, table->row_count);
    struct table **parts = ARENA_ARRAY(arena, struct table *, groups.count);
    for (size_t group = 0; group < groups.count; group++)
        parts[group] = table_slice(arena, grouped, list.starts[group], groups.sizes[group]);
    *count = groups.count;
    return parts;
}
