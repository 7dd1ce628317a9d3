/* How busy a kernel kept the cube, the vector unit and the pipe that loads from memory. */
#include "base/join.h"
#include "base/select.h"
#include "recipes/inference/activity.h"

const struct need WORK_COUNTERS = {"TASK_PMU_INFO", "globalTaskId, name:text, value:real", .in_batches = true};

static const char *const PIPES[] = {"mac", "mte2", "vector"};

/* Chips whose cube and vector units share a core have no prefix. */
static const struct {
    const char *name;
    size_t pipe;
} COUNTERS[] = {{"aic_mac_ratio", 0}, {"mac_ratio", 0},     {"aic_mte2_ratio", 1}, {"aiv_mte2_ratio", 1},
                {"mte2_ratio", 1},    {"aiv_vec_ratio", 2}, {"vec_ratio", 2}};

struct collector {
    const struct text *names[COUNT_OF(COUNTERS)];
    struct table *readings[COUNT_OF(COUNTERS)]; /* kernelId, ratio */
    size_t likely_count;
};

static struct table *readings_of(const struct collector *collector, const struct text *name)
{
    for (size_t i = 0; i < COUNT_OF(COUNTERS); i++)
        if (text_equal(name, collector->names[i]))
            return collector->readings[i];
    return NULL;
}

/* A database has one counter's rows after another's, so each stretch of one name is taken or passed over whole. */
static void collect(void *context, struct arena *scratch, const struct table *batch)
{
    (void)scratch;
    const struct collector *collector = context;
    const struct text **names = table_texts(batch, "name");
    const int64_t *ids = table_ints(batch, "globalTaskId");
    const double *values = table_reals(batch, "value");
    for (size_t first = 0, end, count = batch->row_count; first < count; first = end) {
        for (end = first + 1; end < count && names[end] == names[first];)
            end++;
        struct table *readings = readings_of(collector, names[first]);
        if (!readings)
            continue;
        size_t kept = readings->row_count;
        table_reserve(readings, MAX_OF(kept + end - first, collector->likely_count));
        int64_t *kept_ids = readings->columns[0].ints;
        double *ratios = readings->columns[1].reals;
        for (size_t row = first; row < end; row++) {
            kept_ids[kept] = ids[row];
            ratios[kept] = MIN_OF(values[row], 1);
            kept += values[row] >= 0 && values[row] < INFINITY;
        }
        readings->row_count = kept;
    }
}

/* Each replay of a graph's kernel has the same id and a reading of its own, so all its runs get their mean. */
static void raise_to_means(struct arena *arena, const struct table *readings, const struct table *events,
                           const uint32_t *first_runs, double *ratios)
{
    struct arena_mark mark = arena_mark(arena);
    const uint32_t *kernel = table_lookup(arena, readings, events, "kernelId");
    const double *values = table_reals(readings, "ratio");
    struct total {
        double sum, count;
    } *totals = ARENA_ZEROS(arena, struct total, events->row_count);
    for (size_t row = 0; row < readings->row_count; row++) {
        if (kernel[row] != NO_ROW) {
            totals[kernel[row]].sum += values[row];
            totals[kernel[row]].count++;
        }
    }
    for (size_t row = 0; row < events->row_count; row++) {
        if (first_runs[row] == NO_ROW || !totals[first_runs[row]].count)
            continue;
        double mean = totals[first_runs[row]].sum / totals[first_runs[row]].count;
        ratios[row] = ratios[row] > mean ? ratios[row] : mean;
    }
    arena_rewind(arena, mark);
}

bool pipe_ratios_add(struct mapper *mapper, struct table *events)
{
    struct arena *arena = mapper->arena;
    struct collector collector = {.likely_count = events->row_count};
    for (size_t i = 0; i < COUNT_OF(COUNTERS); i++) {
        collector.names[i] = text_of(arena, COUNTERS[i].name);
        collector.readings[i] = table_new(arena, "readings", "kernelId, ratio:real");
    }
    if (!map_batches(mapper, &WORK_COUNTERS, collect, &collector) && mapper->error->kind != ERROR_LACKING)
        return false;
    for (size_t pipe = 0; pipe < COUNT_OF(PIPES); pipe++)
        table_add_reals(events, PIPES[pipe]);
    const uint32_t *first_runs = table_lookup(arena, events, events, "kernelId");
    for (size_t i = 0; i < COUNT_OF(COUNTERS); i++)
        if (collector.readings[i]->row_count)
            raise_to_means(arena, collector.readings[i], events, first_runs,
                           table_reals(events, PIPES[COUNTERS[i].pipe]));
    return true;
}
