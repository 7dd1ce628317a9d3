#include "recipes/inference/conclude.h"

#include "recipes/inference/explain.h"

// clang-format off
static const struct phrase
    NO_EVENTS = {{"Give kernel_details.csv, trace_view.json or the rank's database.",
                  "请提供 kernel_details.csv、trace_view.json 或该 rank 的数据库。"}},
    NO_HOST = {{"Give the trace or the database of a capture with ProfilerActivity.CPU.",
                "请提供开启 ProfilerActivity.CPU 采集的 trace 或数据库。"}},
    NO_COPIES = {{"Give the trace or the database: only they list copies.", "请提供 trace 或数据库：只有它们记录了拷贝。"}},
    NO_PIPES = {{"Capture with profiler_level=Level1 and aic_metrics=PipeUtilization.",
                 "请使用 profiler_level=Level1 与 aic_metrics=PipeUtilization 采集。"}},
    MEAN_STEP = {{"Mean step", "平均 step 耗时"}},
    SCORE = {{"Score of {0}", "{0}得分"}},
    CONSERVATIVE = {{"Gain a step, conservative: the least of the best single action", "每步收益（保守）：最佳单项措施的下限"}},
    OPTIMISTIC = {{"Gain a step, optimistic: all actions, each on what the others leave",
                   "每步收益（乐观）：全部措施，各自作用于其余措施剩下的时间"}};

/* The gauges whose nearness is reported, and what would let each be read. */
static const struct {
    const char *gauge;
    const struct phrase *advice;
} CHECKED[] = {
    {"idle", &NO_EVENTS}, {"host_only", &NO_HOST}, {"busy", &NO_EVENTS}, {"compute", &NO_EVENTS}, {"mac", &NO_PIPES},
    {"communication", &NO_EVENTS}, {"exposed_communication", &NO_EVENTS}, {"exposed_copies", &NO_COPIES},
};
// clang-format on

struct scope {
    struct standing *rows;
    size_t count;
};

static void add_scores(struct table *scores, const struct table *thresholds, const struct standing *row)
{
    struct arena *arena = scores->arena;
    const struct score *of = row->scores;
    enum bound first = BOUNDS;
    bool can_tell = false;
    for (enum bound bound = 0; bound < BOUNDS; bound++) {
        can_tell |= !isnan(of[bound].value);
        if (score_is_bottleneck(thresholds, of[bound]) && (first == BOUNDS || of[bound].value > of[first].value))
            first = bound;
    }
    const char *detail = first < BOUNDS ? of[first].detail : NULL;
    TABLE_APPEND(scores, INT(row->rank), TEXT(text_of(arena, phase_name(row->scope))),
                 TEXT(can_tell ? text_of(arena, first < BOUNDS ? SCORINGS[first].name : "none") : NULL),
                 TEXT(detail ? text_of(arena, detail) : NULL), REAL(of[BOUND_HOST].value),
                 REAL(of[BOUND_COMPUTE].value), REAL(of[BOUND_COMMUNICATION].value), REAL(of[BOUND_COPY].value));
}

static struct phrase rank_of(struct arena *arena, const struct standing *row)
{
    return phrase_ranks(arena, rank_set_of(arena, &row->rank, 1));
}

static void add_checks(struct findings *findings, struct scope scope)
{
    enum phase phase = scope.rows->scope;
    for (size_t i = 0; i < COUNT_OF(CHECKED); i++) {
        const struct gauge *gauge = gauge_named(CHECKED[i].gauge);
        const struct standing *worst = NULL;
        double most = -INFINITY;
        for (const struct standing *row = scope.rows; row < scope.rows + scope.count; row++)
            if (gauge_read(gauge, &row->usage) > most)
                most = gauge_read(gauge, &row->usage), worst = row;
        if (worst)
            findings_check(findings, gauge->threshold, phase_name(phase), most, rank_of(findings->arena, worst));
        else if (phase == PHASE_ANY)
            findings_cannot_check(findings, gauge->threshold, NULL, *CHECKED[i].advice);
    }
}

/* The rank with the highest score speaks for those that share its bottleneck. */
static const struct standing *highest(struct scope scope, enum bound bound)
{
    const struct standing *best = scope.rows;
    for (const struct standing *row = scope.rows; row < scope.rows + scope.count; row++)
        if (row->scores[bound].value > best->scores[bound].value ||
            (isnan(best->scores[bound].value) && !isnan(row->scores[bound].value)))
            best = row;
    return best;
}

static struct finding *add_finding(struct findings *findings, struct scope scope, enum bound bound)
{
    int64_t *ranks = NULL;
    size_t count = 0;
    for (const struct standing *row = scope.rows; row < scope.rows + scope.count; row++)
        if (score_is_bottleneck(findings->thresholds, row->scores[bound]))
            ARENA_PUSH(findings->arena, ranks, count, row->rank);
    return count
               ? bottleneck_explain(findings, bound, highest(scope, bound), rank_set_of(findings->arena, ranks, count))
               : NULL;
}

/* Returns a bit for each bottleneck that it found. Those in `told` have a finding already. */
static unsigned conclude_scope(struct findings *findings, struct scope scope, unsigned told)
{
    struct arena *arena = findings->arena;
    const char *name = phase_name(scope.rows->scope);
    double window_ns = 0, steps = 0, least_ns = 0, most_ns = 0;
    unsigned found = 0;
    for (const struct standing *row = scope.rows; row < scope.rows + scope.count; row++)
        if (row->usage.of[M_WindowNs] > 0)
            window_ns += row->usage.of[M_WindowNs], steps += row->usage.of[M_Steps];
    double step_ns = steps > 0 ? window_ns / steps : NULL_REAL;
    findings_figure(findings, (struct figure){"step_ns", name, MEAN_STEP, step_ns, UNIT_NS});
    for (enum bound bound = 0; bound < BOUNDS; bound++) {
        const struct standing *row = highest(scope, bound);
        findings_figure(findings,
                        (struct figure){arena_printf(arena, "%s_score", SCORINGS[bound].name), name,
                                        PHRASE_FILL(arena, SCORE, bound_label(bound)), row->scores[bound].value});
        const struct finding *finding = told >> bound & 1 ? NULL : add_finding(findings, scope, bound);
        if (!finding)
            continue;
        found |= 1U << bound;
        /* One bottleneck's actions shorten the same time, so each gets only what the others leave. */
        double cost_ns = row->usage.of[SCORINGS[bound].cost] / row->usage.of[M_Steps], left = 1;
        for (size_t i = 0; i < finding->action_count; i++)
            if (finding->actions[i].basis != GAIN_UNKNOWN && cost_ns > 0)
                left *= 1 - finding->actions[i].most_gain_ns / cost_ns;
        least_ns = fmax(least_ns, finding->saving_ns);
        most_ns += cost_ns * (1 - left);
    }
    if (most_ns > 0) {
        most_ns = fmin(most_ns, threshold_value(findings->thresholds, "bottleneck.most_gain") * step_ns);
        findings_figure(findings,
                        (struct figure){"conservative_gain_ns", name, CONSERVATIVE, fmin(least_ns, most_ns), UNIT_NS});
        findings_figure(findings, (struct figure){"optimistic_gain_ns", name, OPTIMISTIC, most_ns, UNIT_NS});
    }
    add_checks(findings, scope);
    return found;
}

struct table *bottlenecks_conclude(struct findings *findings, const struct table *usage)
{
    struct arena *arena = findings->arena;
    struct table *scores = table_new(arena, "scores",
                                     "Rank, Scope:text, Bottleneck:text, Detail:text, Host:real, Compute:real, "
                                     "Communication:real, Copies:real");
    struct scope scopes[PHASES] = {0};
    for (size_t i = 0; i < usage->row_count; i++) {
        struct standing row = {table_ints(usage, "Rank")[i], phase_of_label(text_chars(table_texts(usage, "Scope")[i])),
                               usage_of_row(usage, i)};
        for (enum bound bound = 0; bound < BOUNDS; bound++)
            row.scores[bound] = score_of(findings->thresholds, bound, &row.usage);
        add_scores(scores, findings->thresholds, &row);
        ARENA_PUSH(arena, scopes[row.scope].rows, scopes[row.scope].count, row);
    }
    unsigned told = 0;
    for (enum phase phase = PHASE_PREFILL; phase < PHASES; phase++)
        told |= scopes[phase].count ? conclude_scope(findings, scopes[phase], 0) : 0;
    if (scopes[PHASE_ANY].count)
        conclude_scope(findings, scopes[PHASE_ANY], told);
    return scores;
}
