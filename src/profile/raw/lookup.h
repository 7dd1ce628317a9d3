/* The two hash tables that decoding needs: from an integer to a number, and from bytes to a serial number. */
#pragma once

#include "base/select.h"

/* Start with `struct keymap map = {.arena = a}`. */
struct keymap {
    struct arena *arena;
    struct keymap_slot {
        uint64_t key;
        uint32_t value;
        bool is_used;
    } * slots;
    size_t capacity, count;
};

/* Saves growing step by step. */
void keymap_reserve(struct keymap *map, size_t count);

static inline struct keymap_slot *keymap_slot(const struct keymap *map, uint64_t key)
{
    /* Keys that differ in their last two bits, as consecutive task ids do, share a cache line. */
    uint64_t hash = (key >> 2) * 0x9e3779b97f4a7c15;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
    size_t mask = map->capacity - 1, at = (hash >> 32 << 2 | (key & 3)) & mask;
    while (map->slots[at].is_used && map->slots[at].key != key)
        at = (at + 1) & mask;
    return &map->slots[at];
}

/* NO_ROW if the key is absent. */
static inline uint32_t keymap_get(const struct keymap *map, uint64_t key)
{
    const struct keymap_slot *slot = map->count ? keymap_slot(map, key) : NULL;
    return slot && slot->is_used ? slot->value : NO_ROW;
}

/* The key's value, which for a new key is NO_ROW. The pointer is good until the next call. */
static inline uint32_t *keymap_at(struct keymap *map, uint64_t key)
{
    if (3 * map->count >= 2 * map->capacity)
        keymap_reserve(map, map->count + 1);
    struct keymap_slot *slot = keymap_slot(map, key);
    if (!slot->is_used) {
        *slot = (struct keymap_slot){key, NO_ROW, true};
        map->count++;
    }
    return &slot->value;
}

/* Distinct byte strings, numbered from 0 as they come. Start with `struct memo memo = {.index.arena = a}`. */
struct memo {
    struct keymap index;
    const struct text **items;
    size_t count;
};

/* The bytes are new if this returns what `memo->count` was before. */
uint32_t memo_add(struct memo *memo, const void *bytes, size_t size);
