#include "base/text.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct text_pool {
    struct arena *arena;
    const struct text **slots;
    size_t count, mask;
};

/* Part of the partial format: it decides partitions, and travels with each string. */
static uint32_t hash_chars(const char *chars, size_t size)
{
    return (uint32_t)XXH3_64bits(chars, size);
}

struct text *blob_new(struct arena *arena, size_t size)
{
    if (size >= UINT32_MAX)
        fatal("a single value of %zu bytes is over the limit of 4 GiB", size);
    struct text *text = arena_alloc(arena, sizeof *text + size + 1, 1);
    text->size = (uint32_t)size;
    text->hash = 0;
    text->chars[size] = '\0';
    return text;
}

static const struct text *with_hash(struct arena *arena, const char *chars, size_t size, uint32_t hash)
{
    struct text *text = blob_new(arena, size);
    if (size)
        memcpy(text->chars, chars, size);
    text->hash = hash;
    return text;
}

const struct text *text_new(struct arena *arena, const char *chars, size_t size)
{
    return with_hash(arena, chars, size, hash_chars(chars, size));
}

const struct text *text_of(struct arena *arena, const char *string)
{
    return string ? text_new(arena, string, strlen(string)) : NULL;
}

const struct text *text_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *string = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text_of(arena, string);
}

const struct text *text_copy(struct arena *arena, const struct text *text)
{
    return text ? with_hash(arena, text->chars, text->size, text->hash) : NULL;
}

int text_compare(const struct text *a, const struct text *b)
{
    if (a == b || !a || !b)
        return !a - !b;
    int order = memcmp(a->chars, b->chars, MIN_OF(a->size, b->size));
    return order ? order : (a->size > b->size) - (a->size < b->size);
}

bool text_is(const struct text *text, const char *string)
{
    return text && text->size == strlen(string) && !memcmp(text->chars, string, text->size);
}

bool text_starts_with(const struct text *text, const char *prefix)
{
    size_t size = strlen(prefix);
    return text && text->size >= size && !memcmp(text->chars, prefix, size);
}

bool text_ends_with(const struct text *text, const char *suffix)
{
    size_t size = strlen(suffix);
    return text && text->size >= size && !memcmp(text->chars + text->size - size, suffix, size);
}

bool text_contains(const struct text *text, const char *part)
{
    return text && strstr(text->chars, part);
}

struct text_pool *text_pool_create(struct arena *arena)
{
    enum { FIRST_SLOTS = 256 };
    struct text_pool *pool = ARENA_NEW(arena, struct text_pool);
    *pool = (struct text_pool){arena, ARENA_ZEROS(arena, const struct text *, FIRST_SLOTS), 0, FIRST_SLOTS - 1};
    return pool;
}

static void pool_grow(struct text_pool *pool)
{
    size_t mask = 4 * pool->mask + 3;
    const struct text **slots = ARENA_ZEROS(pool->arena, const struct text *, mask + 1);
    for (size_t old = 0; old <= pool->mask; old++) {
        if (!pool->slots[old])
            continue;
        size_t slot = pool->slots[old]->hash & mask;
        while (slots[slot])
            slot = (slot + 1) & mask;
        slots[slot] = pool->slots[old];
    }
    pool->slots = slots;
    pool->mask = mask;
}

const struct text *text_intern(struct text_pool *pool, const char *chars, size_t size)
{
    uint32_t hash = hash_chars(chars, size);
    size_t slot = hash & pool->mask;
    for (const struct text *text; (text = pool->slots[slot]); slot = (slot + 1) & pool->mask)
        if (text->hash == hash && text->size == size && (!size || !memcmp(text->chars, chars, size)))
            return text;
    const struct text *text = pool->slots[slot] = with_hash(pool->arena, chars, size, hash);
    if (2 * ++pool->count > pool->mask)
        pool_grow(pool);
    return text;
}

static uint64_t load(const char *at, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, at, size);
    return word;
}

/* The last eight bytes; of fewer, a word that with the size tells them all. */
static inline uint64_t ending_of(const char *chars, size_t size)
{
    if (size >= 8)
        return load(chars + size - 8, 8);
    if (size >= 4)
        return load(chars, 4) << 32 | load(chars + size - 4, 4);
    return size ? load(chars, 1) << 16 | load(chars + size / 2, 1) << 8 | load(chars + size - 1, 1) : 0;
}

const struct text *text_intern_recent(struct text_pool *pool, struct recent_texts *recent, const char *chars,
                                      size_t size)
{
    uint64_t ending = ending_of(chars, size);
    const struct text **slot = &recent->items[(ending + size) * 0x9e3779b97f4a7c15 >> (64 - RECENT_TEXT_BITS)];
    const struct text *text = *slot;
    if (text && text->size == size) {
        uint64_t differs = ending ^ ending_of(text->chars, size);
        for (size_t at = 0; at + 8 < size; at += 8)
            differs |= load(chars + at, 8) ^ load(text->chars + at, 8);
        if (!differs)
            return text;
    }
    return *slot = text_intern(pool, chars, size);
}
