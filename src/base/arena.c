#include "base/arena.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#if defined(__SANITIZE_ADDRESS__) || defined(MC_ASAN)
#include <sanitizer/asan_interface.h>
enum { RED_ZONE = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
enum { RED_ZONE = 0 };
#endif

enum { ALIGNMENT = 16, FIRST_BLOCK = 32 << 10, HUGE_PAGE = 2 << 20, LARGEST_STEP = 32 << 20 };

struct arena_block {
    struct arena_block *next;
    size_t capacity;
    _Alignas(ALIGNMENT) char bytes[];
};

struct deferred {
    struct deferred *next;
    void (*release)(void *);
    void *resource;
};

/* The blocks after `current` are empty, and wait to be used again. */
struct arena {
    struct arena_block *first, *current;
    size_t used;
    struct deferred *deferred;
    struct block_source *source; /* NULL for plain memory */
};

_Noreturn static void out_of_memory(size_t count, size_t item_size)
{
    fatal("out of memory (wanted %.1f MiB more); try a lower --memory or fewer --jobs",
          (double)count * (double)item_size / (1 << 20));
}

static size_t total_size(size_t count, size_t item_size)
{
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size) || size > SIZE_MAX / 4)
        out_of_memory(count, item_size);
    return size;
}

void *heap_resize(void *memory, size_t count, size_t item_size)
{
    size_t size = total_size(count, item_size);
    void *resized = realloc(memory, size ? size : 1);
    if (!resized)
        out_of_memory(count, item_size);
    return resized;
}

/* Faulting in 4 KiB pages costs more than decoding the columns that fill them, so large blocks ask for huge ones. */
static void *map_huge(size_t size)
{
    char *start = mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        out_of_memory(size, 1);
    size_t lead = -(uintptr_t)start % HUGE_PAGE;
    if (lead)
        munmap(start, lead);
    munmap(start + lead + size, HUGE_PAGE - lead);
    madvise(start + lead, size, MADV_HUGEPAGE);
    return start + lead;
}

static struct arena_block *block_create(struct block_source *source, size_t size)
{
    if (size >= HUGE_PAGE)
        size += -size % HUGE_PAGE;
    struct arena_block *block = size < HUGE_PAGE ? heap_resize(NULL, size, 1)
                                : source         ? source->map(source, size)
                                                 : NULL;
    block = block ? block : map_huge(size); /* the source may leave a block to us, and still unmaps it */
    block->next = NULL;
    block->capacity = size - sizeof *block;
    ASAN_POISON_MEMORY_REGION(block->bytes, block->capacity);
    return block;
}

static void block_destroy(struct block_source *source, struct arena_block *block)
{
    size_t size = block->capacity + sizeof *block;
    ASAN_UNPOISON_MEMORY_REGION(block->bytes, block->capacity);
    if (size >= HUGE_PAGE && source)
        source->unmap(source, block, size);
    else if (size >= HUGE_PAGE)
        munmap(block, size);
    else
        free(block);
}

struct arena *arena_create_from(struct block_source *source)
{
    struct arena *arena = heap_resize(NULL, 1, sizeof *arena);
    struct arena_block *block = block_create(source, FIRST_BLOCK);
    *arena = (struct arena){.first = block, .current = block, .source = source};
    return arena;
}

struct arena *arena_create(void)
{
    return arena_create_from(NULL);
}

struct arena *arena_temporary(const struct arena *model)
{
    return arena_create_from(model->source);
}

void arena_destroy(struct arena *arena)
{
    if (!arena)
        return;
    arena_reset(arena);
    for (struct arena_block *block = arena->first, *next; block; block = next) {
        next = block->next;
        block_destroy(arena->source, block);
    }
    free(arena);
}

static void destroy_child(void *child)
{
    arena_destroy(child);
}

struct arena *arena_child(struct arena *parent)
{
    struct arena *child = arena_temporary(parent);
    arena_defer(parent, destroy_child, child);
    return child;
}

void arena_defer(struct arena *arena, void (*release)(void *), void *resource)
{
    struct deferred *deferred = heap_resize(NULL, 1, sizeof *deferred);
    *deferred = (struct deferred){arena->deferred, release, resource};
    arena->deferred = deferred;
}

void arena_reset(struct arena *arena)
{
    while (arena->deferred) {
        struct deferred *deferred = arena->deferred;
        arena->deferred = deferred->next;
        deferred->release(deferred->resource);
        free(deferred);
    }
    arena_rewind(arena, (struct arena_mark){arena->first, 0});
}

struct arena_mark arena_mark(const struct arena *arena)
{
    return (struct arena_mark){arena->current, arena->used};
}

void arena_rewind(struct arena *arena, struct arena_mark mark)
{
    for (struct arena_block *block = mark.block; RED_ZONE != 0 && block != arena->current->next; block = block->next) {
        size_t kept = block == mark.block ? mark.used : 0;
        size_t used = block == arena->current ? arena->used : block->capacity;
        ASAN_POISON_MEMORY_REGION(block->bytes + kept, used - kept);
        (void)kept, (void)used;
    }
    arena->current = mark.block;
    arena->used = mark.used;
}

/* Moves on to a block with room for `size`, dropping waiting blocks that are too small. */
static void advance(struct arena *arena, size_t size)
{
    struct arena_block *current = arena->current;
    while (current->next && current->next->capacity < size) {
        struct arena_block *small = current->next;
        current->next = small->next;
        block_destroy(arena->source, small);
    }
    if (!current->next) {
        size_t step = MIN_OF((current->capacity + sizeof *current) * 8, (size_t)LARGEST_STEP);
        current->next = block_create(arena->source, MAX_OF(step, size + sizeof *current));
    }
    arena->current = current->next;
    arena->used = 0;
}

void *arena_alloc(struct arena *arena, size_t count, size_t item_size)
{
    size_t size = total_size(count, item_size);
    size_t padded = size + (-size % ALIGNMENT) + RED_ZONE;
    if (padded > arena->current->capacity - arena->used)
        advance(arena, padded);
    void *memory = arena->current->bytes + arena->used;
    arena->used += padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void *arena_zalloc(struct arena *arena, size_t count, size_t item_size)
{
    return memset(arena_alloc(arena, count, item_size), 0, count * item_size);
}

void *arena_copy(struct arena *arena, const void *items, size_t count, size_t item_size)
{
    void *copy = arena_alloc(arena, count, item_size);
    return count ? memcpy(copy, items, count * item_size) : copy;
}

void *arena_make_room(struct arena *arena, void *items, size_t count, size_t item_size)
{
    if (count & (count - 1))
        return items;
    void *grown = arena_alloc(arena, count ? 2 * count : 1, item_size);
    return count ? memcpy(grown, items, count * item_size) : grown;
}

char *arena_strndup(struct arena *arena, const char *chars, size_t size)
{
    char *copy = arena_alloc(arena, size + 1, 1);
    if (size)
        memcpy(copy, chars, size);
    copy[size] = '\0';
    return copy;
}

char *arena_strdup(struct arena *arena, const char *string)
{
    return arena_strndup(arena, string, strlen(string));
}

char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
{
    char small[512];
    va_list again;
    va_copy(again, arguments);
    int size = vsnprintf(small, sizeof small, format, arguments);
    if (size < 0)
        fatal("cannot format \"%s\"", format);
    char *string = arena_alloc(arena, (size_t)size + 1, 1);
    if ((size_t)size < sizeof small)
        memcpy(string, small, (size_t)size + 1);
    else
        vsnprintf(string, (size_t)size + 1, format, again);
    va_end(again);
    return string;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *string = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return string;
}
