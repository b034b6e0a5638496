// Draws the plots and tables below the display. Their numbers come ready from the Rust side.

import { frame } from "./axes.js";
import { CHARGE_COLOURS, css, ramp } from "./colour.js";
import { figure, html, svg } from "./dom.js";
import { addReadout } from "./readout.js";

/** @import { Scale } from "./axes.js" */
/** @import { Spot } from "./readout.js" */

/**
 * The name and the unit in a label such as "pT (GeV)".
 * @param {Axis} axis
 */
function partsOf({ label }) {
  const [name, unit] = label.split(/ \(|\)$/);
  return { name, unit: unit ? ` ${unit}` : "" };
}

/**
 * @param {Axis} axis
 * @param {[number, number]} range
 */
function span(axis, [low, high]) {
  const { name, unit } = partsOf(axis);
  return `${name} ${figure(low)} to ${figure(high)}${unit}`;
}

/** @param {number} count */
function trackCount(count) {
  return `${figure(count)} ${count === 1 ? "track" : "tracks"}`;
}

/**
 * @param {number[]} across
 * @param {number[]} up
 */
function boxOf([left, right], [bottom, top]) {
  return { x: left, y: top, width: right - left, height: bottom - top };
}

/**
 * A charge has the colour that it has in the display, which no other series has.
 * @param {Series} series
 * @param {number} place
 */
function tint({ name }, place) {
  const charge = CHARGE_COLOURS[name];
  return `color: ${charge ? css(charge) : `var(--series-${place})`}`;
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

/**
 * What each series has in one bin.
 * @param {Plot & { series: Series[] }} plot
 * @param {[number, number]} range
 */
function binText({ kind, x, y, series }, range) {
  const { unit } = partsOf(y);
  /** @type {(bin: Bin) => string} */
  const amount = ({ value, interval }) => {
    if (kind === "histogram") return trackCount(value);
    const spread = interval ? ` (${interval.map((end) => figure(end)).join(" to ")}${unit})` : "";
    return `${figure(value)}${unit}${spread}`;
  };
  const values = series.flatMap(({ name, bins }) =>
    bins.filter((bin) => bin.x[0] === range[0]).map((bin) => (name === y.label ? "" : `${name} `) + amount(bin)),
  );
  return `${span(x, range)}: ${values.join(", ")}`;
}

/** @param {Plot & { title: string }} plot */
function drawPlot(plot) {
  const { picture, x, y } = frame(plot, plot.title);
  /** @type {Spot[]} */
  const spots = [];
  if (plot.kind === "density") {
    const most = Math.max(10, ...plot.cells.map((cell) => cell.count));
    for (const cell of plot.cells) {
      const box = boxOf(cell.x.map(x), cell.y.map(y));
      const fill = css(ramp(Math.log(cell.count) / Math.log(most)));
      picture.append(svg("rect", { ...box, fill, "shape-rendering": "crispEdges" }));
      spots.push({ box, text: `${span(plot.x, cell.x)}, ${span(plot.y, cell.y)}: ${trackCount(cell.count)}` });
    }
  } else {
    for (const [i, series] of plot.series.entries()) {
      picture.append(svg("g", { style: tint(series, i) }, ...MARKS[plot.kind](series.bins, x, y)));
    }
    for (const { x: range } of plot.series[0].bins) {
      spots.push({ box: boxOf(range.map(x), [plot.y.min, plot.y.max].map(y)), text: binText(plot, range) });
    }
  }
  return [picture, addReadout(/** @type {SVGSVGElement} */ (picture), spots)];
}

/** @param {[string, string, string][]} rows */
function drawTable(rows) {
  const lines = rows.map(([name, value, meaning]) =>
    html("div", {}, html("dt", {}, name), html("dd", {}, value), html("dd", { class: "meaning" }, meaning)),
  );
  return html("dl", { class: "rows explained" }, ...lines);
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
  const keys = series.map((it, i) => html("span", { class: "key" }, html("i", { style: tint(it, i) }, "● "), it.name));
  const element = html("figure", { class: "card" }, ...keys.reverse(), html("h3", {}, card.title));
  if (card.kind === "table") element.append(drawTable(card.rows));
  else if (card.kind === "times") element.append(...drawTimes(card.bars));
  else element.append(...drawPlot(card));
  element.append(html("figcaption", { class: "caption" }, card.caption));
  return element;
}
