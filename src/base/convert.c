#include "base/convert.h"

#include "base/number.h"

union cell convert_int(struct arena *arena, int64_t value, enum column_type type)
{
    if (value == NULL_INT)
        return cell_null(type);
    if (type == COLUMN_INT)
        return (union cell){.i = value};
    if (type == COLUMN_REAL)
        return (union cell){.r = (double)value};
    char chars[NUMBER_SIZE];
    return convert_chars(arena, chars, number_format_int(chars, value), type);
}

union cell convert_real(struct arena *arena, double value, enum column_type type)
{
    if (isnan(value))
        return cell_null(type);
    if (type == COLUMN_REAL)
        return (union cell){.r = value};
    if (type == COLUMN_INT)
        return (union cell){.i = fabs(value) < 0x1p63 ? (int64_t)value : NULL_INT};
    char chars[NUMBER_SIZE];
    return convert_chars(arena, chars, number_format_real(chars, value), type);
}

union cell convert_chars(struct arena *arena, const char *chars, size_t size, enum column_type type)
{
    if (type == COLUMN_TEXT)
        return (union cell){.t = text_new(arena, chars, size)};
    if (type == COLUMN_BLOB) {
        struct text *blob = blob_new(arena, size);
        if (size)
            memcpy(blob->chars, chars, size);
        return (union cell){.t = blob};
    }
    int64_t integer;
    double real;
    if (number_parse_int(chars, size, &integer))
        return convert_int(arena, integer, type);
    return number_parse_real(chars, size, &real) ? convert_real(arena, real, type) : cell_null(type);
}

union cell convert_value(struct arena *arena, struct value value, enum column_type type)
{
    if (value.type == type)
        return value.cell;
    if (value.type == COLUMN_INT)
        return convert_int(arena, value.cell.i, type);
    if (value.type == COLUMN_REAL)
        return convert_real(arena, value.cell.r, type);
    return value.cell.t ? convert_chars(arena, value.cell.t->chars, value.cell.t->size, type) : cell_null(type);
}

union cell *convert_column(struct arena *arena, const struct column *column, size_t row_count, enum column_type type)
{
    union cell *cells = ARENA_ARRAY(arena, union cell, row_count);
    for (size_t row = 0; row < row_count; row++)
        cells[row] = convert_value(arena, (struct value){column->type, column->cells[row]}, type);
    return cells;
}
