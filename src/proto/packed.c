#include "proto/packed.h"

#include "base/cpu.h"
#include "base/keys.h"
#include "base/select.h"

static ALWAYS_INLINE void narrow_to(char *restrict to, const int64_t *restrict cells, size_t count, int64_t base,
                                    size_t width)
{
    for (size_t row = 0; row < count; row++) {
        uint64_t offset = (uint64_t)cells[row] - (uint64_t)base;
        memcpy(to + row * width, &offset, width);
    }
}

/* Each cell's 64 bits as a distance from the least, in as few bytes as the greatest needs. */
VECTORISED static void write_cells(struct wire *wire, const int64_t *cells, size_t count)
{
    int64_t least = count ? INT64_MAX : 0, greatest = count ? INT64_MIN : 0;
    for (size_t row = 0; row < count; row++) {
        least = MIN_OF(least, cells[row]);
        greatest = MAX_OF(greatest, cells[row]);
    }
    uint64_t range = (uint64_t)greatest - (uint64_t)least;
    size_t width = range >> 32 ? 8 : range >> 16 ? 4 : range >> 8 ? 2 : range != 0;
    wire_int(wire, (int64_t)width);
    wire_int(wire, least);
    char *to = wire_binary(wire, count * width);
    if (width == 1)
        narrow_to(to, cells, count, least, 1);
    else if (width == 2)
        narrow_to(to, cells, count, least, 2);
    else if (width == 4)
        narrow_to(to, cells, count, least, 4);
    else if (width == 8)
        narrow_to(to, cells, count, least, 8);
}

static ALWAYS_INLINE void widen_from(const char *restrict from, int64_t *restrict cells, size_t count, int64_t base,
                                     size_t width)
{
    for (size_t row = 0; row < count; row++) {
        uint64_t offset = 0;
        memcpy(&offset, from + row * width, width);
        cells[row] = (int64_t)((uint64_t)base + offset);
    }
}

VECTORISED static void read_cells(const struct packed_column *column, const char *bytes, size_t first, size_t count,
                                  int64_t *cells)
{
    const char *from = bytes + column->cells_at + first * column->width;
    if (column->width == 0)
        widen_from(from, cells, count, column->base, 0);
    else if (column->width == 1)
        widen_from(from, cells, count, column->base, 1);
    else if (column->width == 2)
        widen_from(from, cells, count, column->base, 2);
    else if (column->width == 4)
        widen_from(from, cells, count, column->base, 4);
    else
        widen_from(from, cells, count, column->base, 8);
}

static size_t stored_size(const struct text *text)
{
    return sizeof *text + text->size + 1;
}

/* A cell is 0 for null, or one more than the offset of its text in the heap. A text seen lately is stored once. */
static void write_texts(struct wire *wire, const struct column *column, size_t count)
{
    enum { REMEMBERED = 1024 };
    uint32_t recent_rows[REMEMBERED] = {0};
    int64_t *places = ARENA_ARRAY(wire->buffer.arena, int64_t, count);
    size_t heap_size = 0;
    for (size_t row = 0; row < count; row++) {
        const struct text *text = column->texts[row];
        uint32_t *recent = &recent_rows[text ? text->hash % REMEMBERED : 0];
        if (!text) {
            places[row] = 0;
        } else if (column->type == COLUMN_TEXT && *recent < row && text_equal(column->texts[*recent], text)) {
            places[row] = places[*recent];
        } else {
            places[row] = (int64_t)heap_size + 1;
            heap_size += stored_size(text);
            *recent = (uint32_t)row;
        }
    }
    write_cells(wire, places, count);
    char *heap = wire_binary(wire, heap_size);
    for (size_t row = 0, done = 0; row < count; row++) {
        if ((size_t)places[row] == done + 1) {
            memcpy(heap + done, column->texts[row], stored_size(column->texts[row]));
            done += stored_size(column->texts[row]);
        }
    }
}

static const struct table *write_buckets(struct wire *wire, const struct table *table, const char *key)
{
    struct arena *arena = wire->buffer.arena;
    struct keys keys = keys_find(arena, table, key);
    size_t count = table->row_count;
    uint32_t *hashes = ARENA_ARRAY(arena, uint32_t, count), *rows = ARENA_ARRAY(arena, uint32_t, count);
    uint32_t starts[BUCKETS + 1] = {0};
    keys_hash_rows(keys, 0, count, hashes);
    for (size_t row = 0; row < count; row++)
        starts[(hashes[row] >> 24) + 1]++;
    char *sorted = wire_binary(wire, count);
    for (size_t bucket = 0; bucket < BUCKETS; bucket++) {
        if (starts[bucket + 1])
            memset(sorted + starts[bucket], (int)bucket, starts[bucket + 1]);
        starts[bucket + 1] += starts[bucket];
    }
    for (uint32_t row = 0; row < count; row++)
        rows[starts[hashes[row] >> 24]++] = row;
    return table_take(arena, table, rows, count);
}

void packed_write(struct wire *wire, const struct table *table, const char *key)
{
    wire_array(wire, 5);
    wire_string(wire, table->name);
    wire_int(wire, (int64_t)table->row_count);
    wire_string(wire, key);
    if (key)
        table = write_buckets(wire, table, key);
    else
        wire_binary(wire, 0);
    wire_array(wire, table->column_count);
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        wire_array(wire, 7);
        wire_string(wire, column->name);
        wire_int(wire, column->type);
        wire_string(wire, column->declared);
        if (column->type >= COLUMN_TEXT) {
            write_texts(wire, column, table->row_count);
        } else {
            write_cells(wire, column->ints, table->row_count);
            wire_binary(wire, 0);
        }
    }
}

static bool texts_fit(const struct packed_column *column, const char *bytes, size_t row_count, size_t heap_size)
{
    enum { BATCH = 256 };
    int64_t places[BATCH];
    row_count = column->width ? row_count : MIN_OF(row_count, (size_t)1);
    for (size_t first = 0; first < row_count; first += BATCH) {
        size_t count = MIN_OF(row_count - first, (size_t)BATCH);
        read_cells(column, bytes, first, count, places);
        for (size_t i = 0; i < count; i++) {
            uint64_t offset = (uint64_t)places[i] - 1;
            if (!places[i])
                continue;
            if (offset >= heap_size || heap_size - offset < sizeof(struct text))
                return false;
            const struct text *text = (const struct text *)(bytes + column->heap_at + offset);
            if (stored_size(text) > heap_size - offset || text->chars[text->size])
                return false;
        }
    }
    return true;
}

static size_t read_place(struct wire_reader *reader, const char *bytes, size_t *size)
{
    const char *start = wire_read_binary(reader, size);
    return start ? (size_t)(start - bytes) : 0;
}

static struct packed_column parse_column(struct arena *arena, struct wire_reader *columns, const char *bytes,
                                         struct packed_table *table)
{
    struct wire_reader reader = wire_read_array(columns);
    struct packed_column column = {.name = wire_read_string(&reader, arena)};
    size_t cells_size, heap_size;
    column.type = (enum column_type)wire_read_int(&reader, COLUMN_INT, COLUMN_BLOB);
    column.declared = wire_read_optional(&reader, arena);
    column.width = (size_t)wire_read_int(&reader, 0, 8);
    column.base = wire_read_int(&reader, INT64_MIN, INT64_MAX);
    column.cells_at = read_place(&reader, bytes, &cells_size);
    column.heap_at = read_place(&reader, bytes, &heap_size);
    table->size_bytes += cells_size + heap_size;
    *reader.ok = *reader.ok && !(column.width & (column.width - 1)) && cells_size == table->row_count * column.width &&
                 (column.type < COLUMN_TEXT || texts_fit(&column, bytes, table->row_count, heap_size));
    return column;
}

struct packed_table packed_parse(struct arena *arena, struct wire_reader *reader, const char *bytes)
{
    struct wire_reader fields = wire_read_array(reader);
    struct packed_table table = {.name = wire_read_string(&fields, arena)};
    size_t bucket_count;
    table.row_count = (size_t)wire_read_int(&fields, 0, UINT32_MAX - 1);
    table.key = wire_read_optional(&fields, arena);
    table.buckets_at = read_place(&fields, bytes, &bucket_count);
    *reader->ok &= bucket_count == (table.key ? table.row_count : 0);
    const uint8_t *buckets = (const uint8_t *)bytes + table.buckets_at;
    bool ascending = true;
    for (size_t row = 1; row < bucket_count; row++)
        ascending &= buckets[row - 1] <= buckets[row];
    *reader->ok &= ascending;
    struct wire_reader columns = wire_read_array(&fields);
    table.columns = ARENA_ARRAY(arena, struct packed_column, columns.left);
    while (columns.left && *reader->ok)
        table.columns[table.column_count++] = parse_column(arena, &columns, bytes, &table);
    return table;
}

size_t packed_bucket_start(const struct packed_table *packed, const char *bytes, size_t bucket)
{
    if (!packed->key || !bucket || bucket == BUCKETS)
        return bucket ? packed->row_count : 0;
    const uint8_t *buckets = (const uint8_t *)bytes + packed->buckets_at;
    size_t low = 0, high = packed->row_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (buckets[middle] < bucket)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool packed_alike(const struct packed_table *a, const struct packed_table *b)
{
    bool alike = a->column_count == b->column_count && (a->key && b->key ? !strcmp(a->key, b->key) : a->key == b->key);
    for (size_t i = 0; alike && i < a->column_count; i++)
        alike = a->columns[i].type == b->columns[i].type && !strcmp(a->columns[i].name, b->columns[i].name);
    return alike;
}

struct table *packed_new_table(struct arena *arena, const struct packed_table *packed, size_t row_count)
{
    struct table *table = table_with_rows(arena, packed->name, 0);
    for (size_t i = 0; i < packed->column_count; i++) {
        const struct packed_column *column = &packed->columns[i];
        ARENA_PUSH(arena, table->columns, table->column_count,
                   (struct column){.name = column->name, .type = column->type, .declared = column->declared});
    }
    table_reserve(table, MAX_OF(row_count, (size_t)1));
    return table;
}

void packed_append_rows(const struct packed_table *packed, const char *bytes, size_t first, size_t count,
                        struct table *table)
{
    table_reserve(table, table->row_count + count);
    for (size_t i = 0; i < packed->column_count; i++) {
        const struct packed_column *column = &packed->columns[i];
        union cell *cells = table->columns[i].cells + table->row_count;
        read_cells(column, bytes, first, count, &cells->i);
        const char *heap = bytes + column->heap_at;
        for (size_t row = 0; column->type >= COLUMN_TEXT && row < count; row++)
            cells[row].t = cells[row].i ? (const struct text *)(heap + cells[row].i - 1) : NULL;
    }
    table->row_count += count;
}

struct table *packed_unpack(struct arena *arena, const struct packed_table *packed, const char *bytes)
{
    struct table *table = packed_new_table(arena, packed, packed->row_count);
    packed_append_rows(packed, bytes, 0, packed->row_count, table);
    return table;
}
