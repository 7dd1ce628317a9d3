/* Two captures' figures side by side. */
#include "base/aggregate.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/diagnosis/cluster/baseline.h"
#include "recipes/diagnosis/cluster/breakdown.h"
#include "recipes/diagnosis/cluster/explain.h"
#include "recipes/diagnosis/cluster/texts.h"

static struct table *figures_of(struct cluster *cluster, const struct table *thresholds, const char *filled,
                                const char *empty)
{
    struct table *figures = breakdown_of(cluster, thresholds);
    table_add_column(figures, filled, COLUMN_REAL, table_column(figures, "ns")->cells);
    table_add_reals(figures, empty);
    return figures;
}

/* An operator that only one capture has took no time in the other. A rank or link that only one has is left out. */
static struct table *list_changes(struct inquiry *inquiry, struct cluster *earlier)
{
    struct arena *arena = inquiry->arena;
    const struct table *thresholds = inquiry->findings->thresholds;
    const struct table *both[] = {figures_of(earlier, thresholds, "before", "after"),
                                  figures_of(inquiry->cluster, thresholds, "after", "before")};
    struct table *changes = table_aggregate(arena, table_concat(arena, both, 2), "Kind, Name, Rank",
                                            "before=sum(before), after=sum(after), sides=size(ns)");
    const double *before = table_reals(changes, "before"), *after = table_reals(changes, "after");
    const int64_t *sides = table_ints(changes, "sides"), *ranks = table_ints(changes, "Rank");
    double *change = table_add_reals(changes, "change");
    for (size_t row = 0; row < changes->row_count; row++)
        change[row] = sides[row] == 2 || ranks[row] == NULL_INT ? after[row] - before[row] : NULL_REAL;
    changes = table_sort(arena, table_drop_nulls(arena, changes, "change"), "-Kind, -change");
    return table_select(arena, changes, "Kind, Name, Rank, BeforeNs=before, AfterNs=after, ChangeNs=change");
}

/* Names the greatest change of a kind, unless it is tiny beside the step's. */
static void add_greatest(struct inquiry *inquiry, struct finding *finding, const struct table *changes,
                         const char *kind, struct phrase pattern, const char *source)
{
    struct arena *arena = inquiry->arena;
    changes = table_where(arena, changes, "Kind", text_is, kind);
    if (!changes->row_count || table_reals(changes, "ChangeNs")[0] < finding->saving_ns / 100)
        return;
    const struct text *name = table_texts(changes, "Name")[0];
    int64_t rank = table_ints(changes, "Rank")[0];
    bool is_rank = !strcmp(kind, "rank");
    struct phrase label = PHRASE_FILL(arena, is_rank && text_is(name, "idle") ? SAY.changed_idle : pattern,
                                      is_rank ? phrase_number(arena, rank) : phrase_plain(name->chars));
    finding_fact(finding, label, table_reals(changes, "ChangeNs")[0], UNIT_NS, "now - baseline, in a mean step", source)
        ->rank = rank;
    finding->root_cause = phrase_then(arena, finding->root_cause,
                                      PHRASE_FILL(arena, SAY.changed, label,
                                                  phrase_quantity(arena, table_reals(changes, "BeforeNs")[0], UNIT_NS),
                                                  phrase_quantity(arena, table_reals(changes, "AfterNs")[0], UNIT_NS)));
}

/* The ranks whose own time grew by at least half as much as that of the worst. */
static struct rank_set changed_ranks(struct arena *arena, const struct table *changes, double least_ns)
{
    changes = table_drop_nulls(arena, changes, "Rank");
    const double *change = table_reals(changes, "ChangeNs");
    struct rank_set ranks = {0};
    for (size_t row = 0; row < changes->row_count; row++)
        least_ns = fmax(least_ns, change[row] / 2);
    for (size_t row = 0; row < changes->row_count; row++)
        if (change[row] >= least_ns)
            ARENA_PUSH(arena, ranks.items, ranks.count, table_ints(changes, "Rank")[row]);
    return rank_set_of(arena, ranks.items, ranks.count);
}

struct table *baseline_compare(struct inquiry *inquiry, struct cluster *earlier)
{
    enum { MOST_SHOWN = 15 };
    struct arena *arena = inquiry->arena;
    struct findings *findings = inquiry->findings;
    const struct cluster *now = inquiry->cluster;
    struct table *changes = list_changes(inquiry, earlier);
    struct phrase times = PHRASE_FILL(arena, SAY.step_times, phrase_quantity(arena, now->step_ns, UNIT_NS),
                                      phrase_quantity(arena, earlier->step_ns, UNIT_NS));
    findings_figure(findings,
                    (struct figure){"baseline_step_time", NULL, SAY.baseline_step, earlier->step_ns, UNIT_NS});
    findings_section(findings, SAY.changes_title, times, table_top(arena, changes, "-ChangeNs", MOST_SHOWN));
    if (now->world_size != earlier->world_size ||
        (now->stage_count != earlier->stage_count && now->member_count == earlier->member_count)) {
        findings_cannot_check(findings, "diagnose.regression", NULL, SAY.other_layout);
        return changes;
    }
    if (!findings_check(findings, "diagnose.regression", NULL, now->step_ns / earlier->step_ns, times))
        return changes;
    struct finding *finding = findings_add(findings, "regression", times, (struct phrase){0});
    finding_set_saving(inquiry, finding, now->step_ns - earlier->step_ns);
    finding->ranks = changed_ranks(arena, changes, finding->saving_ns / 10);
    finding_evidence(finding, "diagnose.regression", now->step_ns / earlier->step_ns, "mean step / baseline's",
                     "STEP_TIME.startNs, endNs");
    add_greatest(inquiry, finding, changes, "rank", SAY.changed_compute, "TASK.startNs, endNs");
    add_greatest(inquiry, finding, changes, "operator", SAY.changed_operator,
                 "TASK.startNs, endNs; COMPUTE_TASK_INFO.name");
    add_greatest(inquiry, finding, changes, "link", SAY.changed_link,
                 "COMMUNICATION_TASK_INFO and TASK, or CommAnalyzerMatrix");
    if (!finding->root_cause.in[ENGLISH])
        finding->root_cause = SAY.changed_nothing;
    struct action *action = finding_action(finding, &BISECT);
    action->most_gain_ns = action->least_gain_ns = finding->saving_ns;
    return changes;
}
