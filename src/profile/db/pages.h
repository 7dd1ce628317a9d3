/* A SQLite file as numbered pages, read-only. See https://www.sqlite.org/fileformat2.html.
 * The file may be damaged, or change while we read: nothing in it is trusted. Errors do not name the file. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>
#include <sys/stat.h>

#include "base/arena.h"

/* Buffers have this much room after their last page, so that decoders may load whole words near the end. */
enum { PAGE_SLACK = 64 };

/* Why the pages alone do not tell the content, so that libsqlite3 must read the file. */
enum pages_obstacle { OBSTACLE_NONE, OBSTACLE_WAL, OBSTACLE_HOT_JOURNAL, OBSTACLE_FORMAT };

struct pages {
    int fd;
    uint32_t size, usable_size, count;
    enum pages_obstacle obstacle;
    const uint8_t *first; /* page 1, which the open had to read anyway; NULL if it is not at hand */
    bool is_slow;         /* the open had to wait, so calls cost more than bytes do */
    struct stat opened;
    atomic_uint_fast64_t read_calls, read_bytes;
};

/* The file is closed with the arena. */
struct pages *pages_open(struct arena *arena, const char *path, struct error *error);
/* Room for `count` pages and the slack. */
uint8_t *pages_buffer(struct arena *arena, const struct pages *pages, size_t count);
/* Pages are counted from 1. Safe from several threads. */
bool pages_read(struct pages *pages, uint32_t first, size_t count, uint8_t *buffer, struct error *error);
/* Has the kernel start on pages that will be read soon. */
void pages_expect(const struct pages *pages, uint32_t first, size_t count);
/* Fails if the file was written to since it was opened. */
bool pages_unchanged(const struct pages *pages, struct error *error);

/* Fails with "page N is damaged: WHAT". */
bool page_damaged(struct error *error, uint32_t page, const char *what);

static inline uint32_t read_be32(const uint8_t *at)
{
    uint32_t value;
    __builtin_memcpy(&value, at, sizeof value);
    return __builtin_bswap32(value);
}

/* Loads four bytes: a 16-bit load would wait for the register's old value, and so chain each row to the last. */
static inline uint32_t read_be16(const uint8_t *at)
{
    return read_be32(at) >> 16;
}

/* Reads at most 9 bytes, and returns how many. */
static inline size_t varint_read(const uint8_t *at, uint64_t *value)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < 8; i++) {
        bits = bits << 7 | (at[i] & 0x7f);
        if (at[i] < 0x80) {
            *value = bits;
            return i + 1;
        }
    }
    *value = bits << 8 | at[8];
    return 9;
}
