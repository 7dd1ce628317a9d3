#include "recipes/inference/usage.h"

#include "base/convert.h"

enum { LABELS = 5 }; /* the columns before the measures */

#define AS_NAME(name, type) #name,
#define AS_COLUMN(name, type) ", " #name ":" #type

const char *measure_name(enum measure measure)
{
    static const char *const NAMES[] = {NULL, MEASURES(AS_NAME)};
    return NAMES[measure];
}

struct usage usage_unknown(void)
{
    struct usage usage;
    for (size_t i = 0; i < MEASURE_COUNT; i++)
        usage.of[i] = NULL_REAL;
    return usage;
}

struct table *usage_table(struct arena *arena)
{
    return table_new(arena, "usage",
                     "Rank, Scope:text, StepBasis:text, PhaseBasis:text, Confidence:text" MEASURES(AS_COLUMN));
}

void usage_append(struct table *table, int64_t rank, enum phase scope, const struct steps *steps,
                  const struct usage *usage)
{
    struct arena *arena = table->arena;
    struct value values[LABELS + MEASURE_COUNT - 1] = {
        INT(rank), TEXT(text_of(arena, phase_name(scope))), TEXT(text_of(arena, steps->basis)),
        TEXT(text_of(arena, steps->phase_basis)), TEXT(steps->confidence ? text_of(arena, steps->confidence) : NULL)};
    for (size_t i = LABELS; i < COUNT_OF(values); i++) {
        enum column_type type = table->columns[i].type;
        double value = usage->of[i - LABELS + 1];
        values[i] = type == COLUMN_REAL ? REAL(value) : (struct value){type, convert_real(arena, round(value), type)};
    }
    table_append(table, values, COUNT_OF(values));
}

struct usage usage_of_row(const struct table *table, size_t row)
{
    struct usage usage = usage_unknown();
    for (size_t measure = 1; measure < MEASURE_COUNT; measure++) {
        const struct column *column = &table->columns[LABELS + measure - 1];
        if (!cell_is_null(column->type, column->cells[row]))
            usage.of[measure] = column->type == COLUMN_REAL ? column->reals[row] : (double)column->ints[row];
    }
    return usage;
}
