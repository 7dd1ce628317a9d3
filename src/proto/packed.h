/* A table on the wire, with each column as a binary blob that can be read in part. docs/formats.md has the layout. */
#pragma once

#include "base/table.h"
#include "proto/wire.h"

/* A keyed table's rows are ordered by bucket, so that the rows of any range of buckets lie together. */
enum { BUCKETS = 256 };

/* Places are offsets into the bytes that were parsed, so that those can move to a file. */
struct packed_column {
    const char *name, *declared;
    enum column_type type;
    size_t width;
    int64_t base;
    size_t cells_at, heap_at;
};

struct packed_table {
    const char *name;
    const char *key; /* the columns that it is partitioned by, or NULL */
    size_t row_count, size_bytes, buckets_at;
    struct packed_column *columns;
    size_t column_count;
};

void packed_write(struct wire *wire, const struct table *table, const char *key);
/* Checks every offset; on a fault it clears the reader's `ok`. `bytes` is what the reader was opened on. */
struct packed_table packed_parse(struct arena *arena, struct wire_reader *reader, const char *bytes);

/* The first row whose bucket is `bucket` or later. */
size_t packed_bucket_start(const struct packed_table *packed, const char *bytes, size_t bucket);
/* Whether the two have the same key and columns. */
bool packed_alike(const struct packed_table *a, const struct packed_table *b);
/* An empty table with these columns, and room for `row_count` rows. */
struct table *packed_new_table(struct arena *arena, const struct packed_table *packed, size_t row_count);
/* Appends rows to such a table. Its texts point into `bytes`. */
void packed_append_rows(const struct packed_table *packed, const char *bytes, size_t first, size_t count,
                        struct table *table);
struct table *packed_unpack(struct arena *arena, const struct packed_table *packed, const char *bytes);
