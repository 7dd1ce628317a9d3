#include "recipes/bubble/judge.h"

#include "base/buffer.h"
#include "base/sort.h"
#include "recipes/bubble/figures.h"

enum { CORES_NAMED = 3 };

/* LEVEL_LOW stands for no bottleneck. */
static enum level severity_of(const struct table *thresholds, const struct rule *rule, const struct table *runs,
                              size_t row)
{
    double value = table_reals(runs, rule->column)[row] * rule->scale;
    if (rule->high_threshold && threshold_is_crossed(thresholds, rule->high_threshold, value))
        return LEVEL_HIGH;
    return threshold_is_crossed(thresholds, rule->medium_threshold, value) ? LEVEL_MEDIUM : LEVEL_LOW;
}

static const struct text *stages_for(struct arena *arena, const enum level levels[RULE_COUNT])
{
    bool is_next[TUNING_STAGES] = {
        [FRONT_END] = levels[LOW_UTILIZATION] == LEVEL_HIGH || levels[SCHEDULING_BUBBLES] == LEVEL_HIGH,
        [SWIMLANE] = levels[SCHEDULING_BUBBLES] != LEVEL_LOW || levels[CORE_IMBALANCE] != LEVEL_LOW};
    is_next[IN_CORE] = !is_next[FRONT_END] && !is_next[SWIMLANE];
    struct buffer names = {.arena = arena};
    for (enum tuning_stage stage = 0; stage < TUNING_STAGES; stage++)
        if (is_next[stage])
            buffer_printf(&names, "%s%s", names.size ? "," : "", STAGE_ADVICE[stage].name);
    return text_of(arena, buffer_string(&names));
}

void runs_judge(struct table *runs, const struct table *thresholds)
{
    int64_t *counts = table_add_ints(runs, "Bottlenecks");
    const struct text **stages = table_add_texts(runs, "TuneNext");
    for (size_t row = 0; row < runs->row_count; row++) {
        enum level levels[RULE_COUNT];
        counts[row] = 0;
        for (enum rule_name rule = 0; rule < RULE_COUNT; rule++) {
            levels[rule] = severity_of(thresholds, &RULES[rule], runs, row);
            counts[row] += levels[rule] != LEVEL_LOW;
        }
        stages[row] = stages_for(runs->arena, levels);
    }
}

static enum core_group group_for(const struct kernel_run *run, enum rule_name rule)
{
    return rule == CORE_IMBALANCE     ? statistics_balanced_group(run->statistics)
           : rule == PREDECESSOR_WAIT ? CUBE_CORES
                                      : ALL_CORES;
}

/* The time that the bottleneck accounts for. The log has no dependencies to replay, so the saving is not known. */
static double at_stake_us(const struct kernel_run *run, enum rule_name rule)
{
    static const char *const MORE_AND_LESS[RULE_COUNT][2] = {[LOW_UTILIZATION] = {"GreatestWorkUs", "GreatestAicoreUs"},
                                                             [SCHEDULING_BUBBLES] = {"GreatestScheduleWaitUs"},
                                                             [CORE_IMBALANCE] = {"GreatestAicoreUs", "MeanAicoreUs"},
                                                             [PREDECESSOR_WAIT] = {"GreatestPredecessorWaitUs"}};
    const char *const *columns = MORE_AND_LESS[rule];
    enum core_group group = group_for(run, rule);
    double less_us = columns[1] ? table_reals(run->statistics, columns[1])[group] : 0;
    return MAX_OF(table_reals(run->statistics, columns[0])[group] - less_us, 0);
}

static void add_worst_cores(struct finding *finding, const struct kernel_run *run, enum rule_name name)
{
    struct arena *arena = finding->owner->arena;
    const struct rule *rule = &RULES[name];
    const struct table *cores = cores_of_group(arena, run->cores, group_for(run, name));
    cores = table_top(arena, cores, rule->worst_cores, CORES_NAMED);
    for (size_t row = 0; row < cores->row_count; row++)
        finding_fact(finding,
                     PHRASE_FILL(arena, rule->core_label, phrase_plain(table_texts(cores, "Core")[row]->chars)),
                     table_reals(cores, rule->core_column)[row] * 1000, UNIT_NS, rule->core_column, rule->source);
}

static void add_finding(struct findings *findings, const struct kernel_run *run, enum rule_name name,
                        enum level severity)
{
    struct arena *arena = findings->arena;
    const struct rule *rule = &RULES[name];
    const char *threshold = severity == LEVEL_HIGH ? rule->high_threshold : rule->medium_threshold;
    double value = run_real(run, rule->column) * rule->scale, at_stake_ns = at_stake_us(run, name) * 1000;
    struct phrase figure = phrase_quantity(arena, value, threshold_named(findings->thresholds, threshold).unit);
    struct finding *finding =
        findings_add(findings, rule->cause, PHRASE_FILL(arena, rule->summary, figure),
                     PHRASE_FILL(arena, rule->effect, phrase_quantity(arena, at_stake_ns, UNIT_NS)));
    finding->severity = severity;
    finding->scope = table_texts(run->row, "Name")[0]->chars;
    finding_evidence(finding, threshold, value, rule->formula, rule->source);
    add_worst_cores(finding, run, name);
    for (const struct action *advice = rule->advice; advice < rule->advice + MOST_ADVICE && advice->name; advice++) {
        struct action *action = finding_action(finding, advice);
        action->priority = advice->priority + (severity == LEVEL_MEDIUM); /* a step lower */
        action->most_gain_ns = at_stake_ns;
    }
}

static void add_figures(struct findings *findings, const struct kernel_run *run, const char *scope)
{
    static const struct {
        const char *name, *column;
        struct phrase label;
        enum unit unit;
    } FIGURES[] = {
        {"kernel_time", "KernelUs", {{"Kernel time", "算子耗时"}}, UNIT_NS},
        {"utilization", "Utilization", {{"Mean utilization", "平均核利用率"}}, UNIT_SHARE},
        {"bubble_rate", "BubbleRate", {{"Mean bubble rate", "平均气泡率"}}, UNIT_SHARE},
        {"aic_balance", "AicBalance", {{"AIC load balance", "AIC 负载均衡度"}}, UNIT_SHARE},
        {"aiv_balance", "AivBalance", {{"AIV load balance", "AIV 负载均衡度"}}, UNIT_SHARE},
    };
    for (size_t i = 0; i < COUNT_OF(FIGURES); i++) {
        double value = run_real(run, FIGURES[i].column) * (FIGURES[i].unit == UNIT_NS ? 1000 : 1);
        findings_figure(findings, (struct figure){FIGURES[i].name, scope, FIGURES[i].label, value, FIGURES[i].unit});
    }
}

void run_add_findings(struct findings *findings, const struct kernel_run *run)
{
    const char *scope = table_texts(run->row, "Name")[0]->chars;
    add_figures(findings, run, scope);
    for (const struct rule *rule = RULES; rule < RULES + RULE_COUNT; rule++)
        if (!isnan(run_real(run, rule->column))) /* a kernel need not have cube cores */
            findings_check(findings, rule->medium_threshold, scope, run_real(run, rule->column) * rule->scale,
                           (struct phrase){0});
    for (enum level severity = LEVEL_HIGH; severity < LEVEL_LOW; severity++)
        for (enum rule_name rule = 0; rule < RULE_COUNT; rule++)
            if (severity_of(findings->thresholds, &RULES[rule], run->row, 0) == severity)
                add_finding(findings, run, rule, severity);
}

const struct rule *rule_of(const struct finding *finding)
{
    const struct rule *rule = RULES;
    while (strcmp(rule->cause, finding->cause) != 0)
        rule++;
    return rule;
}
