/* The pages of a SQLite file, and the numbers in them. See https://www.sqlite.org/fileformat2.html. */
#pragma once

#include "base/table.h"

enum { PAGE_BYTES = 16384, FILE_HEADER = 100, LEAF_HEADER = 8, INTERIOR_HEADER = 12 };
enum { LEAF = 13, INTERIOR = 5, INDEX_LEAF = 10, INDEX_INTERIOR = 2 };
enum { SLACK = 16 }; /* numbers are stored eight bytes at a time, whatever their size */

struct page {
    uint8_t bytes[PAGE_BYTES];
    size_t header_at, pointers_end, cells_start, cell_count;
};

/* Pages are added at its end. */
struct page_file {
    int fd, failure;     /* the errno of the first write that failed */
    uint32_t page_count; /* with those still in the buffer */
    size_t buffered_count;
    uint8_t *buffer;
};

struct page_file page_file_of(struct arena *arena, int fd, uint32_t page_count);
uint32_t page_file_next_number(const struct page_file *file);
/* Room for the next page. */
uint8_t *page_file_add(struct page_file *file);
/* Closes the page, adds it, and returns its number. */
uint32_t page_file_append(struct page_file *file, struct page *page);
void page_file_flush(struct page_file *file);

void page_start(struct page *page, uint8_t type, size_t header_at);
void page_close(struct page *page);

static inline void put_big_endian(uint8_t *at, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        at[i] = (uint8_t)(value >> 8 * (size - 1 - i));
}

/* Of values below 2^56, which is all that sizes and rowids need. */
static inline size_t varint_size(uint64_t value)
{
    return (size_t)(70 - __builtin_clzll(value | 1)) / 7;
}

static inline uint8_t *put_varint(uint8_t *at, uint64_t value)
{
    for (size_t left = varint_size(value); --left;)
        *at++ = (uint8_t)(value >> 7 * left) | 0x80;
    *at = value & 0x7f;
    return at + 1;
}

static inline uint8_t *page_add_cell(struct page *page, size_t size)
{
    page->cells_start -= size;
    put_big_endian(page->bytes + page->pointers_end, page->cells_start, 2);
    page->pointers_end += 2;
    page->cell_count++;
    return page->bytes + page->cells_start;
}

/* A value as a record holds it. A number is in the last `size` bytes of `bits`. */
struct stored {
    union {
        uint64_t bits;
        const char *chars;
    };
    uint64_t type;
    size_t size;
};

enum { TYPE_FLOAT = 7, TYPE_ZERO = 8, TYPE_TEXT = 13 };

static inline struct stored stored_integer(int64_t value)
{
    static const uint8_t TYPES[] = {0, 1, 2, 3, 4, 5, 5, 6, 6}, SIZES[] = {0, 1, 2, 3, 4, 6, 6, 8, 8};
    if ((uint64_t)value <= 1 || value == NULL_INT)
        return (struct stored){{0}, value == NULL_INT ? 0 : (uint64_t)(TYPE_ZERO + value)};
    size_t width = (size_t)(71 - __builtin_clrsbll(value)) / 8;
    return (struct stored){{(uint64_t)value}, TYPES[width], SIZES[width]};
}

/* Writes a record of `size` bytes from its end, and spoils up to eight bytes before it. Its header must be shorter than
 * 128 bytes. */
static inline void put_record(uint8_t *record, size_t size, const struct stored *values, size_t count, bool has_text)
{
    uint8_t *end = record + size, *type = record + 1;
    for (size_t i = count; i--; end -= values[i].size) {
        uint64_t bytes = __builtin_bswap64(values[i].bits);
        if (has_text && values[i].type >= TYPE_TEXT)
            memcpy(end - values[i].size, values[i].chars, values[i].size);
        else
            memcpy(end - sizeof bytes, &bytes, sizeof bytes);
    }
    *record = (uint8_t)(end - record);
    for (size_t i = 0; i < count; i++) {
        if (has_text && values[i].type >= 0x80)
            type = put_varint(type, values[i].type);
        else
            *type++ = (uint8_t)values[i].type;
    }
}
