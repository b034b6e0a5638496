// What the pointer, the wheel, the keys and the buttons do to a view.

import { html } from "./dom.js";

/** @import { Trail } from "./scene.js" */
/** @import { View } from "./view.js" */

const RADIANS_PER_PIXEL = 0.007;
const ZOOM_STEP = 1.5;
const MIN_ZOOM = 0.5;
const MAX_ZOOM = 100;
/** A press that moves fewer pixels than this is a click. */
const SLACK = 4;

/** @type {Record<string, [number, number] | undefined>} */
const ARROWS = { ArrowLeft: [-20, 0], ArrowRight: [20, 0], ArrowUp: [0, -20], ArrowDown: [0, 20] };

/**
 * @param {View} view
 * @param {number} du
 * @param {number} dv
 * @param {boolean} isShifted
 */
function drag(view, du, dv, isShifted) {
  const { camera } = view;
  if (camera.aspect === "space" && !isShifted) {
    camera.turn += du * RADIANS_PER_PIXEL;
    camera.tilt = Math.min(Math.PI / 2, Math.max(-Math.PI / 2, camera.tilt + dv * RADIANS_PER_PIXEL));
  } else {
    const scale = camera.scale(...view.size());
    camera.centre = [camera.centre[0] - du / scale, camera.centre[1] + dv / scale];
  }
  view.repaint();
}

/**
 * Keeps in place the point that is `du` and `dv` pixels from the middle.
 * @param {View} view
 * @param {number} factor
 */
function zoom(view, factor, du = 0, dv = 0) {
  const { camera } = view;
  const before = camera.scale(...view.size());
  camera.zoom = Math.min(MAX_ZOOM, Math.max(MIN_ZOOM, camera.zoom * factor));
  const shift = 1 / before - 1 / camera.scale(...view.size());
  camera.centre = [camera.centre[0] + du * shift, camera.centre[1] - dv * shift];
  view.repaint();
}

/**
 * Zooms about the finger that rests, so that the picture follows both.
 * @param {View} view
 * @param {PointerEvent} resting
 * @param {PointerEvent} from
 * @param {PointerEvent} to
 */
function pinch(view, resting, from, to) {
  /** @type {(finger: PointerEvent) => number} */
  const gap = (finger) => Math.max(1, Math.hypot(finger.clientX - resting.clientX, finger.clientY - resting.clientY));
  const { left, top, width, height } = view.canvas.getBoundingClientRect();
  zoom(view, gap(to) / gap(from), resting.clientX - left - width / 2, resting.clientY - top - height / 2);
}

/** @param {View} view */
function addButtons(view) {
  /** @type {(text: string, label: string, onclick: () => void) => HTMLElement} */
  const button = (text, label, onclick) => Object.assign(html("button", { "aria-label": label }, text), { onclick });
  const reset = () => {
    view.camera.reset();
    view.repaint();
  };
  const buttons = [
    button("+", "Zoom in", () => zoom(view, ZOOM_STEP)),
    button("−", "Zoom out", () => zoom(view, 1 / ZOOM_STEP)),
    button("Reset", "Reset", reset),
  ];
  view.canvas.after(html("div", { class: "zoom" }, ...buttons));
}

/**
 * @param {View} view
 * @param {(trail: Trail | undefined) => void} select
 */
export function listen(view, select) {
  const { canvas } = view;
  /** @type {Map<number, PointerEvent>} Where each pointer that is down was last. */
  const pressed = new Map();
  let hasMoved = false;
  canvas.onpointerdown = (event) => {
    if (event.button !== 0) return;
    if (event.isPrimary) pressed.clear();
    pressed.set(event.pointerId, event);
    hasMoved = pressed.size > 1;
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    const last = pressed.get(event.pointerId);
    if (!last) return;
    const du = event.clientX - last.clientX;
    const dv = event.clientY - last.clientY;
    if (!hasMoved && Math.hypot(du, dv) < SLACK) return;
    hasMoved = true;
    pressed.set(event.pointerId, event);
    const other = [...pressed.values()].find((it) => it !== event);
    if (other) pinch(view, other, last, event);
    else drag(view, du, dv, event.shiftKey);
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => pressed.delete(event.pointerId);
  // One finger may scroll the page, but two belong to the view.
  canvas.addEventListener("touchmove", (event) => event.touches.length > 1 && event.preventDefault());
  canvas.onclick = (event) => {
    if (!hasMoved) select(view.pick(event.offsetX, event.offsetY));
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    const [width, height] = view.size();
    const notches = event.deltaY / (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 200 : 6);
    zoom(view, ZOOM_STEP ** -notches, event.offsetX - width / 2, event.offsetY - height / 2);
  };
  canvas.onkeydown = (event) => {
    const arrow = ARROWS[event.key];
    if (event.key === "Escape") select(undefined);
    if (!arrow) return;
    event.preventDefault();
    drag(view, ...arrow, event.shiftKey);
  };
  addButtons(view);
}
