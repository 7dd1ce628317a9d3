/* A string or byte sequence that grows at its end, in an arena. Start with `struct buffer buffer = {.arena = a}`. */
#pragma once

#include "base/arena.h"

struct buffer {
    struct arena *arena;
    char *bytes;
    size_t size, capacity;
};

/* Makes the buffer `size` bytes longer, and returns those bytes for the caller to fill. */
char *buffer_extend(struct buffer *buffer, size_t size);
void buffer_append(struct buffer *buffer, const void *bytes, size_t size);
void buffer_puts(struct buffer *buffer, const char *string);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
/* The content with a NUL after it. Never NULL. */
char *buffer_string(struct buffer *buffer);
