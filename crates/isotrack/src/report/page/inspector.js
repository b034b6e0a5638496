// The table of a selected track's parameters.

import { ptOf } from "./colour.js";
import { figure, html, terms } from "./dom.js";

/** The meanings of the bits of `flags`, from the second. */
const FLAGS = ["crosses the electrode", "looper", "moves inward", "fit retried"];

/**
 * @param {Track} track
 * @returns {Pair[]}
 */
function momentumRows(track) {
  if (track.qOverPt === null) return [["Momentum", "unknown without a field"]];
  const [pt, error] = [ptOf(track), Math.sqrt(track.qVariance)];
  return [
    ["pT", `${figure(pt, 4)} ± ${figure(error * pt * pt, 2)} GeV`],
    ["p", `${figure(pt * Math.cosh(track.eta), 4)} GeV`],
    ["Charge", track.qOverPt > 0 ? "positive" : "negative"],
    ["q/pT", `${figure(track.qOverPt, 4)} / GeV`],
  ];
}

/**
 * @param {Track} track
 * @param {number} drawnLegs how many of its particle's legs the display has
 */
export function describe(track, drawnLegs) {
  const flags = FLAGS.filter((_, bit) => track.flags & (2 << bit));
  /** @type {Pair[]} */
  const rows = [
    ...momentumRows(track),
    ["η", figure(track.eta, 4)],
    ["φ", `${figure(track.phi, 4)} rad`],
    ["DCA in xy", `${figure(track.dca[0])} cm`],
    ["z at the DCA", `${figure(track.dca[1])} cm`],
    ["Clusters", figure(track.clusters)],
    ["χ² / ndf", `${figure(track.chi2)} / ${track.ndf}`],
    ["dE/dx", track.dedx === null ? "no charges" : `${figure(track.dedx)} ADC/cm`],
    ["Starts in sector", String(track.sector)],
    ["at x, y, z", `${track.helix.start.map((value) => figure(value)).join(", ")} cm`],
    ["Time", `${track.time.toFixed(1)} µs${track.flags & 1 ? "" : ", estimated"}`],
  ];
  const thinned = drawnLegs < track.legs ? `; ${track.legs - drawnLegs} thinned out of the display` : "";
  if (track.legs > 1) rows.push(["Leg", `${track.leg + 1} of ${track.legs}${thinned}`]);
  if (flags.length > 0) rows.push(["Flags", flags.join(", ")]);
  return html("dl", { class: "rows" }, ...terms(rows));
}
