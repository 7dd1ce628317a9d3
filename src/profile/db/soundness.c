/* check_fully is the reference. A page that was only ever appended to, as nearly all are, passes a quicker test. */
#include "profile/db/soundness.h"

#include <string.h>

#include "base/cpu.h"
#include "profile/db/record.h"

enum { AT_FIRST_FREE = 1, AT_CONTENT_START = 5, AT_FRAGMENTS = 7, SMALLEST_CELL = 4, LARGEST_PAGE = 65536 };

/* Which bytes of the content area are spoken for. */
struct claims {
    uint32_t start, end, claimed_bytes;
    uint64_t bits[LARGEST_PAGE / 64];
};

static bool claim(struct claims *claims, uint32_t at, uint32_t size)
{
    if (at < claims->start || at + size > claims->end)
        return false;
    claims->claimed_bytes += size;
    for (uint32_t step; size; at += step, size -= step) {
        step = MIN_OF(size, 64 - at % 64);
        uint64_t mask = UINT64_MAX >> (64 - step) << at % 64;
        if (claims->bits[at / 64] & mask)
            return false;
        claims->bits[at / 64] |= mask;
    }
    return true;
}

static const uint8_t *header_of(const struct btree_page *page, bool is_leaf)
{
    return page->pointers - (is_leaf ? 8 : 12);
}

static uint32_t cell_offset(const struct btree_page *page, size_t cell)
{
    return read_be16(page->pointers + 2 * cell);
}

/* Returns its size in the page. */
static uint32_t parse_cell(const struct pages *pages, const uint8_t *cell, bool is_leaf, int64_t *key)
{
    uint64_t payload = 0, value;
    size_t size = is_leaf ? varint_read(cell, &payload) : 4;
    size += varint_read(cell + size, &value);
    *key = (int64_t)value;
    size_t local = record_local_size(pages->usable_size, payload);
    return (uint32_t)MAX_OF(size + local + (local < payload ? 4 : 0), (size_t)SMALLEST_CELL);
}

static bool check_fully(const struct pages *pages, const struct btree_page *page, bool is_leaf, struct error *error)
{
    const uint8_t *header = header_of(page, is_leaf);
    struct claims claims;
    claims.start = read_be16(header + AT_CONTENT_START) ? read_be16(header + AT_CONTENT_START) : LARGEST_PAGE;
    claims.end = pages->usable_size;
    claims.claimed_bytes = 0;
    memset(claims.bits, 0, pages->size / 8);
    if (claims.start < page->cells_start || claims.start > claims.end)
        return page_damaged(error, page->number, "its content starts where it cannot");
    int64_t key, previous = 0;
    for (size_t cell = 0; cell < page->cell_count; cell++, previous = key) {
        uint32_t offset = cell_offset(page, cell);
        if (offset - page->cells_start > page->cells_span)
            return page_damaged(error, page->number, "a cell lies outside it");
        if (!claim(&claims, offset, parse_cell(pages, page->bytes + offset, is_leaf, &key)))
            return page_damaged(error, page->number, "a cell overlaps another, or lies outside its content");
        if (cell && key <= previous)
            return page_damaged(error, page->number, "its rows are out of order");
    }
    for (uint32_t at = read_be16(header + AT_FIRST_FREE), next; at; at = next) {
        bool is_inside = at + SMALLEST_CELL <= claims.end;
        uint32_t size = is_inside ? read_be16(page->bytes + at + 2) : 0;
        next = is_inside ? read_be16(page->bytes + at) : 0;
        if (size < SMALLEST_CELL || !claim(&claims, at, size) || (next && next < at + size + SMALLEST_CELL))
            return page_damaged(error, page->number, "its list of free space is broken");
    }
    if (claims.end - claims.start - claims.claimed_bytes != header[AT_FRAGMENTS])
        return page_damaged(error, page->number, "it holds bytes that belong to no row");
    return true;
}

static ALWAYS_INLINE uint64_t first_word(const struct btree_page *page, uint32_t offset)
{
    uint64_t word;
    memcpy(&word, page->bytes + offset, sizeof word);
    return word;
}

/* Follows the cells from `cell` on, while each starts with `size_bytes` of size and then a rowid as long as the
 * first's, and lies snugly before `*end`. Rowids of one length compare as their bytes do. Returns the first cell that
 * does not. */
static ALWAYS_INLINE size_t follow_stretch(const struct btree_page *page, size_t cell, uint32_t size_bytes,
                                           uint32_t prefix_bytes, uint32_t longest, uint32_t *end)
{
    const uint64_t shape_mask = 0x8080808080808080 >> (64 - 8 * prefix_bytes);
    const uint64_t shape = first_word(page, cell_offset(page, cell)) & shape_mask;
    const uint64_t rowid_mask = UINT64_MAX >> 8 * size_bytes & UINT64_MAX << (64 - 8 * prefix_bytes);
    uint32_t start = *end;
    for (uint64_t before = 0; cell < page->cell_count; cell++) {
        uint32_t offset = cell_offset(page, cell);
        if (UNLIKELY(offset >= start))
            break;
        uint64_t word = first_word(page, offset), rowid = __builtin_bswap64(word) & rowid_mask;
        uint32_t size = size_bytes == 1 ? word & 0xff : (word & 0x7f) << 7 | (word >> 8 & 0xff);
        if (UNLIKELY((word & shape_mask) != shape || offset + prefix_bytes + size != start || rowid <= before ||
                     (size_bytes > 1 && size > longest)))
            break;
        before = rowid;
        start = offset;
    }
    *end = start;
    return cell;
}

/* Each cell ends where the one before it starts, with a greater rowid. */
static bool lies_snugly(const struct pages *pages, const struct btree_page *page)
{
    uint32_t end = pages->usable_size, longest = pages->usable_size - 35;
    uint64_t rowid, previous = 0;
    for (size_t cell = 0, next; cell < page->cell_count; cell = next) {
        uint32_t offset = cell_offset(page, cell);
        uint64_t final_bytes = offset < end ? ~first_word(page, offset) & 0x0080808080808080 : 0;
        uint64_t after_size = final_bytes & (final_bytes - 1);
        if (!after_size || !(final_bytes & 0x8080))
            return false;
        uint32_t size_bytes = final_bytes & 0x80 ? 1 : 2, prefix_bytes = (uint32_t)__builtin_ctzll(after_size) / 8 + 1;
        varint_read(page->bytes + offset + size_bytes, &rowid);
        next = size_bytes == 1 ? follow_stretch(page, cell, 1, prefix_bytes, longest, &end)
                               : follow_stretch(page, cell, 2, prefix_bytes, longest, &end);
        if (next == cell || rowid <= previous)
            return false;
        varint_read(page->bytes + end + size_bytes, &previous);
    }
    return true;
}

/* Of a page whose cells lie snugly. */
static bool has_only_cells(const struct pages *pages, const struct btree_page *page)
{
    const uint8_t *header = header_of(page, true);
    uint32_t start = page->cell_count ? cell_offset(page, page->cell_count - 1) : pages->usable_size;
    return start >= page->cells_start && start == read_be16(header + AT_CONTENT_START) &&
           !read_be16(header + AT_FIRST_FREE) && !header[AT_FRAGMENTS];
}

bool interior_check(const struct pages *pages, const struct btree_page *page, struct error *error)
{
    return check_fully(pages, page, false, error);
}

bool leaf_check(const struct pages *pages, const struct btree_page *page, bool is_snug, const struct leaves *all,
                size_t index, struct error *error)
{
    bool is_plain = (is_snug || lies_snugly(pages, page)) && has_only_cells(pages, page);
    if (!is_plain && !check_fully(pages, page, true, error))
        return false;
    if (!page->cell_count)
        return true;
    int64_t first = leaf_rowid(page, 0), last = leaf_rowid(page, page->cell_count - 1);
    /* This also catches a page that is linked twice, or into the wrong place. */
    if (last > all->last_rowids[index] || (index && first <= all->last_rowids[index - 1]))
        return page_damaged(error, page->number, "its rows are out of order");
    return true;
}
