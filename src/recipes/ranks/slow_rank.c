/* slow_rank: which ranks come last to collectives. Members end together, so the last to come has the least time. */
#include "base/aggregate.h"
#include "base/describe.h"
#include "base/join.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/meetings.h"
#include "recipes/ranks/outliers.h"
#include "recipes/timed_events.h"

/* The last member is late if it came after all others by one part in this many of the longest duration. */
enum { LATE_DIVISOR = 20, SHOWN = 5 };

static const struct need OPERATORS = {"COMMUNICATION_OP",
                                      "OpName=opName:text, GroupName=groupName:text, startNs, endNs, connectionId?"};

static const struct result_spec VOTES = {"SlowRank",
                                         "rank_stats.csv",
                                         "How often each rank's time in a collective was an outlier on the short side.",
                                         {CHART_BAR, "rankId", "slowAffectCount"}};
static const struct result_spec PEER_OPERATORS = {"SlowOpStats", "slow_op_stats.csv",
                                                  "The collectives behind those votes. As with msprof-analyze, the "
                                                  "figures are 1000 times smaller than their unit says."};
static const struct result_spec VOTED_OPERATORS = {"SlowOpDurations", "slow_op_durations.csv",
                                                   "The same collectives, in the units that the columns name."};
static const struct result_spec DELAYS = {
    "SlowRankDelays",
    "rank_delays.csv",
    "For each rank in each group of two or more: how long all the others waited for it, and it for the last to come.",
    {CHART_BAR, "Rank", "DelayNs", "GroupName"}};

static bool map(struct mapper *mapper)
{
    struct arena *arena = mapper->arena;
    struct table *operators = timed_read(mapper, &OPERATORS);
    if (mapper->job->step_id != EVERY_STEP) {
        if (!map_step(mapper, &mapper->step) || !timed_add_launches(mapper, operators))
            return false;
        operators = table_between(arena, operators, "launchNs", mapper->step.start_ns, mapper->step.end_ns);
    }
    const struct text **names = table_texts(operators, "OpName"), **groups = table_texts(operators, "GroupName");
    const int64_t *starts = table_ints(operators, "startNs"), *ends = table_ints(operators, "endNs");
    int64_t *durations = table_add_ints(operators, "durationNs");
    bool *keep = ARENA_ARRAY(arena, bool, operators->row_count);
    for (size_t row = 0; row < operators->row_count; row++) {
        enum operator_kind kind = operator_kind_of(names[row]);
        keep[row] = names[row] && groups[row] && kind != OPERATOR_SEND && kind != OPERATOR_RECEIVE;
        durations[row] = ends[row] - starts[row];
    }
    operators = table_filter(arena, table_select(arena, operators, "OpName, GroupName, startNs, durationNs"), keep);
    table_add_constant(operators, "Rank", INT(mapper->rank));
    map_emit_keyed(mapper, "operators", operators, "OpName");
    return true;
}

/* One rank's totals in one group. */
struct member {
    int64_t collectives, late, fewest, most;
    __int128 delay_ns, waited_ns;
};

/* One collective, in the order of the ranks. */
struct collective {
    size_t count;
    const uint32_t *rows;
    int64_t *durations_ns;
    struct member **members;
};

static void count_delays(const struct collective *collective, const struct text *name)
{
    const int64_t *ns = collective->durations_ns;
    int64_t second_ns = INT64_MAX, longest_ns = ns[0], size = (int64_t)collective->count;
    size_t last = 0;
    bool is_clear = size > 1 && operator_kind_of(name) == OPERATOR_COLLECTIVE;
    for (size_t i = 1; i < collective->count; i++) {
        is_clear &= collective->members[i] != collective->members[i - 1];
        second_ns = MIN_OF(second_ns, MAX_OF(ns[i], ns[last]));
        longest_ns = MAX_OF(longest_ns, ns[i]);
        last = ns[i] < ns[last] ? i : last;
    }
    for (size_t i = 0; i < collective->count; i++) {
        struct member *member = collective->members[i];
        member->fewest = member->most ? MIN_OF(member->fewest, size) : size;
        member->most = MAX_OF(member->most, size);
        member->collectives += is_clear;
        member->waited_ns += is_clear ? ns[i] - ns[last] : 0;
    }
    if (is_clear && second_ns > ns[last]) {
        collective->members[last]->delay_ns += second_ns - ns[last];
        collective->members[last]->late += (second_ns - ns[last]) * LATE_DIVISOR >= longest_ns;
    }
}

static struct table *list_members(struct table *table, const struct member *members)
{
    int64_t *collectives = table_add_ints(table, "Collectives"), *late = table_add_ints(table, "Late");
    int64_t *fewest = table_add_ints(table, "fewest"), *most = table_add_ints(table, "most");
    int64_t *delay = table_add_ints(table, "DelayNs"), *waited = table_add_ints(table, "WaitedNs");
    for (size_t row = 0; row < table->row_count; row++) {
        collectives[row] = members[row].collectives;
        late[row] = members[row].late;
        fewest[row] = members[row].fewest;
        most[row] = members[row].most;
        delay[row] = (int64_t)MIN_OF(members[row].delay_ns, INT64_MAX);
        waited[row] = (int64_t)MIN_OF(members[row].waited_ns, INT64_MAX);
    }
    return table;
}

enum { MEMBERS, BALLOTS, DESCRIPTIONS, FOLDED };

static void judge_partition(struct arena *arena, const struct table *operators, const void *unused,
                            struct table **folded)
{
    (void)unused;
    struct groups collectives = groups_find(arena, operators, "OpName, GroupName");
    struct groups ranks = groups_find(arena, operators, "GroupName, Rank");
    struct group_rows list = groups_list_rows(arena, &collectives);
    struct member *members = ARENA_ZEROS(arena, struct member, ranks.count);
    const int64_t *durations = table_ints(operators, "durationNs");
    const struct text **names = table_texts(operators, "OpName");
    size_t count = operators->row_count, ballot_count = 0, voted_count = 0;
    uint32_t *ballots = ARENA_ARRAY(arena, uint32_t, count), *voted = ARENA_ARRAY(arena, uint32_t, count);
    struct collective one = {.durations_ns = ARENA_ARRAY(arena, int64_t, count),
                             .members = ARENA_ARRAY(arena, struct member *, count)};
    for (size_t group = 0; group < collectives.count; group++) {
        one.count = collectives.sizes[group];
        one.rows = list.rows + list.starts[group];
        for (size_t i = 0; i < one.count; i++) {
            one.durations_ns[i] = durations[one.rows[i]];
            one.members[i] = &members[ranks.of_row[one.rows[i]]];
        }
        count_delays(&one, names[one.rows[0]]);
        size_t found = outliers_find(arena, one.durations_ns, one.count, ballots + ballot_count);
        for (size_t i = 0; i < found; i++, ballot_count++)
            ballots[ballot_count] = one.rows[ballots[ballot_count]];
        for (size_t i = 0; found && i < one.count; i++)
            voted[voted_count++] = one.rows[i];
    }
    folded[MEMBERS] = list_members(groups_keys(arena, &ranks, operators, "GroupName, Rank"), members);
    const struct table *slow = table_take(arena, operators, ballots, ballot_count);
    folded[BALLOTS] = table_aggregate(arena, slow, "GroupName, Rank", "votes=size(Rank)");

    struct groups of_slow = groups_find(arena, slow, "OpName, GroupName");
    struct table *described =
        table_describe(arena, table_take(arena, operators, voted, voted_count), "OpName, GroupName", "durationNs");
    table_add_column(described, "SlowRank", COLUMN_TEXT,
                     (union cell *)groups_join_cells(arena, &of_slow, table_column(slow, "Rank"), ","));
    table_add_column(described, "Timestamp", COLUMN_INT,
                     groups_aggregate(arena, &of_slow, slow, NULL, "first=min(startNs)")->columns[0].cells);
    folded[DESCRIPTIONS] = table_select(arena, described, "SlowRank, OpName, GroupName, Timestamp, " DESCRIBED);
}

/* The groups in which some collectives have more members than others. As with the peer, they do not vote. */
static struct table *find_uneven(struct reducer *reducer, const struct table *members)
{
    struct arena *arena = reducer->arena;
    const struct table *groups = table_aggregate(arena, members, "GroupName", "fewest=min(fewest), most=max(most)");
    const int64_t *fewest = table_ints(groups, "fewest"), *most = table_ints(groups, "most");
    bool *is_uneven = ARENA_ARRAY(arena, bool, groups->row_count);
    for (size_t row = 0; row < groups->row_count; row++)
        is_uneven[row] = fewest[row] != most[row];
    struct table *uneven = table_sort(arena, table_filter(arena, groups, is_uneven), "GroupName");
    if (uneven->row_count)
        reduce_note(reducer,
                    "%zu group%s not vote, since some members lack some collectives (first: %s); "
                    "SlowRankDelays counts what was recorded",
                    uneven->row_count, uneven->row_count == 1 ? " does" : "s do",
                    table_texts(uneven, "GroupName")[0]->chars);
    return uneven;
}

static struct table *in_peer_units(struct arena *arena, const struct table *operators)
{
    struct table *table = table_select(arena, operators, NULL);
    for (struct column *column = table->columns; column < table->columns + table->column_count; column++) {
        if (column->type != COLUMN_REAL)
            continue;
        column->reals = arena_copy(arena, column->reals, table->row_count, sizeof *column->reals);
        for (size_t row = 0; row < table->row_count; row++)
            column->reals[row] /= 1000;
    }
    return table;
}

static void say_late(struct reducer *reducer, const struct table *delays, const struct table *votes)
{
    struct arena *arena = reducer->arena;
    const struct table *ranks = table_aggregate(
        arena, delays, "Rank", "Late=sum(Late), Of=sum(Collectives), DelayNs=sum(DelayNs), WaitedNs=sum(WaitedNs)");
    ranks = table_top(arena, table_between(arena, ranks, "Late", 1, INT64_MAX), "-DelayNs, Rank", SHOWN);
    if (!ranks->row_count) {
        reduce_say(reducer, NULL, "No rank came late to any collective.");
        return;
    }
    reduce_say(reducer,
               table_select(arena, table_join(arena, ranks, votes, "Rank=rankId", JOIN_LEFT),
                            "Rank, Kept others waitingNs=DelayNs, WaitedNs, Late, Of, Votes=slowAffectCount"),
               "The ranks that collectives waited for most:");
    reduce_say(reducer, NULL, "A rank that also waited long itself may only be passing on another's delay.");
}

static bool reduce(struct reducer *reducer)
{
    struct arena *arena = reducer->arena;
    struct table *folded[FOLDED];
    reduce_fold(reducer, "operators", judge_partition, NULL, folded, FOLDED);
    const struct table *delays =
        table_aggregate(arena, folded[MEMBERS], "Rank, GroupName",
                        "Members=max(most), Collectives=sum(Collectives), Late=sum(Late), DelayNs=sum(DelayNs), "
                        "WaitedNs=sum(WaitedNs)");
    delays = table_sort(arena, table_between(arena, delays, "Collectives", 1, INT64_MAX), "Rank, GroupName");
    const struct table *uneven = find_uneven(reducer, folded[MEMBERS]);
    const struct table *votes = table_join(arena, folded[BALLOTS], uneven, "GroupName", JOIN_ANTI);
    votes = table_aggregate(arena, votes, "Rank", "slowAffectCount=sum(votes)");
    votes = table_select(arena, table_sort(arena, votes, "Rank"), "rankId=Rank, slowAffectCount");
    if (!delays->row_count && !votes->row_count)
        return reduce_lacks(reducer, "no collective was recorded on two of the ranks, so there is nothing to compare");
    const struct table *operators = table_join(arena, folded[DESCRIPTIONS], uneven, "GroupName", JOIN_ANTI);
    operators = table_sort(arena, operators, "Timestamp, GroupName, OpName");
    reduce_result(reducer, &VOTES, votes);
    reduce_result(reducer, &PEER_OPERATORS, in_peer_units(arena, operators));
    reduce_result(reducer, &VOTED_OPERATORS, operators);
    reduce_result(reducer, &DELAYS, delays);
    say_late(reducer, delays, votes);
    return true;
}

const struct recipe slow_rank_recipe = {
    .name = "slow_rank",
    .question = "Which ranks keep the others waiting at collectives?",
    .version = 1,
    .folder = "SlowRankAnalysis",
    .results = {&VOTES, &PEER_OPERATORS, &VOTED_OPERATORS, &DELAYS},
    .rounds = {{{&OPERATORS, &LAUNCH_TIMES}, map, reduce}},
};
