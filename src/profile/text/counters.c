/* TASK_PMU_INFO: the pipes' ratios from the kernel list, which is read again only for a mode that wants them. */
#include "base/join.h"
#include "base/select.h"
#include "profile/text/builder.h"
#include "profile/text/csv.h"
#include "profile/text/growing.h"

#define RATIO(name)          \
    {                        \
        name, name, CSV_REAL \
    }

enum { KEYS = 2 };
static const struct csv_column COLUMNS[] = {
    {"name", "Name|Op Name|Kernel Name", CSV_TEXT, true},
    {"startNs", "Start Time(us)|Task Start Time(us)", CSV_TIMESTAMP, true},
    RATIO("aic_mac_ratio"),
    RATIO("aic_mte2_ratio"),
    RATIO("aiv_vec_ratio"),
    RATIO("aiv_mte2_ratio"),
    RATIO("mac_ratio"),
    RATIO("vec_ratio"),
    RATIO("mte2_ratio"),
    {0},
};

static void add_slice(struct table *counters, const struct table *slice, const struct table *kernels)
{
    struct arena *arena = counters->arena;
    const uint32_t *kernel = table_lookup(arena, slice, kernels, "name, startNs");
    const int64_t *ids = table_ints(kernels, "globalTaskId");
    for (const struct column *column = slice->columns + KEYS; column < slice->columns + slice->column_count; column++) {
        const struct text *name = text_of(arena, column->name);
        for (size_t row = 0; row < slice->row_count; row++)
            if (kernel[row] != NO_ROW && !isnan(column->reals[row]))
                GROWING_ADD(counters, {ids[kernel[row]]}, {.t = name}, {.r = column->reals[row]});
    }
}

static bool build(struct text_profile *profile, struct error *error)
{
    struct arena *arena = profile->reading->arena;
    const struct table *kernels;
    if (!text_get(profile, "placed_kernels", &kernels, error))
        return false;
    struct table *counters = growing_start(table_new(arena, "counters", "globalTaskId, name:text, value:real"));
    for (size_t i = 0; kernels && i < profile->files.of[TEXT_KERNELS].count; i++) {
        const struct table *slice =
            csv_read(profile->reading, profile->files.of[TEXT_KERNELS].paths[i], COLUMNS, error);
        if (!slice)
            return false;
        add_slice(counters, slice, kernels);
    }
    text_put_filled(profile, "TASK_PMU_INFO", table_select(arena, counters, NULL));
    return true;
}

const struct text_builder counter_builder = {{"TASK_PMU_INFO"}, build};
