/* The inside of the decoder: the layouts that it has learnt, and how a record's header finds its own. */
#pragma once

#include "base/cpu.h"
#include "profile/db/decoder.h"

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
extern const struct layout NO_LAYOUT;

/* `record` has just been located, into `located`. */
void layout_learn(struct decoder *decoder, const struct record *record);
/* Finishes the columns of these `rows` that are not integers wanted as such. */
void layout_convert(struct decoder *decoder, size_t first, size_t end, union cell *const *outputs);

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

static inline union cell value_of(struct decoder *decoder, size_t c, const uint8_t *bytes,
                                  const struct record_field *field)
{
    const struct decoded_column *column = &decoder->columns[c];
    return record_value(decoder->arena, column->is_unique ? NULL : decoder->pool, bytes, field, column->type);
}
