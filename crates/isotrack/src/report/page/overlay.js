// What is drawn over the event: the chamber's outline, the axes, a scale and the selected track.

import { figure } from "./dom.js";

/** @import { Lens } from "./camera.js" */
/** @import { Scene } from "./scene.js" */

const ARC_PIECES = 8;
const LABEL_COLOUR = "#98a4b6";

/**
 * @param {Chamber} chamber
 * @param {Lens} lens
 * @returns {number[][]}
 */
function outline({ inner, outer, ends, sectors, axis, isCurved }, lens) {
  if (lens.folds) {
    const half = (/** @type {number} */ sign) =>
      [
        [inner, 0],
        [inner, ends[1]],
        [outer, ends[1]],
        [outer, ends[0]],
        [inner, ends[0]],
        [inner, 0],
        [outer, 0],
      ].flatMap(([r, z]) => [0, sign * r, z]);
    return [half(1), half(-1)];
  }
  const step = (2 * Math.PI) / sectors;
  const [pieces, stretch] = isCurved ? [ARC_PIECES, 1] : [1, 1 / Math.cos(step / 2)];
  /** @type {(x: number, edge: number, z: number) => number[]} */
  const corner = (x, edge, z) => [Math.cos, Math.sin].map((f) => stretch * x * f(axis + (edge - 0.5) * step)).concat(z);
  /** @type {(x: number, edge: number, z: number) => number[][]} */
  const row = (x, edge, z) => Array.from({ length: pieces + 1 }, (_, i) => corner(x, edge + i / pieces, z));
  return Array.from({ length: sectors }).flatMap((_, i) => [
    ...ends.map((z) => [...row(inner, i, z).reverse(), ...row(outer, i, z)].flat()),
    ends.flatMap((z) => corner(outer, i, z)),
  ]);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Lens} lens
 * @param {ArrayLike<number>[]} paths
 * @param {string} colour
 * @param {number} width
 */
function strokePaths(context, lens, paths, colour, width) {
  context.beginPath();
  for (const path of paths) {
    lens.trace(path, (u0, v0, u1, v1) => {
      context.moveTo(u0, v0);
      context.lineTo(u1, v1);
    });
  }
  Object.assign(context, { strokeStyle: colour, lineWidth: width, lineCap: "round" });
  context.stroke();
}

/**
 * Arrows in the bottom left corner, and a round length in the right one.
 * @param {CanvasRenderingContext2D} context
 * @param {Lens} lens
 * @param {number} width
 * @param {number} height
 */
function drawGuides(context, lens, width, height) {
  Object.assign(context, { fillStyle: LABEL_COLOUR, strokeStyle: LABEL_COLOUR, lineWidth: 1 });
  Object.assign(context, { font: "12px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
  Object.assign(context, { shadowColor: "#000", shadowBlur: 3 });
  const margin = lens.aspect === "space" ? 44 : 12;
  context.beginPath();
  for (const [axis, name] of (lens.folds ? ["", "r", "z"] : ["x", "y", "z"]).entries()) {
    lens.project(
      [0, 1, 2].map((i) => (i === axis ? 1 : 0)),
      0,
    );
    const [du, dv] = [(lens.u - lens.left) / lens.scale, (lens.v - lens.top) / lens.scale];
    if (!name || Math.hypot(du, dv) < 0.2) continue;
    context.moveTo(margin, height - margin);
    context.lineTo(margin + 20 * du, height - margin + 20 * dv);
    context.fillText(name, margin + 29 * du, height - margin + 29 * dv);
  }
  if (lens.aspect !== "space") {
    const length = 10 ** Math.floor(Math.log10(110 / lens.scale));
    context.moveTo(width - 12, height - 10);
    context.lineTo(width - 12 - length * lens.scale, height - 10);
    context.textAlign = "right";
    context.fillText(`${figure(length)} cm`, width - 12, height - 21);
  }
  context.stroke();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 * @param {Lens} lens
 * @param {number} width
 * @param {number} height
 */
export function drawOverlay(context, scene, lens, width, height) {
  if (scene.selected.length > 0) {
    context.fillStyle = "#080b1066";
    context.fillRect(0, 0, width, height);
  }
  strokePaths(context, lens, outline(scene.chamber, lens), "#8fa3c040", 1);
  for (const trail of scene.selected.toReversed()) {
    const isChosen = trail === scene.selected[0];
    strokePaths(context, lens, [trail.path], "#000c", 7);
    context.fillStyle = isChosen ? "#ff5fd2" : "#a8508f";
    for (let at = 0; at < trail.clusters.length; at += 3) {
      lens.project(trail.clusters, at);
      context.fillRect(lens.u - 2, lens.v - 2, 4, 4);
    }
    strokePaths(context, lens, [trail.path], isChosen ? "#fff" : "#bbb", 1.5);
  }
  drawGuides(context, lens, width, height);
}
