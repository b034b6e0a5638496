// The frame of a plot: its scales, grid and labels.

import { figure, svg } from "./dom.js";

const BOX = { width: 420, height: 270, left: 56, right: 408, top: 10, bottom: 228 };

/** @typedef {(value: number) => number} Scale */

/**
 * Values beyond the axis land on its ends.
 * @param {Axis} axis
 * @param {number} from
 * @param {number} to
 * @returns {Scale}
 */
function scaleOf({ min, max, isLog }, from, to) {
  const bend = isLog ? Math.log : Number;
  return (value) =>
    from + ((to - from) * (bend(Math.min(max, Math.max(min, value))) - bend(min))) / (bend(max) - bend(min));
}

/**
 * A few round values on an axis.
 * @param {Axis} axis
 */
function ticks({ min, max, isLog }) {
  /** @type {(first: number, last: number) => number[]} */
  const wholes = (first, last) => Array.from({ length: last - first + 1 }, (_, i) => first + i);
  if (isLog) {
    const decades = wholes(Math.floor(Math.log10(min)), Math.ceil(Math.log10(max)));
    const values = decades.flatMap((power) => (max / min > 700 ? [1] : [1, 2, 5]).map((n) => n * 10 ** power));
    return values.filter((value) => value >= min && value <= max);
  }
  const unit = 10 ** Math.floor(Math.log10((max - min) / 7));
  const step = unit * ([1, 2, 5].find((n) => (max - min) / (n * unit) <= 7) ?? 10);
  return wholes(Math.ceil(min / step), Math.floor(max / step)).map((n) => n * step);
}

/**
 * An empty plot, and where values land in it.
 * @param {Plot} plot
 * @param {string} title
 */
export function frame(plot, title) {
  const { width, height, left, right, top, bottom } = BOX;
  const [x, y] = [scaleOf(plot.x, left, right), scaleOf(plot.y, bottom, top)];
  const picture = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title });
  /** @type {(u: number, v: number, anchor: string, text: string, turn?: number) => Element} */
  const label = (u, v, anchor, text, turn = 0) =>
    svg("text", { transform: `translate(${u} ${v}) rotate(${turn})`, "text-anchor": anchor }, text);
  for (const value of ticks(plot.x)) {
    const u = x(value);
    picture.append(svg("line", { x1: u, x2: u, y1: top, y2: bottom }), label(u, bottom + 16, "middle", figure(value)));
  }
  for (const value of ticks(plot.y)) {
    const v = y(value);
    picture.append(svg("line", { x1: left, x2: right, y1: v, y2: v }), label(left - 6, v + 4, "end", figure(value)));
  }
  picture.append(
    label((left + right) / 2, height - 6, "middle", plot.x.label),
    label(11, (top + bottom) / 2, "middle", plot.y.label, -90),
  );
  return { picture, x, y };
}
