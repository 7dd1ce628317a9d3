// The 100% bars by class. Their legend is buttons, which filter by class.
import { chartCard } from "../charts/chart";
import { categoryAxis, grid, valueAxis } from "../charts/parts";
import { classColour, className, OP_CLASSES, type OpClass } from "../core/classes";
import { h } from "../core/dom";
import { filter, toggle } from "../core/filter";
import { duration, percent } from "../core/format";
import { sum } from "../core/lists";
import { colour, inkOn } from "../core/theme";
import { swatch } from "../widgets/controls";
import type { Share } from "./data";
import { say } from "./words";

const timeOf = (shares: readonly Share[], opClass?: OpClass) =>
  sum(shares, (share) => (!opClass || share.Class === opClass ? share.TotalNs : 0));

export function classesCard(shares: readonly Share[]): HTMLElement {
  const sides = (["device", "host"] as const).map((side) => ({
    name: say(side),
    shares: shares.filter((share) => share.Side === side),
  }));
  const bars = sides.filter((bar) => bar.shares.length);
  if (bars.length > 1) bars.push({ name: say("together"), shares: [...shares] });
  const classes = OP_CLASSES.filter((opClass) => timeOf(shares, opClass) > 0);
  const chosen = filter.value.classes;
  const isShown = (opClass: OpClass) => !chosen || chosen.includes(opClass);
  const shareOf = (of: readonly Share[], opClass: OpClass) => timeOf(of, opClass) / timeOf(of);

  const entry = (opClass: OpClass) =>
    h(
      "button",
      {
        class: "quiet",
        "aria-pressed": Boolean(chosen?.includes(opClass)),
        "data-key": opClass,
        onclick: () => toggle("classes", [opClass]),
      },
      swatch(classColour(opClass)),
      className(opClass),
      h("strong", { "data-value": timeOf(shares, opClass) }, percent(shareOf(shares, opClass))),
    );

  return chartCard({
    title: say("classes"),
    about: say(filter.value.ranks ? "aboutRanks" : "aboutAll"),
    below: h("div", { class: "class-legend", role: "group", "aria-label": say("class") }, classes.map(entry)),
    chart: {
      name: "classes",
      height: bars.length * 40,
      option: (width) => ({
        grid: grid(64, 0, 2, 0),
        xAxis: { ...valueAxis(percent), max: 1, show: false },
        yAxis: { ...categoryAxis(bars.map((bar) => bar.name)), inverse: true },
        series: classes.map((opClass) => ({
          type: "bar",
          stack: "all",
          barWidth: 32,
          color: classColour(opClass),
          itemStyle: { opacity: isShown(opClass) ? 1 : 0.3, borderColor: colour("surface"), borderWidth: 1 },
          data: bars.map((bar) => shareOf(bar.shares, opClass)),
          label: {
            show: true,
            color: inkOn(classColour(opClass)),
            formatter: ({ value }) => {
              const room = Number(value) * (width - 66);
              return room < 46 ? "" : (room > 150 ? `${className(opClass)}  ` : "") + percent(Number(value));
            },
          },
        })),
      }),
      hover({ seriesIndex = 0, dataIndex }) {
        const [opClass, bar] = [classes[seriesIndex], bars[dataIndex]];
        if (!opClass || !bar) return undefined;
        const total: [string, string] = [say("total"), duration(timeOf(bar.shares, opClass))];
        return [`${bar.name} · ${className(opClass)}`, total, [say("share"), percent(shareOf(bar.shares, opClass))]];
      },
      click: ({ seriesIndex = 0 }) => toggle("classes", classes.slice(seriesIndex, seriesIndex + 1)),
    },
  });
}
