import { type Phrase, phrases, vocabulary } from "../core/i18n";
import type { Definition } from "../core/view";

export const TITLE: Phrase = ["Timeline", "时间线"];

export const layerName = vocabulary({
  mark: ["Mark", "打点"],
  python: ["Python", "Python"],
  framework: ["Framework", "框架"],
  cann: ["CANN", "CANN"],
  task: ["Task", "任务"],
  collective: ["Collective", "通信算子"],
  transfer: ["Transfer", "传输任务"],
});

export const say = phrases({
  about: ["What the host and the device did, with a row for each operator.", "Host 和 Device 的活动，每个算子一行。"],
  aboutPicture: ["The first {0} of {1} operators.", "共 {1} 个算子，此处为前 {0} 个。"],
  shown: ["Show", "显示"],
  beside: ["Beside", "对照"],
  none: ["No other rank", "不对照"],
  rank: ["Rank {0}", "Rank {0}"],
  rankAs: ["Rank {0} ({1})", "Rank {0}（{1}）"],
  labelled: ["{0}: {1}", "{0}：{1}"],
  suspect: ["suspect", "可疑"],
  healthy: ["healthy", "正常"],
  rows: ["Rows", "行"],
  both: ["Both", "全部"],
  host: ["Host", "Host"],
  device: ["Device", "Device"],
  communication: ["Communication", "通信"],
  sort: ["Sort by", "排序"],
  legend: ["Classes", "类别"],
  zoomIn: ["Zoom in", "放大"],
  zoomOut: ["Zoom out", "缩小"],
  reset: ["Reset", "复位"],
  play: ["Play", "播放"],
  pause: ["Pause", "暂停"],
  save: ["PNG", "PNG"],

  canvas: ["Timeline chart", "时间线图"],
  howTo: [
    "Scroll or press W and S to zoom; drag or press A and D to pan; 0 resets. Up and Down choose a row, Left and " +
      "Right its events, and Enter zooms to one. Space plays. Click a name or a step to filter by it.",
    "滚轮或 W、S 键缩放；拖动或 A、D 键平移；0 键复位。上下键选择行，左右键选择其中的事件，Enter 键放大到该事件，" +
      "空格键播放。点击名称或 Step 即可按其筛选。",
  ],
  steps: ["Steps", "Step"],
  noSteps: ["No steps marked", "未标记 Step"],
  step: ["Step {0}", "Step {0}"],
  deviceRows: ["Device operators ({0})", "Device 算子（{0}）"],
  hostRows: ["Host operators ({0})", "Host 算子（{0}）"],
  rangeRows: ["Ranges ({0})", "区间（{0}）"],
  notRecorded: ["none in the profile", "性能数据中没有记录"],
  rest: ["All other operators", "其余算子"],
  noRows: ["No operator matches the filter.", "没有符合筛选条件的算子。"],
  evidence: ["Evidence", "证据"],
  range: ["{0} to {1} ({2})", "{0} 至 {1}（{2}）"],
  idle: ["idle", "空闲"],
  inBundle: [" (bundled)", "（已合并）"],
  rowAloud: ["{0}, {1}: count {2}, total {3}", "{0}，{1}：{2} 次，共 {3}"],
  noMore: ["No further event in this row.", "此行没有更多事件。"],

  name: ["Name", "名称"],
  layer: ["Layer", "层级"],
  class: ["Class", "类别"],
  rankColumn: ["Rank", "Rank"],
  start: ["Start", "开始"],
  duration: ["Duration", "耗时"],
  type: ["Type", "类型"],
  shapes: ["Shapes", "输入形状"],
  thread: ["Thread", "线程"],
  stream: ["Stream", "流"],
  group: ["Group", "通信域"],
  stack: ["Call stack", "调用栈"],
  moreFrames: ["Click for {0} more frames.", "点击查看其余 {0} 帧。"],
  bundled: ["Events bundled", "合并的事件数"],
  bundleTotal: ["Their total", "合计耗时"],
  count: ["Count", "次数"],
  total: ["Total", "总耗时"],
  mean: ["Mean", "平均"],
  p95: ["p95", "p95"],
  longest: ["Longest", "最长"],
  figures: ["Operators' figures", "算子统计"],
  aboutFigures: ["Of every event, whatever the zoom and the thinning.", "统计全部事件，不受缩放和抽稀影响。"],

  whole: ["Rank {0}: all {1} events are drawn.", "rank {0}：全部 {1} 个事件均已绘出。"],
  wholeHere: ["Rank {0}: every event in this range is drawn.", "rank {0}：此范围内的事件均已绘出。"],
  thinned: [
    "Rank {0} is thinned: {1} events are drawn as {2} marks, by bundling neighbours under {3} (device) and {4} (host).",
    "rank {0} 已抽稀：短于 {3}（Device）和 {4}（Host）的相邻事件被合并，{1} 个事件绘为 {2} 个标记。",
  ],
  thinnedHere: [
    "Rank {0} is thinned less in this range, by bundling neighbours under {3} (device) and {4} (host).",
    "rank {0} 在此范围内抽稀较少：短于 {3}（Device）和 {4}（Host）的相邻事件被合并。",
  ],
  hasBundles: ["short events are bundled", "较短的事件已合并"],
  zoomForMore: ["No count or total changes. Zoom in for full detail.", "次数和总耗时均不变。放大即可加载全部细节。"],
  serveForMore: [
    "No count or total changes. “msprof-cluster serve” has full detail.",
    "次数和总耗时均不变。“msprof-cluster serve”可显示全部细节。",
  ],
  clocksAgree: ["The two ranks' clocks agree.", "两个 rank 的时钟一致。"],
  clocksCorrected: [
    "The clocks are corrected: rank {0}'s was {1} ahead of rank {2}'s.",
    "时钟已校正：rank {0} 的时钟比 rank {2} 快 {1}。",
  ],
  clocksApart: [
    "The clocks are not corrected: no collective ties rank {0} to rank {1}.",
    "时钟未校正：没有集合通信能把 rank {0} 与 rank {1} 对齐。",
  ],
  embedded: ["This file holds ranks {0}.", "本文件包含 rank {0}。"],
  oneEmbedded: ["This file holds only rank {0}.", "本文件只包含 rank {0}。"],
  otherRanks: [
    "Other ranks need “msprof-cluster serve” and the profile, or a new report with --timeline_ranks.",
    "其他 rank 需要“msprof-cluster serve”和性能数据，或用 --timeline_ranks 重新生成报告。",
  ],
  notEmbedded: [
    "Rank {0}'s timeline is not in this file. Open the profile with “msprof-cluster serve”, or write the report " +
      "from it with --timeline_ranks {0}.",
    "本文件不含 rank {0} 的时间线。请用“msprof-cluster serve”打开性能数据，或用 --timeline_ranks {0} 重新生成报告。",
  ],
  noTimelines: [
    "This file holds no timeline. Timelines need the profile: give its folder to “msprof-cluster report”, or open " +
      "it with “msprof-cluster serve”.",
    "本文件不含时间线。时间线需要性能数据：请把其目录交给“msprof-cluster report”，或用“msprof-cluster serve”打开。",
  ],
  unreadable: ["Rank {0}'s timeline could not be read: {1}", "无法读取 rank {0} 的时间线：{1}"],
  loading: ["Loading rank {0}…", "正在加载 rank {0}…"],
  loadingDetail: ["Loading detail…", "正在加载细节…"],
  noDetail: ["More detail could not be loaded: {0}", "无法加载更多细节：{0}"],
});

export const HELP: readonly Definition[] = [
  {
    term: ["Lanes", "泳道"],
    meaning: [
      "Host: framework operators and CANN calls. Device: kernels and copies. Communication: collectives, sends and " +
        "receives, with their waiting. A gap is idle time.",
      "Host：框架算子和 CANN 调用。Device：kernel 和拷贝。通信：集合通信与点对点收发，含其等待时间。空白即空闲。",
    ],
  },
  {
    term: ["Ranges", "区间"],
    meaning: [
      "Python's functions and the program's own marks. They lie around the operators, and are in no lane.",
      "Python 函数和程序自己的打点。它们包在算子之外，不计入任何泳道。",
    ],
  },
  {
    term: ["Total, count, mean, longest", "总耗时、次数、平均、最长"],
    meaning: [
      "Of all the operator's events on that rank. A call's time includes the calls inside it, so rows do not add up.",
      "按该 rank 上此算子的全部事件统计。一次调用的耗时包含其内部调用，因此各行不可相加。",
    ],
  },
  {
    term: ["p95", "p95"],
    meaning: ["The least duration that 95% of the events do not exceed.", "95% 的事件都不超过的最小耗时。"],
  },
  {
    term: ["Bundle", "合并标记"],
    meaning: [
      "Short neighbouring events of one row, kept as one mark with their count and total. A paler mark has more gaps.",
      "同一行中相邻的短事件合为一个标记，并保留其次数和总耗时。颜色越浅，其中的空隙越多。",
    ],
  },
  {
    term: ["Corrected clock", "校正后的时钟"],
    meaning: [
      "A collective ends at one moment on all its ranks, which tells how far each clock is ahead. Time counts from " +
        "the first event shown.",
      "一次集合通信在所有成员上同时结束，由此得出各时钟的偏差。时间从所示的第一个事件算起。",
    ],
  },
];
