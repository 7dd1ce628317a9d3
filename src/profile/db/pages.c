#include "profile/db/pages.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/machine.h"
#include "base/overlap.h"

enum { HEADER_SIZE = 100, USUAL_PAGE_SIZE = 4096, PENDING_BYTE = 0x40000000, WAL_HEADER_SIZE = 32 };
enum { SLOW_OPEN_NS = 250000 }; /* from the page cache it takes a twentieth of that */

/* Offsets in the header. */
enum {
    AT_PAGE_SIZE = 16,
    AT_READ_VERSION = 19,
    AT_RESERVED = 20,
    AT_FRACTIONS = 21,
    AT_CHANGE_COUNTER = 24,
    AT_PAGE_COUNT = 28,
    AT_SCHEMA_FORMAT = 44,
    AT_ENCODING = 56,
    AT_VALID_FOR = 92
};

static void close_pages(void *pages)
{
    close(((struct pages *)pages)->fd);
}

bool page_damaged(struct error *error, uint32_t page, const char *what)
{
    return error_set(error, "page %u is damaged: %s", page, what);
}

/* A writer holds a write lock on some of the 512 bytes from the pending byte on. */
static bool check_unlocked(int fd, struct error *error)
{
    struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = PENDING_BYTE, .l_len = 512};
    if (fcntl(fd, F_GETLK, &lock) || lock.l_type == F_UNLCK)
        return true;
    return error_set(error, "the database is locked: process %d is writing to it", (int)lock.l_pid);
}

/* One that is there but cannot be read is taken to have content, and libsqlite3 then says what is wrong. */
static bool side_file_has_content(struct arena *arena, const char *path, bool is_wal)
{
    const char *side = arena_printf(arena, "%s-%s", path, is_wal ? "wal" : "journal");
    int fd = open(side, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return errno != ENOENT && path_exists(side);
    uint8_t start[WAL_HEADER_SIZE + 1];
    int64_t size = fd_read_at(fd, start, sizeof start, 0);
    close(fd);
    return size < 0 || (is_wal ? size > WAL_HEADER_SIZE : size && start[0]);
}

/* SQLite looks for both, in this order, whichever mode the header names. */
static enum pages_obstacle find_side_file(struct arena *arena, const char *path)
{
    if (side_file_has_content(arena, path, false))
        return OBSTACLE_HOT_JOURNAL;
    return side_file_has_content(arena, path, true) ? OBSTACLE_WAL : OBSTACLE_NONE;
}

static bool parse_header(struct pages *pages, const uint8_t *header, struct error *error)
{
    pages->size = read_be16(header + AT_PAGE_SIZE) == 1 ? 65536 : read_be16(header + AT_PAGE_SIZE);
    pages->usable_size = pages->size - header[AT_RESERVED];
    if (pages->size < 512 || (pages->size & (pages->size - 1)) || pages->usable_size < 480 ||
        memcmp(header + AT_FRACTIONS, "\x40\x20\x20", 3) != 0)
        return error_set(error, "the database's header is damaged");
    if (!pages->obstacle && (header[AT_READ_VERSION] > 2 || read_be32(header + AT_ENCODING) > 1 ||
                             read_be32(header + AT_SCHEMA_FORMAT) > 4))
        pages->obstacle = OBSTACLE_FORMAT;

    uint64_t size = (uint64_t)pages->opened.st_size;
    pages->count = read_be32(header + AT_PAGE_COUNT);
    if (!pages->count || read_be32(header + AT_CHANGE_COUNTER) != read_be32(header + AT_VALID_FOR))
        pages->count = (uint32_t)MIN_OF((size + pages->size - 1) / pages->size, (uint64_t)UINT32_MAX);
    if (!pages->obstacle && size < (uint64_t)pages->count * pages->size)
        return error_set(error, "the file has %llu of its %llu bytes (was the copy cut short?)",
                         (unsigned long long)size, (unsigned long long)pages->count * pages->size);
    return true;
}

static bool inspect(struct arena *arena, struct pages *pages, const char *path, struct error *error)
{
    if (fstat(pages->fd, &pages->opened) || !S_ISREG(pages->opened.st_mode))
        return error_set(error, "it is not a regular file");
    if (!check_unlocked(pages->fd, error))
        return false;
    uint8_t *first = ARENA_ZEROS(arena, uint8_t, USUAL_PAGE_SIZE + PAGE_SLACK);
    int64_t size = fd_read_at(pages->fd, first, USUAL_PAGE_SIZE, 0);
    if (size < 0)
        return error_errno(error, errno, "cannot read it");
    pages->read_calls = 1;
    pages->read_bytes = (uint64_t)size;
    if (!size)
        return error_set(error, "the file is empty (did the export finish?)");
    if (memcmp(first, "SQLite format 3", MIN_OF((size_t)size, (size_t)16)) != 0)
        return error_set(error, "the file is not a SQLite database");
    if (size < HEADER_SIZE)
        return error_set(error, "the file has only %d bytes (was the copy cut short?)", (int)size);
    pages->obstacle = find_side_file(arena, path);
    if (!parse_header(pages, first, error))
        return false;
    pages->first = pages->size <= size ? first : NULL;
    return true;
}

struct pages *pages_open(struct arena *arena, const char *path, struct error *error)
{
    struct pages *pages = ARENA_NEW(arena, struct pages);
    int64_t start_ns = clock_monotonic_ns(), sleeps = thread_sleeps();
    /* SQLite keeps its side files beside a link's target. */
    pages->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    if (pages->fd < 0 && errno == ELOOP && (path = path_resolve(arena, path)))
        pages->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (pages->fd < 0) {
        error_errno(error, errno, "cannot open it");
        return NULL;
    }
    arena_defer(arena, close_pages, pages);
    if (!inspect(arena, pages, path, error))
        return NULL;
    pages->is_slow = clock_monotonic_ns() - start_ns > SLOW_OPEN_NS && thread_sleeps() > sleeps;
    return pages;
}

uint8_t *pages_buffer(struct arena *arena, const struct pages *pages, size_t count)
{
    enum { CACHE_LINE = 64 }; /* the kernel copies fastest to an aligned buffer */
    uint8_t *buffer = ARENA_ARRAY(arena, uint8_t, count * pages->size + PAGE_SLACK + CACHE_LINE);
    buffer += -(uintptr_t)buffer % CACHE_LINE;
    memset(buffer + count * pages->size, 0, PAGE_SLACK);
    return buffer;
}

bool pages_read(struct pages *pages, uint32_t first, size_t count, uint8_t *buffer, struct error *error)
{
    if (first == 1 && count == 1 && pages->first) {
        memcpy(buffer, pages->first, pages->size);
        return true;
    }
    if (!first || first - 1 + count > pages->count)
        return error_set(error, "the database is damaged: it refers to page %zu, and has %u", first + count - 1,
                         pages->count);
    int64_t size = fd_read_at(pages->fd, buffer, count * pages->size, (uint64_t)(first - 1) * pages->size);
    if (size < 0)
        return error_errno(error, errno, "cannot read page %u", first);
    atomic_fetch_add_explicit(&pages->read_calls, 1, memory_order_relaxed);
    atomic_fetch_add_explicit(&pages->read_bytes, (uint64_t)size, memory_order_relaxed);
    if ((size_t)size < count * pages->size)
        return error_set(error, "page %zu lies past the end of the file, which shrank while it was read",
                         first + (size_t)size / pages->size);
    return true;
}

void pages_expect(const struct pages *pages, uint32_t first, size_t count)
{
    posix_fadvise(pages->fd, (off_t)(first - 1) * pages->size, (off_t)(count * pages->size), POSIX_FADV_WILLNEED);
}

bool pages_unchanged(const struct pages *pages, struct error *error)
{
    struct stat now;
    if (fstat(pages->fd, &now))
        return error_errno(error, errno, "cannot read it");
    if (!file_looks_same(&pages->opened, &now))
        return error_set(error, "the file changed while it was read (is it still being written?)");
    return true;
}
