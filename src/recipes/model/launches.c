#include "recipes/model/launches.h"

#include "base/join.h"
#include "base/select.h"
#include "base/sort.h"

const struct need MODEL_RANGES = {"MSTX_EVENTS", "name=message:text, startNs, endNs, eventType, domain=domainId:text"};
const struct need FRAMEWORK_CALLS = {"PYTORCH_API",
                                     "link=connectionId, op=name:text, opStartNs=startNs, opEndNs=endNs"};
const struct need FRAMEWORK_LINKS = {"CONNECTION_IDS", "link=id, connectionId"};
const struct need KERNEL_TASKS = {"TASK", "globalTaskId, connectionId, startNs, endNs, durationNs"};
const struct need KERNEL_NAMES = {"COMPUTE_TASK_INFO", "globalTaskId, kernel=name:text", .optional = true};
const struct need KERNEL_COLLECTIVES = {
    "COMMUNICATION_OP", "kernel=opType:text, connectionId, startNs, endNs, durationNs", .optional = true};
static const struct need SCHEDULED = {"COMMUNICATION_SCHEDULE_TASK_INFO", "globalTaskId, kernel=name:text",
                                      .optional = true};

struct table *read_ranges(struct mapper *mapper, const char *domain)
{
    struct arena *arena = mapper->arena;
    const struct table *ranges = table_where(arena, map_read(mapper, &MODEL_RANGES), "domain", text_is, domain);
    return table_sort(arena, table_drop_nulls(arena, ranges, "startNs, endNs"), "startNs");
}

struct table *read_modules(struct mapper *mapper)
{
    enum { START_END_RANGE = 2 };
    struct table *modules =
        table_between(mapper->arena, read_ranges(mapper, "Module"), "eventType", START_END_RANGE, START_END_RANGE);
    table_add_constant(modules, "isBackward", INT(0));
    return table_select(mapper->arena, modules, "name, startNs, endNs, isBackward");
}

static struct table *read_kernels(struct mapper *mapper)
{
    struct arena *arena = mapper->arena;
    struct table *sources[3];
    if (!(sources[0] = map_read(mapper, &KERNEL_NAMES)) || !(sources[1] = map_read(mapper, &KERNEL_COLLECTIVES)) ||
        !(sources[2] = map_read(mapper, &SCHEDULED)))
        return NULL;
    const struct table *tasks = map_read(mapper, &KERNEL_TASKS), *parts[COUNT_OF(sources)];
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        int64_t *rows = table_add_ints(sources[i], "computeRow");
        for (size_t row = 0; !i && row < sources[i]->row_count; row++)
            rows[row] = (int64_t)row;
        struct table *timed = i == 1 ? sources[i] : table_join(arena, sources[i], tasks, "globalTaskId", JOIN_INNER);
        table_add_constant(timed, "source", INT(i));
        parts[i] = table_select(arena, timed, "kernel, connectionId, startNs, endNs, durationNs, computeRow, source");
    }
    return table_concat(arena, parts, COUNT_OF(parts));
}

struct table *read_launches(struct mapper *mapper)
{
    struct arena *arena = mapper->arena;
    struct interval step;
    struct table *launches;
    if (!map_step(mapper, &step) || !(launches = read_kernels(mapper)))
        return NULL;
    launches = table_join(arena, launches, map_read(mapper, &FRAMEWORK_LINKS), "connectionId", JOIN_INNER);
    launches = table_join(arena, launches, map_read(mapper, &FRAMEWORK_CALLS), "link", JOIN_INNER);
    launches = table_drop_nulls(arena, launches, "op, opEndNs, kernel, durationNs");
    launches = table_between(arena, launches, "opStartNs", step.start_ns, step.end_ns);
    if (!launches->row_count) {
        map_lacks(mapper, "no kernel is linked to the PyTorch operator that launched it");
        return NULL;
    }
    return table_take(
        arena, table_select(arena, launches, "op, opStartNs, opEndNs, kernel, startNs, endNs, durationNs, computeRow"),
        table_order(arena, launches, "opStartNs, source, startNs"), launches->row_count);
}
