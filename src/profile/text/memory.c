/* MEMORY_RECORD, from memory_record.csv. */
#include "base/convert.h"
#include "base/number.h"
#include "base/select.h"
#include "profile/text/builder.h"
#include "profile/text/csv.h"

static const struct csv_column COLUMNS[] = {
    {"component", "Component", CSV_TEXT, true},
    {"timestamp", "Timestamp(us)", CSV_TIMESTAMP, true},
    {"totalAllocated", "Total Allocated(MB)", CSV_REAL},
    {"totalReserved", "Total Reserved(MB)", CSV_REAL},
    {"totalActive", "Total Active(MB)", CSV_REAL},
    {"streamPtr", "Stream Ptr", CSV_INT},
    {"device", "Device Type", CSV_TEXT},
    {0},
};

/* The file also has the device's own samples, as APP, which a database keeps in NPU_MEM. */
static bool is_allocator(const struct text *component, const char *unused)
{
    (void)unused;
    return !text_is(component, "APP");
}

/* The file's MB are 2^20 bytes. */
static void to_bytes(struct arena *arena, struct column *column, size_t row_count)
{
    union cell *bytes = ARENA_ARRAY(arena, union cell, row_count);
    for (size_t row = 0; row < row_count; row++)
        bytes[row] = convert_real(arena, round(ldexp(column->reals[row], 20)), COLUMN_INT);
    *column = (struct column){column->name, COLUMN_INT, .cells = bytes};
}

/* NPU:3 is device 3. */
static void to_device_ids(struct arena *arena, struct column *column, size_t row_count)
{
    int64_t *ids = ARENA_ARRAY(arena, int64_t, row_count);
    for (size_t row = 0; row < row_count; row++) {
        const char *colon = strchr(text_chars(column->texts[row]), ':');
        if (!colon || !number_parse_int(colon + 1, strlen(colon + 1), &ids[row]))
            ids[row] = NULL_INT;
    }
    *column = (struct column){"deviceId", COLUMN_INT, .ints = ids};
}

static bool build(struct text_profile *profile, struct error *error)
{
    struct arena *arena = profile->reading->arena;
    const char *path = text_path(profile, TEXT_MEMORY, error);
    struct table *table = path ? csv_read(profile->reading, path, COLUMNS, error) : NULL;
    if (!table)
        return false;
    table = table_where(arena, table, "component", is_allocator, NULL);
    for (struct column *column = table->columns; column < table->columns + table->column_count; column++) {
        if (column->type == COLUMN_REAL)
            to_bytes(arena, column, table->row_count);
        else if (!strcmp(column->name, "device"))
            to_device_ids(arena, column, table->row_count);
    }
    text_put_filled(profile, "MEMORY_RECORD", table);
    return true;
}

const struct text_builder memory_builder = {{"MEMORY_RECORD"}, build};
