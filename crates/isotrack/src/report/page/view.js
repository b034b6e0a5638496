// One canvas of the display. A change is answered by a draft in the next frame. The whole event follows once the
// changes stop, in slices short enough for the page to stay responsive.

import { Camera, Lens } from "./camera.js";
import { html } from "./dom.js";
import { drawOverlay } from "./overlay.js";
import { paint } from "./paint.js";
import { Raster } from "./raster.js";

/** @import { Aspect } from "./camera.js" */
/** @import { Scene, Trail } from "./scene.js" */

const PAUSE_MS = 120;
const SLICE_MS = 12;
/** How far from a track a click may be, in pixels. */
const REACH = 10;

export class View {
  /** The event alone, so that a new selection needs no painting. */
  #picture = html("canvas");
  #frame = 0;
  #timer = 0;

  /**
   * @param {HTMLElement} parent
   * @param {Aspect} aspect
   * @param {Scene} scene
   */
  constructor(parent, aspect, scene) {
    this.scene = scene;
    this.camera = new Camera(aspect, scene.chamber);
    this.canvas = html("canvas", { tabindex: 0, "aria-label": parent.textContent ?? "", "aria-busy": "true" });
    parent.append(this.canvas);
    new ResizeObserver(() => this.repaint()).observe(this.canvas);
  }

  /** @returns {[number, number]} */
  size(ratio = 1) {
    const { clientWidth, clientHeight } = this.canvas;
    return [Math.max(1, Math.round(clientWidth * ratio)), Math.max(1, Math.round(clientHeight * ratio))];
  }

  repaint() {
    this.canvas.ariaBusy = "true";
    clearTimeout(this.#timer);
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      Array.from(this.#render(1, true));
      const work = this.#render(Math.min(devicePixelRatio, 2), false);
      this.#timer = setTimeout(() => this.#advance(work), PAUSE_MS);
    });
  }

  /**
   * @param {number} ratio
   * @param {boolean} isDraft
   */
  *#render(ratio, isDraft) {
    const [width, height] = this.size(ratio);
    const raster = new Raster(width, height);
    yield* paint(this.scene, new Lens(this.camera, width, height), raster, Math.ceil(ratio - 0.5) || 1, isDraft);
    Object.assign(this.#picture, { width, height }).getContext("2d")?.putImageData(raster.image, 0, 0);
    this.compose();
    this.canvas.ariaBusy = String(isDraft);
  }

  /** @param {Generator<void>} work */
  #advance(work) {
    for (const end = performance.now() + SLICE_MS; performance.now() < end; ) {
      if (work.next().done) return;
    }
    this.#timer = setTimeout(() => this.#advance(work));
  }

  /** Shows the last picture with the present selection. */
  compose() {
    const [width, height] = this.size();
    [this.canvas.width, this.canvas.height] = this.size(devicePixelRatio);
    const context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    context.scale(this.canvas.width / width, this.canvas.height / height);
    context.drawImage(this.#picture, 0, 0, width, height);
    drawOverlay(context, this.scene, new Lens(this.camera, width, height), width, height);
  }

  /**
   * The track nearest to a pixel. Of those that cover it, that is the one on top.
   * @param {number} u
   * @param {number} v
   */
  pick(u, v) {
    const { shows, visible } = this.scene;
    const lens = new Lens(this.camera, ...this.size());
    /** @type {Trail | undefined} */
    let nearest;
    let least = REACH;
    for (const trail of shows.tracks || shows.fitted ? visible : []) {
      lens.trace(trail.path, (u0, v0, u1, v1) => {
        const du = u1 - u0;
        const dv = v1 - v0;
        const share = Math.min(1, Math.max(0, ((u - u0) * du + (v - v0) * dv) / (du * du + dv * dv) || 0));
        const distance = Math.max(1, Math.sqrt((u0 + share * du - u) ** 2 + (v0 + share * dv - v) ** 2));
        if (distance <= least) [nearest, least] = [trail, distance];
      });
    }
    return nearest;
  }
}
