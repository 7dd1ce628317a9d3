#include "report/facts/figures.h"

#include "base/select.h"
#include "recipes/diagnosis/phrase.h"

enum { KEY_FIGURES = 4 };

#define OF_DIAGNOSE(name)                                                                                         \
    "DiagnoseFigures", "SELECT Value, Value / (SELECT Value FROM DiagnoseFigures WHERE Name = 'step_time') FROM " \
                       "DiagnoseFigures WHERE Name = '" name "'"
#define OF_USAGE(column)                                                                                    \
    "BottleneckUsage", "SELECT total(" column ") / total(Steps), total(" column ") / total(WindowNs) FROM " \
                       "BottleneckUsage WHERE Scope = 'all' AND " column " NOT NULL"
#define OF_SAVING(table) \
    table, "SELECT SavingNs, SavingShare FROM " table " WHERE SavingNs > 0 ORDER BY SavingNs DESC LIMIT 1"
#define OF_BUBBLE(name) "BubbleFigures", "SELECT Value, NULL FROM BubbleFigures WHERE Name = '" name "'"

// clang-format off
static const struct phrase
    STEP = {{"Mean step", "平均 step 耗时"}},
    COMPUTE = {{"Compute", "计算"}},
    EXPOSED = {{"Exposed communication", "未掩盖的通信"}},
    SAVING = {{"Gain from the first finding", "首项结论的收益"}},
    IDLE = {{"Idle", "空闲"}},
    KERNEL = {{"Kernel time", "算子耗时"}},
    UTILIZATION = {{"Mean utilization", "平均利用率"}},
    BUBBLES = {{"Mean bubble rate", "平均气泡率"}},
    BALANCE = {{"Load balance", "负载均衡度"}};

/* The first four that the results have, each name once. */
static const struct {
    const char *name;
    const struct phrase *label;
    enum unit unit;
    const char *table, *query;
} CANDIDATES[] = {
    {"step", &STEP, UNIT_NS, "DiagnoseFigures", "SELECT Value, NULL FROM DiagnoseFigures WHERE Name = 'step_time'"},
    {"step", &STEP, UNIT_NS, "BottleneckUsage",
     "SELECT total(WindowNs) / total(Steps), NULL FROM BottleneckUsage WHERE Scope = 'all'"},
    {"compute", &COMPUTE, UNIT_NS, "DiagnoseSteps",
     "SELECT avg(ComputeNs + ifnull(FusedNs, 0)), avg(ComputeNs + ifnull(FusedNs, 0)) / avg(StepNs) FROM DiagnoseSteps"},
    {"compute", &COMPUTE, UNIT_NS, OF_USAGE("ComputeNs")},
    {"communication", &EXPOSED, UNIT_NS, OF_DIAGNOSE("exposed_communication")},
    {"communication", &EXPOSED, UNIT_NS, OF_USAGE("ExposedCommunicationNs")},
    {"saving", &SAVING, UNIT_NS, OF_SAVING("DiagnoseFindings")},
    {"idle", &IDLE, UNIT_NS, OF_DIAGNOSE("free")},
    {"idle", &IDLE, UNIT_NS, OF_USAGE("IdleNs")},
    {"kernel", &KERNEL, UNIT_NS, OF_BUBBLE("kernel_time")},
    {"utilization", &UTILIZATION, UNIT_SHARE, OF_BUBBLE("utilization")},
    {"bubble_rate", &BUBBLES, UNIT_SHARE, OF_BUBBLE("bubble_rate")},
    {"balance", &BALANCE, UNIT_SHARE, "BubbleRuns", "SELECT RatedBalance, NULL FROM BubbleRuns ORDER BY Run DESC"},
};
// clang-format on

struct table *facts_key_figures(struct stored *stored)
{
    struct arena *arena = stored->arena;
    struct table *figures =
        table_new(arena, "figures", "Name:text, English:text, Chinese:text, Value:real, Unit:text, Share:real");
    for (size_t i = 0; i < COUNT_OF(CANDIDATES) && figures->row_count < KEY_FIGURES; i++) {
        if (table_where(arena, figures, "Name", text_is, CANDIDATES[i].name)->row_count ||
            !stored_has(stored, CANDIDATES[i].table))
            continue;
        const struct table *found = stored_query(stored, "value:real, share:real", "%s", CANDIDATES[i].query);
        const struct phrase *label = CANDIDATES[i].label;
        if (found->row_count && !isnan(table_reals(found, "value")[0]))
            TABLE_APPEND(figures, TEXT(text_of(arena, CANDIDATES[i].name)), TEXT(text_of(arena, label->in[ENGLISH])),
                         TEXT(text_of(arena, label->in[CHINESE])), REAL(table_reals(found, "value")[0]),
                         TEXT(text_of(arena, unit_name(CANDIDATES[i].unit))), REAL(table_reals(found, "share")[0]));
    }
    return figures;
}
