#include "profile/source.h"

#include "base/convert.h"

const char *source_other_name(const char *column)
{
    static const char *const PAIRS[][2] = {{"blockNum", "blockDim"}, {"mixBlockNum", "mixBlockDim"}};
    for (size_t i = 0; i < COUNT_OF(PAIRS); i++)
        for (size_t side = 0; side < 2; side++)
            if (!strcmp(column, PAIRS[i][side]))
                return PAIRS[i][1 - side];
    return NULL;
}

static const struct column *find_column(struct arena *arena, const struct table *whole, const char *name)
{
    const struct column *column = table_find(whole, name);
    if (!column && source_other_name(name))
        return table_find(whole, source_other_name(name));
    if (column || strcmp(name, DURATION_COLUMN) != 0 || !table_find(whole, "startNs") || !table_find(whole, "endNs"))
        return column;
    struct table *derived = table_with_rows(arena, whole->name, whole->row_count);
    const int64_t *starts = table_ints(whole, "startNs"), *ends = table_ints(whole, "endNs");
    int64_t *durations = table_add_ints(derived, DURATION_COLUMN);
    for (size_t row = 0; row < whole->row_count; row++)
        durations[row] = difference_of(ends[row], starts[row]);
    return derived->columns;
}

struct table *source_project(struct arena *arena, const struct table *whole, const struct field *fields, size_t count)
{
    struct table *table = table_with_rows(arena, whole->name, whole->row_count);
    for (const struct field *field = fields; field < fields + count; field++) {
        const struct column *column = find_column(arena, whole, field->name);
        if (column)
            table_add_column(table, field->key, field->type,
                             column->type == field->type
                                 ? column->cells
                                 : convert_column(arena, column, whole->row_count, field->type));
    }
    return table;
}
