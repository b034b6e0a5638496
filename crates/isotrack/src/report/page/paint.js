// Paints the clusters and tracks. Each is fainter the more of them share a pixel, so that crowds keep their shape.

/** @import { Lens } from "./camera.js" */
/** @import { Raster } from "./raster.js" */
/** @import { Scene } from "./scene.js" */

/** @type {Colour} */
const FITTED_COLOUR = [150, 175, 215];
/** @type {Colour} */
const LOOSE_COLOUR = [200, 160, 130];

/** Roughly, for estimates of crowding. */
const CHAMBER_CM2 = 200_000;
const TRACK_CM = 170;

/** A draft leaves out what is beyond these, so that its cost does not grow with the event. */
const DRAFT_CLUSTERS = 60_000;
const DRAFT_TRACKS = 1500;

/** How many loose clusters are painted between two chances to pause. */
const RUN = 4096;

/**
 * @template T
 * @param {T[]} items
 * @param {number} step
 */
function everyNth(items, step) {
  return step === 1 ? items : items.filter((_, i) => i % step === 0);
}

/**
 * @param {Scene} scene
 * @param {Lens} lens
 * @param {Raster} raster
 * @param {number} thickness
 * @param {boolean} isDraft
 */
function* paintClusters(scene, lens, raster, thickness, isDraft) {
  const showsLoose = scene.shows.loose && (!scene.isFrame || lens.aspect === "end");
  const loose = scene.loose.subarray(0, showsLoose ? undefined : 0);
  const runs = Array.from({ length: Math.ceil(loose.length / 3 / RUN) }, (_, i) =>
    loose.subarray(3 * RUN * i, 3 * RUN * (i + 1)),
  );
  const fitted = scene.shows.fitted ? scene.visible.map((trail) => trail.clusters) : [];
  const count = fitted.reduce((sum, points) => sum + points.length, loose.length) / 3;
  const step = isDraft ? Math.ceil(count / DRAFT_CLUSTERS) : 1;
  const perPixel = count / step / (CHAMBER_CM2 * (lens.size * lens.scale) ** 2);
  const size = Math.max(1, Math.min(Math.floor(0.3 / Math.sqrt(perPixel)), (lens.scale > 3 ? 3 : 2) * thickness));
  const opacity = Math.min(0.75, Math.max(0.02, (scene.shows.tracks ? 0.07 : 0.4) / perPixel / size ** 2));
  for (const [colour, boost, groups] of /** @type {const} */ ([
    [LOOSE_COLOUR, 3, runs],
    [FITTED_COLOUR, 1, fitted],
  ])) {
    raster.pen(colour, boost * opacity);
    for (const points of groups) {
      for (let at = 0; at < points.length; at += 3 * step) {
        lens.project(points, at);
        raster.dot(lens.u, lens.v, size);
      }
      yield;
    }
  }
}

/**
 * @param {Scene} scene
 * @param {Lens} lens
 * @param {Raster} raster
 * @param {number} thickness
 * @param {boolean} isDraft
 */
function* paintTracks(scene, lens, raster, thickness, isDraft) {
  const trails = everyNth(scene.visible, isDraft ? Math.ceil(scene.visible.length / DRAFT_TRACKS) : 1);
  const perPixel = (trails.length * TRACK_CM * thickness) / (CHAMBER_CM2 * lens.size * lens.scale);
  /** @type {Parameters<Lens["trace"]>[1]} */
  const line = (u0, v0, u1, v1) => raster.line(u0, v0, u1, v1, thickness);
  for (const [rank, trail] of trails.entries()) {
    // The stiffest few stand out from the crowd.
    const emphasis = 1 + 5 * ((rank + 1) / trails.length) ** 40;
    raster.pen(trail.colour, Math.min(0.95, Math.max(0.03, (1.5 * emphasis) / perPixel)));
    lens.trace(trail.path, line);
    yield;
  }
}

/**
 * The caller may pause or give up at each `yield`.
 * @param {Scene} scene
 * @param {Lens} lens
 * @param {Raster} raster
 * @param {number} thickness the pixels that a line is wide
 * @param {boolean} isDraft
 */
export function* paint(scene, lens, raster, thickness, isDraft) {
  yield* paintClusters(scene, lens, raster, thickness, isDraft);
  if (scene.shows.tracks) yield* paintTracks(scene, lens, raster, thickness, isDraft);
}
