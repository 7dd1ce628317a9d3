/* The immutable strings that table cells point to. Each carries its hash, so that grouping and joining are as cheap
 * between ranks as within one, and no table has to be translated into another's dictionary. NULL is the null cell. */
#pragma once

#include <stdint.h>
#include <string.h>

#include "base/arena.h"

/* Packed, because cells point straight into partials. `chars` is followed by a NUL. Blobs use it too, unhashed. */
struct __attribute__((packed)) text {
    uint32_t size;
    uint32_t hash;
    char chars[];
};

const struct text *text_new(struct arena *arena, const char *chars, size_t size);
const struct text *text_of(struct arena *arena, const char *string);
const struct text *text_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);
const struct text *text_copy(struct arena *arena, const struct text *text);
/* A blob of `size` bytes for the caller to fill. */
struct text *blob_new(struct arena *arena, size_t size);

static inline bool text_equal(const struct text *a, const struct text *b)
{
    return a == b || (a && b && a->hash == b->hash && a->size == b->size && !memcmp(a->chars, b->chars, a->size));
}

/* "" for null. */
static inline const char *text_chars(const struct text *text)
{
    return text ? text->chars : "";
}

/* By bytes, which for UTF-8 is by code point. Null comes last. */
int text_compare(const struct text *a, const struct text *b);
/* These are false for null. */
bool text_is(const struct text *text, const char *string);
bool text_starts_with(const struct text *text, const char *prefix);
bool text_ends_with(const struct text *text, const char *suffix);
bool text_contains(const struct text *text, const char *part);

/* A pool keeps one copy of each distinct string, for readers whose input repeats them. */
struct text_pool;
struct text_pool *text_pool_create(struct arena *arena);
const struct text *text_intern(struct text_pool *pool, const char *chars, size_t size);

/* The texts that one column had lately. It starts as zeros. */
enum { RECENT_TEXT_BITS = 7 };
struct recent_texts {
    const struct text *items[1 << RECENT_TEXT_BITS];
};
/* As text_intern, and several times as fast where a column has few texts, or runs of equal ones. */
const struct text *text_intern_recent(struct text_pool *pool, struct recent_texts *recent, const char *chars,
                                      size_t size);
