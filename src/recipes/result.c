#include "recipes/result.h"

#include "base/select.h"

struct table *result_whole(struct arena *arena, const struct result *result)
{
    const struct table **batches = ARENA_ARRAY(arena, const struct table *, result->batch_count);
    for (size_t i = 0; i < result->batch_count; i++)
        batches[i] = result->batch(result, i, arena);
    return table_concat(arena, batches, result->batch_count);
}

const struct result *results_find(const struct results *results, const char *table)
{
    for (size_t i = 0; i < results->table_count; i++)
        if (results->tables[i].spec->table && !strcmp(results->tables[i].spec->table, table))
            return &results->tables[i];
    return NULL;
}

const char *duration_format(struct arena *arena, double ns)
{
    static const char *const UNITS[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    for (; unit + 1 < COUNT_OF(UNITS) && fabs(ns) >= 999.5; unit++)
        ns /= 1000;
    return arena_printf(arena, "%.*f %s", !unit || fabs(ns) >= 99.95 ? 0 : fabs(ns) >= 9.995 ? 1 : 2, ns, UNITS[unit]);
}

static const struct table *only_batch(const struct result *result, size_t index, struct arena *arena)
{
    (void)index, (void)arena;
    return result->context;
}

struct result result_of_table(const struct result_spec *spec, const struct table *table)
{
    return (struct result){spec, 1, only_batch, table};
}
