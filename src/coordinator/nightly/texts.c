#include "coordinator/nightly/texts.h"

// clang-format off
const struct nightly_phrases TELL = {
    .about = {{"{0}: {1}", "{0}：{1}"}},
    .one_run = {{"run {0}", "运行 {0}"}},
    .pinned_run = {{"the pinned run {0}", "固定基线 {0}"}},
    .median_of = {{"the median of the last {0} runs", "最近 {0} 次运行的中位数"}},
    .steady = {{"Step time is {0}, {1} against {2}.", "step 耗时 {0}，相对{2} 为 {1}。"}},
    .no_baseline = {{"Step time is {0}. There is no earlier run of this layout to compare with.",
                     "step 耗时 {0}。没有相同并行布局的历史运行可供比较。"}},
    .other_layout = {{"The world size or parallel layout changed, from {0} to {1}. Step time is {2}, and was {3}: "
                      "that is not counted as a regression.",
                      "world size 或并行布局已从 {0} 变为 {1}。step 耗时 {2}（此前为 {3}），不计为性能回退。"}},
    .pin_set_aside = {{"The pinned run {0} has another layout, so it was not used.",
                       "固定基线 {0} 的并行布局不同，因此未采用。"}},
    .regressed = {{"{0} regressed: {1} from {2} to {3}, against {4} ({5}).",
                   "{0}出现回退：从 {2} 变为 {3}（{1}），基线为{4}（{5}）。"}},
    .noise = {{"noise {0}", "噪声 {0}"}},
    .growth_in = {{"Where the time went: {0}.", "时间的去向：{0}。"}},
    .operators = {{"Operators that take longer: {0}.", "变慢的算子：{0}。"}},
    .links = {{"Links that take longer: {0}.", "变慢的链路：{0}。"}},
    .ranks_compute = {{"Computing takes longer on {0}, by up to {1}.", "{0} 的计算时间变长，最多增加 {1}。"}},
    .ranks_idle = {{"The device is idle for longer on {0}, by up to {1}.", "{0} 的设备空闲时间变长，最多增加 {1}。"}},
    .all_ranks_compute = {{"Computing takes longer on most ranks alike.", "多数 rank 的计算时间都同样变长。"}},
    .all_ranks_idle = {{"The device is idle for longer on most ranks alike.", "多数 rank 的设备空闲时间都同样变长。"}},
    .unexplained = {{"No one operator, rank or link accounts for it.", "没有哪个算子、rank 或链路能单独解释这一变化。"}},
    .fewer_ranks = {{"Other ranks were analyzed than in the baseline, so only the step time is judged.",
                     "本次分析的 rank 与基线不同，因此只判断 step 耗时。"}},
    .failed = {{"The analysis of {0} failed: {1}.", "分析 {0} 失败：{1}。"}},
    .will_retry = {{"The next two runs try it again, as does any run after its files change.",
                    "接下来的两次运行会重试；其文件变化后也会重试。"}},
    .partial = {{"The analysis of {0} is incomplete.", "{0} 的分析不完整。"}},
    .mode_failed = {{"{0} failed: {1}.", "{0} 失败：{1}。"}},
    .left_out = {{"Left out: {0} ({1}).", "未能分析：{0}（{1}）。"}},
    .some_profiles = {{"a profile without a rank", "没有 rank 编号的数据"}},
    .no_figures = {{"It has no step time to compare.", "没有可供比较的 step 耗时。"}},
    .job_failed = {{"Something went wrong: {0}.", "出现错误：{0}。"}},
    .no_capture = {{"There is no new capture in {0}.", "{0} 中没有新的采集数据。"}},
    .no_match = {{"There is no capture at all in {0}.", "{0} 中没有任何采集数据。"}},
    .last_was = {{"The last was that of {0}.", "上一次采集是 {0}。"}},
    .being_written = {{"{0} is still being written.", "{0} 仍在写入。"}},
    .slow_host = {{"Host {0} was slow on {1} of the {2} recent nights that it ran, in {3}: {4}. "
                   "Consider draining it.",
                   "主机 {0} 在近期运行的 {2} 晚中有 {1} 晚较慢，涉及任务 {3}：{4}。建议将其下线（drain）检查。"}},
    .slow_devices = {{"device {0} ({1}; nights: {2})", "设备 {0}（{1}，{2} 晚）"}},
    .still_slow = {{"Hosts that are slow night after night: {0}.", "连续多晚较慢的主机：{0}。"}},
    .report = {{"Report: {0}", "报告：{0}"}},
    .title_alerts = {{"Nightly profiles: {0}", "每晚性能分析：{0}"}},
    .title_quiet = {{"no alerts", "无告警"}},
    .nothing_new = {{"Nothing new was analyzed.", "没有新的分析。"}},
    .counted = {{"{0} ({1})", "{0}（{1}）"}},
    .more = {{"and {0} more", "另有 {0} 个"}},

    .plan_job = {{"{0}: {1}; modes {2}; on {3}; captures found: {4}", "{0}：{1}；模式 {2}；执行方式 {3}；找到 {4} 次采集"}},
    .plan_new = {{"would analyze {0}, of {1} (profiles: {2})", "将分析 {0}，日期 {1}（{2} 份数据）"}},
    .plan_changed = {{"would analyze {0} again, since it has changed", "{0} 已有变化，将重新分析"}},
    .plan_retry = {{"would try {0} again", "将重试 {0}"}},
    .plan_wait = {{"would leave {0} for later: it is still being written", "{0} 仍在写入，将留待以后分析"}},
    .plan_delete = {{"would delete {0}", "将删除 {0}"}},
    .plan_notify = {{"would notify: {0}", "将通知：{0}"}},
    .plan_unsent = {{"would first send what is waiting (notices: {0})", "将先补发 {0} 条未送达的通知"}},

    .index_title = {{"Nightly profiles", "每晚性能分析"}},
    .updated = {{"Updated {0}", "更新于 {0}"}},
    .slow_hosts = {{"Hosts that are slow night after night", "连续多晚较慢的主机"}},
    .recent_alerts = {{"Recent alerts", "近期告警"}},
    .no_alerts = {{"There has been no alert.", "尚无告警。"}},
    .no_runs = {{"No capture has been analyzed yet.", "尚未分析任何采集数据。"}},
    .run = {{"Run", "运行"}},
    .status = {{"Result", "结果"}},
    .change = {{"Against the baseline", "相对基线"}},
    .pinned = {{"pinned", "固定基线"}},
    .latest = {{"Latest report", "最新报告"}},
    .older_runs = {{"Earlier runs", "更早的运行"}},
    .chart_note = {{"A diamond marks a regression, and a break in the line a change of layout. The axes need not start "
                    "at zero.",
                    "菱形表示性能回退，折线断开表示并行布局变化。纵轴不一定从零开始。"}},
    .top_operators = {{"The costliest operators in a step", "每个 step 中耗时最多的算子"}},

    .tagged = {{"[{0}] {1}", "【{0}】{1}"}},
    .no_slow_hosts = {{"No host is slow night after night.", "没有连续多晚较慢的主机。"}},
    .now_pinned = {{"This is now the baseline, and its folder is kept.", "已固定为基线，其目录不会被清理。"}},
    .now_unpinned = {{"No run is pinned now.", "现在没有固定基线。"}},
};

static const struct {
    const char *key;
    struct phrase phrase;
} WORDS[] = {
    {"regression", {{"regression", "性能回退"}}},
    {"failed", {{"failed", "失败"}}},
    {"partial", {{"incomplete", "不完整"}}},
    {"slow_host", {{"slow host", "慢主机"}}},
    {"layout_changed", {{"layout changed", "布局变化"}}},
    {"no_capture", {{"no new capture", "无新采集"}}},
    {"complete", {{"complete", "完整"}}},
    {"superseded", {{"superseded", "已被取代"}}},
    {"steady", {{"no regression", "无回退"}}},
    {"no_baseline", {{"no baseline", "无基线"}}},
    {"slow_compute", {{"slow kernels", "算子较慢"}}},
    {"frequency_drop", {{"low frequency", "降频"}}},
    {"host_stall", {{"host stalls", "Host 卡顿"}}},
};
// clang-format on

struct phrase nightly_word(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if (!strcmp(WORDS[i].key, key))
            return WORDS[i].phrase;
    return phrase_plain(key);
}

struct phrase phrase_change(struct arena *arena, double share)
{
    return phrase_printf(arena, "%s%s", isfinite(share) && share > -0.0005 ? "+" : "",
                         quantity_format(arena, share, UNIT_SHARE));
}

struct phrase phrase_about(struct arena *arena, const char *job, const char *run, struct phrase text)
{
    if (!job)
        return text;
    return PHRASE_FILL(arena, TELL.about, run ? phrase_printf(arena, "%s/%s", job, run) : phrase_plain(job), text);
}

struct phrase alert_line(struct arena *arena, const struct alert *alert)
{
    return PHRASE_FILL(arena, TELL.tagged, nightly_word(ALERT_NAMES[alert->kind]),
                       phrase_about(arena, alert->job, alert->run, alert->text));
}

struct phrase run_result(struct arena *arena, const struct past_run *run)
{
    struct phrase result = run->verdict ? nightly_word(run->verdict) : (struct phrase){0};
    if (!run->verdict || strcmp(run->status, "complete") != 0)
        result = phrase_and(arena, nightly_word(run->status), result);
    return run->is_pinned ? phrase_and(arena, result, TELL.pinned) : result;
}
