#include "recipes/standout.h"

#include "base/aggregate.h"
#include "base/select.h"
#include "base/sort.h"

enum { SHOWN = 5 };

/* A rank stands out beyond this share of the median, and beyond this many median deviations, since ranks of different
 * pipeline stages differ widely by design. */
static const double LEAST_SHARE = 0.10, LEAST_DEVIATIONS = 3;

static double median_of(struct arena *arena, const struct table *table, const char *column)
{
    return table_reals(table_aggregate(arena, table, NULL, arena_printf(arena, "m=median(%s)", column)), "m")[0];
}

bool say_standouts(struct reducer *reducer, const struct table *table, const char *rank, const char *value,
                   const char *what)
{
    struct arena *arena = reducer->arena;
    table = table_select(arena, table, arena_printf(arena, "Rank=%s, ns=%s:real", rank, value));
    struct table *totals = table_aggregate(arena, table, "Rank", "TotalNs=sum(ns)");
    double median = totals->row_count > 1 ? median_of(arena, totals, "TotalNs") : 0;
    if (median <= 0)
        return false;
    const double *ns = table_reals(totals, "TotalNs");
    double *change = table_add_reals(totals, "vs median(%)"), *distance = table_add_reals(totals, "distance");
    for (size_t row = 0; row < totals->row_count; row++) {
        change[row] = (ns[row] - median) / median * 100;
        distance[row] = fabs(ns[row] - median);
    }
    double limit = MAX_OF(LEAST_SHARE * median,
                          totals->row_count > 2 ? LEAST_DEVIATIONS * median_of(arena, totals, "distance") : 0);
    bool *is_far = ARENA_ARRAY(arena, bool, totals->row_count), any_below = false;
    for (size_t row = 0; row < totals->row_count; row++) {
        is_far[row] = distance[row] > limit;
        any_below |= is_far[row] && ns[row] < median;
    }
    const struct table *far = table_filter(arena, totals, is_far);
    if (far->row_count) {
        reduce_say(reducer,
                   table_select(arena, table_top(arena, far, "-distance", SHOWN), "Rank, TotalNs, vs median(%)"),
                   "%zu of %zu ranks stand%s out in %s (median %s):", far->row_count, totals->row_count,
                   far->row_count == 1 ? "s" : "", what, duration_format(arena, median));
        return any_below;
    }
    const struct table *sorted = table_sort(arena, totals, "TotalNs");
    size_t last = sorted->row_count - 1;
    reduce_say(reducer, NULL, "No rank stands out in %s, which runs from %s (rank %lld) to %s (rank %lld).", what,
               duration_format(arena, table_reals(sorted, "TotalNs")[0]), (long long)table_ints(sorted, "Rank")[0],
               duration_format(arena, table_reals(sorted, "TotalNs")[last]),
               (long long)table_ints(sorted, "Rank")[last]);
    return false;
}

void say_costliest(struct reducer *reducer, const struct table *table, const char *columns, const char *value,
                   const char *title)
{
    struct arena *arena = reducer->arena;
    const char *as_real = arena_printf(arena, "ns=%s:real", value);
    const struct table *sum = table_aggregate(arena, table_select(arena, table, as_real), NULL, "ns=sum(ns)");
    const struct table *top = table_top(arena, table, arena_printf(arena, "-%s", value), SHOWN);
    const double *ns = table_reals(table_select(arena, top, as_real), "ns");
    struct table *shown = table_select(arena, top, columns);
    double *share = table_add_reals(shown, "Share(%)");
    for (size_t row = 0; row < shown->row_count; row++)
        share[row] = ns[row] / table_reals(sum, "ns")[0] * 100;
    if (shown->row_count)
        reduce_say(reducer, shown, "%s:", title);
}
