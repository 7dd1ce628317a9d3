/* timeline: chosen ranks and steps on one clock, as one trace for Perfetto.
 *
 * The clocks are compared first. Chosen ranks that share no collective are compared through all the others. */
#include "base/select.h"
#include "base/sort.h"
#include "recipes/timeline/offsets.h"
#include "recipes/timeline/trace.h"
#include "recipes/timeline/tracks.h"

#define TRACE_PATH "Timeline/trace.json"

/* At about 100 bytes each, more may not fit in the memory of a browser's tab. */
enum { MANY_SLICES = 5000000 };

static const struct flag FLAGS[] = {
    {"step_list", FLAG_TEXT, "STEPS", NULL, "The steps, such as 5-7,10 (default: that of --step_id, or all time)"},
    {0},
};

static const struct result_spec RANKS = {"TimelineRanks", "ranks.csv",
                                         "Each rank's slices in the trace, and how far its clock was ahead.",
                                         .unit = CSV_AS_IS};

struct state {
    struct rank_set ranks;
    int64_t *offsets_ns; /* for each of them; null if unknown */
};

static bool chosen_steps(struct arena *arena, const struct settings *flags, const struct job *job,
                         struct rank_set *steps, struct error *error)
{
    const char *list = settings_text(flags, "step_list");
    *steps = rank_set_of(arena, &job->step_id, job->step_id != EVERY_STEP);
    if (list && steps->count)
        return error_set_kind(error, ERROR_USAGE, "give --step_list or --step_id, not both");
    return !list || rank_set_parse(arena, list, steps, error) ||
           error_set_kind(error, ERROR_USAGE, "--step_list takes steps such as 5-7,10, not \"%s\"", list);
}

static bool start(struct reducer *reducer)
{
    struct state *state = reducer->state = ARENA_NEW(reducer->arena, struct state);
    state->ranks = reducer->ranks;
    state->offsets_ns = table_add_ints(table_with_rows(reducer->arena, "offsets", state->ranks.count), "ns");
    if (state->ranks.count == 1) {
        state->offsets_ns[0] = 0;
        reduce_choose_ranks(reducer, NULL, 0);
    }
    return chosen_steps(reducer->arena, reducer->flags, reducer->job, &(struct rank_set){0}, reducer->error);
}

static bool map_clock(struct mapper *mapper)
{
    struct rank_set steps;
    if (!chosen_steps(mapper->arena, mapper->flags, mapper->job, &steps, mapper->error))
        return false;
    offsets_map(mapper, steps);
    return true;
}

static bool compare_chosen(struct reducer *reducer)
{
    const struct state *state = reducer->state;
    struct rank_set all = capture_ranks(reducer->arena, reducer->capture);
    bool needs_others = offsets_reduce(reducer, state->ranks, state->offsets_ns) && all.count > state->ranks.count;
    reduce_choose_ranks(reducer, all.items, needs_others ? all.count : 0);
    return true;
}

static bool compare_all(struct reducer *reducer)
{
    const struct state *state = reducer->state;
    offsets_reduce(reducer, state->ranks, state->offsets_ns);
    return true;
}

static bool map_events(struct mapper *mapper)
{
    struct rank_set steps;
    struct rank_events events;
    if (!chosen_steps(mapper->arena, mapper->flags, mapper->job, &steps, mapper->error) ||
        !rank_events_read(mapper, steps, &events))
        return false;
    int64_t first_ns = ints_range(table_ints(events.events, "startNs"), events.events->row_count).least;
    if (events.steps->row_count)
        first_ns = MIN_OF(first_ns, table_ints(events.steps, "startNs")[0]);
    struct table *rank = table_new(mapper->arena, "rank", "Rank, Slices, firstNs");
    TABLE_APPEND(rank, INT(mapper->rank), INT(events.events->row_count + events.steps->row_count), INT(first_ns));
    map_emit(mapper, "rank", rank);
    map_emit(mapper, "steps", events.steps);
    map_emit(mapper, "operators", table_select(mapper->arena, events.operators, "name, type, class"));
    map_emit(mapper, "details", table_select(mapper->arena, events.details, "label, shapes, stack"));
    tracks_emit(mapper, &events);
    return true;
}

static bool conclude(struct reducer *reducer)
{
    struct arena *arena = reducer->arena;
    const struct state *state = reducer->state;
    struct table *ranks = reduce_gather(reducer, "rank");
    struct trace *trace = ARENA_NEW(arena, struct trace);
    *trace = (struct trace){*reducer, ranks, INT64_MAX};
    int64_t *offsets = table_add_ints(ranks, "ClockOffsetNs"), slices = 0;
    struct rank_set unknown = {0};
    for (size_t row = 0; row < ranks->row_count; row++) {
        int64_t rank = table_ints(ranks, "Rank")[row];
        offsets[row] = state->offsets_ns[rank_set_index(state->ranks, rank)];
        if (offsets[row] == NULL_INT)
            ARENA_PUSH(arena, unknown.items, unknown.count, rank);
        int64_t first_ns = table_ints(ranks, "firstNs")[row] - (offsets[row] == NULL_INT ? 0 : offsets[row]);
        trace->origin_ns = MIN_OF(trace->origin_ns, first_ns);
        slices += table_ints(ranks, "Slices")[row];
    }
    if (unknown.count && ranks->row_count > 1)
        reduce_note(reducer, "rank%s %s: the clock is not corrected, since no collective ties it to the others",
                    unknown.count > 1 ? "s" : "", rank_set_format(arena, unknown));
    if (slices > MANY_SLICES)
        reduce_note(reducer, "a browser may not hold so many slices; choose fewer with --rank_list and --step_list");
    reduce_result(reducer, &RANKS, table_select(arena, ranks, "Rank, Slices, ClockOffsetNs"));
    reduce_file_spooled(reducer, TRACE_PATH, trace_fill, trace);
    reduce_say(reducer, NULL, "Open " TRACE_PATH " in Perfetto: it has %lld slices of rank%s %s.", (long long)slices,
               ranks->row_count > 1 ? "s" : "", rank_set_format(arena, reducer->ranks));
    return true;
}

const struct recipe timeline_recipe = {
    .name = "timeline",
    .question = "What did these ranks do, side by side on one clock? (a trace for Perfetto)",
    .version = 1,
    .folder = "Timeline",
    .flags = FLAGS,
    .runs_only_if_named = true,
    .results = {&RANKS},
    .rounds = {{.reduce = start},
               {{SURVEY_NEEDS}, map_clock, compare_chosen},
               {{SURVEY_NEEDS}, map_clock, compare_all},
               {{EVENTS_NEEDS}, map_events, conclude}},
};
