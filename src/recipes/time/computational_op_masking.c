/* computational_op_masking: how much of each kind of parallelism's communication is hidden behind computing. */
#include "base/aggregate.h"
#include "base/bisect.h"
#include "base/join.h"
#include "base/number.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/group_roles.h"
#include "recipes/spans.h"
#include "recipes/time/parallel_types.h"
#include "recipes/timed_events.h"

static const struct flag FLAGS[] = {
    {"parallel_types", FLAG_TEXT, "A,B;C", "dp,edp;edp;dp;ep;pp;mp;tp",
     "The groups to measure, by their roles; those joined by commas are measured as one"},
    {0},
};

static const struct need OPERATORS = {"COMMUNICATION_OP", "GroupName=groupName:text, startNs, endNs"};
static const struct need TASKS = {"TASK", "globalTaskId, startNs, endNs"};
static const struct need KERNELS = {"COMPUTE_TASK_INFO", "globalTaskId, name:text"};

static const struct result_spec LINEARITY = {
    "ComputationalOperatorMaskingLinearity", "computational_operator_masking_linearity.csv",
    "For each rank in turn, each type and each step: the nanoseconds of communication, and those not hidden."};
static const struct result_spec MASKING = {
    "CommunicationMasking",
    "communication_masking.csv",
    "The same with the rank, with ep and exp as one type, and with each instant counted in one step only.",
    {CHART_LINE, "Rank", "ExposedNs", "ParallelType"}};

/* Events in the order of their starts, for finding those that reach into a step. */
struct timeline {
    const int64_t *starts_ns, *ends_ns;
    int64_t *reached_ns; /* the latest end so far */
    size_t count;
};

static struct timeline timeline_of(struct arena *arena, const struct table *events)
{
    events = table_sort(arena, table_select(arena, events, "startNs, endNs"), "startNs");
    struct timeline line = {table_ints(events, "startNs"), table_ints(events, "endNs"),
                            ARENA_ARRAY(arena, int64_t, events->row_count), events->row_count};
    for (size_t i = 0; i < line.count; i++)
        line.reached_ns[i] = MAX_OF(i ? line.reached_ns[i - 1] : 0, line.ends_ns[i]);
    return line;
}

/* All the time of the events that reach into the step, as the peer takes it. */
static struct intervals reaching_into(struct arena *arena, struct timeline line, struct interval step)
{
    size_t end = ints_count_at_most(line.starts_ns, line.count, step.end_ns - 1);
    size_t first = ints_count_at_most(line.reached_ns, end, step.start_ns), count = end - first;
    int64_t *ends = ARENA_ARRAY(arena, int64_t, count);
    for (size_t i = 0; i < count; i++)
        ends[i] = line.ends_ns[first + i] > step.start_ns ? line.ends_ns[first + i] : NULL_INT;
    return intervals_from(arena, line.starts_ns + first, ends, count);
}

static struct interval step_at(const struct table *steps, size_t row)
{
    return (struct interval){table_ints(steps, "startNs")[row], table_ints(steps, "endNs")[row]};
}

/* What one rank did. Operators have their group's `role`. */
struct activity {
    const struct table *steps, *operators, *kernels;
    struct table **types;
    size_t type_count;
};

/* With --step_id, the peer sees only what lies wholly inside the step. */
static struct table *inside_step(const struct mapper *mapper, const struct table *events)
{
    struct arena *arena = mapper->arena;
    events = table_between(arena, events, "startNs", mapper->step.start_ns, INT64_MAX);
    return table_between(arena, events, "endNs", 0, mapper->step.end_ns);
}

static struct table *measure_like_peer(const struct mapper *mapper, const struct activity *rank)
{
    struct arena *arena = mapper->arena;
    struct table *rows = table_new(arena, "linearity",
                                   "stepId, parallelType:text, stepStartTime, stepEndTime, "
                                   "totalCommunicationOperatorTime, timeRatioOfStepCommunicationOperator:real, "
                                   "totalTimeWithoutCommunicationBlackout, ratioOfUnmaskedCommunication:real");
    const struct table *operators = inside_step(mapper, rank->operators);
    struct timeline kernels = timeline_of(arena, inside_step(mapper, rank->kernels));
    struct intervals *computing = ARENA_ARRAY(arena, struct intervals, rank->steps->row_count);
    for (size_t i = 0; i < rank->steps->row_count; i++)
        computing[i] = reaching_into(arena, kernels, step_at(rank->steps, i));
    for (size_t type = 0; type < rank->type_count; type++) {
        struct timeline line = timeline_of(arena, table_join(arena, operators, rank->types[type], "role", JOIN_SEMI));
        for (size_t i = 0; line.count && i < rank->steps->row_count; i++) {
            struct interval step = step_at(rank->steps, i);
            if (step.end_ns == step.start_ns)
                continue;
            struct arena_mark mark = arena_mark(arena);
            struct intervals talking = reaching_into(arena, line, step);
            int64_t total_ns = intervals_length(talking);
            int64_t exposed_ns = total_ns - intervals_length(intervals_intersect(arena, talking, computing[i]));
            arena_rewind(arena, mark);
            double step_ns = (double)(step.end_ns - step.start_ns);
            TABLE_APPEND(rows, INT(table_ints(rank->steps, "step")[i]),
                         TEXT(table_texts(rank->types[type], "label")[0]), INT(step.start_ns), INT(step.end_ns),
                         INT(total_ns), REAL((double)total_ns / step_ns), INT(exposed_ns),
                         REAL(round_like_numpy((double)exposed_ns / step_ns, 5)));
        }
    }
    return rows;
}

/* Frameworks call the expert-parallel group by either name. */
static struct table *with_synonyms(struct arena *arena, const struct table *type)
{
    struct table *roles = table_new(arena, "roles", "role:text");
    const struct text **given = table_texts(type, "role");
    for (size_t row = 0; row < type->row_count; row++) {
        TABLE_APPEND(roles, TEXT(given[row]));
        if (text_is(given[row], "ep") || text_is(given[row], "exp"))
            TABLE_APPEND(roles, TEXT(text_of(arena, text_is(given[row], "ep") ? "exp" : "ep")));
    }
    return roles;
}

static struct table *measure(const struct mapper *mapper, const struct activity *rank, struct intervals computing)
{
    struct arena *arena = mapper->arena;
    struct table *rows =
        table_new(arena, "masking", "Rank, ParallelType:text, Step, StepNs, CommunicationNs, ExposedNs");
    for (size_t type = 0; type < rank->type_count; type++) {
        struct intervals talking = spans_covered(
            arena, table_join(arena, rank->operators, with_synonyms(arena, rank->types[type]), "role", JOIN_SEMI));
        struct intervals hidden = intervals_intersect(arena, talking, computing);
        for (size_t i = 0; talking.count && i < rank->steps->row_count; i++) {
            struct interval step = step_at(rank->steps, i);
            int64_t total_ns = intervals_length_within(talking, step);
            TABLE_APPEND(rows, INT(mapper->rank), TEXT(table_texts(rank->types[type], "label")[0]),
                         INT(table_ints(rank->steps, "step")[i]), INT(step.end_ns - step.start_ns), INT(total_ns),
                         INT(total_ns - intervals_length_within(hidden, step)));
        }
    }
    return rows;
}

/* Some CANN versions list the AI CPU kernel that drives a collective among the computing ones. */
static bool computes(const struct text *name, const char *suffix)
{
    return !text_ends_with(name, suffix);
}

/* A capture with no steps is one, numbered -1. */
static struct table *whole_capture(struct arena *arena, struct intervals busy)
{
    struct table *steps = table_new(arena, "steps", "step, startNs, endNs");
    if (busy.count)
        TABLE_APPEND(steps, INT(EVERY_STEP), INT(busy.items[0].start_ns), INT(busy.items[busy.count - 1].end_ns));
    return steps;
}

static bool map(struct mapper *mapper)
{
    struct arena *arena = mapper->arena;
    const struct table *groups = group_roles_read(mapper), *steps = groups ? timed_steps(mapper) : NULL;
    if (!steps || !map_step(mapper, &mapper->step))
        return false;
    if (!groups->row_count)
        return map_lacks(mapper,
                         "META_DATA has no parallel_group_info, which says whether a group is for dp, tp and so on");
    groups = table_select(arena, groups, "GroupName, role");
    const struct table *tasks = timed_read(mapper, &TASKS), *kernels = map_read(mapper, &KERNELS);
    const struct table *genuine = table_where(arena, kernels, "name", computes, "AicpuKernel");
    struct activity rank = {.operators =
                                table_join(arena, timed_read(mapper, &OPERATORS), groups, "GroupName", JOIN_INNER),
                            .kernels = table_join(arena, tasks, kernels, "globalTaskId", JOIN_SEMI)};
    struct intervals computing = spans_covered(
        arena, genuine->row_count == kernels->row_count ? rank.kernels
                                                        : table_join(arena, tasks, genuine, "globalTaskId", JOIN_SEMI));
    int64_t chosen = mapper->job->step_id;
    rank.steps = !steps->row_count
                     ? whole_capture(arena, intervals_union(arena, computing, spans_covered(arena, rank.operators)))
                 : chosen == EVERY_STEP ? steps
                                        : table_between(arena, steps, "step", chosen, chosen);
    rank.types = table_split(arena, table_list_find(mapper->inputs, "types"), "number", &rank.type_count);
    map_emit(mapper, "linearity", measure_like_peer(mapper, &rank));
    map_emit(mapper, "masking", measure(mapper, &rank, computing));
    map_emit(mapper, "roles", table_select(arena, table_distinct(arena, rank.operators, "role"), "role"));
    return true;
}

static bool send_types(struct reducer *reducer)
{
    const char *list = settings_text(reducer->flags, "parallel_types");
    const struct table *types = parallel_types_parse(reducer->arena, list);
    if (!types)
        return error_set_kind(reducer->error, ERROR_USAGE,
                              "--parallel_types takes names between commas and semicolons, such as \"dp,edp;tp\", "
                              "not \"%s\"",
                              list);
    reduce_send(reducer, "types", types);
    return true;
}

static bool lack_types(struct reducer *reducer)
{
    struct arena *arena = reducer->arena;
    const struct table *roles =
        table_sort(arena, table_distinct(arena, reduce_gather(reducer, "roles"), "role"), "role");
    struct groups all = groups_find(arena, roles, NULL);
    return reduce_lacks(reducer, "no group of a type in --parallel_types communicates; those that do are: %s",
                        roles->row_count ? groups_join_cells(arena, &all, table_column(roles, "role"), ", ")[0]->chars
                                         : "none that parallel_group_info names");
}

static bool reduce(struct reducer *reducer)
{
    struct arena *arena = reducer->arena;
    const struct table *rows = reduce_gather(reducer, "masking");
    if (!rows->row_count)
        return lack_types(reducer);
    reduce_pass(reducer, &LINEARITY, "linearity");
    reduce_result(reducer, &MASKING, rows);

    const struct table *ranks = table_aggregate(
        arena, rows, "ParallelType, Rank", "step=mean(StepNs), total=mean(CommunicationNs), exposed=mean(ExposedNs)");
    struct table *types = table_aggregate(arena, table_sort(arena, ranks, "-exposed"), "ParallelType",
                                          "step=mean(step), CommunicationNs=mean(total), ExposedNs=mean(exposed), "
                                          "MostNs=first(exposed), On=first(Rank)");
    const double *exposed = table_reals(types, "ExposedNs"), *step = table_reals(types, "step");
    double *share = table_add_reals(types, "Of step(%)");
    for (size_t row = 0; row < types->row_count; row++)
        share[row] = step[row] > 0 ? exposed[row] / step[row] * 100 : NULL_REAL;
    reduce_say(reducer,
               table_select(arena, table_sort(arena, types, "-ExposedNs"),
                            "Type=ParallelType, CommunicationNs, ExposedNs, Of step(%), MostNs, On"),
               "Communication in the mean step, and the part that no computing hides:");
    return true;
}

const struct recipe computational_op_masking_recipe = {
    .name = "computational_op_masking",
    .question = "How much of each kind of parallelism's communication is hidden behind computing?",
    .version = 1,
    .folder = "ComputationalOpMasking",
    .flags = FLAGS,
    .results = {&LINEARITY, &MASKING},
    .rounds = {{.reduce = send_types}, {{&OPERATORS, &TASKS, &KERNELS, &STEP_TIMES, &GROUP_ROLES}, map, reduce}},
};
