#include "output/pages/table_tree.h"

#include "base/cpu.h"

enum { MOST_LOCAL = PAGE_BYTES - 35, LEAST_LOCAL = (PAGE_BYTES - 12) * 32 / 255 - 23, OVERFLOW_BYTES = PAGE_BYTES - 4 };
enum { LONGEST_VARINT = 9, MOST_CHILDREN = (PAGE_BYTES - INTERIOR_HEADER) / (2 + 4 + LONGEST_VARINT) };

_Static_assert(1 + 5 * MOST_PAGE_COLUMNS < 128, "a text's type takes up to five bytes, and the header's size has one");

void table_tree_start(struct table_tree *tree, struct arena *arena, struct page_file *file,
                      const enum page_column *columns, size_t column_count, size_t header_at)
{
    if (!column_count || column_count > MOST_PAGE_COLUMNS)
        fatal("a table's pages cannot have %zu columns", column_count);
    *tree = (struct table_tree){.file = file,
                                .columns = columns,
                                .column_count = column_count,
                                .key = column_count,
                                .last_rowid = -1,
                                .long_record = {.arena = arena}};
    page_start(&tree->page, LEAF, header_at);
    for (size_t i = 0; i < column_count; i++) {
        tree->has_text |= columns[i] == PAGE_TEXT;
        tree->key = columns[i] == PAGE_ROWID ? i : tree->key;
    }
}

static void end_leaf(struct table_tree *tree)
{
    if (tree->page.header_at)
        fatal("the schema does not fit in a page");
    ARENA_PUSH(tree->long_record.arena, tree->children, tree->child_count,
               ((struct child){page_file_append(tree->file, &tree->page), tree->last_rowid}));
    page_start(&tree->page, LEAF, 0);
}

/* The rowid is null in the record. */
static ALWAYS_INLINE struct stored stored_of(enum page_column column, union cell cell, bool has_text)
{
    if (column == PAGE_INT)
        return stored_integer(cell.i);
    if (has_text && column == PAGE_TEXT && cell.t)
        return (struct stored){{.chars = cell.t->chars}, TYPE_TEXT + 2 * (uint64_t)cell.t->size, cell.t->size};
    if (column != PAGE_NUMERIC || isnan(cell.r))
        return (struct stored){0};
    bool is_whole = fabs(cell.r) < 0x1p63 && cell.r == (double)(int64_t)cell.r;
    return is_whole ? stored_integer((int64_t)cell.r) : (struct stored){{(uint64_t)cell.i}, TYPE_FLOAT, sizeof cell.r};
}

/* Returns the first page. */
static uint32_t write_overflow(struct page_file *file, const uint8_t *bytes, size_t size)
{
    uint32_t first = page_file_next_number(file);
    for (size_t at = 0; at < size; at += OVERFLOW_BYTES) {
        uint8_t *page = memset(page_file_add(file), 0, PAGE_BYTES);
        put_big_endian(page, size - at > OVERFLOW_BYTES ? page_file_next_number(file) : 0, 4);
        memcpy(page + 4, bytes + at, MIN_OF(size - at, OVERFLOW_BYTES));
    }
    return first;
}

/* It may continue on overflow pages, so it is put together elsewhere first. */
static void add_long_record(struct table_tree *tree, int64_t rowid, const struct stored *values, size_t size)
{
    tree->long_record.size = 0;
    uint8_t *record = (uint8_t *)buffer_extend(&tree->long_record, SLACK + size) + SLACK;
    put_record(record, size, values, tree->column_count, true);
    size_t local = size;
    if (size > MOST_LOCAL) {
        local = LEAST_LOCAL + (size - LEAST_LOCAL) % OVERFLOW_BYTES;
        local = local > MOST_LOCAL ? LEAST_LOCAL : local;
    }
    size_t cell_size = varint_size(size) + varint_size((uint64_t)rowid) + local + (local < size ? 4 : 0);
    if (tree->page.pointers_end + 2 + cell_size > tree->page.cells_start)
        end_leaf(tree);
    uint8_t *cell = put_varint(put_varint(page_add_cell(&tree->page, cell_size), size), (uint64_t)rowid);
    memcpy(cell, record, local);
    if (local < size)
        put_big_endian(cell + local, write_overflow(tree->file, record + local, size - local), 4);
}

static ALWAYS_INLINE void add_row(struct table_tree *tree, const union cell *cells, bool has_text)
{
    struct stored values[MOST_PAGE_COLUMNS];
    size_t count = tree->column_count, size = 1 + count;
    for (size_t i = 0; i < count; i++) {
        size += (values[i] = stored_of(tree->columns[i], cells[i], has_text)).size;
        if (has_text && values[i].type >= 0x80)
            size += varint_size(values[i].type) - 1;
    }
    int64_t rowid = tree->key < count ? cells[tree->key].i : MAX_OF(tree->last_rowid, 0) + 1;
    if (rowid <= tree->last_rowid || rowid >> 56)
        fatal("a table's rowids do not ascend");
    if (has_text && size > PAGE_BYTES / 2) {
        add_long_record(tree, rowid, values, size);
    } else {
        size_t lead = varint_size(size) + varint_size((uint64_t)rowid);
        if (tree->page.pointers_end + SLACK + lead + size > tree->page.cells_start)
            end_leaf(tree);
        uint8_t *cell = page_add_cell(&tree->page, lead + size);
        put_record(cell + lead, size, values, count, has_text);
        put_varint(put_varint(cell, size), (uint64_t)rowid);
    }
    tree->last_rowid = rowid;
}

void table_tree_add(struct table_tree *tree, const union cell *cells)
{
    if (tree->has_text)
        add_row(tree, cells, true);
    else
        add_row(tree, cells, false);
}

/* The children are shared out evenly, so that no page has only one. */
void table_tree_end(struct table_tree *tree)
{
    if (tree->child_count)
        end_leaf(tree);
    struct child *children = tree->children;
    for (size_t count = tree->child_count, parent_count; count > 1; count = parent_count) {
        parent_count = (count + MOST_CHILDREN - 1) / MOST_CHILDREN;
        for (size_t parent = 0; parent < parent_count; parent++) {
            size_t last = (parent + 1) * count / parent_count - 1;
            page_start(&tree->page, INTERIOR, 0);
            for (size_t i = parent * count / parent_count; i < last; i++) {
                uint8_t *cell = page_add_cell(&tree->page, 4 + varint_size((uint64_t)children[i].last_rowid));
                put_big_endian(cell, children[i].page, 4);
                put_varint(cell + 4, (uint64_t)children[i].last_rowid);
            }
            put_big_endian(tree->page.bytes + LEAF_HEADER, children[last].page, 4);
            if (parent_count > 1)
                children[parent] = (struct child){page_file_append(tree->file, &tree->page), children[last].last_rowid};
        }
    }
    page_close(&tree->page);
}
