#include "profile/db/lookup.h"

#include "base/bisect.h"
#include "profile/db/record.h"
#include "profile/db/soundness.h"

enum { LEAVES_A_READ = 16, LEAVES_A_SLOW_READ = 128 };

struct leaf {
    struct btree_page page;
    int64_t first_rowid;
    const struct text **texts; /* for each cell, once decoded; NULL until the page is checked */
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

static bool keep_leaf(void *context, const struct btree_page *page, struct error *error)
{
    (void)error;
    struct leaf **next = context;
    (*next)++->page = *page;
    return true;
}

/* With the leaves that follow it in the file, since neighbouring ids tend to be wanted together. */
static bool read_leaf(struct lookup *lookup, size_t index, struct error *error)
{
    const uint32_t *numbers = lookup->list.numbers + index;
    size_t count = 1, most = lookup->pages->is_slow ? LEAVES_A_SLOW_READ : LEAVES_A_READ;
    while (count < most && index + count < lookup->list.count && !lookup->leaves[index + count].page.bytes &&
           numbers[count] == numbers[0] + count)
        count++;
    struct leaves run = {numbers, NULL, count, lookup->list.only};
    uint8_t *bytes = run.only ? NULL : pages_buffer(lookup->arena, lookup->pages, count);
    struct leaf *next = &lookup->leaves[index];
    return btree_visit_run(lookup->pages, run, bytes, keep_leaf, &next, error);
}

/* Only the leaves that are looked into are checked, and not their neighbours. */
static bool prepare_leaf(struct lookup *lookup, size_t index, struct error *error)
{
    struct leaf *leaf = &lookup->leaves[index];
    if ((!leaf->page.bytes && !read_leaf(lookup, index, error)) ||
        !leaf_check(lookup->pages, &leaf->page, false, &lookup->list, index, error))
        return false;
    leaf->first_rowid = leaf->page.cell_count ? leaf_rowid(&leaf->page, 0) : 0;
    leaf->texts = ARENA_ZEROS(lookup->arena, const struct text *, leaf->page.cell_count);
    return true;
}

static size_t leaf_of(struct lookup *lookup, int64_t rowid)
{
    const int64_t *lasts = lookup->list.last_rowids;
    if (rowid <= lasts[lookup->latest] && (!lookup->latest || rowid > lasts[lookup->latest - 1]))
        return lookup->latest;
    return lookup->latest = rowid == INT64_MIN ? 0 : ints_count_at_most(lasts, lookup->list.count - 1, rowid - 1);
}

/* Ids mostly count up by one, so the first guess is nearly always right. Past the last cell if there is none. */
static size_t find_cell(const struct leaf *leaf, int64_t rowid)
{
    size_t low = 0, high = leaf->page.cell_count, guess = (uint64_t)rowid - (uint64_t)leaf->first_rowid;
    for (size_t cell = guess < high ? guess : high / 2; low < high; cell = low + (high - low) / 2) {
        int64_t found = leaf_rowid(&leaf->page, cell);
        if (found == rowid)
            return cell;
        if (found < rowid)
            low = cell + 1;
        else
            high = cell;
    }
    return leaf->page.cell_count;
}

/* The usual row, of a leaf that has been checked: a null for the id, and a text of up to 57 bytes. NULL for another. */
static const struct text *short_text(const struct lookup *lookup, const struct btree_page *page, size_t cell)
{
    const uint8_t *start = page->bytes + read_be16(page->pointers + 2 * cell);
    uint64_t rowid;
    const uint8_t *record = start + 1 + varint_read(start + 1, &rowid);
    size_t size = (size_t)*start - 3;
    if (lookup->column != 1 || size > 57 || record[0] != 3 || record[1] != SERIAL_NULL ||
        record[2] != SERIAL_BYTES + 2 * size + 1)
        return NULL;
    return text_new(lookup->arena, (const char *)record + 3, size);
}

bool lookup_text(struct lookup *lookup, int64_t rowid, const struct text **text, struct error *error)
{
    size_t index = leaf_of(lookup, rowid);
    const struct leaf *leaf = &lookup->leaves[index];
    if (!leaf->texts && !prepare_leaf(lookup, index, error))
        return false;
    size_t cell = find_cell(leaf, rowid);
    if (cell < leaf->page.cell_count && !leaf->texts[cell] &&
        !(leaf->texts[cell] = short_text(lookup, &leaf->page, cell))) {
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
