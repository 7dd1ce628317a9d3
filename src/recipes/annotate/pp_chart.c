/* pp_chart: writes the pipeline's forward and backward passes into each rank's database, for MindStudio Insight. */
#include <inttypes.h>
#include <jansson.h>
#include <strings.h>

#include "base/aggregate.h"
#include "base/join.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/annotate/dualpipev.h"
#include "recipes/annotate/marked_operators.h"
#include "recipes/annotate/transfer_ids.h"
#include "recipes/recipe.h"

static const struct need RANGES = {"MSTX_EVENTS", "hostStartNs=startNs, hostEndNs=endNs, connectionId, message:text",
                                   STEP_STARTS_IN};
static const struct need TASKS = {"TASK", "startNs, endNs, connectionId"};
static const struct need STEPS = {"STEP_TIME", "id, startNs, endNs", .optional = true};
static const struct need METADATA = {"META_DATA", "name:text, value:text", .optional = true};

static const struct result_spec STEP_TIMES = {
    "PipelineSteps",
    "pipeline_steps.csv",
    "Each rank's passes in each step. BubbleNs is the time between its first and last pass that lies in none.",
    {CHART_LINE, "Rank", "BubbleNs", "Step"}};

struct pipeline {
    bool is_dualpipev;
    int64_t stage, stages, microbatches;
};

static bool is_pass(const struct text *message, const char *unused)
{
    (void)unused;
    const char *chars = text_chars(message);
    return strcasestr(chars, "forward") || strcasestr(chars, "backward") || strcasestr(chars, "WeightGradStore.pop") ||
           strcasestr(chars, "WeightGradStore_pop");
}

/* Null for a pass outside every step. A capture that marks no steps is step 0. */
static void add_steps(struct table *passes, const struct table *steps)
{
    const int64_t *starts_ns = table_ints(passes, "hostStartNs"), *ends_ns = table_ints(passes, "hostEndNs");
    const int64_t *ids = table_ints(steps, "id"), *from_ns = table_ints(steps, "startNs"),
                  *to_ns = table_ints(steps, "endNs");
    int64_t *of_pass = table_add_ints(passes, "Step");
    for (size_t row = 0; row < passes->row_count; row++) {
        size_t step = 0;
        while (step < steps->row_count && (starts_ns[row] < from_ns[step] || ends_ns[row] > to_ns[step]))
            step++;
        of_pass[row] = step < steps->row_count ? ids[step] : steps->row_count ? NULL_INT : 0;
    }
}

static json_t *load_metadata(struct arena *arena, const struct table *metadata, const char *name)
{
    metadata = table_where(arena, metadata, "name", text_is, name);
    return metadata->row_count ? json_loads(text_chars(table_texts(metadata, "value")[0]), 0, NULL) : NULL;
}

/* 1 if it is not given, and 0 if it makes no sense. */
static int64_t parallel_size(const json_t *arguments, const char *name)
{
    const json_t *size = json_object_get(arguments, name);
    int64_t value = size ? json_integer_value(size) : arguments != NULL;
    return value > 0 && value <= MOST_RANKS_LISTED ? value : 0;
}

static struct pipeline find_pipeline(struct mapper *mapper, const struct table *metadata)
{
    json_t *info = load_metadata(mapper->arena, metadata, "pp_info");
    json_t *arguments = load_metadata(mapper->arena, metadata, "distributed_args");
    const char *type = json_string_value(json_object_get(info, "pp_type"));
    int64_t stage_size = parallel_size(arguments, "tensor_model_parallel_size") *
                         parallel_size(arguments, "context_parallel_size") *
                         parallel_size(arguments, "data_parallel_size");
    struct pipeline pipeline = {type && !strcasecmp(type, "dualpipev") && mapper->location->layout != LAYOUT_MSMONITOR,
                                stage_size && mapper->rank >= 0 ? mapper->rank / stage_size : INT64_MAX,
                                parallel_size(arguments, "pipeline_model_parallel_size"),
                                json_integer_value(json_object_get(info, "microbatch_num"))};
    json_decref(info);
    json_decref(arguments);
    if (pipeline.is_dualpipev && pipeline.stage >= pipeline.stages) {
        map_note(mapper, "distributed_args does not give the DualPipeV stage, so the passes are named FP and BP only");
        pipeline.is_dualpipev = false;
    }
    return pipeline;
}

static struct table *name_by_direction(struct arena *arena, struct table *passes)
{
    const struct text *names[] = {text_of(arena, "FP"), text_of(arena, "BP")};
    const struct text **messages = table_texts(passes, "message"), **of_pass = table_add_texts(passes, "name");
    int64_t *types = table_add_ints(passes, "type");
    for (size_t row = 0; row < passes->row_count; row++) {
        types[row] = !strcasestr(messages[row]->chars, "forward");
        of_pass[row] = names[types[row]];
    }
    return passes;
}

/* An overlapped block has the ranges of its two passes inside it. */
static struct table *outermost(struct arena *arena, const struct table *passes)
{
    const int64_t *starts_ns = table_ints(passes, "startNs"), *ends_ns = table_ints(passes, "endNs");
    bool *keep = ARENA_ARRAY(arena, bool, passes->row_count);
    int64_t free_ns = INT64_MIN;
    for (size_t row = 0; row < passes->row_count; row++) {
        keep[row] = starts_ns[row] >= free_ns;
        free_ns = keep[row] ? ends_ns[row] : free_ns;
    }
    return table_filter(arena, passes, keep);
}

/* The blocks are named by their places in the schedule, so only in a step that has just as many as the schedule. */
static struct table *name_by_schedule(struct mapper *mapper, struct table *passes, struct pipeline pipeline)
{
    struct arena *arena = mapper->arena;
    passes = table_sort(arena, table_drop_nulls(arena, outermost(arena, passes), "Step"), "Step");
    table_add_constant(passes, "name", TEXT(text_of(arena, "")));
    table_add_constant(passes, "type", INT(0));
    if (pipeline.microbatches < 2 * pipeline.stages || pipeline.microbatches > (int64_t)passes->row_count) {
        map_note(mapper,
                 "DualPipeV with %" PRId64 " stages cannot have run %" PRId64 " microbatches in these passes, "
                 "so they have no names; check microbatch_num in pp_info",
                 pipeline.stages, pipeline.microbatches);
        return passes;
    }
    const struct table *schedule = dualpipev_schedule(arena, pipeline.stage, pipeline.stages, pipeline.microbatches);
    struct groups steps = groups_find(arena, passes, "Step");
    for (size_t step = 0; step < steps.count; step++) {
        size_t first = steps.first_row[step], size = schedule->row_count * sizeof(union cell);
        if (steps.sizes[step] != schedule->row_count) {
            map_note(mapper, "step %" PRId64 " has %" PRIu32 " passes where DualPipeV has %zu, so they have no names",
                     table_ints(passes, "Step")[first], steps.sizes[step], schedule->row_count);
            continue;
        }
        memcpy(table_texts(passes, "name") + first, table_texts(schedule, "name"), size);
        memcpy(table_ints(passes, "type") + first, table_ints(schedule, "type"), size);
    }
    return passes;
}

static struct table *time_steps(struct mapper *mapper, const struct table *passes)
{
    struct arena *arena = mapper->arena;
    struct table *times = table_new(arena, "steps", "Rank, Step, Passes, SpanNs, BusyNs, BubbleNs");
    size_t count;
    struct table **steps = table_split(arena, table_between(arena, passes, "startNs", 0, INT64_MAX), "Step", &count);
    for (size_t step = 0; step < count; step++) {
        struct intervals busy = intervals_from(arena, table_ints(steps[step], "startNs"),
                                               table_ints(steps[step], "endNs"), steps[step]->row_count);
        int64_t span_ns = busy.count ? busy.items[busy.count - 1].end_ns - busy.items[0].start_ns : 0;
        int64_t busy_ns = intervals_length(busy);
        TABLE_APPEND(times, INT(mapper->rank), INT(table_ints(steps[step], "Step")[0]), INT(steps[step]->row_count),
                     INT(span_ns), INT(busy_ns), INT(span_ns - busy_ns));
    }
    return times;
}

static bool map(struct mapper *mapper)
{
    struct arena *arena = mapper->arena;
    const struct table *steps, *metadata;
    if (!map_begin_edits(mapper, false) || !(steps = map_read(mapper, &STEPS)) ||
        !(metadata = map_read(mapper, &METADATA)))
        return false;
    const struct table *ranges = table_where(arena, map_read(mapper, &RANGES), "message", is_pass, NULL);
    struct table *passes =
        table_sort(arena, table_join(arena, ranges, map_read(mapper, &TASKS), "connectionId", JOIN_INNER), "startNs");
    if (!passes->row_count)
        return map_lacks(mapper, "no mstx range on the device is named forward or backward. Put "
                                 "mstx.range_start(name, stream) and range_end around the pipeline's passes");
    add_steps(passes, steps);
    struct pipeline pipeline = find_pipeline(mapper, metadata);
    passes = pipeline.is_dualpipev ? name_by_schedule(mapper, passes, pipeline) : name_by_direction(arena, passes);
    map_edit(mapper,
             (struct edit){EDIT_TABLE, "StepTaskInfo", table_select(arena, passes, "name, startNs, endNs, type")});
    map_emit(mapper, "steps", time_steps(mapper, passes));

    /* The chart also shows the transfers between the stages. */
    bool has_operators;
    return has_communication_operators(mapper, &has_operators) &&
           (has_operators ? add_transfer_ids(mapper) : add_marked_operators(mapper));
}

static bool reduce(struct reducer *reducer)
{
    struct arena *arena = reducer->arena;
    reduce_pass(reducer, &STEP_TIMES, "steps");
    const struct table *ranks = table_aggregate(arena, reduce_gather(reducer, "steps"), "Rank",
                                                "Passes=sum(Passes), BusyNs=sum(BusyNs), BubbleNs=sum(BubbleNs)");
    reduce_say(reducer, NULL,
               "Wrote StepTaskInfo on %zu rank%s; open the profiles in MindStudio Insight for the chart.",
               reducer->ranks.count, reducer->ranks.count == 1 ? "" : "s");
    reduce_say(reducer, table_top(arena, ranks, "-BubbleNs, Rank", 5), "The ranks with the most time between passes:");
    return true;
}

const struct recipe pp_chart_recipe = {
    .name = "pp_chart",
    .question = "How do the pipeline's passes lie in time? (writes to each rank's database)",
    .version = 1,
    .folder = "PPChart",
    .results = {&STEP_TIMES},
    .rounds = {{{&RANGES, &TASKS, &STEPS, &METADATA}, map, reduce, .writes_files = true}},
};
