#include "report/wording.h"

#include "base/select.h"

// clang-format off
static const struct {
    const char *key;
    struct phrase phrase;
} WORDS[] = {
    {"figures", {{"Key figures", "关键指标"}}},
    {"figure", {{"Figure", "指标"}}},
    {"severity", {{"Severity:", "严重程度："}}},
    {"evidence", {{"Evidence", "证据"}}},
    {"value", {{"Value", "数值"}}},
    {"threshold", {{"Threshold", "阈值"}}},
    {"limit", {{"threshold", "阈值"}}},
    {"formula", {{"Formula", "公式"}}},
    {"source", {{"Source", "来源字段"}}},
    {"root cause", {{"Root cause:", "根因："}}},
    {"do", {{"Do:", "措施："}}},
    {"action", {{"Action", "措施"}}},
    {"priority", {{"Priority", "优先级"}}},
    {"verify", {{"How to verify", "验证方法"}}},
    {"risk", {{"Risk", "风险"}}},
    {"gain", {{"Gain a step", "每步收益"}}},
    {"expected gain", {{"Expected gain:", "预期收益："}}},
    {"checks", {{"How near each threshold came", "各项阈值的接近程度"}}},
    {"check", {{"Check", "检查项"}}},
    {"worst", {{"Worst", "最差值"}}},
    {"status", {{"Result", "结果"}}},
    {"note", {{"Where, or what to capture", "位置，或需补采的数据"}}},
    {"reason", {{"Why this threshold", "阈值依据"}}},
    {"not checked", {{"Not checked:", "未能检查："}}},
    {"more", {{"The report has the other findings.", "其余结论见报告。"}}},
    {"high", {{"high", "高"}}},
    {"medium", {{"medium", "中"}}},
    {"low", {{"low", "低"}}},
    {"crossed", {{"crossed", "超出"}}},
    {"within", {{"within", "未超出"}}},
    {"unknown", {{"cannot tell", "无法判断"}}},
    {"derived", {{"derived from this data", "由本数据推算"}}},
    {"rule_of_thumb", {{"rule of thumb", "经验值"}}},
};

static const struct phrase
    NOTHING_CROSSED = {{"Nothing crosses a threshold.", "没有任何指标超出阈值。"}},
    NOTHING_COSTLY = {{"No finding: what crosses a threshold does not cost enough to act on.",
                       "没有结论：超出阈值的指标代价很小，无需处理。"}},
    NOTHING_CHECKED = {{"The data cannot tell.", "现有数据无法判断。"}},
    ONE_FINDING = {{"1 finding.", "共 1 项结论。"}},
    FINDINGS = {{"{0} findings, costliest first.", "共 {0} 项结论，按代价从高到低排列。"}},
    SAVING = {{"{0} a step", "每步 {0}"}},
    WITH_SHARE = {{"{0} ({1})", "{0}（{1}）"}},
    NPU_HOURS = {{"{0} NPU-hours a day", "每天 {0} 卡时"}},
    RANGE = {{"{0} to {1}", "{0} 至 {1}"}};
// clang-format on

const char *word_for(const struct verdict *verdict, const char *key)
{
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if (!strcmp(WORDS[i].key, key))
            return WORDS[i].phrase.in[verdict->language];
    return key;
}

const char *row_text(const struct table *table, const char *column, size_t row)
{
    return text_chars(table_texts(table, column)[row]);
}

const char *row_label(struct arena *arena, const struct table *table, size_t row)
{
    const char *scope = table_find(table, "Scope") ? row_text(table, "Scope", row) : "";
    return *scope ? arena_printf(arena, "%s [%s]", row_text(table, "Label", row), scope)
                  : row_text(table, "Label", row);
}

const char *row_value(struct arena *arena, const struct table *table, size_t row)
{
    return quantity_format(arena, table_reals(table, "Value")[row], unit_named(row_text(table, "Unit", row)));
}

const char *row_threshold(struct arena *arena, const struct table *table, size_t row)
{
    double threshold = table_reals(table, "Threshold")[row];
    if (isnan(threshold))
        return "";
    return arena_printf(arena, "%c %s", strcmp(row_text(table, "CrossedWhen", row), "below") ? '>' : '<',
                        quantity_format(arena, threshold, unit_named(row_text(table, "Unit", row))));
}

const char *verdict_headline(struct arena *arena, const struct verdict *verdict)
{
    const struct table *checks = verdict->tables[VERDICT_CHECKS];
    size_t count = verdict->tables[VERDICT_FINDINGS]->row_count;
    struct phrase headline = count > 1    ? PHRASE_FILL(arena, FINDINGS, phrase_number(arena, (int64_t)count))
                             : count == 1 ? ONE_FINDING
                             : table_where(arena, checks, "Status", text_is, "crossed")->row_count ? NOTHING_COSTLY
                             : table_where(arena, checks, "Status", text_is, "within")->row_count  ? NOTHING_CROSSED
                                                                                                   : NOTHING_CHECKED;
    return headline.in[verdict->language];
}

const char *finding_gain(struct arena *arena, const struct verdict *verdict, size_t finding_row)
{
    const struct table *findings = verdict->tables[VERDICT_FINDINGS];
    int64_t saving_ns = table_ints(findings, "SavingNs")[finding_row];
    double share = table_reals(findings, "SavingShare")[finding_row];
    double hours = table_reals(findings, "NpuHoursPerDay")[finding_row];
    if (saving_ns == NULL_INT)
        return NULL;
    struct phrase gain = PHRASE_FILL(arena, SAVING, phrase_quantity(arena, (double)saving_ns, UNIT_NS));
    if (!isnan(share))
        gain = PHRASE_FILL(arena, WITH_SHARE, gain, phrase_quantity(arena, share, UNIT_SHARE));
    if (!isnan(hours))
        gain = phrase_and(arena, gain, PHRASE_FILL(arena, NPU_HOURS, phrase_quantity(arena, hours, UNIT_NUMBER)));
    return gain.in[verdict->language];
}

const char *action_gain(struct arena *arena, const struct verdict *verdict, const struct table *actions, size_t row)
{
    int64_t least_ns = table_ints(actions, "LeastGainNs")[row], most_ns = table_ints(actions, "MostGainNs")[row];
    if (least_ns == NULL_INT || most_ns == NULL_INT)
        return NULL;
    struct phrase gain = phrase_quantity(arena, (double)most_ns, UNIT_NS);
    if (least_ns != most_ns)
        gain = PHRASE_FILL(arena, RANGE, phrase_quantity(arena, (double)least_ns, UNIT_NS), gain);
    gain = PHRASE_FILL(arena, WITH_SHARE, gain, phrase_plain(word_for(verdict, row_text(actions, "GainBasis", row))));
    return gain.in[verdict->language];
}

struct table *finding_rows(struct arena *arena, const struct verdict *verdict, enum verdict_table which, size_t row)
{
    int64_t number = table_ints(verdict->tables[VERDICT_FINDINGS], "Finding")[row];
    return table_between(arena, verdict->tables[which], "Finding", number, number);
}
