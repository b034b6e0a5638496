// The event as points in space, and which of them the reader has asked to see.

import { ptOf, SCHEMES } from "./colour.js";

/** A straight piece stands for at most this much of a circle, in radians. */
const PIECE_ANGLE = 0.05;

/**
 * x, y and z of points along a helix.
 * @param {Helix} helix
 */
function pointsAlong({ start: [x, y, z], heading, curvature, tanLambda, length }) {
  const pieces = Math.max(6, Math.ceil(Math.abs(curvature * length) / PIECE_ANGLE));
  const points = new Float32Array(3 * (pieces + 1));
  for (let i = 0; i <= pieces; i++) {
    const path = (length * i) / pieces;
    const half = (curvature * path) / 2;
    const chord = half === 0 ? path : (path * Math.sin(half)) / half;
    points[3 * i] = x + chord * Math.cos(heading + half);
    points[3 * i + 1] = y + chord * Math.sin(heading + half);
    points[3 * i + 2] = z + tanLambda * path;
  }
  return points;
}

/** @param {EventData} event */
function decodeClusters({ clusters, unitsPerCm }) {
  const bytes = atob(clusters);
  const points = new Float32Array(bytes.length / 2);
  for (let i = 0; i < points.length; i++) {
    points[i] = (((bytes.charCodeAt(2 * i + 1) << 24) >> 16) | bytes.charCodeAt(2 * i)) / unitsPerCm;
  }
  return points;
}

/** @typedef {{ track: Track, pt: number, path: Float32Array, clusters: Float32Array, colour: Colour }} Trail */

export class Scene {
  /** @param {EventData} event */
  constructor(event) {
    const clusters = decodeClusters(event);
    let end = 0;
    /** @type {Trail[]} From the softest, so that stiff tracks are painted on top. */
    this.trails = event.tracks.map((track) => {
      const own = clusters.subarray(end, end + 3 * track.drawn);
      end += own.length;
      return { track, pt: ptOf(track), path: pointsAlong(track.helix), clusters: own, colour: [0, 0, 0] };
    });
    this.trails.sort((a, b) => a.pt - b.pt || 0);
    this.loose = clusters.subarray(end);
    this.isFrame = event.isFrame;
    this.chamber = event.chamber;
    this.shows = { tracks: true, fitted: true, loose: true };
    /** Those that pass the cut. */
    this.visible = this.trails;
    /** @type {Trail[]} The selected track, and then the other legs of its particle. */
    this.selected = [];
  }

  /**
   * @param {number} minPt
   * @param {string} scheme
   */
  style(minPt, scheme) {
    this.visible = this.trails.filter((trail) => trail.pt >= minPt);
    for (const trail of this.visible) trail.colour = SCHEMES[scheme].of(trail.track);
  }

  /** @param {Trail | undefined} trail */
  select(trail) {
    const isSibling = (/** @type {Trail} */ it) => it !== trail && it.track.firstLeg === trail?.track.firstLeg;
    this.selected = trail ? [trail, ...this.trails.filter(isSibling)] : [];
  }
}
