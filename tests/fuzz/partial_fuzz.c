/* The input is a partial, which is given a right checksum; and also a sorted run. */
#include "base/run.h"
#include "base/select.h"
#include "proto/partial.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena *arena = arena_create();
    struct partial partial;
    struct error error;
    struct statistics statistics;
    char *bytes = arena_copy(arena, data, size, 1);
    const struct text *run = text_new(arena, bytes, size), *runs[] = {run, run};
    runs_merge(arena, runs, COUNT_OF(runs), &statistics);
    if (size >= 8)
        partial_seal(bytes, size);
    bool ok = partial_parse(arena, arena, bytes, size, &partial, &error);
    for (size_t i = 0; ok && i < partial.table_count; i++) {
        const struct packed_table *packed = &partial.tables[i];
        size_t first = packed_bucket_start(packed, bytes, i % BUCKETS), count = MIN_OF(packed->row_count - first, size);
        struct table *table = packed_new_table(arena, packed, count);
        packed_append_rows(packed, bytes, first, count, table);
        table_copy(arena, table);
    }
    arena_destroy(arena);
    return 0;
}
