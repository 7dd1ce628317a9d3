import { chartCard } from "../charts/chart";
import { classColour, className } from "../core/classes";
import type { Child } from "../core/dom";
import { filter, toggle } from "../core/filter";
import { count, duration, percent } from "../core/format";
import { groupBy } from "../core/lists";
import { blend, colour, inkOn } from "../core/theme";
import type { Share } from "./data";
import { say } from "./words";

/** In pixels. A narrower tile would cut its number short. */
const LEAST_LABELLED = 62;

export type Size = "byTotal" | "bySingle";

/** `wholeNs` is what the shares are of. */
export function treemapCard(shares: readonly Share[], wholeNs: number, size: Size, controls: Child): HTMLElement {
  const { operator } = filter.value;
  const areaOf = (share: Share) => (size === "byTotal" ? share.TotalNs : share.TotalNs / share.Count);
  const tile = (share: Share, index: number) => {
    const isFaded = operator !== undefined && operator !== share.Operator;
    const fill = blend(classColour(share.Class), colour("surface"), isFaded ? 0.7 : 0);
    const amount = size === "byTotal" ? percent(share.TotalNs / wholeNs) : duration(areaOf(share));
    return {
      value: areaOf(share),
      index,
      opClass: share.Class,
      itemStyle: { color: fill },
      label: { color: inkOn(fill), formatter: () => `${share.Operator ?? say("rest")}\n${amount}` },
    };
  };
  const shareAt = (data: unknown) => shares[(data as { index?: number }).index ?? -1];

  return chartCard({
    title: say("treemap"),
    about: say(size === "byTotal" ? "aboutTotal" : "aboutMean"),
    controls,
    chart: {
      name: "operators",
      height: 380,
      option: () => ({
        series: {
          type: "treemap",
          left: 0,
          top: 0,
          right: 0,
          bottom: 0,
          roam: false,
          nodeClick: false,
          breadcrumb: { show: false },
          visibleMin: 2,
          labelLayout: ({ rect }) => (rect.width < LEAST_LABELLED ? { x: -1e4 } : {}),
          label: { position: "insideTopLeft", padding: 6, lineHeight: 16, fontSize: 12 },
          itemStyle: { borderColor: colour("surface") },
          levels: [{ itemStyle: { gapWidth: 4 } }, { itemStyle: { gapWidth: 1 } }],
          data: [...groupBy(shares.map(tile), ({ opClass }) => opClass).values()].map((children) => ({ children })),
        },
      }),
      hover({ data }) {
        const share = shareAt(data);
        return (
          share && [
            share.Operator ?? say("rest"),
            [say("class"), `${say(share.Side)} · ${className(share.Class)}`],
            [say("total"), `${duration(share.TotalNs)} · ${percent(share.TotalNs / wholeNs)}`],
            [say("count"), count(share.Count)],
            [say("mean"), duration(share.TotalNs / share.Count)],
            [say("max"), duration(share.MaxNs)],
          ]
        );
      },
      click({ data }) {
        const name = shareAt(data)?.Operator;
        if (name) toggle("operator", name);
      },
    },
  });
}
