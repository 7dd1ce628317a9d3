/* communication_bottleneck: for one rank's longest collectives, which rank came last, and what held it up.
 * Three rounds: that rank's longest collectives; those on every rank; the history of the last and first to arrive. */
#include "base/aggregate.h"
#include "base/join.h"
#include "base/number.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/communication/history.h"

/* Below this difference between the longest and the shortest duration, no rank is called slow. */
static const double LEAST_DIFFERENCE = 0.05;

static const struct flag FLAGS[] = {
    {"rank_id", FLAG_INT, "RANK", "0", "The rank whose collectives are examined", .least = -1},
    {"top_num", FLAG_INT, "N", "10", "How many of its longest collectives to examine", .least = 1},
    {0},
};

#define OPERATOR_COLUMNS "name=opName:text, startNs, endNs, durationNs"
static const struct need STEP_OPERATORS = {"COMMUNICATION_OP", OPERATOR_COLUMNS, STEP_LIES_IN};
static const struct need OPERATORS = {"COMMUNICATION_OP", OPERATOR_COLUMNS};

static const struct result_spec REASONS = {
    "CommunicationBottleneck",
    "communication_bottleneck.csv",
    "Each of the rank's longest collectives: the rank that came last, the one that came first, and why.",
    {CHART_BAR, "Communication Op", "Duration(us)"},
    .csv_columns = "Start Time(us)=startTime(us), End Time(us)=endTime(us), Duration(us)=duration(us), "
                   "Communication Op=communicationOp, Slow Rank ID=slowRankId, Fast Rank ID=fastRankId, Reason=reason"};

static const struct result_spec CAUSES = {
    "CommunicationBottleneckCauses", "causes.csv",
    "The collectives to which a rank came late, with reasons drawn only from what came before each."};

/* Times before 1970 are stray, and leaving them out keeps every difference within 64 bits. */
static struct table *sound_operators(struct mapper *mapper, const struct need *need)
{
    const struct table *operators = table_drop_nulls(mapper->arena, map_read(mapper, need), "name");
    operators = table_between(mapper->arena, operators, "startNs", 0, INT64_MAX / 2);
    return table_between(mapper->arena, operators, "endNs", 0, INT64_MAX / 2);
}

static bool choose_target(struct reducer *reducer)
{
    int64_t target = settings_int(reducer->flags, "rank_id");
    struct rank_set present = capture_ranks(reducer->arena, reducer->capture);
    if (!settings_given(reducer->flags, "rank_id") && !rank_set_has(present, target))
        target = reducer->ranks.items[0];
    if (!rank_set_has(present, target))
        return error_set_kind(reducer->error, ERROR_USAGE, "--rank_id %lld was not profiled; the ranks are %s",
                              (long long)target, rank_set_format(reducer->arena, present));
    reduce_choose_ranks(reducer, &target, 1);
    return true;
}

static bool map_longest(struct mapper *mapper)
{
    size_t count = (size_t)settings_int(mapper->flags, "top_num");
    map_emit(mapper, "longest",
             table_top(mapper->arena, sound_operators(mapper, &STEP_OPERATORS), "-durationNs", count));
    return true;
}

static bool ask_all_ranks(struct reducer *reducer)
{
    struct table *longest = reducer->state = reduce_gather(reducer, "longest");
    table_add_constant(longest, "target", INT(reducer->ranks.items[0]));
    reduce_send(reducer, "names", table_select(reducer->arena, longest, "name"));
    return longest->row_count || reduce_lacks(reducer, "no communication operator lies in the chosen step");
}

static bool map_named(struct mapper *mapper)
{
    struct arena *arena = mapper->arena;
    const struct table *names = table_list_find(mapper->inputs, "names");
    struct table *named =
        table_distinct(arena, table_join(arena, sound_operators(mapper, &OPERATORS), names, "name", JOIN_SEMI), "name");
    table_add_constant(named, "rank", INT(mapper->rank));
    map_emit(mapper, "named", named);
    return true;
}

static bool has_slow_rank(const struct table *cases, size_t row)
{
    double longest = (double)table_ints(cases, "fastNs")[row], shortest = (double)table_ints(cases, "slowNs")[row];
    return table_ints(cases, "fastRank")[row] != NULL_INT && (longest - shortest) / longest >= LEAST_DIFFERENCE;
}

/* The rank that came last waited least, so it has the shortest duration. */
static bool ask_for_history(struct reducer *reducer)
{
    struct arena *arena = reducer->arena;
    const struct table *named = table_sort(arena, reduce_gather(reducer, "named"), "-durationNs");
    const struct table *ends = table_aggregate(
        arena, named, "name",
        "fastRank=first(rank), fastStartNs=first(startNs), fastEndNs=first(endNs), fastNs=first(durationNs), "
        "slowRank=last(rank), slowStartNs=last(startNs), slowEndNs=last(endNs), slowNs=last(durationNs)");
    const struct table *cases = reducer->state = table_join(arena, reducer->state, ends, "name", JOIN_LEFT);
    struct table *wanted = table_new(arena, "wanted", "rank, untilNs");
    for (size_t row = 0; row < cases->row_count; row++) {
        if (!has_slow_rank(cases, row))
            continue;
        TABLE_APPEND(wanted, INT(table_ints(cases, "slowRank")[row]), INT(table_ints(cases, "slowEndNs")[row]));
        TABLE_APPEND(wanted, INT(table_ints(cases, "fastRank")[row]), INT(table_ints(cases, "fastEndNs")[row]));
    }
    reduce_send(reducer, "wanted", table_aggregate(arena, wanted, "rank", "untilNs=max(untilNs)"));
    reduce_choose_ranks(reducer, table_ints(wanted, "rank"), wanted->row_count);
    return true;
}

static bool map_history(struct mapper *mapper)
{
    const struct table *wanted = table_list_find(mapper->inputs, "wanted");
    return history_map(
        mapper, table_ints(table_between(mapper->arena, wanted, "rank", mapper->rank, mapper->rank), "untilNs")[0]);
}

static struct arrival arrival_of(const struct table *cases, size_t row, const char *rank, const char *start,
                                 const char *end)
{
    return (struct arrival){table_ints(cases, rank)[row], table_ints(cases, start)[row], table_ints(cases, end)[row]};
}

static const struct text *exact_microseconds(struct arena *arena, int64_t ns)
{
    char text[NUMBER_SIZE];
    return text_new(arena, text, number_format_scaled(text, ns, 3));
}

static void say_culprits(struct reducer *reducer, const struct table *cases, const struct table *slow)
{
    struct arena *arena = reducer->arena;

    long long target = table_ints(cases, "target")[0];
    if (!slow->row_count) {
        reduce_say(reducer, NULL, "No rank came late to any of rank %lld's %zu longest collectives.", target,
                   cases->row_count);
        return;
    }
    const struct table *ranks = table_aggregate(arena, slow, "slowRankId", "Times=size(reason)");
    reduce_say(reducer, table_select(arena, table_top(arena, ranks, "-Times, slowRankId", 5), "Rank=slowRankId, Times"),
               "The ranks that came last to rank %lld's %zu longest collectives:", target, cases->row_count);
    reduce_say(reducer, NULL, "The longest of those, %s: %s", table_texts(slow, "communicationOp")[0]->chars,
               table_texts(slow, "reason")[0]->chars);
}

static bool explain(struct reducer *reducer)
{
    struct arena *arena = reducer->arena;
    const struct table *cases = reducer->state;
    struct table *reasons = table_new(arena, REASONS.table,
                                      "startTime(us):text, endTime(us):text, duration(us):real, communicationOp:text, "
                                      "slowRankId, fastRankId, reason:text");
    struct table *causes =
        table_new(arena, CAUSES.table, "communicationOp:text, slowRankId, fastRankId, lateNs, reason:text");
    for (size_t row = 0; row < cases->row_count; row++) {
        struct arrival own = arrival_of(cases, row, "target", "startNs", "endNs");
        struct arrival slow = arrival_of(cases, row, "slowRank", "slowStartNs", "slowEndNs");
        struct arrival fast = arrival_of(cases, row, "fastRank", "fastStartNs", "fastEndNs");
        const char *reason = fast.rank == NULL_INT
                                 ? "[Failed] No data found for the communication operator"
                                 : "[Completed] No slow NPU detected: execution time difference is less than 0.05%";
        bool has_slow = has_slow_rank(cases, row);
        if (has_slow) {
            const char *cause = history_explain(reducer, slow, fast, false);
            TABLE_APPEND(causes, TEXT(table_texts(cases, "name")[row]), INT(slow.rank), INT(fast.rank),
                         INT((fast.end_ns - fast.start_ns) - (slow.end_ns - slow.start_ns)),
                         TEXT(text_of(arena, cause)));
            reason = strncmp(cause, "[Device", strlen("[Device")) ? cause : history_explain(reducer, slow, fast, true);
        }
        TABLE_APPEND(reasons, TEXT(exact_microseconds(arena, own.start_ns)),
                     TEXT(exact_microseconds(arena, own.end_ns)),
                     REAL(round_like_python((double)(own.end_ns - own.start_ns) * 0.001, 3)),
                     TEXT(table_texts(cases, "name")[row]), INT(has_slow ? slow.rank : NULL_INT),
                     INT(has_slow ? fast.rank : NULL_INT), TEXT(text_of(arena, reason)));
    }
    say_culprits(reducer, cases, causes);
    /* pandas holds integers among nulls as reals, and nulls alone as text. */
    const char *type = causes->row_count == cases->row_count ? "int" : causes->row_count ? "real" : "text";
    reduce_result(reducer, &REASONS,
                  table_select(arena, reasons,
                               arena_printf(arena,
                                            "startTime(us), endTime(us), duration(us), communicationOp, "
                                            "slowRankId:%s, fastRankId:%s, reason",
                                            type, type)));
    reduce_result(reducer, &CAUSES, causes);
    return true;
}

const struct recipe communication_bottleneck_recipe = {
    .name = "communication_bottleneck",
    .question = "Who came last to one rank's longest collectives, and was its host or its device behind?",
    .version = 1,
    .folder = "CommunicatonBottleneckAnalysis", /* the peer's spelling */
    .flags = FLAGS,
    .results = {&REASONS, &CAUSES},
    .rounds = {{.reduce = choose_target},
               {{&STEP_OPERATORS}, map_longest, ask_all_ranks},
               {{&OPERATORS}, map_named, ask_for_history},
               {{&HISTORY_TASKS, &HISTORY_KERNELS, &HISTORY_TRANSFERS, &HISTORY_CALLS, &HISTORY_OPERATORS,
                 &HISTORY_CONNECTIONS},
                map_history,
                explain}},
};
