// Draws the plots and tables below the display. Their numbers come ready from the Rust side.

import { frame } from "./axes.js";
import { css, ramp } from "./colour.js";
import { figure, html, svg, terms } from "./dom.js";

/** @import { Scale } from "./axes.js" */

/** @param {[number, number]} range */
function span([low, high]) {
  return `${figure(low)} to ${figure(high)}`;
}

/**
 * A rectangle with a tooltip.
 * @param {number[]} across
 * @param {number[]} up
 * @param {Record<string, string>} looks
 * @param {string} tip
 */
function patch([left, right], [bottom, top], looks, tip) {
  const box = { x: left, y: top, width: right - left, height: bottom - top };
  return svg("rect", { ...box, ...looks }, svg("title", {}, tip));
}

/** @type {Record<"histogram" | "points", (bins: Bin[], x: Scale, y: Scale) => Element[]>} */
const MARKS = {
  histogram(bins, x, y) {
    const steps = bins.map((bin) => `V${y(bin.value)}H${x(bin.x[1])}`).join("");
    return [svg("path", { class: "steps", d: `M${x(-Infinity)} ${y(-Infinity)}${steps}V${y(-Infinity)}` })];
  },
  points: (bins, x, y) =>
    bins.flatMap((bin) => {
      const [[left, right], v] = [bin.x.map(x), y(bin.value)];
      const [u, [low, high]] = [(left + right) / 2, bin.interval?.map(y) ?? [v, v]];
      const whiskers = svg("path", { class: "whisker", d: `M${left} ${v}H${right}M${u} ${low}V${high}` });
      return [whiskers, svg("circle", { cx: u, cy: v, r: 3 })];
    }),
};

/** @param {Plot & { title: string }} plot */
function drawPlot(plot) {
  const { picture, x, y } = frame(plot, plot.title);
  if (plot.kind === "density") {
    const most = Math.max(10, ...plot.cells.map((cell) => cell.count));
    for (const cell of plot.cells) {
      const looks = { fill: css(ramp(Math.log(cell.count) / Math.log(most))), "shape-rendering": "crispEdges" };
      picture.append(patch(cell.x.map(x), cell.y.map(y), looks, `${span(cell.x)}, ${span(cell.y)}: ${cell.count}`));
    }
    return picture;
  }
  for (const [i, { bins }] of plot.series.entries()) {
    picture.append(svg("g", { class: `series-${i}` }, ...MARKS[plot.kind](bins, x, y)));
  }
  for (const { x: range } of plot.series[0].bins) {
    const values = plot.series.flatMap(({ name, bins }) =>
      bins.filter((bin) => bin.x[0] === range[0]).map((bin) => `\n${name}: ${figure(bin.value)}`),
    );
    const height = [plot.y.min, plot.y.max].map(y);
    picture.append(patch(range.map(x), height, { class: "bin" }, span(range) + values.join("")));
  }
  return picture;
}

/** @param {[string, number][]} bars */
function drawTimes(bars) {
  const longest = Math.max(...bars.map(([, ms]) => ms));
  return bars.map(([name, ms]) => {
    const bar = html("i", { style: `width: ${(100 * ms) / longest}%` });
    return html("div", { class: "bar" }, name, bar, html("span", {}, `${figure(ms)} ms`));
  });
}

/** @param {Card} card */
export function drawCard(card) {
  const series = "series" in card && card.series.length > 1 ? card.series : [];
  const keys = series.map(({ name }, i) => html("span", { class: `key series-${i}` }, name)).reverse();
  const element = html("figure", { class: "card" }, ...keys, html("h3", {}, card.title));
  if (card.kind === "table") element.append(html("dl", { class: "rows" }, ...terms(card.rows)));
  else if (card.kind === "times") element.append(...drawTimes(card.bars));
  else element.append(drawPlot(card));
  element.append(html("figcaption", { class: "caption" }, card.caption));
  return element;
}
