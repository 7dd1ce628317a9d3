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
    struct table *ratios; /* a row for each run of rows about one task */
};

static void collect(void *context, struct arena *scratch, const struct table *batch)
{
    (void)scratch;
    struct collector *collector = context;
    struct table *ratios = collector->ratios;
    const struct text **names = table_texts(batch, "name");
    const int64_t *ids = table_ints(batch, "globalTaskId");
    const double *values = table_reals(batch, "value");
    for (size_t row = 0; row < batch->row_count; row++) {
        size_t i = 0;
        while (i < COUNT_OF(COUNTERS) && !text_equal(names[row], collector->names[i]))
            i++;
        if (i == COUNT_OF(COUNTERS) || !(values[row] >= 0 && values[row] < INFINITY))
            continue;
        if (!ratios->row_count || ratios->columns[0].ints[ratios->row_count - 1] != ids[row])
            TABLE_APPEND(ratios, INT(ids[row]), REAL(NULL_REAL), REAL(NULL_REAL), REAL(NULL_REAL));
        double *ratio = &ratios->columns[1 + COUNTERS[i].pipe].reals[ratios->row_count - 1];
        *ratio = fmax(*ratio, MIN_OF(values[row], 1));
    }
}

bool pipe_ratios_add(struct mapper *mapper, struct table *kernels)
{
    struct arena *arena = mapper->arena;
    struct collector collector = {.ratios =
                                      table_new(arena, "ratios", "globalTaskId, mac:real, mte2:real, vector:real")};
    for (size_t i = 0; i < COUNT_OF(COUNTERS); i++)
        collector.names[i] = text_of(arena, COUNTERS[i].name);
    if (!map_batches(mapper, &WORK_COUNTERS, collect, &collector) && mapper->error->kind != ERROR_LACKING)
        return false;
    const uint32_t *kernel = table_lookup(arena, collector.ratios, kernels, "globalTaskId");
    for (size_t pipe = 0; pipe < COUNT_OF(PIPES); pipe++) {
        const double *found = table_reals(collector.ratios, PIPES[pipe]);
        double *ratios = table_add_reals(kernels, PIPES[pipe]);
        for (size_t row = 0; row < collector.ratios->row_count; row++)
            if (kernel[row] != NO_ROW)
                ratios[kernel[row]] = fmax(ratios[kernel[row]], found[row]);
    }
    return true;
}
