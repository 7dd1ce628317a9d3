#include "profile/raw/lookup.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

void keymap_reserve(struct keymap *map, size_t count)
{
    struct keymap old = *map;
    for (map->capacity = MAX_OF(old.capacity, 16); 3 * count >= 2 * map->capacity;)
        map->capacity *= 2;
    if (map->capacity == old.capacity)
        return;
    map->slots = ARENA_ZEROS(map->arena, struct keymap_slot, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].is_used)
            *keymap_slot(map, old.slots[i].key) = old.slots[i];
}

uint32_t memo_add(struct memo *memo, const void *bytes, size_t size)
{
    struct arena *arena = memo->index.arena;
    for (uint64_t hash = XXH3_64bits(bytes, size);; hash++) {
        uint32_t *number = keymap_at(&memo->index, hash);
        if (*number == NO_ROW)
            return *number = (uint32_t)ARENA_PUSH(arena, memo->items, memo->count, text_new(arena, bytes, size));
        const struct text *known = memo->items[*number];
        if (known->size == size && (!size || !memcmp(known->chars, bytes, size)))
            return *number;
    }
}
