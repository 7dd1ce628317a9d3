/* A table's rows have few distinct record headers, and a header fixes where every value lies. So each header is parsed
 * once into a layout, and a row costs one lookup and then a load, a swap and a shift for each column, with no branch
 * that depends on the data. decode_plainly is the reference, and takes every row that has no layout yet. The walk
 * that finds the layouts also sees whether the cells lie snugly, which spares the page's check a walk of its own. */
#include "profile/db/decoder.h"

#include "profile/db/layout.h"

static bool decode_plainly(struct decoder *decoder, const struct btree_page *page, size_t cell,
                           union cell *const *outputs, int64_t *rowids, struct error *error)
{
    struct record record;
    if (!record_of_cell(decoder->pages, page, cell, &decoder->spare, &record, error))
        return false;
    if (!record_locate(&record, decoder->located, decoder->located_count))
        return page_damaged(error, page->number, "a row's header does not match its size");
    for (size_t c = 0; c < decoder->count; c++)
        outputs[c][cell] = value_of(decoder, c, record.bytes, &decoder->located[decoder->columns[c].index]);
    if (rowids)
        rowids[cell] = record.rowid;
    if (decoder->learns && record.size <= decoder->pages->usable_size - 35 && record.size < 1 << 14)
        layout_learn(decoder, &record);
    return true;
}

/* What the cells of a stretch have in common: how long the two varints before the record are, and its header. The masks
 * are of a cell's first word, read big-endian. */
struct shape {
    size_t size_bytes, prefix_bytes, header_size;
    uint64_t mask, bits; /* once the size is taken out of the word */
    uint64_t rowid_mask; /* rowids of one length compare as their bytes do */
};

/* False for a cell that needs the plain way. */
static ALWAYS_INLINE bool find_shape(const uint8_t *cell, size_t words, struct shape *shape)
{
    uint64_t word = load_word(cell), last_bytes = ~word & 0x0080808080808080,
             after_size = last_bytes & (last_bytes - 1);
    if (!after_size)
        return false;
    shape->size_bytes = (size_t)__builtin_ctzll(last_bytes) / 8 + 1;
    shape->prefix_bytes = (size_t)__builtin_ctzll(after_size) / 8 + 1;
    shape->header_size = cell[shape->prefix_bytes];
    uint64_t after_prefix = UINT64_MAX >> 8 * shape->prefix_bytes,
             after_size_mask = UINT64_MAX >> 8 * shape->size_bytes;
    shape->rowid_mask = after_size_mask & ~after_prefix;
    shape->mask = ~(after_prefix >> 8) & ~(shape->rowid_mask & 0x7f7f7f7f7f7f7f7f);
    shape->bits = __builtin_bswap64(word) & shape->mask & after_size_mask;
    return shape->size_bytes <= 2 && shape->header_size <= 8 * words;
}

/* Finds the layouts of the cells from `first` on, while each has this shape and a greater rowid than the last, and ends
 * where the last starts. The first must end at `end`. Returns the first cell that is not so. */
static ALWAYS_INLINE size_t follow_cells(struct decoder *decoder, const struct btree_page *page, size_t first,
                                         size_t end, struct shape shape, size_t words)
{
    const uint8_t *bytes = page->bytes, *records = bytes + shape.prefix_bytes, *row_end = bytes + end;
    uint64_t header_masks[KEY_WORDS], before = 0;
    mask_header(shape.header_size, words, header_masks);
    struct row *row = decoder->rows + first;
    for (const uint8_t *pointer = page->pointers + 2 * first, *last = page->pointers + 2 * (size_t)page->cell_count;
         pointer < last; pointer += 2, row++) {
        size_t offset = read_be16(pointer);
        const uint8_t *cell = bytes + offset, *record = records + offset;
        if (UNLIKELY(cell >= row_end))
            break;
        const struct layout *layout = find_layout(decoder, record, words, header_masks);
        if (UNLIKELY(!layout || record + layout->record_size != row_end))
            break;
        uint64_t word = __builtin_bswap64(load_word(cell)), rowid = word & shape.rowid_mask;
        if (UNLIKELY(((word ^ layout->size_varint) & shape.mask) != shape.bits || rowid <= before))
            break;
        *row = (struct row){record, layout};
        before = rowid;
        row_end = cell;
    }
    return (size_t)(row - decoder->rows);
}

/* A function of its own, so that the loop has all the registers. */
VECTORISED __attribute__((noinline)) static size_t find_layouts(struct decoder *decoder, const struct btree_page *page,
                                                                size_t first, size_t end, const struct shape *shape)
{
    return decoder->key_words == 1   ? follow_cells(decoder, page, first, end, *shape, 1)
           : decoder->key_words == 2 ? follow_cells(decoder, page, first, end, *shape, 2)
                                     : follow_cells(decoder, page, first, end, *shape, KEY_WORDS);
}

static ALWAYS_INLINE int64_t rowid_of(struct row row, size_t size)
{
    uint64_t bits = __builtin_bswap64(load_word(row.record - size)) >> (64 - 8 * size);
    bits = (bits & 0x007f007f007f) | (bits & 0x7f007f007f00) >> 1;
    return (int64_t)((bits & 0x3fff) | (bits & 0x3fff0000) >> 2 | (bits & 0x3fff00000000) >> 4);
}

/* They ascend, so the first and the last tell whether there is a gap. */
static ALWAYS_INLINE void extract_rowids(const struct row *rows, size_t first, size_t end, size_t size, int64_t *rowids)
{
    int64_t shift = rowid_of(rows[first], size) - (int64_t)first;
    if (rowid_of(rows[end - 1], size) == shift + (int64_t)end - 1)
        for (size_t cell = first; cell < end; cell++)
            rowids[cell] = shift + (int64_t)cell;
    else
        for (size_t cell = first; cell < end; cell++)
            rowids[cell] = rowid_of(rows[cell], size);
}

static ALWAYS_INLINE int64_t extract(struct row row, const struct extraction *how)
{
    return (int64_t)__builtin_bswap64(load_word(row.record + how->offset)) >> how->shift;
}

/* One column or two. */
static ALWAYS_INLINE void extract_fixed(const struct decoder *decoder, size_t first, size_t end,
                                        union cell *const *outputs, const size_t *columns, size_t count)
{
    const struct row *rows = decoder->rows;
    const struct extraction *hows = decoder->first_layout->extractions;
    const struct extraction how_one = hows[columns[0]], how_two = hows[columns[count - 1]];
    union cell *one = outputs[columns[0]], *two = outputs[columns[count - 1]];
#pragma GCC unroll 4
    for (size_t cell = first; cell < end; cell++) {
        struct row row = rows[cell];
        one[cell].i = extract(row, &how_one);
        if (count > 1)
            two[cell].i = extract(row, &how_two);
    }
}

/* One column or two. */
static ALWAYS_INLINE void extract_moving(const struct decoder *decoder, size_t first, size_t end,
                                         union cell *const *outputs, const size_t *columns, size_t count)
{
    const struct row *rows = decoder->rows;
    const size_t c_one = columns[0], c_two = columns[count - 1];
    union cell *one = outputs[c_one], *two = outputs[c_two];
#pragma GCC unroll 2
    for (size_t cell = first; cell < end; cell++) {
        struct row row = rows[cell];
        const struct extraction *hows = row.layout->extractions;
        one[cell].i = extract(row, &hows[c_one]) | hows[c_one].constant;
        if (count > 1)
            two[cell].i = extract(row, &hows[c_two]) | hows[c_two].constant;
    }
}

/* Short loops, each over many rows, let the CPU work on several rows at once. */
VECTORISED static void extract_columns(const struct decoder *decoder, size_t first, size_t end,
                                       union cell *const *outputs)
{
    const struct column_list fixed = decoder->fixed, moving = decoder->moving;
    for (size_t i = 0; i + 2 <= fixed.count; i += 2)
        extract_fixed(decoder, first, end, outputs, fixed.items + i, 2);
    if (fixed.count % 2)
        extract_fixed(decoder, first, end, outputs, fixed.items + fixed.count - 1, 1);
    for (size_t i = 0; i + 2 <= moving.count; i += 2)
        extract_moving(decoder, first, end, outputs, moving.items + i, 2);
    if (moving.count % 2)
        extract_moving(decoder, first, end, outputs, moving.items + moving.count - 1, 1);
}

/* Decodes cells from `first` on until one is unusual, and returns its number. Clears `is_snug` unless they were one
 * stretch from the end of the page on. */
VECTORISED static size_t decode_quickly(struct decoder *decoder, const struct btree_page *page, size_t first,
                                        union cell *const *outputs, int64_t *rowids, bool *is_snug)
{
    size_t next = first, usable_size = decoder->pages->usable_size;
    for (struct shape shape; next < page->cell_count;) {
        size_t start = next, offset = read_be16(page->pointers + 2 * start);
        const uint8_t *cell = page->bytes + offset;
        if (offset - page->cells_start > page->cells_span || !find_shape(cell, decoder->key_words, &shape))
            break;
        size_t end = offset + shape.prefix_bytes + (shape.size_bytes == 1 ? cell[0] : (cell[0] & 0x7f) << 7 | cell[1]);
        if (end > usable_size || (next = find_layouts(decoder, page, start, end, &shape)) == start)
            break;
        *is_snug &= !start && end == usable_size;
        if (rowids)
            extract_rowids(decoder->rows, start, next, shape.prefix_bytes - shape.size_bytes, rowids);
    }
    extract_columns(decoder, first, next, outputs);
    layout_convert(decoder, first, next, outputs);
    return next;
}

bool decoder_decode(struct decoder *decoder, const struct btree_page *page, union cell *const *outputs, int64_t *rowids,
                    bool *is_snug, struct error *error)
{
    *is_snug = true;
    for (size_t cell = 0; cell < page->cell_count; cell++) {
        if (decoder->layout_count &&
            (cell = decode_quickly(decoder, page, cell, outputs, rowids, is_snug)) == page->cell_count)
            break;
        *is_snug = false;
        if (!decode_plainly(decoder, page, cell, outputs, rowids, error))
            return false;
    }
    return true;
}

struct decoder *decoder_create(struct arena *arena, struct pages *pages, size_t table_width,
                               const struct decoded_column *columns, size_t count)
{
    struct decoder *decoder = ARENA_NEW(arena, struct decoder);
    decoder->arena = decoder->spare.arena = arena;
    decoder->pages = pages;
    decoder->columns = columns;
    decoder->count = count;
    decoder->rows = ARENA_ARRAY(arena, struct row, pages->size / 6);
    decoder->needs_conversion = ARENA_ZEROS(arena, bool, count);
    decoder->recent = ARENA_ZEROS(arena, struct recent_texts *, count);
    decoder->fixed = (struct column_list){ARENA_ARRAY(arena, size_t, count), count};
    decoder->moving.items = ARENA_ARRAY(arena, size_t, count);
    for (size_t slot = 0; slot < LAYOUTS; slot++)
        decoder->layouts[slot] = &NO_LAYOUT;
    size_t header_size = 1 + table_width;
    decoder->learns = true;
    for (size_t c = 0; c < count; c++) {
        decoder->fixed.items[c] = c;
        decoder->learns &= !columns[c].is_unique || columns[c].type != COLUMN_TEXT;
        decoder->located_count = MAX_OF(decoder->located_count, columns[c].index + 1);
        header_size += columns[c].type >= COLUMN_TEXT; /* over 57 bytes, a text's serial type takes two */
        if (columns[c].type == COLUMN_TEXT && !columns[c].is_unique) {
            decoder->pool = decoder->pool ? decoder->pool : text_pool_create(arena);
            decoder->recent[c] = ARENA_NEW(arena, struct recent_texts);
        }
    }
    decoder->key_words = MIN_OF((header_size + 7) / 8, (size_t)KEY_WORDS);
    decoder->located = ARENA_ARRAY(arena, struct record_field, decoder->located_count);
    return decoder;
}
