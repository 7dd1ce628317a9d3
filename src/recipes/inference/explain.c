#include "recipes/inference/explain.h"

#include "recipes/inference/causes.h"

// clang-format off
static const struct phrase
    LABELS[BOUNDS] = {{{"host scheduling", "Host 调度"}}, {{"NPU compute", "NPU 计算"}}, {{"communication", "通信"}},
                      {{"copies", "数据拷贝"}}},
    SCOPES[PHASES] = {{{"The window", "整个窗口"}}, {{"Prefill", "Prefill "}}, {{"Decode", "Decode "}}},
    SUMMARY = {{"{0} is bound by {1} on {2}: {3} of rank {5}'s time, score {4}.",
                "{0}在 {2} 上的瓶颈是 {1}：占 rank {5} 时间的 {3}，得分 {4}。"}},
    WITH_DETAIL = {{"{0} ({1})", "{0}（{1}）"}},
    IN_GRAPHS = {{"Gaps inside graph replays, which are not counted as idle", "图回放内部的空隙（不计为空闲）"}},
    GRAPH_MODE = {{"The profile is of graph mode: if it lacks a replay's kernels and its launch, that time counts as idle.",
                   "本次采集为图模式：若某次回放的算子及其下发均未被记录，该时间会被计为空闲。"}},
    RATE = {{"Rate of the matrix products", "矩阵乘的算力"}};

static const struct {
    const char *name;
    struct phrase label;
} DETAILS[] = {
    {"compute_bound", {{"compute-bound", "算力受限"}}}, {"memory_bound", {{"memory-bound", "访存受限"}}},
    {"idle_pipes", {{"idle pipes", "流水空转"}}}, {"latency_bound", {{"latency-bound", "时延受限"}}},
    {"bandwidth_bound", {{"bandwidth-bound", "带宽受限"}}}, {"host_to_device", {{"H2D", "H2D"}}},
    {"device_to_host", {{"D2H", "D2H"}}}, {"blocking", {{"blocking", "阻塞式"}}},
};
// clang-format on

struct phrase bound_label(enum bound bound)
{
    return LABELS[bound];
}

static struct phrase detailed_label(struct arena *arena, enum bound bound, const char *detail)
{
    for (size_t i = 0; detail && i < COUNT_OF(DETAILS); i++)
        if (!strcmp(DETAILS[i].name, detail))
            return PHRASE_FILL(arena, WITH_DETAIL, LABELS[bound], DETAILS[i].label);
    return LABELS[bound];
}

/* Once, and only if it is crossed. */
static void add_evidence(struct finding *finding, const struct standing *row, const char *name)
{
    if (!name || !gauge_is_crossed(finding->owner->thresholds, name, &row->usage))
        return;
    const struct gauge *gauge = gauge_named(name);
    for (size_t i = 0; i < finding->evidence_count; i++)
        if (finding->evidence[i].threshold == gauge->threshold)
            return;
    const char *formula = measure_name(gauge->measure);
    if (gauge->over)
        formula = arena_printf(finding->owner->arena, "%s / %s", formula, measure_name(gauge->over));
    finding_evidence(finding, gauge->threshold, gauge_read(gauge, &row->usage), formula, gauge->source)->rank =
        row->rank;
}

static bool fits(const struct finding *finding, const struct cause *cause, const struct standing *row)
{
    bool fits = cause->signs[0] ? cause->phase == PHASE_ANY || cause->phase == row->scope : !finding->action_count;
    for (size_t i = 0; i < MOST_SIGNS && cause->signs[i]; i++)
        fits &= gauge_is_crossed(finding->owner->thresholds, cause->signs[i], &row->usage);
    return fits;
}

static void add_cause(struct finding *finding, const struct cause *cause, const struct standing *row)
{
    const double *of = row->usage.of;
    for (size_t i = 0; i < MOST_SIGNS; i++)
        add_evidence(finding, row, cause->signs[i]);
    finding->root_cause = phrase_then(finding->owner->arena, finding->root_cause, cause->why);
    struct action *action = finding_action(finding, &cause->action);
    if (isnan(of[cause->pool])) {
        action->basis = GAIN_UNKNOWN;
        return;
    }
    /* What is hidden already cannot be saved. */
    double pool_ns = fmin(of[cause->pool], of[SCORINGS[cause->bound].cost]) / of[M_Steps];
    action->least_gain_ns = cause->least * pool_ns;
    action->most_gain_ns = cause->most * pool_ns;
    finding->saving_ns = fmax(finding->saving_ns, action->least_gain_ns);
}

static void add_facts(struct finding *finding, enum bound bound, const struct standing *row)
{
    const double *of = row->usage.of;
    if (bound == BOUND_COMPUTE && !isnan(of[M_Tflops]))
        finding_fact(finding, RATE, of[M_Tflops], UNIT_TFLOPS, "sum(2 * M * K * N) / sum(duration)",
                     "COMPUTE_TASK_INFO.inputShapes, outputShapes")
            ->rank = row->rank;
    if (bound == BOUND_HOST && (of[M_GraphKernels] > 0 || of[M_GraphGapNs] > 0)) {
        finding_fact(finding, IN_GRAPHS, of[M_GraphGapNs] / of[M_WindowNs], UNIT_SHARE, "GraphGapNs / WindowNs",
                     "TASK.modelId, taskType")
            ->rank = row->rank;
        finding->root_cause = phrase_then(finding->owner->arena, finding->root_cause, GRAPH_MODE);
    }
}

struct finding *bottleneck_explain(struct findings *findings, enum bound bound, const struct standing *row,
                                   struct rank_set ranks)
{
    struct arena *arena = findings->arena;
    const struct scoring *scoring = &SCORINGS[bound];
    const double *of = row->usage.of;
    struct score score = row->scores[bound];
    struct phrase summary =
        PHRASE_FILL(arena, SUMMARY, SCOPES[row->scope], detailed_label(arena, bound, score.detail),
                    phrase_ranks(arena, ranks), phrase_quantity(arena, of[scoring->cost] / of[M_WindowNs], UNIT_SHARE),
                    phrase_number(arena, (int64_t)round(score.value)), phrase_number(arena, row->rank));
    struct finding *finding = findings_add(findings, scoring->name, summary, (struct phrase){0});
    finding->detail = score.detail;
    finding->scope = phase_name(row->scope);
    finding->ranks = ranks;
    finding->score = score.value;
    finding->severity =
        threshold_is_crossed(findings->thresholds, "bottleneck.high_score", score.value) ? LEVEL_HIGH : LEVEL_MEDIUM;
    for (size_t i = 0; i < MOST_GATES; i++)
        add_evidence(finding, row, scoring->gates[i]);
    for (size_t term = 0; term < MOST_TERMS; term++)
        for (size_t i = 0; i < MOST_CHOICES; i++)
            add_evidence(finding, row, scoring->terms[term][i].gauge);
    for (const struct cause *cause = CAUSES; cause->action.name; cause++)
        if (cause->bound == bound && fits(finding, cause, row))
            add_cause(finding, cause, row);
    add_facts(finding, bound, row);
    finding->saving_share = finding->saving_ns * of[M_Steps] / of[M_WindowNs];
    return finding;
}
