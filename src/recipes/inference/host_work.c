/* When the host worked, waited or copied, and the ranges in which the program named its phase. */
#include "base/group.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/inference/activity.h"
#include "recipes/inference/strays.h"
#include "recipes/spans.h"

const struct need HOST_OPERATORS = {"PYTORCH_API", "startNs, endNs, name:text", STEP_STARTS_IN, .optional = true};
const struct need HOST_CALLS = {"CANN_API", "startNs, endNs, name:text", STEP_STARTS_IN, .optional = true};
const struct need HOST_MARKS = {"MSTX_EVENTS", "startNs, endNs, name=message:text", STEP_STARTS_IN, .optional = true};

/* The first three are those of enum phase: a range that names no phase does nothing itself. */
enum role { ROLE_CALL = PHASES, ROLE_DISPATCH, ROLE_SYNC, ROLE_COPY, ROLE_REPLAY };

static int64_t role_of_operator(const struct text *name)
{
    if (text_contains(name, ".py(") || text_starts_with(name, "<") || text_starts_with(name, "nn.Module"))
        return PHASE_ANY;
    if (text_is(name, "aten::_local_scalar_dense"))
        return ROLE_SYNC;
    if (text_starts_with(name, "aclnn") || text_starts_with(name, "Enqueue") || text_starts_with(name, "Dequeue"))
        return ROLE_CALL;
    return text_contains(name, "::") ? ROLE_DISPATCH : (int64_t)phase_of_label(text_chars(name));
}

static int64_t role_of_call(const struct text *name)
{
    if (text_contains(name, "Synchronize"))
        return ROLE_SYNC;
    if (text_starts_with(name, "aclrtMemcpy") && !text_contains(name, "Async"))
        return ROLE_COPY;
    return text_starts_with(name, "aclmdlRIExecute") ? ROLE_REPLAY : ROLE_CALL;
}

static int64_t role_of_mark(const struct text *name)
{
    return phase_of_label(text_chars(name));
}

/* startNs, endNs and role. */
static struct table *read_roles(struct mapper *mapper, const struct need *need, struct interval span,
                                int64_t (*role_of)(const struct text *))
{
    struct table *events = timed_read(mapper, need);
    if (!events)
        return NULL;
    events = strays_drop(mapper, events, span, need->table);
    struct groups same = groups_find(mapper->arena, events, "name");
    const struct text **names = table_texts(events, "name");
    int64_t *roles = (int64_t *)table_add_column(events, "role", COLUMN_INT, NULL);
    int64_t *of_group = ARENA_ARRAY(mapper->arena, int64_t, same.count);
    for (size_t group = 0; events->row_count && group < same.count; group++)
        of_group[group] = role_of(names[same.first_row[group]]);
    for (size_t row = 0; row < events->row_count; row++)
        roles[row] = of_group[same.of_row[row]];
    return table_select(mapper->arena, events, "startNs, endNs, role");
}

static double total_ns(const struct table *events)
{
    const int64_t *starts = table_ints(events, "startNs"), *ends = table_ints(events, "endNs");
    double total = 0;
    for (size_t row = 0; row < events->row_count; row++)
        total += (double)(ends[row] - starts[row]);
    return events->row_count ? total : NULL_REAL;
}

bool host_work_read(struct mapper *mapper, struct interval span, struct host_work *host)
{
    struct arena *arena = mapper->arena;
    const struct table *framework, *calls, *marks;
    if (!(framework = read_roles(mapper, &HOST_OPERATORS, span, role_of_operator)) ||
        !(calls = read_roles(mapper, &HOST_CALLS, span, role_of_call)) ||
        !(marks = read_roles(mapper, &HOST_MARKS, span, role_of_mark)))
        return false;
    const struct table *operators = table_between(arena, framework, "role", ROLE_CALL, ROLE_REPLAY);
    const struct table *markers[] = {table_between(arena, framework, "role", PHASE_PREFILL, PHASE_DECODE),
                                     table_between(arena, marks, "role", PHASE_PREFILL, PHASE_DECODE)};
    /* An .item() that waits does so in a CANN call, which is the exact witness where it was recorded. */
    struct table *syncs = table_between(arena, calls, "role", ROLE_SYNC, ROLE_SYNC);
    if (!syncs->row_count)
        syncs = table_between(arena, operators, "role", ROLE_SYNC, ROLE_SYNC);
    *host = (struct host_work){
        .is_recorded = operators->row_count || calls->row_count,
        .has_calls = calls->row_count,
        .active = intervals_union(arena, spans_covered(arena, operators), spans_covered(arena, calls)),
        .waits = spans_covered(arena, syncs),
        .copies = intervals_where(arena, calls, "role", ROLE_COPY),
        .dispatches =
            table_between(arena, table_select(arena, operators, "startNs, role"), "role", ROLE_DISPATCH, ROLE_SYNC),
        .syncs = syncs,
        .replays = table_between(arena, calls, "role", ROLE_REPLAY, ROLE_REPLAY),
        .markers = table_sort(arena, table_select(arena, table_concat(arena, markers, 2), "startNs, endNs, phase=role"),
                              "startNs, -endNs"),
        .api_ns = total_ns(calls),
    };
    return true;
}
