// Lets the bins of a plot be read with a mouse, a finger or the arrow keys.

import { html, svg } from "./dom.js";

/** @typedef {{ box: { x: number, y: number, width: number, height: number }, text: string }} Spot */

const READOUT_HINT = "Point at a bin, tap it, or use the arrow keys.";
/** A key prefers a bin that is straight ahead to one that is this many times nearer, but to the side. */
const SIDEWAYS_COST = 3;

/** @type {Record<string, [number, number] | undefined>} */
const WAYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {Spot} spot */
function middleOf({ box }) {
  return [box.x + box.width / 2, box.y + box.height / 2];
}

/**
 * The spot of the least cost, unless that is infinite.
 * @param {Spot[]} spots
 * @param {(spot: Spot) => number} cost
 */
function cheapest(spots, cost) {
  const costs = spots.map(cost);
  const least = Math.min(...costs);
  return least === Infinity ? undefined : spots[costs.indexOf(least)];
}

/**
 * @param {Spot[]} spots
 * @param {DOMPoint} point
 */
function spotNear(spots, { x, y }) {
  return cheapest(spots, ({ box }) =>
    Math.hypot(Math.max(0, box.x - x, x - box.x - box.width), Math.max(0, box.y - y, y - box.y - box.height)),
  );
}

/**
 * @param {Spot[]} spots
 * @param {Spot} from
 * @param {[number, number]} way
 */
function spotBeyond(spots, from, [right, down]) {
  const [u0, v0] = middleOf(from);
  return cheapest(spots, (spot) => {
    const [u, v] = middleOf(spot);
    const ahead = (u - u0) * right + (v - v0) * down;
    const aside = Math.abs((u - u0) * down + (v - v0) * right);
    return ahead > 0 ? ahead + SIDEWAYS_COST * aside : Infinity;
  });
}

/**
 * The line that tells of the chosen bin.
 * @param {SVGSVGElement} picture
 * @param {Spot[]} spots
 */
export function addReadout(picture, spots) {
  const line = html("p", { class: "readout", "aria-live": "polite" }, spots.length > 0 ? READOUT_HINT : "");
  const marker = picture.appendChild(svg("g", { class: "chosen" }));
  /** @type {Spot | undefined} */
  let chosen;
  /** @param {Spot | undefined} spot */
  const choose = (spot) => {
    if (!spot || spot === chosen) return;
    chosen = spot;
    marker.replaceChildren(svg("rect", spot.box));
    line.textContent = spot.text;
  };
  picture.tabIndex = 0;
  picture.onpointerdown = picture.onpointermove = (event) => {
    const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(picture.getScreenCTM()?.inverse());
    choose(spotNear(spots, point));
  };
  picture.onkeydown = (event) => {
    const way = WAYS[event.key];
    const next = way && (chosen ? spotBeyond(spots, chosen, way) : spots[0]);
    if (next) event.preventDefault();
    choose(next);
  };
  return line;
}
