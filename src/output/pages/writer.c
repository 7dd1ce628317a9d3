#include "output/pages/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"

/* Of the table at hand. */
struct index {
    const char *name, *definition;
    size_t columns[MOST_INDEXED], column_count;
    struct table *keys; /* those columns and the rowid, in an arena of their own; NULL if there is no index */
};

struct page_writer {
    struct arena *arena;
    const char *path, *name, *definition;
    struct page_file file;
    struct table_tree table, schema;
    struct index index;
};

static void drop_index(struct page_writer *writer)
{
    if (writer->index.keys)
        arena_destroy(writer->index.keys->arena);
    writer->index.keys = NULL;
}

static void close_file(void *resource)
{
    struct page_writer *writer = resource;
    drop_index(writer);
    if (writer->file.fd >= 0)
        close(writer->file.fd);
}

struct page_writer *page_writer_open(struct arena *arena, const char *path, struct error *error)
{
    static const enum page_column SCHEMA[] = {PAGE_TEXT, PAGE_TEXT, PAGE_TEXT, PAGE_INT, PAGE_TEXT};
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (fd < 0) {
        error_errno(error, errno, "cannot create %s", path);
        return NULL;
    }
    struct page_writer *writer = ARENA_NEW(arena, struct page_writer);
    writer->arena = arena;
    writer->path = path;
    writer->file = page_file_of(arena, fd, 1);
    table_tree_start(&writer->schema, arena, &writer->file, SCHEMA, COUNT_OF(SCHEMA), FILE_HEADER);
    arena_defer(arena, close_file, writer);
    return writer;
}

void page_writer_begin(struct page_writer *writer, const char *name, const char *definition,
                       const enum page_column *columns, size_t column_count)
{
    writer->name = name;
    writer->definition = definition;
    table_tree_start(&writer->table, writer->arena, &writer->file, columns, column_count, 0);
}

void page_writer_index(struct page_writer *writer, const char *name, const char *definition, const size_t *columns,
                       size_t column_count)
{
    if (!column_count || column_count > MOST_INDEXED)
        fatal("%s cannot have %zu columns", name, column_count);
    writer->index = (struct index){name, definition, .column_count = column_count};
    memcpy(writer->index.columns, columns, column_count * sizeof *columns);
    writer->index.keys =
        table_new(arena_temporary(writer->arena), name, column_count == 1 ? "a, rowid" : "a, b, rowid");
}

static void add_keys(struct index *index, const union cell *cells, int64_t rowid)
{
    struct value values[MOST_INDEXED + 1];
    for (size_t i = 0; i < index->column_count; i++) {
        if (cells[index->columns[i]].i == NULL_INT)
            fatal("%s has a null", index->name);
        values[i] = INT(cells[index->columns[i]].i);
    }
    values[index->column_count] = INT(rowid);
    table_append(index->keys, values, index->column_count + 1);
}

void page_writer_add(struct page_writer *writer, const union cell *cells)
{
    table_tree_add(&writer->table, cells);
    if (writer->index.keys)
        add_keys(&writer->index, cells, writer->table.last_rowid);
}

static void add_to_schema(struct page_writer *writer, const char *type, const char *name, uint32_t root,
                          const char *definition)
{
    union cell entry[] = {{.t = text_of(writer->arena, type)},
                          {.t = text_of(writer->arena, name)},
                          {.t = text_of(writer->arena, writer->name)},
                          {.i = root},
                          {.t = text_of(writer->arena, definition)}};
    table_tree_add(&writer->schema, entry);
}

bool page_writer_end(struct page_writer *writer)
{
    const struct index *index = &writer->index;
    bool has_rows = writer->table.last_rowid >= 0;
    if (has_rows) {
        table_tree_end(&writer->table);
        add_to_schema(writer, "table", writer->name, page_file_append(&writer->file, &writer->table.page),
                      writer->definition);
    }
    if (has_rows && index->keys)
        add_to_schema(writer, "index", index->name,
                      index_tree_write(&writer->file, index->keys, index->column_count == 1 ? "a" : "a, b"),
                      index->definition);
    drop_index(writer);
    return has_rows;
}

bool page_writer_has_failed(const struct page_writer *writer)
{
    return writer->file.failure != 0;
}

bool page_writer_finish(struct page_writer *writer, struct error *error)
{
    enum { SCHEMA_FORMAT = 4, UTF_8 = 1, LIBRARY_VERSION = 3008000 };
    const struct {
        uint8_t at, size;
        uint32_t value;
    } fields[] = {
        {16, 2, PAGE_BYTES},
        {18, 2, 0x0101} /* a rollback journal */,
        {21, 3, 0x402020} /* the fixed payload shares */,
        {24, 4, 1} /* changes */,
        {28, 4, writer->file.page_count},
        {40, 4, 1} /* the schema's version */,
        {44, 4, SCHEMA_FORMAT},
        {56, 4, UTF_8},
        {92, 4, 1} /* the change that the size is of */,
        {96, 4, LIBRARY_VERSION},
    };
    struct page *first = &writer->schema.page;
    page_file_flush(&writer->file);
    page_close(first);
    memcpy(first->bytes, "SQLite format 3", sizeof "SQLite format 3");
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        put_big_endian(first->bytes + fields[i].at, fields[i].value, fields[i].size);
    errno = writer->file.failure;
    int fd = writer->file.fd;
    writer->file.fd = -1;
    return fd_finish(fd, !writer->file.failure && fd_write_at(fd, first->bytes, PAGE_BYTES, 0), writer->path, error);
}
