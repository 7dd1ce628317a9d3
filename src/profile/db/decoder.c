/* A table's rows have few distinct record headers, and a header fixes where every value lies. So each header is parsed
 * once into a layout, and a row costs one lookup and then a load, a swap and a shift for each column, with no branch
 * that depends on the data. decode_plainly is the reference, and takes every row that has no layout yet. The walk
 * that finds the layouts also sees whether the cells lie snugly, which spares the page's check a walk of its own. */
#include "profile/db/decoder.h"

#include "base/cpu.h"
#include "base/number.h"

enum { LAYOUT_BITS = 10, LAYOUTS = 1 << LAYOUT_BITS, MOST_LAYOUTS = LAYOUTS * 3 / 4, KEY_WORDS = 3 };

/* How to get one integer: (big-endian word at offset) >> shift | constant. A value that takes no bytes is its constant
 * alone: shifting the header's first word by 63 gives 0. */
struct extraction {
    int64_t constant;
    uint32_t offset, shift;
};

struct layout {
    uint64_t header[KEY_WORDS]; /* padded with zeros */
    uint64_t record_size;
    uint64_t size_varint; /* the same, as its one or two bytes at the top of the word */
    struct record_field *fields;
    struct extraction extractions[];
};

struct row {
    const uint8_t *record;
    const struct layout *layout;
};

/* Columns that are extracted together. */
struct column_list {
    size_t *items, count;
};

struct decoder {
    struct arena *arena;
    struct pages *pages;
    const struct decoded_column *columns;
    size_t count, key_words, located_count;
    struct record_field *located;
    struct text_pool *pool;
    struct recent_texts **recent; /* for each column whose texts are interned, and else NULL */
    struct buffer spare;
    struct row *rows;       /* of the page in hand */
    bool *needs_conversion; /* for each column: in some layout it is not an integer wanted as one */
    bool learns;            /* not worth it where texts of all sizes give each row a header of its own */
    const struct layout *first_layout;
    struct column_list fixed, moving; /* the columns that lie alike in all layouts, as timestamps do, and the others */
    size_t layout_count;
    const struct layout *layouts[LAYOUTS];
};

/* What an empty slot holds. No record is like it. */
static const struct layout NO_LAYOUT = {{UINT64_MAX}, .record_size = UINT32_MAX};

/* Read at 32 - N, this masks the first N bytes. */
static const uint64_t BYTE_MASKS[8] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};

static ALWAYS_INLINE uint64_t load_word(const void *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

static ALWAYS_INLINE void mask_header(size_t size, size_t words, uint64_t masks[KEY_WORDS])
{
    for (size_t w = 0; w < words; w++)
        masks[w] = load_word((const uint8_t *)BYTE_MASKS + 32 - size + 8 * w);
}

/* Returns the header's first slot. */
static ALWAYS_INLINE size_t load_key(const uint8_t *header, size_t words, const uint64_t masks[KEY_WORDS],
                                     uint64_t key[KEY_WORDS])
{
    uint64_t mixed = 0;
    for (size_t w = 0; w < words; w++) {
        key[w] = load_word(header + 8 * w) & masks[w];
        mixed ^= key[w] << 2 * w; /* serial types of integers leave each byte's high bits free */
    }
    return mixed * 0x9e3779b97f4a7c15 >> (64 - LAYOUT_BITS);
}

static ALWAYS_INLINE bool has_key(const struct layout *layout, size_t words, const uint64_t key[KEY_WORDS])
{
    return LIKELY(key[0] == layout->header[0]) && LIKELY(words < 2 || key[1] == layout->header[1]) &&
           LIKELY(words < 3 || key[2] == layout->header[2]);
}

static ALWAYS_INLINE const struct layout *find_layout(const struct decoder *decoder, const uint8_t *header,
                                                      size_t words, const uint64_t masks[KEY_WORDS])
{
    uint64_t key[KEY_WORDS] = {0};
    size_t slot = load_key(header, words, masks, key);
    while (UNLIKELY(!has_key(decoder->layouts[slot], words, key))) {
        if (decoder->layouts[slot] == &NO_LAYOUT)
            return NULL;
        slot = (slot + 1) % LAYOUTS;
    }
    return decoder->layouts[slot];
}

static bool is_extractable(const struct record_field *field, enum column_type type)
{
    return !field->serial_type ||
           (type == COLUMN_INT && field->serial_type <= SERIAL_ONE && field->serial_type != SERIAL_REAL);
}

static void sort_out_columns(struct decoder *decoder, const struct layout *layout)
{
    decoder->first_layout = decoder->first_layout ? decoder->first_layout : layout;
    size_t kept = 0;
    for (size_t i = 0; i < decoder->fixed.count; i++) {
        size_t c = decoder->fixed.items[i];
        const struct extraction *how = &layout->extractions[c], *first = &decoder->first_layout->extractions[c];
        if (!how->constant && how->offset == first->offset && how->shift == first->shift)
            decoder->fixed.items[kept++] = c;
        else
            decoder->moving.items[decoder->moving.count++] = c;
    }
    decoder->fixed.count = kept;
}

static void learn_layout(struct decoder *decoder, const struct record *record)
{
    if (record->bytes[0] > 8 * decoder->key_words || decoder->layout_count == MOST_LAYOUTS)
        return;
    uint64_t masks[KEY_WORDS];
    mask_header(record->bytes[0], decoder->key_words, masks);
    if (find_layout(decoder, record->bytes, decoder->key_words, masks))
        return;
    struct layout *layout =
        arena_zalloc(decoder->arena, 1, sizeof *layout + decoder->count * sizeof(struct extraction));
    uint64_t size = layout->record_size = record->size;
    layout->size_varint = size < 0x80 ? size << 56 : (0x80 | size >> 7) << 56 | (size & 0x7f) << 48;
    layout->fields = ARENA_ARRAY(decoder->arena, struct record_field, decoder->count);
    for (size_t c = 0; c < decoder->count; c++) {
        const struct record_field *field = &decoder->located[decoder->columns[c].index];
        enum column_type type = decoder->columns[c].type;
        layout->fields[c] = *field;
        decoder->needs_conversion[c] |= !is_extractable(field, type);
        if (field->serial_type == SERIAL_NULL)
            layout->extractions[c] = (struct extraction){cell_null(type).i, 0, 63};
        else if (field->serial_type >= SERIAL_ZERO)
            layout->extractions[c] = (struct extraction){field->serial_type == SERIAL_ONE, 0, 63};
        else
            layout->extractions[c] = (struct extraction){0, (uint32_t)field->offset, 64 - 8 * (uint32_t)field->size};
    }
    size_t slot = load_key(record->bytes, decoder->key_words, masks, layout->header);
    while (decoder->layouts[slot] != &NO_LAYOUT)
        slot = (slot + 1) % LAYOUTS;
    decoder->layouts[slot] = layout;
    decoder->layout_count++;
    sort_out_columns(decoder, layout);
}

static union cell value_of(struct decoder *decoder, size_t c, const uint8_t *bytes, const struct record_field *field)
{
    const struct decoded_column *column = &decoder->columns[c];
    return record_value(decoder->arena, column->is_unique ? NULL : decoder->pool, bytes, field, column->type);
}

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
        learn_layout(decoder, &record);
    return true;
}

/* The first eight digits of the last timestamp, which change every 100 seconds. */
struct era {
    uint64_t digits, start_ns;
};

/* PyTorch stores each timestamp as 19 digits of text. */
static ALWAYS_INLINE bool parse_timestamp(const char *chars, struct era *era, int64_t *ns)
{
    uint64_t high, low, last = load_word(chars + 11) >> 40;
    if (UNLIKELY(load_word(chars) != era->digits)) {
        if (*chars > '8' || !number_parse_eight(chars, &high))
            return false;
        *era = (struct era){load_word(chars), high * 100000000000};
    }
    last -= 0x303030;
    if (!number_parse_eight(chars + 8, &low) || (last | (last + 0x767676)) & 0x808080)
        return false;
    *ns = (int64_t)(era->start_ns + low * 1000 + (last & 0xff) * 100 + (last >> 8 & 0xff) * 10 + (last >> 16));
    return true;
}

/* These three finish a column that was extracted as if it held integers. */
static void convert_ints(struct decoder *decoder, size_t c, size_t first, size_t end, union cell *output)
{
    struct era era = {load_word("00000000"), 0};
    for (size_t cell = first; cell < end; cell++) {
        const struct row row = decoder->rows[cell];
        const struct record_field *field = &row.layout->fields[c];
        if (field->size == 19 && parse_timestamp((const char *)row.record + field->offset, &era, &output[cell].i))
            continue;
        if (!is_extractable(field, COLUMN_INT))
            output[cell] = value_of(decoder, c, row.record, field);
    }
}

static void convert_reals(struct decoder *decoder, size_t c, size_t first, size_t end, union cell *output)
{
    for (size_t cell = first; cell < end; cell++) {
        const struct row row = decoder->rows[cell];
        const struct record_field *field = &row.layout->fields[c];
        union cell stored = output[cell], whole = {.r = (double)stored.i};
        int64_t is_real = -(int64_t)(field->serial_type == SERIAL_REAL); /* a branch would be a coin's toss */
        output[cell].i = (stored.i & is_real) | (whole.i & ~is_real);
        if (UNLIKELY(field->serial_type - 1 >= SERIAL_ONE || stored.i == NULL_INT || isnan(output[cell].r)))
            output[cell] = value_of(decoder, c, row.record, field);
    }
}

static void convert_texts(struct decoder *decoder, size_t c, size_t first, size_t end, union cell *output)
{
    struct recent_texts *recent = decoder->recent[c];
    for (size_t cell = first; cell < end; cell++) {
        const struct row row = decoder->rows[cell];
        const struct record_field *field = &row.layout->fields[c];
        const char *chars = (const char *)row.record + field->offset;
        if (recent && field->serial_type >= SERIAL_BYTES)
            output[cell].t = text_intern_recent(decoder->pool, recent, chars, field->size);
        else
            output[cell] = value_of(decoder, c, row.record, field);
    }
}

static void convert_rest(struct decoder *decoder, size_t first, size_t end, union cell *const *outputs)
{
    for (size_t c = 0; c < decoder->count; c++) {
        enum column_type type = decoder->columns[c].type;
        if (decoder->needs_conversion[c])
            (type == COLUMN_INT    ? convert_ints
             : type == COLUMN_REAL ? convert_reals
                                   : convert_texts)(decoder, c, first, end, outputs[c]);
    }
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
    convert_rest(decoder, first, next, outputs);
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
