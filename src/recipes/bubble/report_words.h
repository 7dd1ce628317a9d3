/* The words and table layouts of the report, for report.c alone. */
#pragma once

#include "recipes/bubble/page.h"

// clang-format off
static const struct phrase
    ABOUT_RUN = {{"Run: {0}. Times are in microseconds.", "运行：{0}。时间单位为微秒。"}},
    UNREAD = {{"Left out: {0}", "未参与分析：{0}"}},
    KERNEL_TIME = {{"Kernel time (AICore end to end):", "算子耗时（AICore 端到端）："}},
    NONE_LISTED = {{"The log lists none.", "日志中没有列出。"}},
    NOT_RATED = {{"Other cores, which are not rated", "其他核（不参与评级）"}},
    ABOUT_IDLE = {{"A core with no task has no utilization or bubble rate, but counts in the balance.",
                   "没有任务的核不计利用率与气泡率，但计入负载均衡度。"}},
    FIGURE = {{"Figure", "指标"}}, VALUE = {{"Value", "数值"}}, TARGET = {{"For five stars", "五星标准"}},
    RATING = {{"Rating", "评级"}}, OVERALL = {{"Overall:", "综合评级："}},
    VECTOR_ONLY = {{"No AIC core has a task, so the balance that is rated is the AIV cores'.",
                    "没有 AIC 核执行任务，因此按 AIV 核的负载均衡度评级。"}},
    NO_BOTTLENECK = {{"Nothing crosses a threshold.", "没有任何指标超出阈值。"}},
    THRESHOLD = {{"Threshold", "阈值"}}, SEVERITY = {{"Severity:", "严重程度："}}, EFFECT = {{"Effect:", "影响："}},
    ADVICE = {{"Advice:", "建议："}}, EVIDENCE = {{"Evidence", "证据"}}, FORMULA = {{"Formula", "公式"}},
    SOURCE = {{"Source", "来源字段"}},
    WAITING_CORES = {{"The cores that wait longest", "等待最久的核"}},
    WAITING_TASKS = {{"The tasks that wait longest to be scheduled", "等待调度最久的任务"}},
    NO_ADVICE = {{"None: there is no bottleneck to act on.", "没有瓶颈，无需处理。"}},
    VERIFY = {{"How to verify:", "验证方法："}}, RISK = {{"Risk:", "风险："}}, GAIN = {{"Gain:", "收益："}},
    UP_TO = {{"up to {0}, derived from this data", "最多 {0}，由本数据推算"}},
    ABOUT_FILES = {{"From the folder that was searched. Perfetto opens the JSON traces.",
                    "路径相对于所搜索的目录。JSON 文件可用 Perfetto 打开。"}},
    ABSENT = {{"{0} (not there)", "{0}（不存在）"}},
    TITLED = {{"{0}: {1}", "{0}：{1}"}},
    ABOUT_NOTES = {{"The last two columns come from note.txt in a run's folder: a line \"change: ...\" and a line \"accuracy: ...\".",
                    "最后两列取自运行目录中的 note.txt：一行“修改：…”，一行“精度：…”。"}},
    LINE = {{"Utilization {0}, bubble rate {1}, balance {2}, kernel time {3} us, {4}",
             "核利用率 {0}，气泡率 {1}，负载均衡度 {2}，算子耗时 {3} us，{4}"}},
    OF_VECTOR_CORES = {{"{0} (AIV)", "{0}（AIV）"}},
    ONE_BOTTLENECK = {{"1 bottleneck", "1 个瓶颈"}}, BOTTLENECKS = {{"{0} bottlenecks", "{0} 个瓶颈"}},
    FASTEST = {{"The fastest of the {0} runs is {1}, at {2} us.", "{0} 次运行中最快的是 {1}，耗时 {2} us。"}},
    SINCE_FIRST = {{"Since the first, the kernel time has changed by {0}.", "与第一次运行相比，算子耗时变化 {0}。"}},
    START_WITH = {{"Start with:", "首先："}};

static const struct phrase LEVELS[] = {{{"high", "高"}}, {{"medium", "中"}}};
static const struct phrase PRIORITIES[] = {
    {{"High priority", "高优先级"}}, {{"Medium priority", "中优先级"}}, {{"Low priority", "低优先级"}}};

static const struct {
    struct phrase label;
    const char *column, *stars, *target;
} RATINGS[] = {
    {{{"Mean utilization", "平均核利用率"}}, "Utilization", "UtilizationStars", "> 90%"},
    {{{"Mean bubble rate", "平均气泡率"}}, "BubbleRate", "BubbleRateStars", "< 2%"},
    {{{"Load balance", "负载均衡度"}}, "RatedBalance", "BalanceStars", "> 90%"},
};

static const struct shown_column CORE_COLUMNS[] = {
    {"Core", AS_IS, {{"Core", "核"}}},
    {"Tasks", AS_IS, {{"Tasks", "任务数"}}},
    {"WorkUs", AS_TIME, {{"Work", "总工作时间"}}},
    {"WaitUs", AS_TIME, {{"Total wait", "总等待时间"}}},
    {"ScheduleWaitUs", AS_TIME, {{"Schedule wait", "等待调度"}}},
    {"PredecessorWaitUs", AS_TIME, {{"Predecessor wait", "等待前驱"}}},
    {"AicoreUs", AS_TIME, {{"AicoreTime", "AicoreTime"}}},
    {"Utilization", AS_SHARE, {{"Utilization", "利用率"}}},
    {"BubbleRate", AS_SHARE, {{"Bubble rate", "气泡率"}}},
    {0},
}, STATISTIC_COLUMNS[] = {
    {"Cores", AS_IS, {{"Cores", "核"}}},
    {"Count", AS_IS, {{"Count", "数量"}}},
    {"IdleCount", AS_IS, {{"With no task", "无任务"}}},
    {"MeanUtilization", AS_SHARE, {{"Mean utilization", "平均利用率"}}},
    {"LeastUtilization", AS_SHARE, {{"Least", "最小"}}},
    {"GreatestUtilization", AS_SHARE, {{"Greatest", "最大"}}},
    {"MeanBubbleRate", AS_SHARE, {{"Mean bubble rate", "平均气泡率"}}},
    {"LeastBubbleRate", AS_SHARE, {{"Least", "最小"}}},
    {"GreatestBubbleRate", AS_SHARE, {{"Greatest", "最大"}}},
    {"Balance", AS_SHARE, {{"Load balance", "负载均衡度"}}},
    {0},
}, TASK_COLUMNS[] = {
    {"Task", AS_IS, {{"Task", "任务"}}},
    {"Label", AS_IS, {{"Label", "标签"}}},
    {"Core", AS_IS, {{"Core", "核"}}},
    {"ScheduleWaitUs", AS_TIME, {{"Schedule wait", "等待调度"}}},
    {0},
}, RUN_COLUMNS[] = {
    {"Run", AS_IS, {{"Run", "序号"}}},
    {"Name", AS_IS, {{"Folder", "目录"}}},
    {"KernelUs", AS_TIME, {{"Kernel time", "算子耗时"}}},
    {"SincePreviousUs", AS_TIME_CHANGE, {{"Difference", "差值"}}},
    {"SincePrevious", AS_SHARE_CHANGE, {{"Since the previous", "较上一次"}}},
    {"SinceFirst", AS_SHARE_CHANGE, {{"Since the first", "较第一次"}}},
    {"Utilization", AS_SHARE, {{"Utilization", "利用率"}}},
    {"BubbleRate", AS_SHARE, {{"Bubble rate", "气泡率"}}},
    {"RatedBalance", AS_SHARE, {{"Load balance", "负载均衡度"}}},
    {"Stars", AS_STARS, {{"Rating", "评级"}}},
    {"Change", AS_IS, {{"What was changed", "修改内容"}}},
    {"Accuracy", AS_IS, {{"Accuracy", "精度结果"}}},
    {0},
};
// clang-format on
