#include "output/pages/filler.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "output/pages/table_tree.h"

enum { AT_PAGE_COUNT = 28, AT_FREE_COUNT = 36, FEW_FREE_PAGES = 64 };

struct filler {
    struct page_file file;
    uint32_t root;
    enum page_column columns[MOST_PAGE_COLUMNS];
    struct table_tree tree;
};

static const enum page_column KINDS[] = {
    [COLUMN_INT] = PAGE_INT, [COLUMN_REAL] = PAGE_NUMERIC, [COLUMN_TEXT] = PAGE_TEXT};

bool filler_takes(const struct table *model)
{
    for (const struct column *column = model->columns; column < model->columns + model->column_count; column++) {
        const char *declared = column->declared;
        bool is_numeric = declared && (!strcmp(declared, "INTEGER") || !strcmp(declared, "NUMERIC"));
        if (column->type == COLUMN_BLOB || (declared && (column->type == COLUMN_TEXT || !is_numeric)))
            return false;
    }
    return model->column_count <= MOST_PAGE_COLUMNS;
}

static uint32_t get_big_endian(const uint8_t *at, size_t size)
{
    uint32_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | at[i];
    return value;
}

static bool is_of_our_kind(const uint8_t header[FILE_HEADER])
{
    static const struct {
        uint8_t at, size;
        uint32_t value;
    } FIELDS[] = {
        {16, 2, PAGE_BYTES},
        {18, 2, 0x0101} /* no write-ahead log */,
        {20, 1, 0} /* no reserved bytes */,
        {44, 4, 4} /* the schema's format, in which 0 and 1 take no bytes */,
        {52, 4, 0} /* no auto-vacuum */,
        {56, 4, 1} /* UTF-8 */,
    };
    for (size_t i = 0; i < COUNT_OF(FIELDS); i++)
        if (get_big_endian(header + FIELDS[i].at, FIELDS[i].size) != FIELDS[i].value)
            return false;
    return get_big_endian(header + AT_FREE_COUNT, 4) <= FEW_FREE_PAGES;
}

static void close_file(void *resource)
{
    const struct filler *filler = resource;
    if (filler->file.fd >= 0)
        close(filler->file.fd);
}

struct filler *filler_open(struct arena *arena, const char *path, uint32_t root, const struct table *model)
{
    struct filler *filler = ARENA_NEW(arena, struct filler);
    int fd = filler->file.fd = open(path, O_RDWR | O_CLOEXEC);
    arena_defer(arena, close_file, filler);
    uint8_t header[FILE_HEADER];
    if (fd < 0 || fd_read_at(fd, header, sizeof header, 0) != sizeof header || !is_of_our_kind(header))
        return NULL;
    filler->file = page_file_of(arena, fd, get_big_endian(header + AT_PAGE_COUNT, 4));
    filler->root = root;
    for (size_t i = 0; i < model->column_count; i++)
        filler->columns[i] = KINDS[model->columns[i].type];
    table_tree_start(&filler->tree, arena, &filler->file, filler->columns, model->column_count, 0);
    return filler;
}

bool filler_add(struct filler *filler, const struct table *rows)
{
    const union cell *columns[MOST_PAGE_COLUMNS];
    union cell cells[MOST_PAGE_COLUMNS];
    size_t count = filler->tree.column_count;
    if (rows->column_count != count)
        fatal("the batches of %s have different columns", rows->name);
    for (size_t i = 0; i < count; i++) {
        if (rows->columns[i].type == COLUMN_BLOB || KINDS[rows->columns[i].type] != filler->columns[i])
            fatal("the batches of %s have different types", rows->name);
        columns[i] = rows->columns[i].cells;
    }
    for (size_t row = 0; row < rows->row_count; row++) {
        for (size_t i = 0; i < count; i++)
            cells[i] = columns[i][row];
        table_tree_add(&filler->tree, cells);
    }
    return !(errno = filler->file.failure);
}

bool filler_finish(struct filler *filler)
{
    struct page_file *file = &filler->file;
    table_tree_end(&filler->tree);
    page_file_flush(file);
    uint8_t page_count[4];
    put_big_endian(page_count, file->page_count, sizeof page_count);
    int fd = file->fd;
    if ((errno = file->failure) ||
        !fd_write_at(fd, filler->tree.page.bytes, PAGE_BYTES, (uint64_t)(filler->root - 1) * PAGE_BYTES) ||
        !fd_write_at(fd, page_count, sizeof page_count, AT_PAGE_COUNT))
        return false;
    file->fd = -1;
    return !close(fd);
}
