#include "profile/db/btree.h"

#include "base/interrupt.h"
#include "profile/db/soundness.h"

enum { DEEPEST = 20 }; /* as in libsqlite3 */

struct read_size {
    size_t run_bytes;
    uint32_t widest_gap; /* pages of others that are cheaper to read than to skip */
};

/* From the page cache, a read is large enough to hide the call, and small enough to be decoded from the L2 cache. */
static const struct read_size FROM_CACHE = {128 << 10, 2}, FROM_AFAR = {4 << 20, 32};

struct walk {
    struct arena *arena;
    struct pages *pages;
    uint8_t *levels[DEEPEST];
    size_t leaf_depth; /* 0 until the first leaf is met; all lie equally deep */
    uint32_t *leaves;
    int64_t *last_rowids;
    size_t count;
};

static const uint8_t *header_of(const uint8_t *bytes, uint32_t number)
{
    return bytes + (number == 1 ? 100 : 0);
}

static bool open_page(const struct pages *pages, const uint8_t *bytes, uint32_t number, int kind,
                      struct btree_page *page, struct error *error)
{
    const uint8_t *header = header_of(bytes, number);
    *page = (struct btree_page){number, bytes, header + (kind == PAGE_LEAF ? 8 : 12), read_be16(header + 3), 0, 0};
    if (header[0] != kind)
        return page_damaged(error, number, "it is not the kind of page that its table needs there");
    page->cells_start = (uint32_t)(page->pointers - bytes) + 2 * page->cell_count;
    if (page->cell_count > (pages->size - 8) / 6 || page->cells_start > pages->usable_size - 4)
        return page_damaged(error, number, "it claims more cells than it has room for");
    page->cells_span = pages->usable_size - 4 - page->cells_start;
    return true;
}

static bool add_leaf(struct walk *walk, uint32_t number, int64_t last_rowid, struct error *error)
{
    if (walk->count >= walk->pages->count)
        return page_damaged(error, number, "its table has more pages than the file");
    walk->last_rowids = arena_make_room(walk->arena, walk->last_rowids, walk->count, sizeof last_rowid);
    walk->last_rowids[walk->count] = last_rowid;
    ARENA_PUSH(walk->arena, walk->leaves, walk->count, number);
    return true;
}

static bool descend(struct walk *walk, uint32_t number, int64_t last_rowid, size_t depth, struct error *error)
{
    if (depth && depth == walk->leaf_depth)
        return add_leaf(walk, number, last_rowid, error);
    if (depth == DEEPEST)
        return page_damaged(error, number, "its table's pages form a loop");
    if (!walk->levels[depth])
        walk->levels[depth] = pages_buffer(walk->arena, walk->pages, 1);
    uint8_t *bytes = walk->levels[depth];
    if (!pages_read(walk->pages, number, 1, bytes, error))
        return false;
    if (!walk->count && header_of(bytes, number)[0] == PAGE_LEAF) {
        walk->leaf_depth = depth;
        return add_leaf(walk, number, last_rowid, error);
    }
    struct btree_page page;
    if (!open_page(walk->pages, bytes, number, PAGE_INTERIOR, &page, error) ||
        !interior_check(walk->pages, &page, error))
        return false;
    if (!page.cell_count && number != 1) /* page 1 may have no room for the cells of its only child */
        return page_damaged(error, number, "it is empty");
    for (size_t cell = 0; cell <= page.cell_count; cell++) {
        uint32_t offset = cell < page.cell_count ? read_be16(page.pointers + 2 * cell) : page.cells_start;
        uint32_t child = read_be32(cell < page.cell_count ? bytes + offset : page.pointers - 4);
        if (child < 2 || child > walk->pages->count)
            return page_damaged(error, number, "it refers to a page that the file does not have");
        uint64_t key = (uint64_t)last_rowid;
        if (cell < page.cell_count)
            varint_read(bytes + offset + 4, &key);
        if (!descend(walk, child, (int64_t)key, depth + 1, error))
            return false;
    }
    return true;
}

bool btree_list_leaves(struct arena *arena, struct pages *pages, uint32_t root, struct leaves *leaves,
                       struct error *error)
{
    struct walk walk = {.arena = arena, .pages = pages};
    bool ok = descend(&walk, root, INT64_MAX, 0, error);
    *leaves = (struct leaves){walk.leaves, walk.last_rowids, walk.count, walk.leaf_depth ? NULL : walk.levels[0]};
    return ok;
}

static struct read_size read_size(const struct pages *pages)
{
    return pages->is_slow ? FROM_AFAR : FROM_CACHE;
}

/* How many leaves from the first on one read of at most `most_pages` pages serves. */
static size_t run_length(const struct pages *pages, const uint32_t *numbers, size_t count, size_t most_pages)
{
    size_t length = MIN_OF(count, (size_t)1), longest_step = read_size(pages).widest_gap + 1;
    while (length < count && numbers[length] > numbers[length - 1] &&
           numbers[length] - numbers[length - 1] <= longest_step && numbers[length] - numbers[0] < most_pages)
        length++;
    return length;
}

bool btree_visit_run(struct pages *pages, struct leaves run, uint8_t *buffer, leaf_visitor *visit, void *context,
                     struct error *error)
{
    const uint32_t *numbers = run.numbers;
    if (!run.only &&
        (!interrupt_check(error) || !pages_read(pages, *numbers, numbers[run.count - 1] - *numbers + 1, buffer, error)))
        return false;
    for (size_t i = 0; i < run.count; i++) {
        struct btree_page page;
        const uint8_t *bytes = run.only ? run.only : buffer + (size_t)(numbers[i] - *numbers) * pages->size;
        if (!open_page(pages, bytes, numbers[i], PAGE_LEAF, &page, error))
            return false;
        if (!page.cell_count && !run.only)
            return page_damaged(error, page.number, "it is empty");
        if (!visit(context, &page, error))
            return false;
    }
    return true;
}

bool btree_visit_leaves(struct arena *arena, struct pages *pages, struct leaves leaves, leaf_visitor *visit,
                        void *context, struct error *error)
{
    struct read_size size = read_size(pages);
    size_t most_pages = MIN_OF(size.run_bytes / pages->size, leaves.count + size.widest_gap);
    uint8_t *buffer = leaves.only ? NULL : pages_buffer(arena, pages, most_pages);
    size_t length = run_length(pages, leaves.numbers, leaves.count, most_pages);
    for (size_t at = 0; at < leaves.count;) {
        struct leaves run = {leaves.numbers + at, NULL, length, leaves.only};
        const uint32_t *next = leaves.numbers + (at += length);
        length = run_length(pages, next, leaves.count - at, most_pages);
        if (pages->is_slow && length)
            pages_expect(pages, *next, next[length - 1] - *next + 1);
        if (!btree_visit_run(pages, run, buffer, visit, context, error))
            return false;
    }
    return true;
}
