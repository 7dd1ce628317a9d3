#include "recipes/diagnosis/cluster/breakdown.h"

#include "base/aggregate.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/diagnosis/cluster/links.h"
#include "recipes/diagnosis/cluster/texts.h"

const struct result_spec BREAKDOWN = {"DiagnoseBreakdown", "breakdown.csv",
                                      "A mean step's time by rank, operator and link."};

static void add_ranks(struct cluster *cluster, struct table *figures)
{
    struct arena *arena = cluster->arena;
    struct value kind = TEXT(text_of(arena, "rank")), compute = TEXT(text_of(arena, "compute")),
                 idle = TEXT(text_of(arena, "idle"));
    for (const struct member *member = cluster->members; member < cluster->members + cluster->member_count; member++) {
        double compute_ns = 0, idle_ns = 0;
        for (size_t i = 0; i < member->step_count; i++) {
            compute_ns += cluster->steps[member->first_step + i].compute_ns / (double)member->step_count;
            idle_ns += cluster->steps[member->first_step + i].idle_ns / (double)member->step_count;
        }
        TABLE_APPEND(figures, kind, compute, INT(member->rank), REAL(compute_ns), REAL(NULL_REAL));
        TABLE_APPEND(figures, kind, idle, INT(member->rank), REAL(idle_ns), REAL(NULL_REAL));
    }
}

/* The mean over the ranks with kernels, in a mean step. */
static void add_operators(struct cluster *cluster, struct table *figures)
{
    struct arena *arena = cluster->arena;
    struct table *all = table_drop_nulls(arena, reduce_gather(&cluster->survey, "operators"), "name");
    double ranks = 0, *shares = table_add_reals(all, "share");
    for (size_t m = 0; m < cluster->member_count; m++)
        ranks += cluster->members[m].detail == DETAIL_KERNELS;
    const int64_t *ns = table_ints(all, "ns"), *steps = table_ints(all, "steps");
    for (size_t row = 0; row < all->row_count; row++)
        shares[row] = (double)ns[row] / (double)steps[row] / ranks;
    all = table_aggregate(arena, all, "name", "ns=sum(share)");
    struct value kind = TEXT(text_of(arena, "operator"));
    for (size_t row = 0; row < all->row_count; row++)
        TABLE_APPEND(figures, kind, TEXT(table_texts(all, "name")[row]), INT(NULL_INT),
                     REAL(table_reals(all, "ns")[row]), REAL(NULL_REAL));
}

static void add_links(struct cluster *cluster, const struct table *thresholds, struct table *figures)
{
    struct arena *arena = cluster->arena;
    const struct table *links =
        table_between(arena, links_gather(cluster, thresholds), "other", 0, (int64_t)cluster->member_count - 1);
    links = table_aggregate(arena, links, "member, other", "ns=sum(ns), bytes=sum(bytes)");
    struct value kind = TEXT(text_of(arena, "link"));
    for (size_t row = 0; row < links->row_count; row++) {
        const struct member *from = &cluster->members[table_ints(links, "member")[row]];
        const struct text *name = text_printf(arena, "%lld->%lld", (long long)from->rank,
                                              (long long)cluster->members[table_ints(links, "other")[row]].rank);
        TABLE_APPEND(figures, kind, TEXT(name), INT(from->rank),
                     REAL(table_reals(links, "ns")[row] / (double)from->step_count),
                     REAL(table_reals(links, "bytes")[row] / (double)from->step_count));
    }
}

struct table *breakdown_of(struct cluster *cluster, const struct table *thresholds)
{
    struct table *figures = table_new(cluster->arena, "figures", "Kind:text, Name:text, Rank, ns:real, bytes:real");
    add_ranks(cluster, figures);
    add_operators(cluster, figures);
    add_links(cluster, thresholds, figures);
    return figures;
}

static void add_group_sizes(struct inquiry *inquiry)
{
    struct arena *arena = inquiry->arena;
    const struct cluster *cluster = inquiry->cluster;
    struct table *sizes = table_new(arena, "sizes", "role:text, size");
    for (const struct group *group = cluster->groups; group < cluster->groups + cluster->group_count; group++)
        if (*text_chars(group->role) && group->size != NULL_INT)
            TABLE_APPEND(sizes, TEXT(group->role), INT(group->size));
    sizes = table_sort(arena, table_aggregate(arena, sizes, "role", "size=max(size)"), "role");
    for (size_t row = 0; row < sizes->row_count; row++)
        findings_figure(inquiry->findings,
                        (struct figure){"group_size", table_texts(sizes, "role")[row]->chars, SAY.group_size,
                                        (double)table_ints(sizes, "size")[row], UNIT_NUMBER});
}

void breakdown_publish(struct inquiry *inquiry)
{
    struct findings *findings = inquiry->findings;
    reduce_result(findings->reducer, &BREAKDOWN,
                  table_select(inquiry->arena, breakdown_of(inquiry->cluster, findings->thresholds),
                               "Kind, Name, Rank, TimeNs=ns, Bytes=bytes"));
    add_group_sizes(inquiry);
}
