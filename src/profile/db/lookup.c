#include "profile/db/lookup.h"

#include "base/bisect.h"
#include "profile/db/record.h"

enum { LEAVES_A_READ = 16, LEAVES_A_SLOW_READ = 128 };

struct leaf {
    struct btree_page page;
    int64_t first_rowid;
    const struct text **texts; /* for each cell, once decoded; NULL until the page is read */
};

struct lookup {
    struct arena *arena;
    struct pages *pages;
    size_t column;
    struct leaves list;
    struct leaf *leaves;
    size_t latest; /* the leaf of the last lookup */
    struct record_field *fields;
    struct buffer spare;
};

struct lookup *lookup_open(struct arena *arena, struct pages *pages, uint32_t root, size_t column, struct error *error)
{
    struct lookup *lookup = ARENA_NEW(arena, struct lookup);
    *lookup = (struct lookup){arena, pages, column, .spare = {.arena = arena}};
    if (!btree_list_leaves(arena, pages, root, &lookup->list, error))
        return NULL;
    lookup->leaves = ARENA_ZEROS(arena, struct leaf, lookup->list.count);
    lookup->fields = ARENA_ARRAY(arena, struct record_field, column + 1);
    return lookup;
}

static bool rowid_at(const struct btree_page *page, size_t cell, int64_t *rowid, struct error *error)
{
    uint32_t offset = read_be16(page->pointers + 2 * cell);
    uint64_t value = 0;
    if (offset - page->cells_start <= page->cells_span)
        varint_read(page->bytes + offset + varint_read(page->bytes + offset, &value), &value);
    *rowid = (int64_t)value;
    return offset - page->cells_start <= page->cells_span ||
           page_damaged(error, page->number, "a cell lies outside it");
}

struct filling {
    struct lookup *lookup;
    size_t index;
};

static bool keep_leaf(void *context, const struct btree_page *page, struct error *error)
{
    struct filling *filling = context;
    const struct lookup *lookup = filling->lookup;
    size_t index = filling->index++;
    struct leaf leaf = {*page, 0, ARENA_ZEROS(lookup->arena, const struct text *, page->cell_count)};
    int64_t last = 0;
    if (page->cell_count &&
        (!rowid_at(page, 0, &leaf.first_rowid, error) || !rowid_at(page, page->cell_count - 1, &last, error)))
        return false;
    if (last > lookup->list.last_rowids[index] || (index && leaf.first_rowid <= lookup->list.last_rowids[index - 1]))
        return page_damaged(error, page->number, "its rows are out of order");
    lookup->leaves[index] = leaf;
    return true;
}

/* With the leaves that follow it in the file, since neighbouring ids tend to be wanted together. */
static bool read_leaf(struct lookup *lookup, size_t index, struct error *error)
{
    const uint32_t *numbers = lookup->list.numbers + index;
    size_t count = 1, most = lookup->pages->is_slow ? LEAVES_A_SLOW_READ : LEAVES_A_READ;
    while (count < most && index + count < lookup->list.count && !lookup->leaves[index + count].texts &&
           numbers[count] == numbers[0] + count)
        count++;
    struct leaves run = {numbers, NULL, count, lookup->list.only};
    uint8_t *bytes = run.only ? NULL : pages_buffer(lookup->arena, lookup->pages, count);
    return btree_visit_run(lookup->pages, run, bytes, keep_leaf, &(struct filling){lookup, index}, error);
}

static size_t leaf_of(struct lookup *lookup, int64_t rowid)
{
    const int64_t *lasts = lookup->list.last_rowids;
    if (rowid <= lasts[lookup->latest] && (!lookup->latest || rowid > lasts[lookup->latest - 1]))
        return lookup->latest;
    return lookup->latest = rowid == INT64_MIN ? 0 : ints_count_at_most(lasts, lookup->list.count - 1, rowid - 1);
}

/* Ids mostly count up by one, so the first guess is nearly always right. Sets `*cell` past the last if there is none.
 */
static bool find_cell(const struct leaf *leaf, int64_t rowid, size_t *cell, struct error *error)
{
    size_t low = 0, high = leaf->page.cell_count, guess = (uint64_t)rowid - (uint64_t)leaf->first_rowid;
    for (*cell = guess < high ? guess : high / 2; low < high; *cell = low + (high - low) / 2) {
        int64_t found;
        if (!rowid_at(&leaf->page, *cell, &found, error))
            return false;
        if (found == rowid)
            return true;
        if (found < rowid)
            low = *cell + 1;
        else
            high = *cell;
    }
    *cell = leaf->page.cell_count;
    return true;
}

bool lookup_text(struct lookup *lookup, int64_t rowid, const struct text **text, struct error *error)
{
    size_t index = leaf_of(lookup, rowid), cell;
    const struct leaf *leaf = &lookup->leaves[index];
    if ((!leaf->texts && !read_leaf(lookup, index, error)) || !find_cell(leaf, rowid, &cell, error))
        return false;
    if (cell < leaf->page.cell_count && !leaf->texts[cell]) {
        struct record record;
        if (!record_of_cell(lookup->pages, &leaf->page, cell, &lookup->spare, &record, error))
            return false;
        if (!record_locate(&record, lookup->fields, lookup->column + 1))
            return page_damaged(error, leaf->page.number, "a row's header does not match its size");
        leaf->texts[cell] =
            record_value(lookup->arena, NULL, record.bytes, &lookup->fields[lookup->column], COLUMN_TEXT).t;
    }
    *text = cell < leaf->page.cell_count ? leaf->texts[cell] : NULL;
    return true;
}
