/* diagnose: which rank, host or link holds the cluster back, why, and what that costs. docs/diagnosis.md has the
 * method.
 *
 * Every rank is surveyed. Then the suspects and a few healthy ranks are examined; twice, if that shows a whole stage to
 * be slow. Then each faulty rank says how its timeline would change without the fault, and the steps are replayed that
 * way. */
#include "recipes/diagnosis/cluster/balance.h"
#include "recipes/diagnosis/cluster/baseline.h"
#include "recipes/diagnosis/cluster/breakdown.h"
#include "recipes/diagnosis/cluster/explain.h"
#include "recipes/diagnosis/cluster/host_map.h"
#include "recipes/diagnosis/cluster/hosts.h"
#include "recipes/diagnosis/cluster/kernels.h"
#include "recipes/diagnosis/cluster/links.h"
#include "recipes/diagnosis/cluster/overview.h"
#include "recipes/diagnosis/cluster/remedy.h"
#include "recipes/diagnosis/cluster/survey.h"
#include "recipes/diagnosis/cluster/texts.h"

#include "base/interrupt.h"
#include "base/select.h"
#include "recipes/diagnosis/cluster/stages.h"

static const struct flag FLAGS[] = {
    FINDING_FLAGS,
    {"host_map", FLAG_PATH, "FILE", NULL, "The hosts' real names: each line is a hostUid or ranks:0-7, then the name"},
    {"baseline", FLAG_PATH, "DIR", NULL, "An earlier capture of the job, to say what changed since"},
    {"breakdown", FLAG_SWITCH,
     .help = "Also list a mean step's time by rank, operator and link, and the groups' sizes"},
    {0},
};

static const struct result_spec VERDICT[] = VERDICT_SPECS("Diagnose");
static const struct result_spec CHANGES = {"DiagnoseChanges", "changes.csv",
                                           "What changed since the baseline, in a mean step."};

enum { START, SURVEY, EXAMINE, EXAMINE_AGAIN, REPLAY };

struct state {
    struct inquiry inquiry;
    const struct table *host_map;
    struct cluster *baseline;
    struct lineup lineup;
    const struct table *stalls;
    const struct reducer *examined; /* whose partials have the kernels of that lineup */
    struct cases cases;
};

static bool start(struct reducer *reducer)
{
    struct state *state = reducer->state = ARENA_NEW(reducer->arena, struct state);
    const char *host_map = settings_text(reducer->flags, "host_map"),
               *baseline = settings_text(reducer->flags, "baseline");
    state->inquiry = (struct inquiry){reducer->arena, findings_start(reducer)};
    return state->inquiry.findings &&
           (!host_map || (state->host_map = host_map_load(reducer->arena, host_map, reducer->error))) &&
           (!baseline || (state->baseline = baseline_read(reducer, &reducer->recipe->rounds[SURVEY], baseline)));
}

/* `hosts` is as hosts_choose gives it. */
static void call_lineup(struct reducer *reducer, const struct table *hosts)
{
    struct state *state = reducer->state;
    const struct member *members = state->inquiry.cluster->members;
    const struct lineup *lineup = &state->lineup;
    state->lineup = kernels_choose(&state->inquiry);
    struct table *compared = table_new(reducer->arena, "compared", "rank");
    for (size_t i = 0; i < lineup->suspect_count; i++)
        TABLE_APPEND(compared, INT(members[lineup->suspects[i]].rank));
    for (size_t i = 0; i < lineup->reference_count; i++)
        TABLE_APPEND(compared, INT(members[lineup->references[i]].rank));
    const struct table *chosen = table_concat(reducer->arena, (const struct table *[]){compared, hosts}, 2);
    reduce_send(reducer, "compared", compared);
    reduce_send(reducer, "hosts", hosts);
    reduce_choose_ranks(reducer, table_ints(chosen, "rank"), chosen->row_count);
}

static bool choose_suspects(struct reducer *reducer)
{
    struct state *state = reducer->state;
    state->inquiry.cluster = cluster_gather(reducer, state->host_map);
    call_lineup(reducer, hosts_choose(&state->inquiry));
    return true;
}

static bool examine(struct mapper *mapper)
{
    struct activity activity;
    const struct table *compared = table_list_find(mapper->inputs, "compared");
    return activity_read(mapper, &activity) && hosts_map(mapper, &activity, table_list_find(mapper->inputs, "hosts")) &&
           (!table_between(mapper->arena, compared, "rank", mapper->rank, mapper->rank)->row_count ||
            kernels_map(mapper, &activity));
}

static bool compare_stages(struct reducer *reducer)
{
    struct state *state = reducer->state;
    state->stalls = reduce_gather(reducer, "stalls");
    if (stages_find_slow(&state->inquiry, &state->lineup, reducer)) {
        call_lineup(reducer, table_new(reducer->arena, "hosts", "rank"));
    } else {
        state->examined = arena_copy(reducer->arena, reducer, 1, sizeof *reducer);
        reduce_choose_ranks(reducer, NULL, 0);
    }
    return true;
}

static bool judge(struct reducer *reducer)
{
    struct state *state = reducer->state;
    struct inquiry *inquiry = &state->inquiry;
    kernels_judge(inquiry, &state->lineup, state->examined ? state->examined : reducer);
    hosts_judge(inquiry, state->stalls);
    reduce_send(reducer, "rates", links_judge(inquiry));
    balance_find_stages(inquiry);
    state->cases = cases_join(inquiry);
    const struct table *remedies = cases_plan(inquiry, state->cases);
    reduce_send(reducer, "remedies", remedies);
    reduce_choose_ranks(reducer, table_ints(remedies, "rank"), remedies->row_count);
    return true;
}

static bool conclude(struct reducer *reducer)
{
    struct state *state = reducer->state;
    struct inquiry *inquiry = &state->inquiry;
    struct cluster *cluster = inquiry->cluster;
    struct cases cases = state->cases;
    struct scenario unchanged = {0}, absent_on_time = {.has_absent_on_time = true};
    struct scenario **scenarios = ARENA_ARRAY(reducer->arena, struct scenario *, cases.count + 2);
    size_t scenario_count = 0;
    for (size_t i = 0; i < cases.count; i++)
        scenarios[scenario_count++] = &cases.items[i].scenario;
    scenarios[scenario_count++] = &unchanged;
    scenarios[scenario_count++] = &absent_on_time;
    struct waits waits = {0};
    struct arena *scratch = arena_temporary(reducer->arena);
    struct window window;
    for (struct window_cursor cursor = {0}; !interrupt_pending() && window_next(cluster, &cursor, scratch, &window);
         arena_reset(scratch)) {
        struct order order = order_find(cluster, &window);
        waits_follow(cluster, &window, order, &waits);
        replay_window(cluster, reducer, &window, order, scenarios, scenario_count);
    }
    arena_destroy(scratch);
    if (!interrupt_check(reducer->error))
        return false;

    /* It is 0 unless an operator spans two windows or a match was wrong, which every replay then shares. */
    double error_ns = replay_saving_ns(cluster, reducer, &unchanged);
    for (size_t i = 0; i < cases.count; i++)
        cases.items[i].saving_ns = replay_saving_ns(cluster, reducer, &cases.items[i].scenario) - error_ns;
    overview_publish(inquiry, &waits);
    explain_cases(inquiry, cases, &waits);
    explain_absent(inquiry, &waits, replay_saving_ns(cluster, reducer, &absent_on_time) - error_ns);
    if (settings_given(reducer->flags, "breakdown"))
        breakdown_publish(inquiry);
    if (state->baseline)
        reduce_result(reducer, &CHANGES, baseline_compare(inquiry, state->baseline));
    findings_publish(inquiry->findings, VERDICT, SAY.title);
    return true;
}

const struct recipe diagnose_recipe = {
    .name = "diagnose",
    .question = "Which rank, host or link holds the job back, why, and at what cost?",
    .version = 2,
    .folder = "Diagnose",
    .flags = FLAGS,
    .results = {VERDICT_RESULTS(VERDICT), &OVERVIEW_RANKS, &OVERVIEW_STEPS, &OVERVIEW_WAITS, &OVERVIEW_BLAMES, &CHANGES,
                &BREAKDOWN},
    .rounds = {[START] = {.reduce = start},
               [SURVEY] = {{SURVEY_NEEDS}, survey_map, choose_suspects},
               [EXAMINE] = {{ACTIVITY_NEEDS}, examine, compare_stages},
               [EXAMINE_AGAIN] = {{ACTIVITY_NEEDS}, examine, judge},
               [REPLAY] = {{ACTIVITY_NEEDS}, remedy_map, conclude}},
};
