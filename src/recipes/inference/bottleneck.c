/* bottleneck: whether each rank is held up by its host, its kernels, communication or copies, in prefill and decode. */
#include "base/aggregate.h"
#include "base/select.h"
#include "profile/protobuf/field_map.h"
#include "recipes/inference/activity.h"
#include "recipes/inference/conclude.h"
#include "recipes/inference/observe.h"

static const struct flag FLAGS[] = {
    FINDING_FLAGS,
    {"phase", FLAG_CHOICE, "prefill|decode", NULL, "The phase of every step (default: told from the profile)"},
    {"peak_tflops", FLAG_REAL, "TFLOPS", NULL, "One device's peak, to compare the matrix products' rate with"},
    {"field_map", FLAG_PATH, "FILE", NULL, "A JSON file that says where a protobuf trace has its events"},
    {0},
};

static const struct result_spec VERDICT[] = VERDICT_SPECS("Bottleneck");
static const struct result_spec SCORES = {"BottleneckScores", "scores.csv",
                                          "Each rank's bottleneck and four scores, in the window and in each phase."},
                                USAGE = {"BottleneckUsage", "usage.csv",
                                         "Where each rank's time went, in the window and in each phase."},
                                STEPS = {"BottleneckSteps",
                                         "steps.csv",
                                         "The steps that were found, and their phases.",
                                         {CHART_LINE, "Number", "WindowNs", "Rank"}},
                                OPERATORS = {"BottleneckOperators", "operators.csv",
                                             "The operators that took longest on each rank."};

// clang-format off
static const struct phrase
    TITLE = {{"Bottlenecks", "瓶颈分析"}},
    PHASES_TITLE = {{"Steps and phases", "step 与阶段"}},
    PHASES_TEXT = {{"How they were told, and the mean for a rank. --phase overrides the phase.",
                    "判定依据及每个 rank 的平均值。可用 --phase 指定阶段。"}},
    SCORES_TITLE = {{"Scores by rank", "各 rank 得分"}},
    SCORES_TEXT = {{"A score is the strength of the evidence, not a share of the time. BottleneckScores has every rank.",
                    "得分表示证据强度，而非时间占比。全部 rank 见 BottleneckScores。"}};
// clang-format on

static bool start(struct reducer *reducer)
{
    const char *map = settings_text(reducer->flags, "field_map");
    struct findings *findings = reducer->state = findings_start(reducer);
    if (!findings || (map && !field_map_load(reducer->arena, map, &(struct field_map){0}, reducer->error)))
        return false;
    if (settings_given(reducer->flags, "peak_tflops") && !(settings_real(reducer->flags, "peak_tflops") > 0))
        return error_set_kind(reducer->error, ERROR_USAGE, "--peak_tflops takes a number above 0");
    reduce_send(reducer, "thresholds", findings->thresholds);
    return true;
}

static bool conclude(struct reducer *reducer)
{
    enum { SHOWN_ROWS = 48 };
    struct arena *arena = reducer->arena;
    struct findings *findings = reducer->state;
    const struct table *usage = reduce_gather(reducer, "usage"), *scores = bottlenecks_conclude(findings, usage);
    const struct table *phases =
        table_aggregate(arena, usage, "Scope, StepBasis, PhaseBasis, Confidence",
                        "Ranks=size(Rank), Steps=mean(Steps), WindowNs=mean(WindowNs), IdleNs=mean(IdleNs)");
    findings_section(findings, PHASES_TITLE, PHASES_TEXT, phases);
    findings_section(findings, SCORES_TITLE, SCORES_TEXT, table_slice(arena, scores, 0, SHOWN_ROWS));
    findings_publish(findings, VERDICT, TITLE);
    reduce_say(reducer, phases, "%s:", PHASES_TITLE.in[findings->verdict.language]);
    reduce_result(reducer, &SCORES, scores);
    reduce_result(reducer, &USAGE, usage);
    reduce_pass(reducer, &STEPS, "steps");
    reduce_pass(reducer, &OPERATORS, "operators");
    return true;
}

const struct recipe bottleneck_recipe = {
    .name = "bottleneck",
    .question = "Is each rank bound by its host, its kernels, communication or copies, in prefill and in decode?",
    .version = 2,
    .folder = "Bottleneck",
    .flags = FLAGS,
    .joins_instances = true,
    .results = {VERDICT_RESULTS(VERDICT), &SCORES, &USAGE, &STEPS, &OPERATORS},
    .rounds = {{.reduce = start},
               {{DEVICE_WORK_NEEDS, &WORK_COUNTERS, &HOST_OPERATORS, &HOST_CALLS, &HOST_MARKS, &STEP_TIMES,
                 &LAUNCH_TIMES},
                rank_observe,
                conclude}},
};
