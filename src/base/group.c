#include "base/group.h"

#include <stdlib.h>

#include "base/cpu.h"
#include "base/keys.h"
#include "base/select.h"

enum { CHUNK = 256, RECENT_BITS = 10, MOST_RECENT_KEYS = 4, MOST_FIRST_SLOTS = 1 << 12 };

struct slot {
    uint32_t hash;
    uint32_t group; /* counted from 1; 0 is an empty slot */
};

/* On the heap, since the number of groups is not known until the end. */
struct group_index {
    struct keys keys;
    struct slot *slots;
    size_t mask, count;
    uint32_t *first_row;
    uint64_t *recent; /* for each entry, the cells of a row seen lately and then its group; NULL if that does not pay */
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
}

static ALWAYS_INLINE uint32_t index_add(struct group_index *index, size_t row, uint32_t hash)
{
    size_t at = hash & index->mask;
    for (struct slot slot; (slot = index->slots[at]).group; at = (at + 1) & index->mask)
        if (slot.hash == hash && keys_equal(index->keys, row, index->keys, index->first_row[slot.group - 1]))
            return slot.group - 1;
    uint32_t group = (uint32_t)index->count++;
    index->slots[at] = (struct slot){hash, group + 1};
    index->first_row[group] = (uint32_t)row;
    if (UNLIKELY(2 * index->count > index->mask))
        index_resize(index, 4 * (index->mask + 1));
    return group;
}

__attribute__((noinline)) static void remember(struct group_index *index, size_t row, uint64_t *entry)
{
    for (size_t k = 0; k < index->keys.count; k++)
        entry[k] = (uint64_t)index->keys.columns[k]->ints[row];
    entry[index->keys.count] = index_add(index, row, keys_hash(index->keys, row));
}

/* The hot loop. A rank has few distinct keys, and its equal strings are one pointer, so the cells seen lately answer
 * nearly every row without touching a string or probing. Returns how many they did not. */
static ALWAYS_INLINE size_t assign_recent(struct group_index *index, uint32_t *of_row, size_t row, size_t end,
                                          size_t key_count)
{
    const uint64_t *cells[MOST_RECENT_KEYS];
    uint64_t *recent = index->recent;
    size_t misses = 0;
    for (size_t k = 0; k < key_count; k++)
        cells[k] = (const uint64_t *)index->keys.columns[k]->cells;
    for (; row < end; row++) {
        uint64_t hash = 0, differs = 0;
        for (size_t k = 0; k < key_count; k++)
            hash = (hash + cells[k][row]) * 0x9e3779b97f4a7c15;
        uint64_t *entry = recent + (hash >> (64 - RECENT_BITS)) * (key_count + 1);
        for (size_t k = 0; k < key_count; k++)
            differs |= entry[k] ^ cells[k][row];
        if (UNLIKELY(differs)) {
            remember(index, row, entry);
            misses++;
        }
        of_row[row] = (uint32_t)entry[key_count];
    }
    return misses;
}

static size_t assign_chunk_recent(struct group_index *index, uint32_t *of_row, size_t first, size_t end)
{
    switch (index->keys.count) {
    case 1:
        return assign_recent(index, of_row, first, end, 1);
    case 2:
        return assign_recent(index, of_row, first, end, 2);
    case 3:
        return assign_recent(index, of_row, first, end, 3);
    default:
        return assign_recent(index, of_row, first, end, MOST_RECENT_KEYS);
    }
}

/* Hashing the whole chunk first lets its strings' cache misses overlap. */
static void assign_chunk(struct group_index *index, uint32_t *of_row, size_t first, size_t end)
{
    keys_hash_rows(index->keys, first, end - first, of_row + first);
    for (size_t row = first; row < end; row++)
        of_row[row] = index_add(index, row, of_row[row]);
}

/* Every entry starts as row 0, so none is ever empty. */
static void start_recent(struct arena *arena, struct group_index *index)
{
    size_t width = index->keys.count + 1;
    index->recent = ARENA_ARRAY(arena, uint64_t, width << RECENT_BITS);
    remember(index, 0, index->recent);
    for (size_t size = width; size < width << RECENT_BITS; size *= 2)
        memcpy(index->recent + size, index->recent, size * sizeof *index->recent);
}

static void assign_rows(struct arena *arena, struct group_index *index, uint32_t *of_row, size_t row_count)
{
    enum { PATIENCE = 4, PAUSE = 64 }; /* in chunks: after so many of mostly misses, do without for so many */
    struct arena_mark mark = arena_mark(arena);
    if (row_count > 2 * (size_t)CHUNK && index->keys.count && index->keys.count <= MOST_RECENT_KEYS)
        start_recent(arena, index);
    for (size_t first = 0, poor = 0; first < row_count; first += CHUNK) {
        size_t end = MIN_OF(first + CHUNK, row_count);
        if (index->recent && poor < PATIENCE) {
            poor = assign_chunk_recent(index, of_row, first, end) > CHUNK / 2 ? poor + 1 : 0;
        } else {
            assign_chunk(index, of_row, first, end);
            poor = poor == PAUSE ? PATIENCE - 1 : poor + 1;
        }
    }
    arena_rewind(arena, mark);
}

static void count_sizes(const uint32_t *of_row, size_t row_count, uint32_t *sizes)
{
    size_t row = 0;
    for (uint32_t groups[LOAD_BATCH]; row + LOAD_BATCH <= row_count; row += LOAD_BATCH) {
        FOR_BATCH (i)
            groups[i] = of_row[row + i];
        LOADS_FIRST();
        FOR_BATCH (i)
            sizes[groups[i]]++;
    }
    for (; row < row_count; row++)
        sizes[of_row[row]]++;
}

struct groups groups_of_columns(struct arena *arena, const struct column *const *columns, size_t column_count,
                                size_t row_count)
{
    struct group_index index = {.keys = {columns, column_count}};
    struct groups groups = {.row_count = row_count, .of_row = ARENA_ARRAY(arena, uint32_t, row_count)};
    size_t slot_count = 16;
    while (slot_count <= 2 * row_count && slot_count < MOST_FIRST_SLOTS)
        slot_count *= 2;
    index_resize(&index, slot_count);
    assign_rows(arena, &index, groups.of_row, row_count);
    groups.count = index.count;
    groups.first_row = arena_copy(arena, index.first_row, index.count, sizeof *index.first_row);
    groups.sizes = ARENA_ZEROS(arena, uint32_t, index.count);
    count_sizes(groups.of_row, row_count, groups.sizes);
    free(index.slots);
    free(index.first_row);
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
