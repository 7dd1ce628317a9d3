import { type Phrase, phrases } from "../core/i18n";
import type { Definition } from "../core/view";

export const TITLE: Phrase = ["Cores", "核"];

const TERMS = {
  kernel: ["Kernel time", "算子耗时"],
  utilization: ["Utilization", "利用率"],
  bubbles: ["Bubble rate", "气泡率"],
  balance: ["Load balance", "负载均衡度"],
  AicoreUs: ["Running tasks", "执行任务"],
  ScheduleWaitUs: ["Waiting for the scheduler", "等待调度"],
  PredecessorWaitUs: ["Waiting for a predecessor", "等待前驱"],
} as const;

export const say = phrases({
  ...TERMS,
  run: ["Run", "运行"],
  stars: ["{0} of 5 stars", "{0} 星（满分 5 星）"],
  sincePrevious: ["{0} on the run before", "较上次运行 {0}"],
  AIC: ["Cube cores (AIC)", "Cube 核（AIC）"],
  AIV: ["Vector cores (AIV)", "Vector 核（AIV）"],
  aboutCores: [
    "Each core's work and waits, up to the end of its last task.",
    "各核到其最后一个任务结束为止的执行与等待时间。",
  ],
  core: ["Core", "核"],
  tasks: ["Tasks", "任务数"],
  log: ["Tuning log", "调优记录"],
  aboutLog: ["The kernel's time in each run, oldest first.", "各次运行的算子耗时，从早到晚。"],
  change: ["Change", "修改"],
  accuracy: ["Accuracy", "精度"],
});

export const HELP: Definition[] = [
  {
    term: TERMS.kernel,
    meaning: [
      "The longest work time of an AIC or AIV core: the figure to tune by.",
      "AIC 或 AIV 核中最长的工作时间，调优时以此为准。",
    ],
  },
  {
    term: TERMS.utilization,
    meaning: [
      "The time running tasks, over that time plus all waits. The mean is of the cores that have a task.",
      "执行任务的时间除以该时间与全部等待之和。平均值只计有任务的核。",
    ],
  },
  {
    term: TERMS.bubbles,
    meaning: [
      "The wait for the scheduler, over that wait plus the time running tasks.",
      "等待调度的时间除以该时间与执行任务时间之和。",
    ],
  },
  {
    term: TERMS.balance,
    meaning: [
      "1 − the standard deviation over the mean of the cores' time running tasks: of the AIC cores, or the AIV cores if no AIC core has a task.",
      "1 − 各核执行任务时间的标准差与均值之比。按 AIC 核计算；若 AIC 核均无任务，则按 AIV 核。",
    ],
  },
  {
    term: TERMS.ScheduleWaitUs,
    meaning: ["A task was ready, but had not yet been dispatched.", "任务已就绪，但尚未下发。"],
  },
  {
    term: TERMS.PredecessorWaitUs,
    meaning: ["A task needed the result of another that had not ended.", "任务依赖的前驱任务尚未结束。"],
  },
];
