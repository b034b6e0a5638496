// The colours of tracks, and of the cells of a density plot.

/** @type {Colour[]} */
const RAMP = [
  [70, 80, 230],
  [30, 150, 245],
  [35, 205, 185],
  [250, 220, 70],
  [255, 120, 50],
  [255, 60, 90],
];
const POSITIVE = RAMP[4];
const NEGATIVE = RAMP[1];
/** @type {Record<string, Colour | undefined>} */
export const CHARGE_COLOURS = { positive: POSITIVE, negative: NEGATIVE };
const SOFTEST_GEV = 0.1;
const HARDEST_GEV = 5;

/**
 * @param {number} share from 0 to 1
 * @returns {Colour}
 */
export function ramp(share) {
  const place = Math.min(Math.max(share, 0), 0.9999) * (RAMP.length - 1);
  const [from, to] = RAMP.slice(Math.floor(place));
  return /** @type {Colour} */ (from.map((value, i) => Math.round(value + (to[i] - value) * (place % 1))));
}

/** @param {Colour} colour */
export function css(colour) {
  return `rgb(${colour.join(" ")})`;
}

/**
 * Infinite without a field.
 * @param {Track} track
 */
export function ptOf(track) {
  return 1 / Math.abs(track.qOverPt ?? 0);
}

/** @type {Record<string, { of: (track: Track) => Colour, legend?: [string, Colour[], string] }>} */
export const SCHEMES = {
  pt: {
    of: (track) => ramp(Math.log(ptOf(track) / SOFTEST_GEV) / Math.log(HARDEST_GEV / SOFTEST_GEV)),
    legend: [`${SOFTEST_GEV}`, RAMP, `${HARDEST_GEV} GeV`],
  },
  charge: {
    of: (track) => ((track.qOverPt ?? 0) > 0 ? POSITIVE : NEGATIVE),
    legend: ["negative", [NEGATIVE, NEGATIVE, POSITIVE, POSITIVE], "positive"],
  },
  // Multiples of the golden ratio keep neighbours apart. The legs of a looper share a colour.
  track: { of: (track) => ramp((track.firstLeg * 0.618034) % 1) },
};
