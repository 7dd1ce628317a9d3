/* A table's rows have few distinct record headers, and a header fixes where every value lies. So each header is parsed
 * once into a layout, and a row costs one lookup and then a load, a swap and a shift for each column, with no branch
 * that depends on the data. decode_plainly is the reference, and takes every row that has no layout yet. */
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
    uint32_t record_size;
    uint32_t size_varint; /* the same, as its one or two bytes read in a little-endian word */
    struct record_field *fields;
    struct extraction extractions[];
};

struct row {
    const uint8_t *record;
    const struct layout *layout;
};

struct decoder {
    struct arena *arena;
    struct pages *pages;
    const struct decoded_column *columns;
    size_t count, key_words, located_count;
    struct record_field *located;
    struct text_pool *pool;
    struct buffer spare;
    struct row *rows;       /* of the page in hand */
    bool *needs_conversion; /* for each column: in some layout it is not an integer wanted as one */
    bool learns;            /* not worth it where texts of all sizes give each row a header of its own */
    size_t layout_count;
    const struct layout *layouts[LAYOUTS];
};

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

static ALWAYS_INLINE const struct layout *find_layout(const struct decoder *decoder, const uint8_t *header,
                                                      size_t words, const uint64_t masks[KEY_WORDS])
{
    uint64_t key[KEY_WORDS];
    for (size_t slot = load_key(header, words, masks, key);; slot = (slot + 1) % LAYOUTS) {
        const struct layout *layout = decoder->layouts[slot];
        if (UNLIKELY(!layout))
            return NULL;
        uint64_t differs = 0;
        for (size_t w = 0; w < words; w++)
            differs |= key[w] ^ layout->header[w];
        if (LIKELY(!differs))
            return layout;
    }
}

static bool is_extractable(const struct record_field *field, enum column_type type)
{
    return !field->serial_type || (type == COLUMN_INT && field->serial_type <= 9 && field->serial_type != 7);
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
    uint32_t size = layout->record_size = (uint32_t)record->size;
    layout->size_varint = size < 0x80 ? size : 0x80 | size >> 7 | (size & 0x7f) << 8;
    layout->fields = ARENA_ARRAY(decoder->arena, struct record_field, decoder->count);
    for (size_t c = 0; c < decoder->count; c++) {
        const struct record_field *field = &decoder->located[decoder->columns[c].index];
        enum column_type type = decoder->columns[c].type;
        layout->fields[c] = *field;
        if (!is_extractable(field, type))
            decoder->needs_conversion[c] = true;
        else if (field->size)
            layout->extractions[c] = (struct extraction){0, (uint32_t)field->offset, 64 - 8 * (uint32_t)field->size};
        else
            layout->extractions[c] = (struct extraction){record_value(NULL, NULL, record->bytes, field, type).i, 0, 63};
    }
    size_t slot = load_key(record->bytes, decoder->key_words, masks, layout->header);
    while (decoder->layouts[slot])
        slot = (slot + 1) % LAYOUTS;
    decoder->layouts[slot] = layout;
    decoder->layout_count++;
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

/* The values that are not integers wanted as such. */
static void convert_rest(struct decoder *decoder, size_t first, size_t end, union cell *const *outputs)
{
    const struct row *rows = decoder->rows;
    for (size_t c = 0; c < decoder->count; c++) {
        enum column_type type = decoder->columns[c].type;
        union cell *output = outputs[c];
        struct era era = {load_word("00000000"), 0};
        for (size_t cell = decoder->needs_conversion[c] ? first : end; cell < end; cell++) {
            const struct row row = rows[cell];
            const struct record_field *field = &row.layout->fields[c];
            const char *chars = (const char *)row.record + field->offset;
            if (field->size == 19 && type == COLUMN_INT && parse_timestamp(chars, &era, &output[cell].i))
                continue;
            union cell real = {.i = (int64_t)__builtin_bswap64(load_word(chars))};
            if (field->serial_type == 7 && type == COLUMN_REAL && !isnan(real.r))
                output[cell] = real;
            else if (!is_extractable(field, type))
                output[cell] = value_of(decoder, c, row.record, field);
        }
    }
}

/* What the cells of a stretch have in common: how long the two varints before the record are, and its header. */
struct shape {
    size_t size_bytes, prefix_bytes;
    uint64_t mask, bits; /* of the cell's first word */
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
    shape->mask = (0x8080808080808080 & ~(UINT64_MAX << 8 * shape->prefix_bytes)) | (uint64_t)0xff
                                                                                        << 8 * shape->prefix_bytes;
    shape->bits = word & shape->mask;
    return shape->size_bytes <= 2 && cell[shape->prefix_bytes] <= 8 * words;
}

/* Finds the layouts of the cells from `first` on that have this shape, and returns the first cell that it could not. */
static ALWAYS_INLINE size_t find_layouts(struct decoder *decoder, const struct btree_page *page, size_t first,
                                         const struct shape *shape, size_t words)
{
    const uint8_t *bytes = page->bytes, *pointers = page->pointers, *records = bytes + shape->prefix_bytes;
    const uint32_t cells_start = page->cells_start, cells_span = page->cells_span;
    const uint32_t room = decoder->pages->usable_size - (uint32_t)shape->prefix_bytes;
    const uint64_t shape_mask = shape->mask, shape_bits = shape->bits,
                   size_mask = shape->size_bytes == 1 ? 0xff : 0xffff;
    uint64_t header_masks[KEY_WORDS];
    mask_header(records[read_be16(pointers + 2 * first)], words, header_masks);
    struct row *row = decoder->rows + first;
    for (const uint8_t *pointer = pointers + 2 * first, *end = pointers + 2 * (size_t)page->cell_count; pointer < end;
         pointer += 2, row++) {
        uint32_t offset = read_be16(pointer);
        if (UNLIKELY(offset - cells_start > cells_span))
            break;
        uint64_t word = load_word(bytes + offset);
        if (UNLIKELY((word & shape_mask) != shape_bits))
            break;
        const struct layout *layout = find_layout(decoder, records + offset, words, header_masks);
        if (UNLIKELY(!layout || layout->size_varint != (word & size_mask) || offset + layout->record_size > room))
            break;
        *row = (struct row){records + offset, layout};
    }
    return (size_t)(row - decoder->rows);
}

static ALWAYS_INLINE void extract_rowids(const struct row *rows, size_t first, size_t end, size_t size, int64_t *rowids)
{
    for (size_t cell = first; cell < end; cell++) {
        uint64_t bits = __builtin_bswap64(load_word(rows[cell].record - size)) >> (64 - 8 * size);
        bits = (bits & 0x007f007f007f) | (bits & 0x7f007f007f00) >> 1;
        rowids[cell] = (int64_t)((bits & 0x3fff) | (bits & 0x3fff0000) >> 2 | (bits & 0x3fff00000000) >> 4);
    }
}

static ALWAYS_INLINE int64_t extract(struct row row, size_t c)
{
    const struct extraction *how = &row.layout->extractions[c];
    return ((int64_t)__builtin_bswap64(load_word(row.record + how->offset)) >> how->shift) | how->constant;
}

/* Up to three columns from `c` on, which is as many as the registers hold. */
static ALWAYS_INLINE void extract_columns(const struct row *rows, size_t first, size_t end, union cell *const *outputs,
                                          size_t c, size_t count)
{
    union cell *one = outputs[c], *two = outputs[c + (count > 1)], *three = outputs[c + count - 1];
    for (size_t cell = first; cell < end; cell++) {
        struct row row = rows[cell];
        one[cell].i = extract(row, c);
        if (count > 1)
            two[cell].i = extract(row, c + 1);
        if (count > 2)
            three[cell].i = extract(row, c + 2);
    }
}

/* Decodes cells from `first` on until one is unusual, and returns its number. Short loops, each over many rows, let
 * the CPU work on several rows at once. */
VECTORISED static size_t decode_quickly(struct decoder *decoder, const struct btree_page *page, size_t first,
                                        union cell *const *outputs, int64_t *rowids)
{
    size_t end = first, words = decoder->key_words, c = 0;
    for (struct shape shape; end < page->cell_count;) {
        size_t start = end, offset = read_be16(page->pointers + 2 * start);
        if (offset - page->cells_start > page->cells_span || !find_shape(page->bytes + offset, words, &shape))
            break;
        end = words == 1   ? find_layouts(decoder, page, start, &shape, 1)
              : words == 2 ? find_layouts(decoder, page, start, &shape, 2)
                           : find_layouts(decoder, page, start, &shape, KEY_WORDS);
        if (end == start)
            break;
        if (rowids)
            extract_rowids(decoder->rows, start, end, shape.prefix_bytes - shape.size_bytes, rowids);
    }
    for (; c + 3 <= decoder->count; c += 3)
        extract_columns(decoder->rows, first, end, outputs, c, 3);
    if (c + 2 == decoder->count)
        extract_columns(decoder->rows, first, end, outputs, c, 2);
    else if (c + 1 == decoder->count)
        extract_columns(decoder->rows, first, end, outputs, c, 1);
    convert_rest(decoder, first, end, outputs);
    return end;
}

bool decoder_decode(struct decoder *decoder, const struct btree_page *page, union cell *const *outputs, int64_t *rowids,
                    struct error *error)
{
    for (size_t cell = 0; cell < page->cell_count; cell++) {
        if (decoder->layout_count)
            cell = decode_quickly(decoder, page, cell, outputs, rowids);
        if (cell < page->cell_count && !decode_plainly(decoder, page, cell, outputs, rowids, error))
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
    size_t header_size = 1 + table_width;
    decoder->learns = true;
    for (size_t c = 0; c < count; c++) {
        decoder->learns &= !columns[c].is_unique || columns[c].type != COLUMN_TEXT;
        decoder->located_count = MAX_OF(decoder->located_count, columns[c].index + 1);
        header_size += columns[c].type >= COLUMN_TEXT; /* over 57 bytes, a text's serial type takes two */
        if (columns[c].type == COLUMN_TEXT && !columns[c].is_unique && !decoder->pool)
            decoder->pool = text_pool_create(arena);
    }
    decoder->key_words = MIN_OF((header_size + 7) / 8, (size_t)KEY_WORDS);
    decoder->located = ARENA_ARRAY(arena, struct record_field, decoder->located_count);
    return decoder;
}
