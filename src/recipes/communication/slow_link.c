/* slow_link: transfers that took much longer or shorter than others of their type, size and number of ranks.
 *
 * A collective's transfer takes as long as its quickest member does, since that one came last and did not wait. */
#include <inttypes.h>

#include "base/aggregate.h"
#include "base/describe.h"
#include "base/join.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/communication/rank_lists.h"
#include "recipes/group_id.h"
#include "recipes/recipe.h"

#define KIND "opType, dataSize, relatedRanks"
#define COLLECTIVE "opName, groupName"

/* A kind has an outlier when one time is this many deviations from the mean. */
static const double MOST_DEVIATIONS = 3;

static const struct flag FLAGS[] = {
    {"top_num", FLAG_INT, "N", "15", "How many kinds of transfer with outliers to list", .least = 1},
    {0},
};

static const struct need OPERATORS = {
    "COMMUNICATION_OP", "groupName:text, communicationTime=durationNs, opName:text, opType:text, dataType:text, count",
    STEP_STARTS_IN};
/* Read only where there are sends or receives. */
static const struct need TRANSITS = {"CommAnalyzerTime", "opName=hccl_op_name:text, group_name:text, transit_time:real",
                                     .optional = true};

static const struct result_spec SUMMARY = {
    "SlowLinkSum",
    "slow_link_sum.csv",
    "The kinds of collective whose transfer times have an outlier, the farthest first.",
    {CHART_BAR, "opTypeRelatedRanksDataSize", "offsetRatio"}};
static const struct result_spec DETAILS = {"SlowLinkOps", "slow_link_ops.csv",
                                           "Every operator of those kinds, with its times in nanoseconds."};
static const struct result_spec EXTREMES = {
    "SlowLinkExtremes", "slow_link_extremes.csv",
    "Every kind of transfer, sends and receives too, with its longest and its shortest and all the ranks in each."};

static int64_t bytes_of(const struct text *type)
{
    static const struct {
        const char *name;
        int64_t bytes;
    } TYPES[] = {{"BFP16", 2}, {"FP16", 2},  {"FP32", 4},   {"FP64", 8},   {"INT8", 1},   {"INT16", 2},  {"INT32", 4},
                 {"INT64", 8}, {"UINT8", 1}, {"UINT16", 2}, {"UINT32", 4}, {"UINT64", 8}, {"INT128", 16}};
    for (size_t i = 0; i < COUNT_OF(TYPES); i++)
        if (text_is(type, TYPES[i].name))
            return TYPES[i].bytes;
    return 0;
}

static void add_sizes(struct table *operators)
{
    const struct text **types = table_texts(operators, "dataType");
    const int64_t *counts = table_ints(operators, "count");
    int64_t *sizes = table_add_ints(operators, "dataSize"), bytes = 0;
    for (size_t row = 0; row < operators->row_count; row++) {
        if (!row || types[row] != types[row - 1])
            bytes = bytes_of(types[row]);
        if (!bytes || counts[row] == NULL_INT || __builtin_mul_overflow(bytes, counts[row], &sizes[row]))
            sizes[row] = NULL_INT;
    }
}

static bool is_p2p(const struct text *name)
{
    return text_contains(name, "send") || text_contains(name, "receive");
}

/* The two ends of a send cannot be paired by name, but the profiler has worked out how long each end transmitted. */
static bool emit_p2p(struct mapper *mapper, struct table *operators)
{
    struct arena *arena = mapper->arena;
    const struct table *transits =
        operators->row_count ? map_read(mapper, &TRANSITS) : table_new(arena, "none", TRANSITS.columns);
    if (!transits)
        return false;
    const struct text **groups = table_texts(operators, "groupName"), **hashes = table_add_texts(operators, "hash");
    for (size_t row = 0; row < operators->row_count; row++)
        hashes[row] = row && groups[row] == groups[row - 1] ? hashes[row - 1]
                                                            : text_printf(arena, "%" PRIu64, group_hash(groups[row]));
    transits = table_join(arena, transits, operators, "opName", JOIN_SEMI);
    const uint32_t *rows = table_lookup(arena, operators, transits, "opName, hash=group_name");
    const double *ms = table_reals(transits, "transit_time");
    int64_t *ns = table_add_ints(operators, "transmitTime");
    for (size_t row = 0; row < operators->row_count; row++)
        if (rows[row] != NO_ROW && ms[rows[row]] > 0 && ms[rows[row]] < 1e12)
            ns[row] = llrint(ms[rows[row]] * 1e6);
    table_add_constant(operators, "relatedRanks", INT(0));
    const struct table *timed = table_select(arena, operators, "rankId, " COLLECTIVE ", " KIND ", transmitTime");
    map_emit_keyed(mapper, "p2p", table_drop_nulls(arena, timed, "transmitTime"), "opName");
    return true;
}

static bool map(struct mapper *mapper)
{
    struct arena *arena = mapper->arena;
    struct table *operators =
        table_drop_nulls(arena, map_read(mapper, &OPERATORS), "groupName, communicationTime, opName, opType, dataType");
    add_sizes(operators);
    table_add_constant(operators, "rankId", INT(mapper->rank));
    operators =
        table_select(arena, operators, "rankId, groupName, communicationTime, opName, opType, dataType, dataSize");
    const struct text **names = table_texts(operators, "opName");
    bool *sends = ARENA_ARRAY(arena, bool, operators->row_count),
         *others = ARENA_ARRAY(arena, bool, operators->row_count);
    for (size_t row = 0; row < operators->row_count; row++)
        others[row] = !(sends[row] = is_p2p(names[row]));
    map_emit_keyed(mapper, "collectives", table_filter(arena, operators, others), "opName");
    return emit_p2p(mapper, table_filter(arena, operators, sends));
}

/* Adds transmitTime and relatedRanks, and puts each collective's rows together if `order` is not NULL. */
static struct table *with_transfers(struct arena *arena, const struct table *operators, const uint32_t **order)
{
    struct groups collectives = groups_find(arena, operators, COLLECTIVE);
    const int64_t *least =
        table_ints(groups_aggregate(arena, &collectives, operators, NULL, "ns=min(communicationTime)"), "ns");
    struct table *rows = table_select(arena, operators, NULL);
    int64_t *times = table_add_ints(rows, "transmitTime"), *related = table_add_ints(rows, "relatedRanks");
    for (size_t row = 0; row < rows->row_count; row++) {
        times[row] = least[collectives.of_row[row]];
        related[row] = collectives.sizes[collectives.of_row[row]];
    }
    if (order)
        *order = groups_list_rows(arena, &collectives).rows;
    return rows;
}

/* Adds PREFIXTime, PREFIXRank, PREFIXOpName and PREFIXGroupName: the first of each kind's rows in this order. */
static struct table *with_first(struct arena *arena, const struct table *kinds, const struct table *rows,
                                const char *prefix)
{
    const char *order = arena_printf(arena, "%s%sTime, %sRank, %sOpName, %sGroupName", strcmp(prefix, "max") ? "" : "-",
                                     prefix, prefix, prefix, prefix);
    const char *columns = arena_printf(arena, KIND ", %sRanks, %s", prefix, order + (*order == '-'));
    return table_join(arena, kinds,
                      table_distinct(arena, table_sort(arena, table_select(arena, rows, columns), order), KIND), KIND,
                      JOIN_INNER);
}

/* The transfers that took as long as their kind's `prefix` ("min" or "max"), with all their ranks. */
static struct table *extremes_of(struct arena *arena, const struct table *rows, const struct groups *kinds,
                                 const char *prefix, bool is_p2p_rows)
{
    const int64_t *times = table_ints(rows, "transmitTime"),
                  *wanted = table_ints(
                      groups_aggregate(arena, kinds, rows, NULL, arena_printf(arena, "ns=%s(transmitTime)", prefix)),
                      "ns");
    bool *keep = ARENA_ARRAY(arena, bool, rows->row_count);
    for (size_t row = 0; row < rows->row_count; row++)
        keep[row] = times[row] == wanted[kinds->of_row[row]];
    rows = table_filter(arena, rows, keep);
    const char *keys = is_p2p_rows ? KIND ", transmitTime, rankId, " COLLECTIVE : KIND ", transmitTime, " COLLECTIVE;
    struct table *transfers = table_rank_lists(arena, rows, keys, "rankId", LIST_PLAIN);
    table_add_column(transfers, "first", COLUMN_INT,
                     table_column(table_aggregate(arena, rows, keys, "first=min(rankId)"), "first")->cells);
    return table_select(arena, transfers,
                        arena_printf(arena,
                                     KIND ", %sTime=transmitTime, %sRank=first, %sOpName=opName, "
                                          "%sGroupName=groupName, %sRanks=ranks",
                                     prefix, prefix, prefix, prefix, prefix));
}

/* A row for each kind. It depends on the partition, but what the rows of all partitions make together does not. */
static struct table *describe_kinds(struct arena *arena, const struct table *rows, const void *unused)
{
    (void)unused;
    bool is_p2p_rows = table_find(rows, "transmitTime") != NULL;
    rows = table_drop_nulls(arena, is_p2p_rows ? rows : with_transfers(arena, rows, NULL), "dataSize");
    struct groups groups = groups_find(arena, rows, KIND);
    struct table *kinds =
        table_select(arena, table_describe_with_runs(arena, rows, KIND, "transmitTime"), KIND ", run");
    kinds = with_first(arena, kinds, extremes_of(arena, rows, &groups, "max", is_p2p_rows), "max");
    kinds = with_first(arena, kinds, extremes_of(arena, rows, &groups, "min", is_p2p_rows), "min");
    table_add_column(kinds, "opName", COLUMN_TEXT, table_column(kinds, "maxOpName")->cells);
    return kinds;
}

static struct table *judge_kinds(struct arena *arena, const struct table *parts)
{
    struct table *kinds = table_describe_runs(arena, parts, KIND);
    kinds = table_sort(arena, with_first(arena, with_first(arena, kinds, parts, "max"), parts, "min"), KIND);
    const double *means = table_reals(kinds, "MeanNs"), *least = table_reals(kinds, "MinNs"),
                 *most = table_reals(kinds, "MaxNs"), *sample = table_reals(kinds, "StdNs"),
                 *deviation = table_reals(kinds, "populationStd");
    double *offsets = table_add_reals(kinds, "offsetRatio");
    int64_t *has_outlier = table_add_ints(kinds, "hasOutlier");
    const struct text **labels = table_add_texts(kinds, "opTypeRelatedRanksDataSize");
    for (size_t row = 0; row < kinds->row_count; row++) {
        double distance = MAX_OF(most[row] - means[row], means[row] - least[row]);
        offsets[row] = sample[row] > 0 ? distance / sample[row] : NULL_REAL;
        double limit = MOST_DEVIATIONS * deviation[row];
        has_outlier[row] = limit > 0 && (most[row] > means[row] + limit || least[row] < means[row] - limit);
        labels[row] = text_printf(arena, "%s%" PRId64 "_%" PRId64, table_texts(kinds, "opType")[row]->chars,
                                  table_ints(kinds, "relatedRanks")[row], table_ints(kinds, "dataSize")[row]);
    }
    return table_sort(arena, kinds, "-offsetRatio");
}

static struct table *rows_of_kinds(struct arena *arena, const struct table *operators, const void *kinds)
{
    const uint32_t *order;
    const struct table *rows = with_transfers(arena, operators, &order);
    return table_join(arena, table_take(arena, rows, order, rows->row_count), kinds, KIND, JOIN_SEMI);
}

/* Where times barely vary, a few percent is an outlier too. Those are left to the tables. */
static void say_slowest(struct reducer *reducer, const struct table *outlying, size_t kind_count)
{
    const double least_factor = 1.2;
    struct arena *arena = reducer->arena;
    struct table *kinds = table_select(arena, outlying, NULL);
    const double *most = table_reals(kinds, "MaxNs"), *medians = table_reals(kinds, "MedianNs");
    double *factors = table_add_reals(kinds, "factor");
    for (size_t row = 0; row < kinds->row_count; row++)
        if (medians[row] > 0 && most[row] >= least_factor * medians[row])
            factors[row] = most[row] / medians[row];
    kinds = table_top(arena, table_drop_nulls(arena, kinds, "factor"), "-factor", 5);
    const struct text **lists = table_texts(kinds, "maxRanks"), **ranks = table_add_texts(kinds, "Ranks");
    for (size_t row = 0; row < kinds->row_count; row++) {
        struct rank_set set;
        struct error ignored;
        bool is_set = rank_set_parse(arena, lists[row]->chars, &set, &ignored);
        ranks[row] = is_set ? text_of(arena, rank_set_format(arena, set)) : lists[row];
    }
    reduce_say(reducer, NULL, "Kinds of transfer with an outlier: %zu of %zu.", outlying->row_count, kind_count);
    if (kinds->row_count)
        reduce_say(reducer,
                   table_select(arena, kinds,
                                "Operator=maxOpName, Bytes=dataSize, TookNs=MaxNs, MedianNs, Times=factor, Ranks"),
                   "The longest of each, where it took %g times the median or more:", least_factor);
    else if (outlying->row_count)
        reduce_say(reducer, NULL, "None of those took %g times the median.", least_factor);
}

static bool reduce(struct reducer *reducer)
{
    struct arena *arena = reducer->arena;
    const struct table *parts[] = {reduce_partitions(reducer, "collectives", describe_kinds, NULL),
                                   reduce_partitions(reducer, "p2p", describe_kinds, NULL)};
    const struct table *kinds = judge_kinds(arena, table_concat(arena, parts, 2));
    if (!kinds->row_count)
        return reduce_lacks(
            reducer, "no communication operator in the chosen steps has a known size. Sizes are recorded with %s",
            table_recorded_by(OPERATORS.table));
    const struct table *outlying = table_between(arena, kinds, "hasOutlier", 1, 1);
    const struct table *collectives = table_between(arena, outlying, "relatedRanks", 1, INT64_MAX);
    reduce_result(reducer, &SUMMARY,
                  table_select(arena,
                               table_slice(arena, collectives, 0, (size_t)settings_int(reducer->flags, "top_num")),
                               "opTypeRelatedRanksDataSize, Count, MeanNs, StdNs, MinNs=minTime, Q1Ns, MedianNs, Q3Ns, "
                               "MaxNs=maxTime, SumNs=total, offsetRatio, maxRank, minRank"));
    if (collectives->row_count)
        reduce_pass_partitions(reducer, &DETAILS, "collectives", rows_of_kinds, table_select(arena, collectives, KIND));
    reduce_result(reducer, &EXTREMES,
                  table_select(arena, kinds,
                               KIND
                               ", Count, MedianNs, offsetRatio, hasOutlier, MaxNs=maxTime, maxOpName, maxGroupName, "
                               "maxRanks, MinNs=minTime, minOpName, minGroupName, minRanks"));
    say_slowest(reducer, outlying, kinds->row_count);
    return true;
}

const struct recipe slow_link_recipe = {
    .name = "slow_link",
    .question = "Which transfers took much longer than others of their type and size?",
    .version = 1,
    .folder = "SlowLink",
    .flags = FLAGS,
    .results = {&SUMMARY, &DETAILS, &EXTREMES},
    .rounds = {{{&OPERATORS}, map, reduce}},
};
