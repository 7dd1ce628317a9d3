/* communication_bottleneck: for one rank's longest collectives, which rank came last, and what held it up.
 * Three rounds: that rank's longest collectives; those on every rank; the history of the last and first to arrive. */
#include "base/aggregate.h"
#include "base/join.h"
#include "base/number.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/communication/history.h"
#include "recipes/meetings.h"
#include "recipes/timed_events.h"

/* Below this difference between the longest and the shortest duration, no rank is called slow. */
static const double LEAST_DIFFERENCE = 0.05;

static const struct flag FLAGS[] = {
    {"rank_id", FLAG_INT, "RANK", "0", "The rank whose collectives are examined", .least = -1},
    {"top_num", FLAG_INT, "N", "10", "How many of its longest collectives to examine", .least = 1},
    {0},
};

static const struct need OPERATORS = {"COMMUNICATION_OP", MEETING_COLUMNS ", durationNs"};

static const struct result_spec REASONS = {
    "CommunicationBottleneck",
    "communication_bottleneck.csv",
    "Each of the rank's longest collectives: the rank that came last, the one that came first, and why.",
    {CHART_BAR, "Communication Op", "Duration(us)"},
    .csv_columns = "Start Time(us)=startTime(us), End Time(us)=endTime(us), Duration(us)=duration(us), "
                   "Communication Op=communicationOp, Slow Rank ID=slowRankId, Fast Rank ID=fastRankId, Reason=reason"};

static const struct result_spec CAUSES = {
    "CommunicationBottleneckCauses", "causes.csv",
    "Those to which a rank came late. Groups are told apart by their full names, a send is matched with its receive, "
    "and reasons are drawn only from what came before."};

/* The rank's longest operators, twice: with those that the peer takes for the same, and with those that they met. */
enum matching { BY_NAME, BY_MEETING, MATCHINGS };
static const char *const KEYS[MATCHINGS] = {"OpName", "GroupName, meeting"};

static struct table *named_operators(struct mapper *mapper)
{
    return table_drop_nulls(mapper->arena, timed_read(mapper, &OPERATORS), "OpName");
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
    struct arena *arena = mapper->arena;
    struct table *operators = named_operators(mapper);
    if (!map_step(mapper, &mapper->step) || !meetings_name(mapper, operators))
        return false;
    operators = table_between(arena, operators, "startNs", mapper->step.start_ns, INT64_MAX);
    operators = table_between(arena, operators, "endNs", 0, mapper->step.end_ns);
    map_emit(mapper, "longest",
             table_top(arena, operators, "-durationNs", (size_t)settings_int(mapper->flags, "top_num")));
    return true;
}

static bool ask_all_ranks(struct reducer *reducer)
{
    struct table *longest = reducer->state = reduce_gather(reducer, "longest");
    table_add_constant(longest, "target", INT(reducer->ranks.items[0]));
    reduce_send(reducer, "names", table_select(reducer->arena, longest, "OpName, GroupName, meeting"));
    return longest->row_count || reduce_lacks(reducer, "no communication operator lies in the chosen step");
}

static bool map_named(struct mapper *mapper)
{
    struct arena *arena = mapper->arena;
    const struct table *names = table_list_find(mapper->inputs, "names");
    struct table *candidates[MATCHINGS] = {named_operators(mapper)};
    candidates[BY_MEETING] = table_join(arena, candidates[BY_NAME], names, "GroupName", JOIN_SEMI);
    if (!meetings_name(mapper, candidates[BY_MEETING]))
        return false;
    for (enum matching by = 0; by < MATCHINGS; by++) {
        struct table *found =
            table_distinct(arena, table_join(arena, candidates[by], names, KEYS[by], JOIN_SEMI), KEYS[by]);
        table_add_constant(found, "rank", INT(mapper->rank));
        map_emit(mapper, KEYS[by], found);
    }
    return true;
}

static bool has_slow_rank(const struct table *cases, size_t row)
{
    double longest = (double)table_ints(cases, "fastNs")[row], shortest = (double)table_ints(cases, "slowNs")[row];
    return table_ints(cases, "fastRank")[row] != NULL_INT && (longest - shortest) / longest >= LEAST_DIFFERENCE;
}

/* The rank that came last waited least, so it has the shortest duration. */
static const struct table *find_ends(struct reducer *reducer, const struct table *longest, const char *keys)
{
    struct arena *arena = reducer->arena;
    const struct table *ends = table_aggregate(
        arena, table_sort(arena, reduce_gather(reducer, keys), "-durationNs"), keys,
        "fastRank=first(rank), fastStartNs=first(startNs), fastEndNs=first(endNs), fastNs=first(durationNs), "
        "slowRank=last(rank), slowStartNs=last(startNs), slowEndNs=last(endNs), slowNs=last(durationNs)");
    return table_join(arena, longest, ends, keys, JOIN_LEFT);
}

static bool ask_for_history(struct reducer *reducer)
{
    struct arena *arena = reducer->arena;
    const struct table **matched = ARENA_ARRAY(arena, const struct table *, MATCHINGS);
    for (enum matching by = 0; by < MATCHINGS; by++)
        matched[by] = find_ends(reducer, reducer->state, KEYS[by]);
    reducer->state = matched;
    const struct table *compared[] = {
        matched[BY_NAME], table_between(arena, matched[BY_MEETING], "kind", OPERATOR_COLLECTIVE, OPERATOR_COLLECTIVE)};
    const struct table *cases = table_concat(arena, compared, COUNT_OF(compared));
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
    size_t unmatched = cases->row_count - table_drop_nulls(arena, cases, "meeting")->row_count;
    if (unmatched)
        reduce_note(reducer, "the profile does not tell the partner of %zu of the longest sends and receives",
                    unmatched);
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

static struct arrival slow_of(const struct table *cases, size_t row)
{
    return arrival_of(cases, row, "slowRank", "slowStartNs", "slowEndNs");
}

static struct arrival fast_of(const struct table *cases, size_t row)
{
    return arrival_of(cases, row, "fastRank", "fastStartNs", "fastEndNs");
}

/* The two ends of a transfer run different work by design, so their histories are not compared. */
static struct table *find_causes(struct reducer *reducer, const struct table *cases, const char **explained)
{
    struct arena *arena = reducer->arena;
    struct table *causes = table_new(
        arena, CAUSES.table, "communicationOp:text, groupName:text, slowRankId, fastRankId, lateNs, reason:text");
    for (size_t row = 0; row < cases->row_count; row++) {
        if (!has_slow_rank(cases, row))
            continue;
        struct arrival slow = slow_of(cases, row), fast = fast_of(cases, row);
        int64_t late_ns = (fast.end_ns - fast.start_ns) - (slow.end_ns - slow.start_ns),
                kind = table_ints(cases, "kind")[row];
        bool slow_sends = (kind == OPERATOR_SEND) == (slow.rank == table_ints(cases, "target")[row]);
        explained[row] = kind == OPERATOR_COLLECTIVE
                             ? history_explain(reducer, slow, fast, false)
                             : arena_printf(arena, "[Point-to-point] Rank %lld waited %s for rank %lld to %s.",
                                            (long long)fast.rank, duration_format(arena, (double)late_ns),
                                            (long long)slow.rank, slow_sends ? "send" : "receive");
        TABLE_APPEND(causes, TEXT(table_texts(cases, "OpName")[row]), TEXT(table_texts(cases, "GroupName")[row]),
                     INT(slow.rank), INT(fast.rank), INT(late_ns), TEXT(text_of(arena, explained[row])));
    }
    return causes;
}

static bool same_arrival(struct arrival a, struct arrival b)
{
    return a.rank == b.rank && a.start_ns == b.start_ns && a.end_ns == b.end_ns;
}

static const char *reason_like_peer(struct reducer *reducer, const struct table *const *matched, size_t row,
                                    const char *cause)
{
    const struct table *cases = matched[BY_NAME];
    struct arrival slow = slow_of(cases, row), fast = fast_of(cases, row);
    if (!has_slow_rank(cases, row))
        return fast.rank == NULL_INT ? "[Failed] No data found for the communication operator"
                                     : "[Completed] No slow NPU detected: execution time difference is less than 0.05%";
    /* Of the same two arrivals, only a reason that concerns the device differs from ours. */
    bool is_ours = cause && !strncmp(cause, "[Host", strlen("[Host")) &&
                   same_arrival(slow, slow_of(matched[BY_MEETING], row)) &&
                   same_arrival(fast, fast_of(matched[BY_MEETING], row));
    return is_ours ? cause : history_explain(reducer, slow, fast, true);
}

static bool explain(struct reducer *reducer)
{
    struct arena *arena = reducer->arena;
    const struct table *const *matched = reducer->state, *cases = matched[BY_NAME];
    const char **explained = ARENA_ZEROS(arena, const char *, cases->row_count);
    const struct table *causes = find_causes(reducer, matched[BY_MEETING], explained);
    struct table *reasons = table_new(arena, REASONS.table,
                                      "startTime(us):text, endTime(us):text, duration(us):real, communicationOp:text, "
                                      "slowRankId, fastRankId, reason:text");
    size_t slow_count = 0;
    for (size_t row = 0; row < cases->row_count; row++) {
        struct arrival own = arrival_of(cases, row, "target", "startNs", "endNs");
        bool has_slow = has_slow_rank(cases, row);
        slow_count += has_slow;
        TABLE_APPEND(reasons, TEXT(exact_microseconds(arena, own.start_ns)),
                     TEXT(exact_microseconds(arena, own.end_ns)),
                     REAL(round_like_python((double)(own.end_ns - own.start_ns) * 0.001, 3)),
                     TEXT(table_texts(cases, "OpName")[row]), INT(has_slow ? slow_of(cases, row).rank : NULL_INT),
                     INT(has_slow ? fast_of(cases, row).rank : NULL_INT),
                     TEXT(text_of(arena, reason_like_peer(reducer, matched, row, explained[row]))));
    }
    say_culprits(reducer, cases, causes);
    /* pandas holds integers among nulls as reals, and nulls alone as text. */
    const char *type = slow_count == cases->row_count ? "int" : slow_count ? "real" : "text";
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
    .version = 2,
    .folder = "CommunicatonBottleneckAnalysis", /* the peer's spelling */
    .flags = FLAGS,
    .results = {&REASONS, &CAUSES},
    .rounds = {{.reduce = choose_target},
               {{&OPERATORS, &GROUP_ROLES, &MEETING_TASKS}, map_longest, ask_all_ranks},
               {{&OPERATORS, &GROUP_ROLES, &MEETING_TASKS}, map_named, ask_for_history},
               {{&HISTORY_TASKS, &HISTORY_KERNELS, &HISTORY_TRANSFERS, &HISTORY_CALLS, &HISTORY_OPERATORS,
                 &HISTORY_CONNECTIONS},
                map_history,
                explain}},
};
