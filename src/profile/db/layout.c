#include "profile/db/layout.h"

#include "base/number.h"

const struct layout NO_LAYOUT = {{UINT64_MAX}, .record_size = UINT32_MAX};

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

void layout_learn(struct decoder *decoder, const struct record *record)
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

void layout_convert(struct decoder *decoder, size_t first, size_t end, union cell *const *outputs)
{
    for (size_t c = 0; c < decoder->count; c++) {
        enum column_type type = decoder->columns[c].type;
        if (decoder->needs_conversion[c])
            (type == COLUMN_INT    ? convert_ints
             : type == COLUMN_REAL ? convert_reals
                                   : convert_texts)(decoder, c, first, end, outputs[c]);
    }
}
