#include "recipes/diagnosis/cluster/links.h"

#include "base/aggregate.h"
#include "base/join.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/diagnosis/cluster/median.h"
#include "recipes/diagnosis/cluster/texts.h"

#define LINK_SOURCE "COMMUNICATION_TASK_INFO.size, srcRank, dstRank and TASK, or CommAnalyzerMatrix"
#define LINK_FORMULA "sum(duration) / sum(bytes * like links' median ns a byte)"

enum { FEWEST_FOR_SPREAD = 8 };

struct table *links_gather(struct cluster *cluster, const struct table *thresholds)
{
    struct arena *arena = cluster->arena;
    double least = threshold_value(thresholds, "diagnose.link_bytes");
    struct table *links = table_between(arena, reduce_gather(&cluster->survey, "links"), "size",
                                        lround(4 * log2(fmax(least, 1))), INT64_MAX);
    links = table_select(arena, links, "rank, slot, peer, step, " TRANSFER_CLASS ", bytes:real, ns:real");
    const int64_t *ranks = table_ints(links, "rank"), *slots = table_ints(links, "slot"),
                  *peers = table_ints(links, "peer");
    int64_t *members = table_add_ints(links, "member"), *others = table_add_ints(links, "other");
    for (size_t row = 0; row < links->row_count; row++) {
        size_t member = cluster_member_of(cluster, ranks[row]),
               slot = cluster->members[member].first_slot + (size_t)slots[row];
        size_t other = cluster_peer(cluster, slot, peers[row]);
        members[row] = (int64_t)member;
        /* Ends that were not profiled get numbers past the members, so that their links stay apart. */
        others[row] = other < cluster->member_count
                          ? (int64_t)other
                          : (int64_t)other + (int64_t)cluster->slots[slot].group * MOST_RANKS_LISTED + peers[row];
    }
    return links;
}

/* A class that only one link has says nothing of that link, and gets no rate. */
static struct table *usual_rates(struct arena *arena, const struct table *links)
{
    const struct table *each =
        table_aggregate(arena, links, "member, other, " TRANSFER_CLASS, "bytes=sum(bytes), ns=sum(ns)");
    const double *bytes = table_reals(each, "bytes"), *ns = table_reals(each, "ns");
    struct groups classes = groups_find(arena, each, TRANSFER_CLASS);
    struct group_rows rows = groups_list_rows(arena, &classes);
    struct table *rates = groups_keys(arena, &classes, each, TRANSFER_CLASS);
    double *usual = table_add_reals(rates, "rate"), *values = ARENA_ARRAY(arena, double, each->row_count);
    for (size_t class = 0; class < classes.count; class ++) {
        for (size_t i = 0; i < classes.sizes[class]; i++)
            values[i] = ns[rows.rows[rows.starts[class] + i]] / bytes[rows.rows[rows.starts[class] + i]];
        usual[class] = classes.sizes[class] > 1 ? lower_median(values, classes.sizes[class]) : NULL_REAL;
    }
    return table_drop_nulls(arena, rates, "rate");
}

/* Adds `ratio`, and `spread`: its distance from the ratios of that kind of link in robust deviations, or infinity where
 * there are too few links to say. */
static void add_ratios(struct arena *arena, struct table *links)
{
    const double MAD_TO_DEVIATION = 1.4826;
    const double *ns = table_reals(links, "ns"), *expected = table_reals(links, "expected");
    double *ratios = table_add_reals(links, "ratio"), *spreads = table_add_reals(links, "spread");
    double *values = ARENA_ARRAY(arena, double, links->row_count);
    struct groups kinds = groups_find(arena, links, "link");
    struct group_rows listed = groups_list_rows(arena, &kinds);
    for (size_t kind = 0; kind < kinds.count; kind++) {
        const uint32_t *rows = listed.rows + listed.starts[kind];
        size_t count = kinds.sizes[kind];
        for (size_t i = 0; i < count; i++)
            values[i] = ratios[rows[i]] = ns[rows[i]] / expected[rows[i]];
        double middle = lower_median(values, count);
        for (size_t i = 0; i < count; i++)
            values[i] = fabs(ratios[rows[i]] - middle);
        double deviation = MAD_TO_DEVIATION * lower_median(values, count);
        for (size_t i = 0; i < count; i++)
            spreads[rows[i]] =
                count >= FEWEST_FOR_SPREAD && deviation > 0 ? (ratios[rows[i]] - middle) / deviation : INFINITY;
    }
}

static bool stands_out(const struct inquiry *inquiry, struct worst *worst, const struct table *links, size_t row)
{
    return worst_note(inquiry, worst, table_reals(links, "ratio")[row], (size_t)table_ints(links, "member")[row]) &&
           inquiry_crosses(inquiry, "diagnose.link_spread", table_reals(links, "spread")[row]);
}

static struct table *of_link(struct arena *arena, const struct table *table, int64_t member, int64_t other)
{
    return table_between(arena, table_between(arena, table, "member", member, member), "other", other, other);
}

static void add_fault(struct inquiry *inquiry, const struct table *rows, const struct table *steps, double spread,
                      bool is_lasting)
{
    struct arena *arena = inquiry->arena;
    const struct cluster *cluster = inquiry->cluster;
    struct fault *fault = fault_add(inquiry, FAULT_LINK, (size_t)table_ints(rows, "member")[0]);
    fault->other = MIN_OF((size_t)table_ints(rows, "other")[0], cluster->member_count);
    const char *threshold = is_lasting ? "diagnose.slow_link" : "diagnose.slow_link_step";
    double ns = 0, expected = 0, bytes = 0;
    for (size_t row = 0; row < steps->row_count; row++) {
        if (!inquiry_crosses(inquiry, threshold,
                             is_lasting ? 2 * table_reals(steps, "ratio")[row] - 1 : table_reals(steps, "ratio")[row]))
            continue;
        fault_add_step(inquiry, fault, table_ints(steps, "step")[row],
                       table_reals(steps, "ns")[row] - table_reals(steps, "expected")[row]);
        ns += table_reals(steps, "ns")[row];
        expected += table_reals(steps, "expected")[row];
        bytes += table_reals(steps, "bytes")[row];
    }
    fault->measure = ns / expected;
    fault->specifics = PHRASE_FILL(arena, SAY.bandwidths, phrase_plain(text_chars(table_texts(rows, "link")[0])),
                                   phrase_quantity(arena, bytes / ns, UNIT_GB_PER_S),
                                   phrase_quantity(arena, bytes / expected, UNIT_GB_PER_S));
    finding_evidence(&fault->draft, threshold, fault->measure, LINK_FORMULA, LINK_SOURCE)->rank =
        cluster->members[fault->member].rank;
    if (isfinite(spread))
        finding_evidence(&fault->draft, "diagnose.link_spread", spread, "(ratio - median) / (1.4826 * MAD)",
                         LINK_SOURCE);
    rows = table_distinct(arena, rows, "slot, peer");
    for (size_t row = 0; row < rows->row_count; row++)
        TABLE_APPEND(fault->remedies, INT(table_ints(rows, "rank")[row]), INT(REMEDY_LINK), INT(NULL_INT), TEXT(NULL),
                     INT(table_ints(rows, "slot")[row]), INT(table_ints(rows, "peer")[row]),
                     REAL(is_lasting ? 1 - expected / ns : 0));
}

static void find_slow(struct inquiry *inquiry, const struct table *rows)
{
    static const char SUMS[] = "link=first(link), ns=sum(ns), expected=sum(expected), bytes=sum(bytes)";
    struct arena *arena = inquiry->arena;
    struct table *steps = table_aggregate(arena, rows, "member, other, step", SUMS);
    struct table *links = table_aggregate(arena, steps, "member, other", SUMS);
    add_ratios(arena, steps);
    add_ratios(arena, links);
    struct worst lasting = {"diagnose.slow_link"}, passing = {"diagnose.slow_link_step"};
    const uint32_t *link_of = table_lookup(arena, steps, links, "member, other");
    double *step_spreads = ARENA_ZEROS(arena, double, links->row_count);
    for (size_t row = 0; row < steps->row_count; row++)
        if (stands_out(inquiry, &passing, steps, row))
            step_spreads[link_of[row]] = fmax(step_spreads[link_of[row]], table_reals(steps, "spread")[row]);
    enum { MOST_LINKS = 256 };
    const uint32_t *worst_first = table_order(arena, links, "-ratio");
    size_t found = 0;
    for (size_t i = 0; i < links->row_count; i++) {
        size_t row = worst_first[i];
        bool is_lasting = stands_out(inquiry, &lasting, links, row);
        if ((!is_lasting && !(step_spreads[row] > 0)) || found++ >= MOST_LINKS)
            continue;
        int64_t member = table_ints(links, "member")[row], other = table_ints(links, "other")[row];
        add_fault(inquiry, of_link(arena, rows, member, other), of_link(arena, steps, member, other),
                  is_lasting ? table_reals(links, "spread")[row] : step_spreads[row], is_lasting);
    }
    if (found > MOST_LINKS)
        reduce_note(inquiry->findings->reducer, "%zu links are slow; only the %d slowest were looked into", found,
                    MOST_LINKS);
    worst_record(inquiry, &lasting, SAY.need_links);
    worst_record(inquiry, &passing, (struct phrase){0});
}

/* On a rank with a slow link they are more evidence against that link; otherwise a fault of their own. */
static void find_retransmits(struct inquiry *inquiry)
{
    struct worst most = {"diagnose.retransmits"};
    for (size_t m = 0, link_count = inquiry->fault_count; m < inquiry->cluster->member_count; m++) {
        double count = (double)inquiry->cluster->members[m].retries;
        if (!count || !worst_note(inquiry, &most, count, m))
            continue;
        struct fault *fault = NULL;
        for (size_t i = 0; i < link_count && !fault; i++)
            if (inquiry->faults[i]->kind == FAULT_LINK &&
                (inquiry->faults[i]->member == m || inquiry->faults[i]->other == m))
                fault = inquiry->faults[i];
        if (!fault) {
            fault = fault_add(inquiry, FAULT_RETRANSMITS, m);
            fault->measure = fault->excess_ns = count;
            fault_add_remedy(inquiry, fault, REMEDY_RETRANSMITS, NULL_INT, NULL, 0);
        }
        finding_evidence(&fault->draft, most.threshold, count, "count(retry = 1)", "COMMUNICATION_OP.retry")->rank =
            inquiry->cluster->members[m].rank;
    }
    worst_record(inquiry, &most, (struct phrase){0});
}

struct table *links_judge(struct inquiry *inquiry)
{
    struct arena *arena = inquiry->arena;
    const struct table *all = links_gather(inquiry->cluster, inquiry->findings->thresholds);
    struct table *rates = usual_rates(arena, all), *rows = table_join(arena, all, rates, TRANSFER_CLASS, JOIN_INNER);
    const double *bytes = table_reals(rows, "bytes"), *rate = table_reals(rows, "rate");
    double *expected = table_add_reals(rows, "expected");
    for (size_t row = 0; row < rows->row_count; row++)
        expected[row] = bytes[row] * rate[row];
    find_slow(inquiry, rows);
    find_retransmits(inquiry);
    return rates;
}
