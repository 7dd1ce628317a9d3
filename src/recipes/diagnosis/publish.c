/* Findings as result tables. */
#include <jansson.h>
#include <stdlib.h>

#include "base/convert.h"
#include "base/group.h"
#include "base/quote.h"
#include "base/sort.h"
#include "recipes/diagnosis/finding.h"

const char *const VERDICT_COLUMNS[VERDICT_TABLES] = {
    [VERDICT_FINDINGS] = "Finding, Cause:text, Detail:text, Scope:text, Severity:text, Score:real, Ranks:text, "
                         "Hosts:text, Devices:text, Steps:text, Summary:text, RootCause:text, SavingNs, "
                         "SavingShare:real, NpuHoursPerDay:real",
    [VERDICT_EVIDENCE] = "Finding, Label:text, Value:real, Unit:text, Threshold:real, CrossedWhen:text, "
                         "ThresholdName:text, Formula:text, Source:text, Rank, StartNs, EndNs",
    [VERDICT_ACTIONS] = "Finding, Name:text, Priority:text, Action:text, Verify:text, Risk:text, Example:text, "
                        "LeastGainNs, MostGainNs, GainBasis:text",
    [VERDICT_CHECKS] = "Name:text, Scope:text, Status:text, Label:text, Value:real, Unit:text, Threshold:real, "
                       "CrossedWhen:text, Note:text, Reason:text",
    [VERDICT_FIGURES] = "Name:text, Scope:text, Label:text, Value:real, Unit:text",
    [VERDICT_TEXTS] = "English:text, Chinese:text",
};
static const char *const LEVELS[] = {"high", "medium", "low"};
static const char *const BASES[] = {NULL, "derived", "rule_of_thumb"};
static const char *const CROSSINGS[] = {"above", "below"};

struct publishing {
    struct arena *arena;
    const struct findings *findings;
    struct table *tables[VERDICT_TABLES];
};

static struct value word(const struct publishing *self, const char *string)
{
    return TEXT(string ? text_of(self->arena, utf8_clean(self->arena, string, false)) : NULL);
}

static struct value said(const struct publishing *self, struct phrase phrase)
{
    if (phrase.in[ENGLISH])
        TABLE_APPEND(self->tables[VERDICT_TEXTS], word(self, phrase.in[ENGLISH]), word(self, phrase.in[CHINESE]));
    return word(self, phrase.in[self->findings->verdict.language]);
}

static struct value whole_ns(const struct publishing *self, double ns)
{
    return (struct value){COLUMN_INT, convert_real(self->arena, round(ns), COLUMN_INT)};
}

/* A list is a JSON array, which SQL's json_each can read. */
static struct value list_of(const struct publishing *self, const int64_t *numbers, const char *const *names,
                            size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; numbers && i < count; i++)
        json_array_append_new(array, numbers[i] == NULL_INT ? json_null() : json_integer(numbers[i]));
    for (size_t i = 0; names && i < count; i++)
        json_array_append_new(array, names[i] ? json_string(utf8_clean(self->arena, names[i], false)) : json_null());
    char *dumped = json_dumps(array, JSON_COMPACT);
    struct value value = word(self, dumped);
    free(dumped);
    json_decref(array);
    return value;
}

static void add_evidence(const struct publishing *self, size_t number, const struct evidence *evidence)
{
    struct threshold threshold = {.value = NULL_REAL};
    if (evidence->threshold)
        threshold = threshold_named(self->findings->thresholds, evidence->threshold);
    TABLE_APPEND(self->tables[VERDICT_EVIDENCE], INT(number), said(self, evidence->label), REAL(evidence->value),
                 word(self, unit_name(evidence->unit)), REAL(threshold.value),
                 word(self, threshold.name ? CROSSINGS[threshold.crossing] : NULL), word(self, threshold.name),
                 word(self, evidence->formula), word(self, evidence->source), INT(evidence->rank),
                 INT(evidence->start_ns), INT(evidence->end_ns));
}

static void add_action(const struct publishing *self, size_t number, const struct action *action)
{
    bool has_gain = action->basis != GAIN_UNKNOWN;
    TABLE_APPEND(self->tables[VERDICT_ACTIONS], INT(number), word(self, action->name),
                 word(self, LEVELS[action->priority]), said(self, action->text), said(self, action->verify),
                 said(self, action->risk), word(self, action->example),
                 whole_ns(self, has_gain ? action->least_gain_ns : NULL_REAL),
                 whole_ns(self, has_gain ? action->most_gain_ns : NULL_REAL), word(self, BASES[action->basis]));
}

static void add_finding(const struct publishing *self, size_t number, const struct finding *finding)
{
    size_t rank_count = finding->ranks.count;
    TABLE_APPEND(self->tables[VERDICT_FINDINGS], INT(number), word(self, finding->cause), word(self, finding->detail),
                 word(self, finding->scope), word(self, LEVELS[finding->severity]), REAL(finding->score),
                 list_of(self, finding->ranks.items, NULL, rank_count), list_of(self, NULL, finding->hosts, rank_count),
                 list_of(self, finding->devices, NULL, rank_count),
                 list_of(self, finding->steps.items, NULL, finding->steps.count), said(self, finding->summary),
                 said(self, finding->root_cause), whole_ns(self, finding->saving_ns), REAL(finding->saving_share),
                 REAL(finding->npu_hours_per_day));
    for (size_t i = 0; i < finding->evidence_count; i++)
        add_evidence(self, number, &finding->evidence[i]);
    for (size_t i = 0; i < finding->action_count; i++)
        add_action(self, number, &finding->actions[i]);
}

static void add_check(const struct publishing *self, const struct check *check)
{
    const struct table *thresholds = self->findings->thresholds;
    struct threshold threshold = threshold_named(thresholds, check->threshold);
    const char *status = isnan(check->value)                                              ? "unknown"
                         : threshold_is_crossed(thresholds, threshold.name, check->value) ? "crossed"
                                                                                          : "within";
    TABLE_APPEND(self->tables[VERDICT_CHECKS], word(self, threshold.name), word(self, check->scope), word(self, status),
                 said(self, threshold.label), REAL(check->value), word(self, unit_name(threshold.unit)),
                 REAL(threshold.value), word(self, CROSSINGS[threshold.crossing]), said(self, check->note),
                 said(self, threshold.reason));
}

static const uint32_t *costliest_first(const struct findings *findings)
{
    struct table *keys = table_new(findings->arena, "keys", "saving:real, severity, score:real");
    for (size_t i = 0; i < findings->count; i++)
        TABLE_APPEND(keys, REAL(findings->items[i]->saving_ns), INT(findings->items[i]->severity),
                     REAL(findings->items[i]->score));
    return table_order(findings->arena, keys, "-saving, severity, -score");
}

void findings_publish(struct findings *findings, const struct result_spec specs[VERDICT_TABLES], struct phrase title)
{
    struct publishing self = {findings->arena, findings};
    for (size_t i = 0; i < VERDICT_TABLES; i++)
        self.tables[i] = table_new(self.arena, specs[i].table, VERDICT_COLUMNS[i]);
    const uint32_t *order = costliest_first(findings);
    for (size_t i = 0; i < findings->count; i++)
        add_finding(&self, i + 1, findings->items[order[i]]);
    for (size_t i = 0; i < findings->check_count; i++)
        add_check(&self, &findings->checks[i]);
    for (size_t i = 0; i < findings->figure_count; i++) {
        const struct figure *figure = &findings->figures[i];
        TABLE_APPEND(self.tables[VERDICT_FIGURES], word(&self, figure->name), word(&self, figure->scope),
                     said(&self, figure->label), REAL(figure->value), word(&self, unit_name(figure->unit)));
    }
    findings->verdict.title = text_chars(said(&self, title).cell.t);
    self.tables[VERDICT_TEXTS] = table_distinct(self.arena, self.tables[VERDICT_TEXTS], "English, Chinese");
    for (size_t i = 0; i < VERDICT_TABLES; i++)
        reduce_result(findings->reducer, &specs[i], findings->verdict.tables[i] = self.tables[i]);
    findings->reducer->results.verdict = &findings->verdict;
}
