#include "output/pages/index_tree.h"

#include "base/sort.h"

static size_t entry_of(const struct table *keys, size_t row, struct stored *numbers)
{
    size_t size = 1 + keys->column_count;
    for (size_t i = 0; i < keys->column_count; i++)
        size += (numbers[i] = stored_integer(keys->columns[i].ints[row])).size;
    return size;
}

/* An index has its entries in interior pages too: the one between two pages goes up a level. They are shared out
 * evenly, so that no page is empty. */
uint32_t index_tree_write(struct page_file *file, const struct table *keys, const char *order)
{
    struct page *page = ARENA_ARRAY(keys->arena, struct page, 1);
    struct stored numbers[MOST_INDEXED + 1];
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
                put_record(cell + lead, size, numbers, keys->column_count, false);
                cell[lead - 1] = (uint8_t)size;
                if (children)
                    put_big_endian(cell, children[i], 4);
            }
            if (children)
                put_big_endian(page->bytes + LEAF_HEADER, children[last], 4);
            pages[number] = page_file_append(file, page);
            if (last < count)
                rows[number] = rows[last];
        }
        if (page_count == 1)
            return *pages;
        children = pages;
        count = page_count - 1;
    }
}
