/* Decoding one row the plain way. The scanner's hot loop falls back on this for whatever is unusual. */
#pragma once

#include "base/buffer.h"
#include "base/table.h"
#include "profile/db/btree.h"

enum { SERIAL_NULL = 0, SERIAL_REAL = 7, SERIAL_ZERO = 8, SERIAL_ONE = 9, SERIAL_BYTES = 12 };

/* A row's record, whole, with PAGE_SLACK readable bytes after it. */
struct record {
    const uint8_t *bytes;
    size_t size;
    int64_t rowid;
};

/* Where one column's value lies in a record. */
struct record_field {
    uint64_t serial_type;
    size_t offset, size;
};

/* A record that continues on overflow pages is put together in `spare`. */
bool record_of_cell(struct pages *pages, const struct btree_page *page, size_t cell, struct buffer *spare,
                    struct record *record, struct error *error);
/* Locates the first `count` columns. Those that the record lacks, as after ALTER TABLE, are null. False if the
 * header does not fit the record. */
bool record_locate(const struct record *record, struct record_field *fields, size_t count);
/* Texts are interned in `pool`, if that is not NULL. */
union cell record_value(struct arena *arena, struct text_pool *pool, const uint8_t *bytes,
                        const struct record_field *field, enum column_type type);
/* How much of a payload stays on a table's leaf. */
size_t record_local_size(size_t usable, uint64_t payload);
