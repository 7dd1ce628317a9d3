/* Memory that is freed all at once. An arena belongs to one thread at a time. Allocation never returns NULL. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#include "base/error.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))

struct arena;

struct arena *arena_create(void);
void arena_destroy(struct arena *arena);
/* A new arena, for another thread, that is destroyed with its parent. */
struct arena *arena_child(struct arena *parent);
/* A new arena whose memory comes from the same place as that of `model`. The caller destroys it. */
struct arena *arena_temporary(const struct arena *model);

/* Another place for large blocks to come from: see base/paging.h. */
struct block_source {
    void *(*map)(struct block_source *source, size_t size);
    void (*unmap)(struct block_source *source, void *block, size_t size);
};
struct arena *arena_create_from(struct block_source *source);

/* Calls `release(resource)` when the arena is reset or destroyed, latest first. Not undone by arena_rewind. */
void arena_defer(struct arena *arena, void (*release)(void *), void *resource);
/* Frees every allocation but keeps the pages, so that the next shard takes no page faults. */
void arena_reset(struct arena *arena);

/* Uninitialised, and aligned to 16 bytes. */
void *arena_alloc(struct arena *arena, size_t count, size_t item_size);
void *arena_zalloc(struct arena *arena, size_t count, size_t item_size);
void *arena_copy(struct arena *arena, const void *items, size_t count, size_t item_size);
char *arena_strdup(struct arena *arena, const char *string);
char *arena_strndup(struct arena *arena, const char *chars, size_t size);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);
char *arena_vprintf(struct arena *arena, const char *format, va_list arguments);

#define ARENA_NEW(arena, type) ((type *)arena_zalloc(arena, 1, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))
#define ARENA_ZEROS(arena, type, count) ((type *)arena_zalloc(arena, count, sizeof(type)))

/* For temporaries: rewinding frees what was allocated since the mark. */
struct arena_mark {
    struct arena_block *block;
    size_t used;
};
struct arena_mark arena_mark(const struct arena *arena);
void arena_rewind(struct arena *arena, struct arena_mark mark);

/* Appends to an array that starts as NULL with a count of 0. The capacity is implied: the next power of two. */
#define ARENA_PUSH(arena, items, count, ...) \
    ((items) = arena_make_room(arena, items, count, sizeof *(items)), (items)[count] = (__VA_ARGS__), (count)++)
void *arena_make_room(struct arena *arena, void *items, size_t count, size_t item_size);

/* realloc that never returns NULL, for the few things that outlive or outgrow an arena. */
void *heap_resize(void *memory, size_t count, size_t item_size);
