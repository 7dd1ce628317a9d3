#include "output/sqlite_pages.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/sort.h"

/* The schema must fit in the first page. */
enum { PAGE_BYTES = 16384, FILE_HEADER = 100, LEAF_HEADER = 8, INTERIOR_HEADER = 12 };
enum { LEAF = 13, INTERIOR = 5, INDEX_LEAF = 10, INDEX_INTERIOR = 2 };
enum { MOST_LOCAL = PAGE_BYTES - 35, LEAST_LOCAL = (PAGE_BYTES - 12) * 32 / 255 - 23, OVERFLOW_BYTES = PAGE_BYTES - 4 };
enum { LOCK_PAGE = (1 << 30) / PAGE_BYTES + 1, BUFFERED_PAGES = 64, LONGEST_VARINT = 9 };
enum { MOST_CHILDREN = (PAGE_BYTES - INTERIOR_HEADER) / (2 + 4 + LONGEST_VARINT) };
enum { SLACK = 16 }; /* numbers are stored eight bytes at a time, whatever their size */

struct page {
    uint8_t bytes[PAGE_BYTES];
    size_t header_at, pointers_end, cells_start, cell_count;
};

struct child {
    uint32_t page;
    int64_t last_rowid;
};

struct tree {
    struct page leaf;
    const enum page_column *columns;
    size_t column_count, key; /* the second is the rowid's column, or the count */
    bool has_text;
    int64_t last_rowid;
    struct child *children;
    size_t child_count;
};

/* Of the table at hand. */
struct index {
    const char *name, *definition;
    size_t columns[MOST_INDEXED], column_count;
    struct table *keys; /* those columns and the rowid, in an arena of their own; NULL if there is no index */
};

struct page_writer {
    struct arena *arena;
    const char *path, *name, *definition;
    int fd, failure;
    uint32_t page_count; /* with those still in the buffer */
    size_t buffered_count;
    uint8_t *buffer;
    struct buffer record;
    struct tree table, schema;
    struct index index;
};

static void put_big_endian(uint8_t *at, uint64_t value, size_t size)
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

static void flush_pages(struct page_writer *writer)
{
    uint64_t size = writer->buffered_count * PAGE_BYTES, offset = (uint64_t)writer->page_count * PAGE_BYTES - size;
    if (!writer->failure && !fd_write_at(writer->fd, writer->buffer, size, offset))
        writer->failure = errno;
    sync_file_range(writer->fd, (off_t)offset, (off_t)size, SYNC_FILE_RANGE_WRITE);
    writer->buffered_count = 0;
}

/* The page with the bytes that SQLite locks is never used. */
static uint32_t next_page_number(const struct page_writer *writer)
{
    return writer->page_count + 1 + (writer->page_count + 1 == LOCK_PAGE);
}

static uint8_t *add_page(struct page_writer *writer)
{
    if (writer->buffered_count == BUFFERED_PAGES || writer->page_count + 1 == LOCK_PAGE)
        flush_pages(writer);
    writer->page_count = next_page_number(writer);
    return writer->buffer + writer->buffered_count++ * PAGE_BYTES;
}

static void page_start(struct page *page, uint8_t type, size_t header_at)
{
    memset(page->bytes, 0, header_at + INTERIOR_HEADER);
    page->bytes[header_at] = type;
    page->header_at = header_at;
    page->pointers_end = header_at + (type == LEAF || type == INDEX_LEAF ? LEAF_HEADER : INTERIOR_HEADER);
    page->cells_start = PAGE_BYTES;
    page->cell_count = 0;
}

static inline uint8_t *page_add_cell(struct page *page, size_t size)
{
    page->cells_start -= size;
    put_big_endian(page->bytes + page->pointers_end, page->cells_start, 2);
    page->pointers_end += 2;
    page->cell_count++;
    return page->bytes + page->cells_start;
}

static void page_close(struct page *page)
{
    put_big_endian(page->bytes + page->header_at + 3, page->cell_count, 2);
    put_big_endian(page->bytes + page->header_at + 5, page->cells_start, 2);
    memset(page->bytes + page->pointers_end, 0, page->cells_start - page->pointers_end);
}

static struct child write_page(struct page_writer *writer, struct page *page, int64_t last_rowid)
{
    page_close(page);
    memcpy(add_page(writer), page->bytes, PAGE_BYTES);
    return (struct child){writer->page_count, last_rowid};
}

static void end_leaf(struct page_writer *writer, struct tree *tree)
{
    if (tree == &writer->schema)
        fatal("the schema of %s does not fit in a page", writer->path);
    ARENA_PUSH(writer->arena, tree->children, tree->child_count, write_page(writer, &tree->leaf, tree->last_rowid));
    page_start(&tree->leaf, LEAF, 0);
}

/* Returns the first page. */
static uint32_t write_overflow(struct page_writer *writer, const uint8_t *bytes, size_t size)
{
    uint32_t first = next_page_number(writer);
    for (size_t at = 0; at < size; at += OVERFLOW_BYTES) {
        uint8_t *page = memset(add_page(writer), 0, PAGE_BYTES);
        put_big_endian(page, size - at > OVERFLOW_BYTES ? next_page_number(writer) : 0, 4);
        memcpy(page + 4, bytes + at, MIN_OF(size - at, OVERFLOW_BYTES));
    }
    return first;
}

static inline void add_record(struct page_writer *writer, struct tree *tree, int64_t rowid, const uint8_t *types,
                              size_t types_size, uint8_t *values, size_t values_size)
{
    /* The values have room before them for the header. */
    size_t header_size = 1 + types_size, size = header_size + values_size, local = size;
    uint8_t *record = values - header_size;
    *record = (uint8_t)header_size;
    memcpy(record + 1, types, types_size);
    if (size > MOST_LOCAL) {
        local = LEAST_LOCAL + (size - LEAST_LOCAL) % OVERFLOW_BYTES;
        local = local > MOST_LOCAL ? LEAST_LOCAL : local;
    }
    size_t cell_size = varint_size(size) + varint_size((uint64_t)rowid) + local + (local < size ? 4 : 0);
    if (tree->leaf.pointers_end + 2 + cell_size > tree->leaf.cells_start)
        end_leaf(writer, tree);
    uint8_t *cell = put_varint(put_varint(page_add_cell(&tree->leaf, cell_size), size), (uint64_t)rowid);
    memcpy(cell, record, local);
    if (local < size)
        put_big_endian(cell + local, write_overflow(writer, record + local, size - local), 4);
    tree->last_rowid = rowid;
}

/* A number as a record holds it: its serial type, and its value in the last `size` bytes of `bits`. */
struct number {
    uint64_t bits;
    uint8_t type, size;
};

static inline struct number integer_of(int64_t value)
{
    static const uint8_t TYPES[] = {0, 1, 2, 3, 4, 5, 5, 6, 6}, SIZES[] = {0, 1, 2, 3, 4, 6, 6, 8, 8};
    if ((uint64_t)value <= 1 || value == NULL_INT)
        return (struct number){0, value == NULL_INT ? 0 : (uint8_t)(8 + value)};
    size_t width = (size_t)(71 - __builtin_clrsbll(value)) / 8;
    return (struct number){(uint64_t)value, TYPES[width], SIZES[width]};
}

/* The rowid is null in the record. */
static inline struct number number_of(enum page_column column, union cell cell)
{
    enum { FLOAT = 7 };
    if (column == PAGE_INT)
        return integer_of(cell.i);
    if (column != PAGE_NUMERIC || isnan(cell.r))
        return (struct number){0};
    bool is_whole = fabs(cell.r) < 0x1p63 && cell.r == (double)(int64_t)cell.r;
    return is_whole ? integer_of((int64_t)cell.r) : (struct number){(uint64_t)cell.i, FLOAT, sizeof cell.r};
}

/* Writes a record of `size` bytes from its end, and spoils up to eight bytes before it. */
static inline void put_numbers(uint8_t *record, size_t size, const struct number *numbers, size_t count)
{
    uint8_t *end = record + size;
    for (size_t i = count; i--; end -= numbers[i].size) {
        uint64_t bytes = __builtin_bswap64(numbers[i].bits);
        memcpy(end - sizeof bytes, &bytes, sizeof bytes);
    }
    *record = (uint8_t)(1 + count);
    for (size_t i = 0; i < count; i++)
        record[1 + i] = numbers[i].type;
}

static inline int64_t rowid_of(const struct page_writer *writer, const struct tree *tree, const union cell *cells)
{
    int64_t rowid = tree->key < tree->column_count ? cells[tree->key].i : MAX_OF(tree->last_rowid, 0) + 1;
    if (rowid <= tree->last_rowid || rowid >> 56)
        fatal("the rowids of %s do not ascend", writer->name);
    return rowid;
}

/* Nearly all rows have no text, and are put straight into their page. */
static void add_numbers(struct page_writer *writer, struct tree *tree, const union cell *cells)
{
    struct number numbers[MOST_PAGE_COLUMNS];
    size_t count = tree->column_count, size = 1 + count;
    for (size_t i = 0; i < count; i++)
        size += (numbers[i] = number_of(tree->columns[i], cells[i])).size;
    int64_t rowid = rowid_of(writer, tree, cells);
    size_t lead = varint_size(size) + varint_size((uint64_t)rowid);
    if (tree->leaf.pointers_end + SLACK + lead + size > tree->leaf.cells_start)
        end_leaf(writer, tree);
    uint8_t *cell = page_add_cell(&tree->leaf, lead + size);
    put_numbers(cell + lead, size, numbers, count);
    put_varint(put_varint(cell, size), (uint64_t)rowid);
    tree->last_rowid = rowid;
}

static void add_row(struct page_writer *writer, struct tree *tree, const union cell *cells)
{
    /* A text's type takes at most five bytes, so the header's own size takes one. */
    enum { LONGEST_HEADER = 1 + 5 * MOST_PAGE_COLUMNS };
    uint8_t types[LONGEST_HEADER], *type = types;
    struct buffer *record = &writer->record;
    record->size = 0;
    buffer_extend(record, LONGEST_HEADER);
    for (size_t i = 0; i < tree->column_count; i++) {
        if (tree->columns[i] == PAGE_TEXT && cells[i].t) {
            type = put_varint(type, 13 + 2 * (uint64_t)cells[i].t->size);
            buffer_append(record, cells[i].t->chars, cells[i].t->size);
        } else {
            struct number number = number_of(tree->columns[i], cells[i]);
            *type++ = number.type;
            put_big_endian((uint8_t *)buffer_extend(record, number.size), number.bits, number.size);
        }
    }
    add_record(writer, tree, rowid_of(writer, tree, cells), types, (size_t)(type - types),
               (uint8_t *)record->bytes + LONGEST_HEADER, record->size - LONGEST_HEADER);
}

/* The children are shared out evenly, so that no page has only one. */
static uint32_t write_interior(struct page_writer *writer, struct tree *tree)
{
    struct child *children = tree->children;
    for (size_t count = tree->child_count, parent_count; count > 1; count = parent_count) {
        parent_count = (count + MOST_CHILDREN - 1) / MOST_CHILDREN;
        for (size_t parent = 0; parent < parent_count; parent++) {
            size_t last = (parent + 1) * count / parent_count - 1;
            page_start(&tree->leaf, INTERIOR, 0);
            for (size_t i = parent * count / parent_count; i < last; i++) {
                uint8_t *cell = page_add_cell(&tree->leaf, 4 + varint_size((uint64_t)children[i].last_rowid));
                put_big_endian(cell, children[i].page, 4);
                put_varint(cell + 4, (uint64_t)children[i].last_rowid);
            }
            put_big_endian(tree->leaf.bytes + LEAF_HEADER, children[last].page, 4);
            children[parent] = write_page(writer, &tree->leaf, children[last].last_rowid);
        }
    }
    return children->page;
}

static size_t entry_of(const struct table *keys, size_t row, struct number *numbers)
{
    size_t size = 1 + keys->column_count;
    for (size_t i = 0; i < keys->column_count; i++)
        size += (numbers[i] = integer_of(keys->columns[i].ints[row])).size;
    return size;
}

/* An index has its entries in interior pages too: the one between two pages goes up a level. They are shared out
 * evenly, so that no page is empty. */
static uint32_t write_index(struct page_writer *writer, const struct table *keys, const char *order)
{
    struct page *page = &writer->table.leaf;
    struct number numbers[MOST_INDEXED + 1];
    size_t longest = 0;
    for (size_t row = 0; row < keys->row_count; row++) {
        size_t size = entry_of(keys, row, numbers);
        longest = MAX_OF(longest, size);
    }
    uint32_t *rows = table_order(keys->arena, keys, order), *children = NULL;
    for (size_t count = keys->row_count;;) {
        size_t lead = children ? 4 + 1 : 1, most = (PAGE_BYTES - INTERIOR_HEADER - SLACK) / (2 + lead + longest);
        size_t page_count = count / (most + 1) + 1;
        uint32_t *pages = ARENA_ARRAY(keys->arena, uint32_t, page_count);
        for (size_t number = 0; number < page_count; number++) {
            size_t last = (number + 1) * (count + 1) / page_count - 1;
            page_start(page, children ? INDEX_INTERIOR : INDEX_LEAF, 0);
            for (size_t i = number * (count + 1) / page_count; i < last; i++) {
                size_t size = entry_of(keys, rows[i], numbers);
                uint8_t *cell = page_add_cell(page, lead + size);
                put_numbers(cell + lead, size, numbers, keys->column_count);
                cell[lead - 1] = (uint8_t)size;
                if (children)
                    put_big_endian(cell, children[i], 4);
            }
            if (children)
                put_big_endian(page->bytes + LEAF_HEADER, children[last], 4);
            pages[number] = write_page(writer, page, 0).page;
            if (last < count)
                rows[number] = rows[last];
        }
        if (page_count == 1)
            return *pages;
        children = pages;
        count = page_count - 1;
    }
}

static void tree_start(struct tree *tree, const enum page_column *columns, size_t column_count, size_t header_at)
{
    page_start(&tree->leaf, LEAF, header_at);
    tree->columns = columns;
    tree->column_count = tree->key = column_count;
    tree->has_text = false;
    for (size_t i = 0; i < column_count; i++) {
        tree->has_text |= columns[i] == PAGE_TEXT;
        tree->key = columns[i] == PAGE_ROWID ? i : tree->key;
    }
    tree->last_rowid = -1;
    tree->children = NULL;
    tree->child_count = 0;
}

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
    if (writer->fd >= 0)
        close(writer->fd);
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
    writer->arena = writer->record.arena = arena;
    writer->path = path;
    writer->fd = fd;
    writer->page_count = 1;
    writer->buffer = arena_alloc(arena, BUFFERED_PAGES, PAGE_BYTES);
    tree_start(&writer->schema, SCHEMA, COUNT_OF(SCHEMA), FILE_HEADER);
    arena_defer(arena, close_file, writer);
    return writer;
}

void page_writer_begin(struct page_writer *writer, const char *name, const char *definition,
                       const enum page_column *columns, size_t column_count)
{
    if (!column_count || column_count > MOST_PAGE_COLUMNS)
        fatal("%s cannot have %zu columns", name, column_count);
    writer->name = name;
    writer->definition = definition;
    tree_start(&writer->table, columns, column_count, 0);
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
    if (writer->table.has_text)
        add_row(writer, &writer->table, cells);
    else
        add_numbers(writer, &writer->table, cells);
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
    add_row(writer, &writer->schema, entry);
}

bool page_writer_end(struct page_writer *writer)
{
    const struct index *index = &writer->index;
    bool has_rows = writer->table.last_rowid >= 0;
    if (has_rows) {
        end_leaf(writer, &writer->table);
        add_to_schema(writer, "table", writer->name, write_interior(writer, &writer->table), writer->definition);
    }
    if (has_rows && index->keys)
        add_to_schema(writer, "index", index->name,
                      write_index(writer, index->keys, index->column_count == 1 ? "a" : "a, b"), index->definition);
    drop_index(writer);
    return has_rows;
}

bool page_writer_has_failed(const struct page_writer *writer)
{
    return writer->failure != 0;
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
        {28, 4, writer->page_count},
        {40, 4, 1} /* the schema's version */,
        {44, 4, SCHEMA_FORMAT},
        {56, 4, UTF_8},
        {92, 4, 1} /* the change that the size is of */,
        {96, 4, LIBRARY_VERSION},
    };
    struct page *first = &writer->schema.leaf;
    flush_pages(writer);
    page_close(first);
    memcpy(first->bytes, "SQLite format 3", sizeof "SQLite format 3");
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        put_big_endian(first->bytes + fields[i].at, fields[i].value, fields[i].size);
    errno = writer->failure;
    int fd = writer->fd;
    writer->fd = -1;
    return fd_finish(fd, !writer->failure && fd_write_at(fd, first->bytes, PAGE_BYTES, 0), writer->path, error);
}
