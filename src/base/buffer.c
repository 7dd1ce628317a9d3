#include "base/buffer.h"

#include <stdio.h>
#include <string.h>

char *buffer_extend(struct buffer *buffer, size_t size)
{
    if (size >= buffer->capacity - buffer->size) {
        size_t capacity = MAX_OF(2 * buffer->capacity, buffer->size + size + 64);
        char *bytes = arena_alloc(buffer->arena, capacity, 1);
        if (buffer->size)
            memcpy(bytes, buffer->bytes, buffer->size);
        buffer->bytes = bytes;
        buffer->capacity = capacity;
    }
    buffer->size += size;
    return buffer->bytes + buffer->size - size;
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t size)
{
    if (size)
        memcpy(buffer_extend(buffer, size), bytes, size);
}

void buffer_puts(struct buffer *buffer, const char *string)
{
    buffer_append(buffer, string, strlen(string));
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    char small[256];
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(small, sizeof small, format, arguments);
    va_end(arguments);
    if (size < 0)
        fatal("cannot format \"%s\"", format);
    if ((size_t)size < sizeof small) {
        buffer_append(buffer, small, (size_t)size);
        return;
    }
    va_start(arguments, format);
    vsnprintf(buffer_extend(buffer, (size_t)size), (size_t)size + 1, format, arguments);
    va_end(arguments);
}

char *buffer_string(struct buffer *buffer)
{
    *buffer_extend(buffer, 0) = '\0';
    return buffer->bytes;
}
