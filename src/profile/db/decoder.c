/* A table's rows have few distinct record headers, and a header fixes where every value lies. So each header is parsed
 * once into a layout, and a row costs one lookup and then a load, a swap and a shift for each column, with no branch
 * that depends on the data. decode_plainly is the reference, and takes every row that has no layout yet. */
#include "profile/db/decoder.h"

#include "base/cpu.h"

enum { LAYOUT_BITS = 9, LAYOUTS = 1 << LAYOUT_BITS, MOST_LAYOUTS = LAYOUTS / 2, KEY_WORDS = 3, MOST_UNROLLED = 4 };

/* How to get one integer: (big-endian word at offset) >> shift & mask | constant. */
struct extraction {
    int64_t mask, constant;
    uint32_t offset, shift;
};

struct layout {
    uint64_t header[KEY_WORDS]; /* padded with zeros */
    uint32_t record_size;
    bool needs_conversion; /* some value is not an integer that is wanted as one */
    struct record_field *fields;
    struct extraction extractions[];
};

struct decoder {
    struct arena *arena;
    struct pages *pages;
    const struct decoded_column *columns;
    size_t count, key_words, located_count;
    struct record_field *located;
    struct text_pool *pool;
    struct buffer spare;
    bool has_rowid;
    int64_t last_rowid;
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

/* The header, whose first byte is its size, is at most `words` words long. Returns its first slot. */
static ALWAYS_INLINE size_t load_key(const uint8_t *header, size_t words, uint64_t key[KEY_WORDS])
{
    uint64_t hash = 0;
    for (size_t w = 0; w < words; w++) {
        key[w] = load_word(header + 8 * w) & load_word((const uint8_t *)BYTE_MASKS + 32 - header[0] + 8 * w);
        hash = (hash + key[w]) * 0x9e3779b97f4a7c15;
    }
    return hash >> (64 - LAYOUT_BITS);
}

static ALWAYS_INLINE const struct layout *find_layout(const struct decoder *decoder, const uint8_t *header,
                                                      size_t words)
{
    uint64_t key[KEY_WORDS];
    for (size_t slot = load_key(header, words, key);; slot = (slot + 1) % LAYOUTS) {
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
    if (record->bytes[0] > 8 * decoder->key_words || decoder->layout_count == MOST_LAYOUTS ||
        find_layout(decoder, record->bytes, decoder->key_words))
        return;
    struct layout *layout =
        arena_zalloc(decoder->arena, 1, sizeof *layout + decoder->count * sizeof(struct extraction));
    layout->record_size = (uint32_t)record->size;
    layout->fields = ARENA_ARRAY(decoder->arena, struct record_field, decoder->count);
    for (size_t c = 0; c < decoder->count; c++) {
        const struct record_field *field = &decoder->located[decoder->columns[c].index];
        enum column_type type = decoder->columns[c].type;
        layout->fields[c] = *field;
        if (!is_extractable(field, type))
            layout->needs_conversion = true;
        else if (field->size)
            layout->extractions[c] =
                (struct extraction){-1, 0, (uint32_t)field->offset, 64 - 8 * (uint32_t)field->size};
        else
            layout->extractions[c].constant = record_value(NULL, NULL, record->bytes, field, type).i;
    }
    size_t slot = load_key(record->bytes, decoder->key_words, layout->header);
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
    if (record.size <= decoder->pages->usable_size - 35)
        learn_layout(decoder, &record);
    return true;
}

__attribute__((noinline)) static void convert_rest(struct decoder *decoder, const struct layout *layout,
                                                   const uint8_t *header, size_t cell, union cell *const *outputs)
{
    for (size_t c = 0; c < decoder->count; c++)
        if (!is_extractable(&layout->fields[c], decoder->columns[c].type))
            outputs[c][cell] = value_of(decoder, c, header, &layout->fields[c]);
}

/* Decodes cells from `cell` on until one is unusual, and returns its number. `count` is 0 for "not unrolled". */
static ALWAYS_INLINE size_t decode_usual(struct decoder *decoder, const struct btree_page *page, size_t cell,
                                         union cell *const *outputs, int64_t *rowids, size_t words, size_t count)
{
    const uint8_t *bytes = page->bytes, *pointers = page->pointers, *end = bytes + decoder->pages->usable_size;
    const uint32_t cells_start = page->cells_start, cells_span = page->cells_span;
    const size_t cell_count = page->cell_count, column_count = count ? count : decoder->count;
    union cell *unrolled[MOST_UNROLLED];
    for (size_t c = 0; c < count; c++)
        unrolled[c] = outputs[c];

    for (; cell < cell_count; cell++) {
        uint32_t offset = read_be16(pointers + 2 * cell);
        if (UNLIKELY(offset - cells_start > cells_span))
            break;
        const uint8_t *at = bytes + offset;
        uint32_t record_size = *at++;
        if (UNLIKELY(record_size >= 0x80)) {
            if (*at >= 0x80)
                break;
            record_size = (record_size & 0x7f) << 7 | *at++;
        }
        uint32_t rowid_bits = (uint32_t)load_word(at), last_bytes = ~rowid_bits & 0x80808080;
        size_t rowid_size = LIKELY(last_bytes) ? (size_t)__builtin_ctz(last_bytes) / 8 + 1 : 5;
        const uint8_t *header = at + rowid_size;
        if (UNLIKELY((!last_bytes && at[4] >= 0x80) || header[0] > 8 * words))
            break;
        const struct layout *layout = find_layout(decoder, header, words);
        if (UNLIKELY(!layout || layout->record_size != record_size || header + record_size > end))
            break;
        for (size_t c = 0; c < column_count; c++) {
            const struct extraction *how = &layout->extractions[c];
            int64_t word = (int64_t)__builtin_bswap64(load_word(header + how->offset));
            (count ? unrolled[c] : outputs[c])[cell].i = ((word >> how->shift) & how->mask) | how->constant;
        }
        if (rowids) {
            uint64_t bits = __builtin_bswap64(load_word(at)) >> (64 - 8 * rowid_size);
            bits = (bits & 0x7f007f007f) | (bits & 0x7f007f00) >> 1;
            rowids[cell] = (int64_t)((bits & 0x3fff) | (bits & 0x3fff0000) >> 2 | (bits & 0x7f00000000) >> 4);
        }
        if (UNLIKELY(layout->needs_conversion))
            convert_rest(decoder, layout, header, cell, outputs);
    }
    return cell;
}

static ALWAYS_INLINE size_t decode_with_words(struct decoder *decoder, const struct btree_page *page, size_t cell,
                                              union cell *const *outputs, int64_t *rowids, size_t words)
{
    switch (decoder->count) {
    case 2:
        return decode_usual(decoder, page, cell, outputs, rowids, words, 2);
    case 3:
        return decode_usual(decoder, page, cell, outputs, rowids, words, 3);
    case MOST_UNROLLED:
        return decode_usual(decoder, page, cell, outputs, rowids, words, MOST_UNROLLED);
    default:
        return decode_usual(decoder, page, cell, outputs, rowids, words, 0);
    }
}

VECTORISED static size_t decode_quickly(struct decoder *decoder, const struct btree_page *page, size_t cell,
                                        union cell *const *outputs, int64_t *rowids)
{
    if (decoder->key_words == 1)
        return decode_with_words(decoder, page, cell, outputs, rowids, 1);
    if (decoder->key_words == 2)
        return decode_with_words(decoder, page, cell, outputs, rowids, 2);
    return decode_with_words(decoder, page, cell, outputs, rowids, KEY_WORDS);
}

/* Of a cell that has been decoded, and so is known to lie in the page. */
static int64_t rowid_of(const struct btree_page *page, size_t cell)
{
    const uint8_t *at = page->bytes + read_be16(page->pointers + 2 * cell);
    uint64_t value;
    varint_read(at + varint_read(at, &value), &value);
    return (int64_t)value;
}

bool decoder_decode(struct decoder *decoder, const struct btree_page *page, union cell *const *outputs, int64_t *rowids,
                    struct error *error)
{
    for (size_t cell = 0; (cell = decode_quickly(decoder, page, cell, outputs, rowids)) < page->cell_count; cell++)
        if (!decode_plainly(decoder, page, cell, outputs, rowids, error))
            return false;
    if (!page->cell_count)
        return true;
    /* This catches a page that is linked twice, or into the wrong place. */
    if (decoder->has_rowid && rowid_of(page, 0) <= decoder->last_rowid)
        return page_damaged(error, page->number, "its rows are out of order");
    decoder->has_rowid = true;
    decoder->last_rowid = rowid_of(page, page->cell_count - 1);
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
    size_t header_size = 1 + table_width;
    for (size_t c = 0; c < count; c++) {
        decoder->located_count = MAX_OF(decoder->located_count, columns[c].index + 1);
        header_size += columns[c].type >= COLUMN_TEXT; /* over 57 bytes, a text's serial type takes two */
        if (columns[c].type == COLUMN_TEXT && !columns[c].is_unique && !decoder->pool)
            decoder->pool = text_pool_create(arena);
    }
    decoder->key_words = MIN_OF((header_size + 7) / 8, (size_t)KEY_WORDS);
    decoder->located = ARENA_ARRAY(arena, struct record_field, decoder->located_count);
    return decoder;
}
