#include "report/facts/cluster.h"

#include "base/aggregate.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/diagnosis/cluster/median.h"

#define STEP_TIMES "StepNs:real, WorkNs:real, ExposedNs:real, IdleNs:real"
#define WORK "ComputeNs + ifnull(FusedNs, 0)"

/* The same median as the diagnosis's, so that of two ranks the quicker is the norm. */
static void add_excess(struct arena *arena, struct table *table, const char *peer_keys)
{
    const double *work = table_reals(table, "WorkNs"), *idle = table_reals(table, "IdleNs");
    double *excess = table_add_reals(table, "ExcessNs"), *own = ARENA_ARRAY(arena, double, table->row_count);
    struct groups peers = groups_find(arena, table, peer_keys);
    struct group_rows listed = groups_list_rows(arena, &peers);
    for (size_t group = 0; table->row_count && group < peers.count; group++) {
        const uint32_t *rows = listed.rows + listed.starts[group];
        for (size_t i = 0; i < peers.sizes[group]; i++)
            own[i] = work[rows[i]] + idle[rows[i]];
        double usual = lower_median(own, peers.sizes[group]);
        for (size_t i = 0; i < peers.sizes[group]; i++)
            excess[rows[i]] = work[rows[i]] + idle[rows[i]] - usual;
    }
}

static bool has_steps(struct stored *stored)
{
    return stored_has(stored, "DiagnoseRanks") && stored_has(stored, "DiagnoseSteps");
}

struct table *facts_ranks(struct stored *stored)
{
    const char *columns = "Rank, Host:text, Device, Stage, Tp, Pp, Dp, " STEP_TIMES ", WaitNs, BlamedNs";
    const char *layout = stored_has(stored, "ClusterRankLayout")
                             ? "ClusterRankLayout"
                             : "(SELECT NULL AS rank_id, NULL AS tp_index, NULL AS pp_index, NULL AS dp_index)";
    struct table *ranks =
        !has_steps(stored)
            ? table_new(stored->arena, "ranks", columns)
            : stored_query(stored, columns,
                           "SELECT Rank, Host, Device, Stage, tp_index, pp_index, dp_index, step, work, exposed, idle, "
                           "WaitNs, BlamedNs FROM DiagnoseRanks LEFT JOIN (SELECT Rank, round(avg(StepNs)) AS step, "
                           "round(avg(" WORK ")) AS work, round(avg(ExposedCommunicationNs)) AS exposed, "
                           "round(avg(FreeNs)) AS idle FROM DiagnoseSteps GROUP BY Rank) USING (Rank) "
                           "LEFT JOIN %s ON rank_id = Rank WHERE Rank NOT NULL ORDER BY Rank",
                           layout);
    add_excess(stored->arena, ranks, "Stage");
    return ranks;
}

int64_t facts_step_count(struct stored *stored)
{
    return has_steps(stored) ? stored_int(stored, "SELECT count(DISTINCT ifnull(Step, -1)) FROM DiagnoseSteps") : 0;
}

struct table *facts_steps(struct stored *stored, size_t most_rows)
{
    const char *columns = "Rank, Step, Stage, " STEP_TIMES;
    const char *named =
        stored_has(stored, "DiagnoseFindings") ? "SELECT value FROM DiagnoseFindings, json_each(Steps)" : "";
    struct table *steps =
        !has_steps(stored)
            ? table_new(stored->arena, "steps", columns)
            : stored_query(stored, columns,
                           "SELECT Rank, Step, Stage, StepNs, " WORK ", ExposedCommunicationNs, FreeNs "
                           "FROM DiagnoseSteps JOIN DiagnoseRanks USING (Rank) WHERE Step IS NULL OR Step IN ("
                           "SELECT Step FROM (SELECT DISTINCT Step FROM DiagnoseSteps) ORDER BY Step NOT IN (%s), Step "
                           "LIMIT max(1, %zu / (SELECT count(*) FROM DiagnoseRanks))) ORDER BY Step, Rank",
                           named, most_rows);
    add_excess(stored->arena, steps, "Stage, Step");
    return steps;
}

/* Small messages are slow on any link, so links are alike if they are of one kind and moved about as much. */
static void add_speeds(struct arena *arena, struct table *links)
{
    const double least_bytes = 1 << 20;
    const double *bytes = table_reals(links, "Bytes"), *ns = table_reals(links, "TimeNs");
    int64_t *volumes = table_add_ints(links, "volume");
    double *speeds = table_add_reals(links, "Speed");
    for (size_t row = 0; row < links->row_count; row++) {
        if (bytes[row] >= least_bytes && ns[row] > 0) {
            volumes[row] = ilogb(bytes[row]) / 2;
            speeds[row] = bytes[row] / ns[row];
        }
    }
    struct groups alike = groups_find(arena, links, "Transport, volume");
    const double *usual = table_reals(groups_aggregate(arena, &alike, links, "volume", "usual=median(Speed)"), "usual");
    for (size_t row = 0; row < links->row_count; row++)
        speeds[row] = round(1000 * speeds[row] / usual[alike.of_row[row]]) / 1000;
}

struct table *facts_links(struct stored *stored)
{
    struct arena *arena = stored->arena;
    const char *columns = "Source, Target, Transport:text, Bytes:real, TimeNs:real";
    /* The stored units are MB and ms. */
    struct table *links = !stored_has(stored, "CommunicationLinks")
                              ? table_new(arena, "links", columns)
                              : stored_query(stored, columns,
                                             "SELECT src_rank, dst_rank, transport_type, round(transit_size * 1e6), "
                                             "round(transit_time * 1e6) FROM CommunicationLinks "
                                             "WHERE src_rank != dst_rank AND transit_size > 0 AND transit_time > 0");
    links = table_aggregate(arena, links, "Source, Target, Transport", "Bytes=sum(Bytes), TimeNs=sum(TimeNs)");
    add_speeds(arena, links);
    return table_sort(arena, table_select(arena, links, "Source, Target, Transport, Bytes, TimeNs, Speed"),
                      "Speed, Source, Target");
}

struct table *facts_blames(struct stored *stored, size_t most_rows)
{
    const char *columns = "Rank, WaitedFor, WaitNs";
    if (!stored_has(stored, "DiagnoseBlames"))
        return table_new(stored->arena, "blames", columns);
    if (stored_int(stored, "SELECT count(*) FROM DiagnoseBlames") <= (int64_t)most_rows)
        return stored_query(stored, columns, "SELECT Rank, WaitedFor, WaitNs FROM DiagnoseBlames");
    return stored_query(stored, columns,
                        "SELECT Rank, CASE WHEN place < %zu / (SELECT count(DISTINCT Rank) FROM DiagnoseBlames) "
                        "THEN WaitedFor END, sum(WaitNs) FROM (SELECT *, row_number() OVER "
                        "(PARTITION BY Rank ORDER BY WaitNs DESC, WaitedFor) AS place FROM DiagnoseBlames) "
                        "GROUP BY 1, 2",
                        most_rows);
}
