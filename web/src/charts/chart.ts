// A chart as an element, which draws itself when it enters the document and frees itself when it leaves.
import "./chart.css";

import { type Child, download, h } from "../core/dom";
import { phrases } from "../core/i18n";
import { preferences } from "../core/preferences";
import { colour, fontFamily } from "../core/theme";
import { card } from "../widgets/controls";
import { type ECharts, init, type Option } from "./echarts";

const say = phrases({
  save: ["Save “{0}” as PNG", "将“{0}”保存为 PNG"],
  numbers: ["Show the numbers", "查看数据"],
});

/** What is under the pointer. `data` is the item as the option gave it. */
export interface Mark {
  dataIndex: number;
  seriesIndex?: number;
  dataType?: string;
  data: unknown;
}

/** A hover card: its title, then labels with their values. */
export type Hover = [title: string, ...rows: ([string, string] | false)[]];

export interface Chart {
  /** Of its PNG file, and its element's data-chart. */
  name: string;
  height: number;
  option(width: number): Option;
  hover?(mark: Mark): Hover | undefined;
  click?(mark: Mark): void;
  /** Too many marks for SVG, which paper otherwise gets for its sharpness and its text. */
  isDense?: boolean;
}

function hoverCard([title, ...rows]: Hover): HTMLElement {
  const entries = rows.map((row) => row && [h("dt", null, row[0]), h("dd", null, row[1])]);
  return h("div", { class: "hover" }, h("strong", null, title), h("dl", null, entries));
}

class ChartBox extends HTMLElement {
  chart?: Chart;
  instance?: ECharts;
  private width = 0;
  private readonly resizing = new ResizeObserver(() => {
    if (this.clientWidth && this.clientWidth !== this.width) requestAnimationFrame(() => this.draw(false));
  });

  connectedCallback(): void {
    this.draw(preferences.value.motion === "on");
    this.resizing.observe(this);
  }

  disconnectedCallback(): void {
    const instance = this.instance;
    this.instance = undefined;
    this.resizing.disconnect();
    // It may be leaving because of a click that ECharts is still handling.
    setTimeout(() => instance?.dispose());
  }

  private draw(isAnimated: boolean): void {
    const { chart } = this;
    if (!chart || !this.isConnected) return;
    const isPaper = this.closest(".paper") !== null;
    const renderer = isPaper && !chart.isDense ? "svg" : "canvas";
    this.width = this.clientWidth;
    this.instance?.dispose();
    this.instance = init(this, null, {
      renderer,
      width: this.width,
      height: chart.height,
      devicePixelRatio: isPaper ? 3 : devicePixelRatio,
    });
    this.instance.setOption({
      animation: isAnimated && !isPaper && !chart.isDense,
      animationDuration: 300,
      textStyle: { fontFamily: fontFamily(), color: colour("muted") },
      tooltip: {
        show: !isPaper,
        confine: true,
        transitionDuration: isAnimated ? 0.15 : 0,
        backgroundColor: colour("surface"),
        borderColor: colour("line"),
        // An element, so that a name is never read as HTML.
        formatter: (mark: Mark) => {
          const hover = chart.hover?.(mark);
          return hover ? hoverCard(hover) : "";
        },
      },
      ...chart.option(this.width),
    });
    this.instance.on("click", (mark) => chart.click?.(mark));
  }

  save(): void {
    const url = this.instance?.getDataURL({ type: "png", pixelRatio: 2, backgroundColor: colour("surface") });
    if (url) download(`${this.chart?.name}.png`, url);
  }
}

customElements.define("chart-box", ChartBox);

export interface ChartCard {
  title: string;
  about?: string;
  controls?: Child;
  chart: Chart;
  /** The same data as a table, for those who cannot see or point at the chart. It is made when it is opened. */
  numbers?: () => Child;
  below?: Child;
}

const openNumbers = new Set<string>();

function disclosure(name: string, numbers: () => Child): HTMLElement {
  const details = h(
    "details",
    { class: "controls", open: openNumbers.has(name) },
    h("summary", { "data-key": `numbers:${name}` }, say("numbers")),
  );
  const update = () => {
    openNumbers[details.open ? "add" : "delete"](name);
    if (details.open && details.children.length === 1) details.append(h("div", null, numbers()));
  };
  details.addEventListener("toggle", update);
  update();
  return details;
}

export function chartCard({ title, about, controls, chart, numbers, below }: ChartCard): HTMLElement {
  const box = document.createElement("chart-box") as ChartBox;
  box.chart = chart;
  box.dataset.chart = chart.name;
  box.style.height = `${chart.height}px`;
  box.setAttribute("role", "img");
  box.setAttribute("aria-label", about ? `${title}. ${about}` : title);
  const attributes = { class: "quiet small", "aria-label": say("save", title), "data-key": `save:${chart.name}` };
  const save = h("button", { ...attributes, onclick: () => box.save() }, "PNG");
  return card(
    title,
    about?.replaceAll("。 ", "。") ?? null,
    [controls, save],
    box,
    below,
    numbers && disclosure(chart.name, numbers),
  );
}
