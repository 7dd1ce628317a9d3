#include "output/pages/page.h"

#include <errno.h>
#include <fcntl.h>

#include "base/file.h"

enum { LOCK_PAGE = (1 << 30) / PAGE_BYTES + 1, BUFFERED_PAGES = 32 };

struct page_file page_file_of(struct arena *arena, int fd, uint32_t page_count)
{
    return (struct page_file){fd, .page_count = page_count, .buffer = arena_alloc(arena, BUFFERED_PAGES, PAGE_BYTES)};
}

void page_file_flush(struct page_file *file)
{
    uint64_t size = file->buffered_count * PAGE_BYTES, offset = (uint64_t)file->page_count * PAGE_BYTES - size;
    if (!file->failure && !fd_write_at(file->fd, file->buffer, size, offset))
        file->failure = errno;
    if (size)
        sync_file_range(file->fd, (off_t)offset, (off_t)size, SYNC_FILE_RANGE_WRITE);
    file->buffered_count = 0;
}

/* The page with the bytes that SQLite locks is never used. */
uint32_t page_file_next_number(const struct page_file *file)
{
    return file->page_count + 1 + (file->page_count + 1 == LOCK_PAGE);
}

uint8_t *page_file_add(struct page_file *file)
{
    if (file->buffered_count == BUFFERED_PAGES || file->page_count + 1 == LOCK_PAGE)
        page_file_flush(file);
    file->page_count = page_file_next_number(file);
    return file->buffer + file->buffered_count++ * PAGE_BYTES;
}

void page_start(struct page *page, uint8_t type, size_t header_at)
{
    memset(page->bytes, 0, header_at + INTERIOR_HEADER);
    page->bytes[header_at] = type;
    page->header_at = header_at;
    page->pointers_end = header_at + (type == LEAF || type == INDEX_LEAF ? LEAF_HEADER : INTERIOR_HEADER);
    page->cells_start = PAGE_BYTES;
    page->cell_count = 0;
}

void page_close(struct page *page)
{
    put_big_endian(page->bytes + page->header_at + 3, page->cell_count, 2);
    put_big_endian(page->bytes + page->header_at + 5, page->cells_start, 2);
    memset(page->bytes + page->pointers_end, 0, page->cells_start - page->pointers_end);
}

uint32_t page_file_append(struct page_file *file, struct page *page)
{
    page_close(page);
    memcpy(page_file_add(file), page->bytes, PAGE_BYTES);
    return file->page_count;
}
