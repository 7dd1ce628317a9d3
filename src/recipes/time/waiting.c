#include "recipes/time/waiting.h"

#include "base/aggregate.h"
#include "base/select.h"
#include "base/sort.h"

enum { PEER_WAIT, PEER_TRANSMIT, COVERED, COLLECTIVE_WAIT, TRANSFER_WAIT, TRANSMIT, SUMS };
static const char *const SUM_NAMES[SUMS] = {"peerWaitNs",       "peerTransmitNs",    "CommunicationNs",
                                            "CollectiveWaitNs", "SendReceiveWaitNs", "TransmitNs"};
static const char SUM_ALL[] = "peerWaitNs=sum(peerWaitNs), peerTransmitNs=sum(peerTransmitNs), "
                              "CommunicationNs=sum(CommunicationNs), CollectiveWaitNs=sum(CollectiveWaitNs), "
                              "SendReceiveWaitNs=sum(SendReceiveWaitNs), TransmitNs=sum(TransmitNs)";

/* Where operators overlap, the time belongs to the one that began first. An operator's own time is thus the end of it,
 * as its transmission is, and the reduce can divide it without seeing the rank's other operators. */
static void add_durations(struct arena *arena, struct table *operators)
{
    const uint32_t *order = table_order(arena, operators, "startNs");
    const int64_t *starts = table_ints(operators, "startNs"), *ends = table_ints(operators, "endNs");
    int64_t *durations = table_add_ints(operators, "durationNs"), *own = table_add_ints(operators, "ownNs");
    int64_t covered_until = 0;
    for (size_t i = 0; i < operators->row_count; i++) {
        uint32_t row = order[i];
        durations[row] = ends[row] - starts[row];
        own[row] = MAX_OF(ends[row] - MAX_OF(starts[row], covered_until), 0);
        covered_until = MAX_OF(covered_until, ends[row]);
    }
}

bool waiting_map(struct mapper *mapper, const struct table *operators)
{
    struct arena *arena = mapper->arena;
    int64_t step = mapper->job->step_id;
    struct table *chosen = table_drop_nulls(arena, operators, "OpName");
    if (!meetings_name(mapper, chosen))
        return false;
    add_durations(arena, chosen);
    chosen =
        step == EVERY_STEP ? table_drop_nulls(arena, chosen, "step") : table_between(arena, chosen, "step", step, step);
    table_add_constant(chosen, "rank", INT(mapper->rank));
    map_emit_keyed(mapper, "by_name",
                   table_select(arena, chosen, "name=OpName, GroupName, step, rank, kind, durationNs, ownNs"), "name");
    const struct table *transfers = table_between(arena, chosen, "kind", OPERATOR_SEND, OPERATOR_RECEIVE);
    transfers = table_select(arena, transfers, "name=meeting, GroupName, step, rank, durationNs, ownNs");
    map_emit_keyed(mapper, "by_route", table_drop_nulls(arena, transfers, "name"), "name");
    return true;
}

struct meeting {
    int64_t shortest_ns, last_rank;
    bool has_repeats; /* a rank is in it twice, so the name does not tell which operators met */
};

static void sum_partition(struct arena *arena, const struct table *operators, const void *unused, struct table **sums)
{
    (void)unused;
    const int64_t *durations = table_ints(operators, "durationNs"), *own = table_ints(operators, "ownNs");
    const int64_t *ranks = table_ints(operators, "rank");
    const int64_t *kinds = table_find(operators, "kind") ? table_ints(operators, "kind") : NULL;
    struct groups groups = groups_find(arena, operators, "name, GroupName, step");
    struct meeting *meetings = ARENA_ARRAY(arena, struct meeting, groups.count);
    for (size_t group = 0; group < groups.count; group++)
        meetings[group] = (struct meeting){INT64_MAX, NULL_INT};
    for (size_t row = 0; row < operators->row_count; row++) {
        struct meeting *meeting = &meetings[groups.of_row[row]];
        *meeting = (struct meeting){MIN_OF(meeting->shortest_ns, durations[row]), ranks[row],
                                    meeting->has_repeats || meeting->last_rank == ranks[row]};
    }

    struct groups steps = groups_find(arena, operators, "rank, step");
    __int128(*totals)[SUMS] = arena_zalloc(arena, steps.count, sizeof *totals);
    for (size_t row = 0; row < operators->row_count; row++) {
        const struct meeting *meeting = &meetings[groups.of_row[row]];
        __int128 *total = totals[steps.of_row[row]];
        if (kinds) {
            total[PEER_WAIT] += durations[row] - meeting->shortest_ns;
            total[PEER_TRANSMIT] += meeting->shortest_ns;
            total[COVERED] += own[row];
        }
        if ((kinds && kinds[row] != OPERATOR_COLLECTIVE) || groups.sizes[groups.of_row[row]] < 2 ||
            meeting->has_repeats)
            continue;
        int64_t transmit_ns = MIN_OF(own[row], meeting->shortest_ns);
        total[TRANSMIT] += transmit_ns;
        total[kinds ? COLLECTIVE_WAIT : TRANSFER_WAIT] += own[row] - transmit_ns;
    }
    *sums = groups_keys(arena, &steps, operators, "rank, step");
    for (size_t sum = 0; sum < SUMS; sum++) {
        int64_t *cells = table_add_ints(*sums, SUM_NAMES[sum]);
        for (size_t row = 0; row < steps.count; row++)
            cells[row] = (int64_t)MIN_OF(totals[row][sum], INT64_MAX);
    }
}

struct table *waiting_reduce(struct reducer *reducer)
{
    struct arena *arena = reducer->arena;
    struct table *named, *routed;
    reduce_fold(reducer, "by_name", sum_partition, NULL, &named, 1);
    reduce_fold(reducer, "by_route", sum_partition, NULL, &routed, 1);
    const struct table *parts[] = {named, routed};
    struct table *sums = table_aggregate(arena, table_concat(arena, parts, 2), "rank, step", SUM_ALL);
    int64_t *unmatched = memcpy(table_add_ints(sums, "UnmatchedNs"), table_ints(sums, SUM_NAMES[COVERED]),
                                sums->row_count * sizeof *unmatched);
    for (size_t part = COLLECTIVE_WAIT; part <= TRANSMIT; part++) {
        const int64_t *ns = table_ints(sums, SUM_NAMES[part]);
        for (size_t row = 0; row < sums->row_count; row++)
            unmatched[row] -= ns[row];
    }
    return sums;
}
