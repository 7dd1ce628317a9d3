/* p2p_pairing: gives each send and its receive one id, in the ranks' own databases. */
#include "base/aggregate.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/annotate/transfer_ids.h"
#include "recipes/recipe.h"

static const struct result_spec ROUTES = {
    "P2PRoutes", "p2p_routes.csv",
    "The sends and receives that were given ids, from each member of a group to another. The two counts are equal "
    "where both ends were profiled for the same time."};

static bool map(struct mapper *mapper)
{
    struct table *transfers = map_begin_edits(mapper, false) ? add_transfer_ids(mapper) : NULL;
    if (!transfers)
        return false;
    if (!transfers->row_count)
        return map_lacks(mapper, "it has no send or receive whose peer is known. A pipeline's are recorded with %s",
                         table_recorded_by("COMMUNICATION_TASK_INFO"));
    const int64_t *is_receive = table_ints(transfers, "isReceive"), *durations_ns = table_ints(transfers, "durationNs");
    int64_t *ranks[] = {table_add_ints(transfers, "Sender"), table_add_ints(transfers, "Receiver")};
    int64_t *times_ns[] = {table_add_ints(transfers, "SendNs"), table_add_ints(transfers, "ReceiveNs")};
    for (size_t row = 0; row < transfers->row_count; row++) {
        ranks[is_receive[row]][row] = mapper->rank;
        times_ns[is_receive[row]][row] = durations_ns[row];
    }
    map_emit(mapper, "ends",
             table_aggregate(mapper->arena, transfers, "GroupName, SrcRank, DstRank",
                             "Sender=min(Sender), Receiver=min(Receiver), Sends=count(Sender), "
                             "Receives=count(Receiver), SendNs=sum(SendNs), ReceiveNs=sum(ReceiveNs)"));
    return true;
}

static bool reduce(struct reducer *reducer)
{
    struct arena *arena = reducer->arena;
    const struct table *routes =
        table_aggregate(arena, reduce_gather(reducer, "ends"), "GroupName, SrcRank, DstRank",
                        "Sender=min(Sender), Receiver=min(Receiver), Sends=sum(Sends), "
                        "Receives=sum(Receives), SendNs=sum(SendNs), ReceiveNs=sum(ReceiveNs)");
    reduce_result(reducer, &ROUTES, table_sort(arena, routes, "Sender, Receiver, GroupName"));
    const int64_t *sends = table_ints(routes, "Sends"), *receives = table_ints(routes, "Receives");
    size_t total = 0, uneven = 0;
    for (size_t row = 0; row < routes->row_count; row++) {
        total += (size_t)(sends[row] + receives[row]);
        uneven += sends[row] != receives[row];
    }
    reduce_say(reducer, NULL, "Wrote COMMUNICATION_OP.opConnectionId for %zu sends and receives, on %zu rank%s.", total,
               reducer->ranks.count, reducer->ranks.count == 1 ? "" : "s");
    if (uneven)
        reduce_say(reducer, NULL, "On %zu of %zu routes the sends and receives differ in number: is an end missing?",
                   uneven, routes->row_count);
    reduce_say(reducer,
               table_select(arena, table_top(arena, routes, "-ReceiveNs, Sender", 5),
                            "Sender, Receiver, Sends, Receives, SendNs, ReceiveNs"),
               "The routes with the most time in receives:");
    return true;
}

const struct recipe p2p_pairing_recipe = {
    .name = "p2p_pairing",
    .question = "Which send belongs to which receive? (writes to each rank's database)",
    .version = 1,
    .folder = "P2PPairing",
    .results = {&ROUTES},
    .rounds = {{.map = map, .reduce = reduce, .writes_files = true}},
};
