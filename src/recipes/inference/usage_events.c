/* The measures that are counts, medians and weighted means of events. An event belongs to the step that it starts in.
 */
#include "base/aggregate.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/inference/usage.h"

/* These columns, with `ns`, of the events that are counted in a scope. */
static struct table *events_of(struct arena *arena, const struct observed *observed, enum phase scope,
                               const char *columns)
{
    const struct table *all = observed->work->events;
    const struct steps *steps = observed->steps;
    const int64_t *starts = table_ints(all, "startNs"), *ends = table_ints(all, "endNs");
    const int64_t *is_counted = table_ints(all, "isCounted");
    struct table *events = table_select(arena, all, columns);
    int64_t *durations = (int64_t *)table_add_column(events, "ns", COLUMN_INT, NULL);
    bool *keep = ARENA_ARRAY(arena, bool, all->row_count);
    for (size_t row = 0, step = 0; row < all->row_count; row++) {
        while (step + 1 < steps->count && steps->bounds_ns[step + 1] <= starts[row])
            step++;
        durations[row] = ends[row] - starts[row];
        keep[row] = is_counted[row] && (scope == PHASE_ANY || steps->phases[step] == scope);
    }
    return table_filter(arena, events, keep);
}

static size_t count_steps(const struct steps *steps, enum phase scope)
{
    size_t count = 0;
    for (size_t step = 0; step < steps->count; step++)
        count += scope == PHASE_ANY || steps->phases[step] == scope;
    return count;
}

static double median_of(struct arena *arena, const struct table *events, const char *column, enum op_class class)
{
    const int64_t *cells = table_ints(events, column), *classes = table_ints(events, "class");
    int64_t *values = ARENA_ARRAY(arena, int64_t, events->row_count);
    size_t count = 0;
    for (size_t row = 0; row < events->row_count; row++)
        if (classes[row] == class && cells[row] != NULL_INT)
            values[count++] = cells[row];
    sort_ints(arena, values, count);
    size_t lower = (count - 1) / 2, upper = count / 2;
    return count ? ((double)values[lower] + (double)values[upper]) / 2 : NULL_REAL;
}

/* The sum of `column`, each value times its event's duration if `is_weighted`, over the time of those that have one. */
static double over_time(const struct table *events, const char *column, bool is_weighted)
{
    const double *values = table_reals(events, column);
    const int64_t *durations = table_ints(events, "ns");
    double total = 0, total_ns = 0;
    for (size_t row = 0; row < events->row_count; row++) {
        if (isnan(values[row]))
            continue;
        total += is_weighted ? values[row] * (double)durations[row] : values[row];
        total_ns += (double)durations[row];
    }
    return total_ns > 0 ? total / total_ns : NULL_REAL;
}

static void measure_device(struct arena *arena, const struct observed *observed, enum phase scope, double *of)
{
    const struct table *events = events_of(arena, observed, scope, "class, graph, bytes, flops, mac, mte2, vector");
    const int64_t *classes = table_ints(events, "class"), *graphs = table_ints(events, "graph");
    const int64_t *durations = table_ints(events, "ns");
    of[M_Kernels] = of[M_GraphKernels] = of[M_TinyKernelNs] = of[M_Collectives] = 0;
    for (size_t row = 0; row < events->row_count; row++) {
        bool is_kernel = classes[row] == OP_COMPUTE || classes[row] == OP_FUSED;
        of[M_Kernels] += is_kernel;
        of[M_GraphKernels] += is_kernel && graphs[row] != NULL_INT;
        if (is_kernel && (double)durations[row] < observed->tiny_kernel_ns)
            of[M_TinyKernelNs] += (double)durations[row];
        of[M_Collectives] += classes[row] == OP_COMMUNICATION;
    }
    of[M_MedianKernelNs] = median_of(arena, events, "ns", OP_COMPUTE);
    of[M_MedianCollectiveNs] = median_of(arena, events, "ns", OP_COMMUNICATION);
    of[M_MedianCollectiveBytes] = median_of(arena, events, "bytes", OP_COMMUNICATION);
    of[M_MacRatio] = over_time(events, "mac", true);
    of[M_Mte2Ratio] = over_time(events, "mte2", true);
    of[M_VectorRatio] = over_time(events, "vector", true);
    of[M_Tflops] = over_time(events, "flops", false) / 1000;
    of[M_PeakShare] = of[M_Tflops] / observed->peak_tflops;
}

static void count_calls(const struct steps *steps, const struct table *calls, enum measure measure,
                        struct usage *usages)
{
    const int64_t *starts = table_ints(calls, "startNs");
    size_t counts[PHASES] = {0}, step = 0;
    for (size_t row = 0; row < calls->row_count; row++) {
        if (starts[row] < steps->bounds_ns[step] || starts[row] >= steps->bounds_ns[step + 1])
            step = steps_index(steps, starts[row]);
        counts[steps->phases[step]]++;
    }
    for (enum phase scope = 0; scope < PHASES; scope++)
        usages[scope].of[measure] = (double)(scope == PHASE_ANY ? calls->row_count : counts[scope]);
}

void usage_measure_events(struct arena *arena, const struct observed *observed, struct usage usages[PHASES])
{
    const struct host_work *host = observed->host;
    for (enum phase scope = 0; scope < PHASES; scope++) {
        double *of = usages[scope].of;
        struct arena_mark mark = arena_mark(arena);
        if ((of[M_Steps] = (double)count_steps(observed->steps, scope)) > 0)
            measure_device(arena, observed, scope, of);
        arena_rewind(arena, mark);
        /* Where the framework was not recorded, each kernel outside a graph stands for one operator. */
        of[M_Dispatches] = of[M_Kernels] - of[M_GraphKernels];
    }
    if (host->dispatches->row_count)
        count_calls(observed->steps, host->dispatches, M_Dispatches, usages);
    if (host->is_recorded)
        count_calls(observed->steps, host->syncs, M_Syncs, usages);
}

struct table *usage_top_operators(struct arena *arena, const struct observed *observed)
{
    struct table *top = table_new(arena, "operators", "Scope:text, OpType:text, Class:text, Count, TotalNs");
    for (enum phase scope = 0; scope < PHASES; scope++) {
        if (!count_steps(observed->steps, scope))
            continue;
        const struct table *sums = table_aggregate(arena, events_of(arena, observed, scope, "kind, class"),
                                                   "kind, class", "count=size(ns), total=sum(ns)");
        sums = table_top(arena, sums, "-total, kind", TOP_OPERATORS);
        for (size_t row = 0; row < sums->row_count; row++)
            TABLE_APPEND(top, TEXT(text_of(arena, phase_name(scope))), TEXT(table_texts(sums, "kind")[row]),
                         TEXT(text_of(arena, op_class_name((enum op_class)table_ints(sums, "class")[row]))),
                         INT(table_ints(sums, "count")[row]), INT(table_ints(sums, "total")[row]));
    }
    return top;
}
