#include "profile/raw/order.h"

#include "base/sort.h"
#include "profile/raw/bytes.h"

/* Gives up, with the items partly sorted, once it has moved each a few times. */
static bool insertion_sort(uint8_t *items, size_t count, size_t item_size)
{
    size_t moves_left = 6 * count;
    for (size_t i = 1; i < count; i++) {
        uint64_t time = u64_at(items, i * item_size);
        size_t to = i;
        while (to && u64_at(items, (to - 1) * item_size) > time)
            to--;
        if (to == i)
            continue;
        if (i - to > moves_left)
            return false;
        moves_left -= i - to;
        uint8_t item[LARGEST_SORTED_ITEM];
        memcpy(item, items + i * item_size, item_size);
        memmove(items + (to + 1) * item_size, items + to * item_size, (i - to) * item_size);
        memcpy(items + to * item_size, item, item_size);
    }
    return true;
}

void sort_by_time(struct arena *arena, void *items, size_t count, size_t item_size)
{
    uint8_t *bytes = items;
    if (insertion_sort(bytes, count, item_size))
        return;
    struct arena *scratch = arena_temporary(arena);
    struct table *keys = table_with_rows(scratch, "times", count);
    union cell *times = table_add_column(keys, "time", COLUMN_INT, NULL);
    for (size_t i = 0; i < count; i++) /* into the signed range, where the least value would be null */
        times[i].i = (int64_t)(MAX_OF(u64_at(bytes, i * item_size), 1) ^ (uint64_t)INT64_MIN);
    uint32_t *order = table_order(scratch, keys, "time");
    /* Along each cycle of the permutation, so that no second copy of the items is needed. */
    for (size_t first = 0; first < count; first++) {
        uint8_t item[LARGEST_SORTED_ITEM];
        memcpy(item, bytes + first * item_size, item_size);
        for (size_t to = first, from; order[to] != to; to = from) {
            from = order[to];
            memcpy(bytes + to * item_size, from == first ? item : bytes + from * item_size, item_size);
            order[to] = (uint32_t)to;
        }
    }
    arena_destroy(scratch);
}
