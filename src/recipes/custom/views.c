#include "recipes/custom/views.h"

#include "base/buffer.h"
#include "base/join.h"
#include "base/names.h"
#include "base/select.h"
#include "recipes/custom/relation.h"

#define SPAN "startNs, endNs, durationNs"

/* The rows of `table`, each with its row of `details` if that is given. A column that a profile lacks is null. */
static const struct view {
    const char *name, *table, *columns;
    const char *time; /* the column that tells a row's step */
    const char *details, *detail_columns, *on;
} VIEWS[] = {
    {"collectives", "COMMUNICATION_OP",
     "name=opName:text, type=opType:text, groupName:text, " SPAN
     ", count, dataType:text, algType:text, connectionId, opId",
     "startNs"},
    {"kernels", "TASK", SPAN ", deviceId, streamId, connectionId, globalTaskId", "startNs", "COMPUTE_TASK_INFO",
     "name:text, type=opType:text, taskType:text, blockNum, inputShapes:text, inputDataTypes:text, inputFormats:text, "
     "outputShapes:text, outputDataTypes:text, outputFormats:text",
     "globalTaskId"},
    {"tasks", "TASK", "type=taskType:text, " SPAN ", deviceId, streamId, connectionId, globalTaskId", "startNs"},
    {"cann_calls", "CANN_API", "name:text, type:text, " SPAN ", globalTid, connectionId", "startNs"},
    {"torch_calls", "PYTORCH_API", "name:text, type:text, " SPAN ", globalTid, inputShapes:text", "startNs"},
    {"marks", "MSTX_EVENTS",
     "message:text, type=eventType:text, domain=domainId:text, " SPAN ", globalTid, connectionId", "startNs"},
    {"steps", "STEP_TIME", "id, " SPAN, "startNs"},
    {"memory", "MEMORY_RECORD",
     "component:text, timeNs=timestamp, allocatedBytes=totalAllocated, reservedBytes=totalReserved, "
     "activeBytes=totalActive, deviceId",
     "timestamp"},
};

struct bound_view {
    const struct view *view;
    struct mapper *mapper;
};

static struct table *model_of(struct arena *arena, const struct view *view)
{
    return table_new(arena, view->name,
                     view->details ? arena_printf(arena, "%s, %s", view->detail_columns, view->columns)
                                   : view->columns);
}

/* `extra` must be there; of `columns`, those that the query uses are read. */
static struct table *read_used(const struct relation *relation, uint64_t used, const char *table, const char *columns,
                               const char *extra)
{
    struct mapper *mapper = ((const struct bound_view *)relation->context)->mapper;
    struct buffer list = {.arena = mapper->arena};
    struct name_list names = names_parse(mapper->arena, columns, false);
    buffer_puts(&list, extra);
    for (const struct name_item *item = names.items; item < names.items + names.count; item++)
        if (column_is_used(used, (size_t)(table_column(relation->model, item->alias) - relation->model->columns)))
            buffer_printf(&list, "%s%s=%s:%s?", list.size ? ", " : "", item->alias, item->name,
                          item->type ? item->type : "int");
    struct table *rows = rank_read(mapper->profile, table, buffer_string(&list), mapper->error);
    if (!rows && mapper->error->kind == ERROR_LACKING && table_recorded_by(table))
        map_lacks(mapper, "%s. %s is recorded with %s", arena_strdup(mapper->arena, mapper->error->message), table,
                  table_recorded_by(table));
    return rows;
}

static const struct table *load_view(const struct relation *relation, uint64_t used)
{
    const struct bound_view *bound = relation->context;
    const struct view *view = bound->view;
    struct arena *arena = bound->mapper->arena;
    bool has_step = bound->mapper->job->step_id != EVERY_STEP;
    const char *key = view->details ? arena_printf(arena, "_key=%s", view->on) : "";
    const char *extra = has_step ? arena_printf(arena, "_time=%s%s%s", view->time, *key ? ", " : "", key) : key;
    const struct table *rows = read_used(relation, used, view->table, view->columns, extra);
    if (rows && has_step)
        rows = table_between(arena, rows, "_time", bound->mapper->step.start_ns, bound->mapper->step.end_ns);
    if (!rows || !view->details)
        return rows;
    const struct table *details = read_used(relation, used, view->details, view->detail_columns, key);
    return details ? table_join(arena, rows, details, "_key", JOIN_INNER) : NULL;
}

void views_register(struct sandbox *sandbox, struct mapper *mapper)
{
    enum { MANY_ROWS = 100000 };
    struct bound_view *bound = ARENA_ARRAY(mapper->arena, struct bound_view, COUNT_OF(VIEWS));
    for (size_t i = 0; i < COUNT_OF(VIEWS); i++) {
        bound[i] = (struct bound_view){&VIEWS[i], mapper};
        relation_register(sandbox, (struct relation){VIEWS[i].name, model_of(mapper->arena, &VIEWS[i]), MANY_ROWS,
                                                     load_view, .follows_step = true, .context = &bound[i]});
    }
}

static bool lists(const struct table *columns, const char *table)
{
    return !table || table_where(columns->arena, columns, "table", text_is, table)->row_count;
}

void views_describe(struct table *columns, bool only_present)
{
    for (const struct view *view = VIEWS; view < VIEWS + COUNT_OF(VIEWS); view++)
        if (!only_present || (lists(columns, view->table) && lists(columns, view->details)))
            relation_describe(columns, view->name, model_of(columns->arena, view));
}
