#include "profile/db/dictionary.h"

#include "base/cpu.h"
#include "base/sort.h"

/* Ids come in a few unbroken ranges: CANN counts from 0, and PyTorch from multiples of 2^28. */
struct range {
    int64_t first;
    uint64_t count;
    const struct text **texts;
};

struct dictionary {
    struct range *ranges;
    size_t count;
};

struct dictionary *dictionary_read(struct arena *arena, struct database *database, const char *table,
                                   const char *text_column, struct error *error)
{
    const struct schema *schema = database_schema(database, table, error);
    if (!schema)
        return NULL;
    struct scan_field fields[] = {{"id", COLUMN_INT, schema_find(schema, "id")},
                                  {"text", COLUMN_TEXT, schema_find(schema, text_column), .is_unique = true}};
    if (fields[0].column == NO_COLUMN || fields[1].column == NO_COLUMN) {
        error_set(error, "table %s lacks the column id or %s", table, text_column);
        return NULL;
    }
    const struct table *rows = database_scan(database, &(struct scan){table, schema, fields, 2}, error);
    if (!rows)
        return NULL;
    if (fields[0].column != schema->rowid_alias)
        rows = table_sort(arena, rows, "id");
    struct dictionary *dictionary = ARENA_NEW(arena, struct dictionary);
    const int64_t *ids = table_ints(rows, "id");
    const struct text **texts = table_texts(rows, "text");
    for (size_t row = 0, end; row < rows->row_count; row = end) {
        for (end = row + 1; end < rows->row_count && (uint64_t)ids[end] - (uint64_t)ids[end - 1] == 1;)
            end++;
        if (ids[row] != NULL_INT)
            ARENA_PUSH(arena, dictionary->ranges, dictionary->count, (struct range){ids[row], end - row, texts + row});
    }
    return dictionary;
}

/* The last range that starts at or before `id`, or else the first. */
static struct range find_range(const struct dictionary *dictionary, int64_t id)
{
    size_t low = 0, high = dictionary->count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (dictionary->ranges[middle].first <= id)
            low = middle;
        else
            high = middle;
    }
    return dictionary->count ? dictionary->ranges[low] : (struct range){0};
}

void dictionary_resolve(const struct dictionary *dictionary, struct column *column, size_t row_count)
{
    struct range range = {0};
    union cell *cells = column->cells;
    for (size_t row = 0; row < row_count; row++) {
        uint64_t offset = (uint64_t)cells[row].i - (uint64_t)range.first;
        if (UNLIKELY(offset >= range.count)) {
            range = find_range(dictionary, cells[row].i);
            offset = (uint64_t)cells[row].i - (uint64_t)range.first;
        }
        cells[row].t = LIKELY(offset < range.count) ? range.texts[offset] : NULL;
    }
    column->type = COLUMN_TEXT;
}
