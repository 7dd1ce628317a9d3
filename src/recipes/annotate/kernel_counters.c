#include "recipes/annotate/kernel_counters.h"

#include <stdlib.h>

#include "base/bisect.h"
#include "base/group.h"
#include "base/join.h"
#include "base/select.h"
#include "base/sort.h"

enum { MOST_COUNTERS = 256, REMEMBERED = 1024 };

static const struct need COUNTERS = {"TASK_PMU_INFO", "globalTaskId, name:text, value:real", .in_batches = true};

struct counter {
    const struct text *name;
    double *values; /* for each task; null until its first value comes, which is the one that stays */
};

struct pivot {
    struct mapper *mapper;
    const int64_t *ids; /* of the tasks, ascending */
    size_t task_count, counter_count;
    struct counter counters[MOST_COUNTERS];
    bool has_too_many;
    struct counter recent[REMEMBERED]; /* by the hashes of their names */
};

/* Its values; NULL if there is no room for it. */
static double *find_counter(struct pivot *pivot, const struct text *name)
{
    for (size_t i = 0; i < pivot->counter_count; i++)
        if (text_equal(pivot->counters[i].name, name))
            return pivot->counters[i].values;
    if (pivot->counter_count == MOST_COUNTERS) {
        pivot->has_too_many = true;
        return NULL;
    }
    double *values = ARENA_ARRAY(pivot->mapper->arena, double, pivot->task_count);
    for (size_t task = 0; task < pivot->task_count; task++)
        values[task] = NULL_REAL;
    pivot->counters[pivot->counter_count++] = (struct counter){name, values};
    return values;
}

/* The number of tasks if it is none of them. */
static size_t find_task(const struct pivot *pivot, int64_t id, size_t guess)
{
    if (guess < pivot->task_count && pivot->ids[guess] == id)
        return guess;
    size_t after = ints_count_at_most(pivot->ids, pivot->task_count, id);
    return after && pivot->ids[after - 1] == id ? after - 1 : pivot->task_count;
}

/* All places are found before any is written to: see LOADS_FIRST in base/cpu.h. */
static void add_batch(void *context, struct arena *scratch, const struct table *batch)
{
    struct pivot *pivot = context;
    const int64_t *ids = table_ints(batch, "globalTaskId");
    const struct text **names = table_texts(batch, "name");
    const double *values = table_reals(batch, "value");
    double unwanted = 0, **places = ARENA_ARRAY(scratch, double *, batch->row_count);
    for (size_t row = 0, task = 0; row < batch->row_count; row++) {
        if (!row || ids[row] != ids[row - 1])
            task = find_task(pivot, ids[row], task + 1);
        places[row] = &unwanted;
        if (!names[row] || isnan(values[row]))
            continue;
        struct counter *counter = &pivot->recent[names[row]->hash % REMEMBERED];
        if (counter->name != names[row])
            *counter = (struct counter){names[row], find_counter(pivot, names[row])};
        if (counter->values && task < pivot->task_count)
            places[row] = &counter->values[task];
    }
    for (size_t row = 0; row < batch->row_count; row++)
        if (isnan(*places[row]))
            *places[row] = values[row];
}

static int compare_names(const void *a, const void *b)
{
    return text_compare(((const struct counter *)a)->name, ((const struct counter *)b)->name);
}

/* Under the peer's name, and with times in microseconds. */
static void add_column(struct table *table, const struct counter *counter)
{
    const char *name = text_is(counter->name, "aiv_total_time")   ? "aiv_time"
                       : text_is(counter->name, "aic_total_time") ? "aicore_time"
                                                                  : counter->name->chars;
    if (table_find(table, name))
        return;
    double *values = counter->values, divisor = strstr(name, "time") ? 1000 : 1;
    for (size_t task = 0; task < table->row_count; task++)
        values[task] = (isnan(values[task]) ? 0 : values[task]) / divisor;
    table_add_column(table, name, COLUMN_REAL, (union cell *)values);
}

bool kernel_counters_read(struct mapper *mapper, const struct table *kernels, struct kernel_counters *result)
{
    struct arena *arena = mapper->arena;
    const struct table *ids = table_select(arena, kernels, "globalTaskId");
    const struct table *tasks = table_sort(arena, table_distinct(arena, ids, "globalTaskId"), "globalTaskId");
    struct pivot pivot = {mapper, table_ints(tasks, "globalTaskId"), tasks->row_count};
    if (tasks->row_count && !map_batches(mapper, &COUNTERS, add_batch, &pivot) && mapper->error->kind != ERROR_LACKING)
        return false;
    if (pivot.has_too_many)
        map_note(mapper, "TASK_PMU_INFO has over %d kinds of counter, and the later ones were left out", MOST_COUNTERS);
    *result = (struct kernel_counters){table_with_rows(arena, "counters", tasks->row_count),
                                       table_lookup(arena, ids, tasks, "globalTaskId")};
    qsort(pivot.counters, pivot.counter_count, sizeof *pivot.counters, compare_names);
    for (size_t i = 0; i < pivot.counter_count; i++)
        add_column(result->values, &pivot.counters[i]);
    return true;
}
