// The event display: three views of one scene, with their controls.

import { css, SCHEMES } from "./colour.js";
import { byId, figure, html } from "./dom.js";
import { listen } from "./gestures.js";
import { describe } from "./inspector.js";
import { Scene } from "./scene.js";
import { View } from "./view.js";

/** @import { Trail } from "./scene.js" */

/** @param {string} name */
function control(name) {
  return /** @type {HTMLInputElement} */ (byId("controls").querySelector(`[name=${name}]`));
}

/** @param {string} scheme */
function legend(scheme) {
  const [low, colours, high] = SCHEMES[scheme].legend ?? [];
  if (!colours) return [];
  return [`${low}`, html("i", { style: `background: linear-gradient(90deg, ${colours.map(css)})` }), `${high}`];
}

/** @param {Scene} scene */
function disableWhatIsMissing(scene) {
  const hasField = scene.trails.some((trail) => trail.track.qOverPt !== null);
  if (!hasField) control("colour").value = "track";
  control("colour").disabled = control("cut").disabled = !hasField;
  control("fitted").disabled = scene.trails.every((trail) => trail.clusters.length === 0);
  control("loose").disabled = scene.loose.length === 0;
}

/** @param {Scene} scene */
function applyControls(scene) {
  const [cut, scheme] = [control("cut").valueAsNumber, control("colour").value];
  for (const layer of /** @type {const} */ (["tracks", "fitted", "loose"])) scene.shows[layer] = control(layer).checked;
  scene.style(cut, scheme);
  byId("legend").replaceChildren(...legend(scheme));
  byId("shown").textContent = `${figure(cut)} GeV: ${figure(scene.visible.length)} tracks`;
}

/** @param {EventData} event */
export function showEvent(event) {
  const scene = new Scene(event);
  const views = /** @type {const} */ (["space", "end", "side"]).map((it) => new View(byId(it), it, scene));
  const idField = /** @type {HTMLInputElement} */ (byId("track-id"));

  /** @param {Trail | undefined} trail */
  const select = (trail) => {
    scene.select(trail);
    const absence = event.omitted.includes(idField.valueAsNumber)
      ? "This track was thinned out of the display. The table of tracks has it."
      : "The event has no such track.";
    const otherwise = idField.value === "" ? "" : absence;
    byId("inspector").replaceChildren(trail ? describe(trail.track, scene.selected.length) : otherwise);
    for (const view of views) view.compose();
  };
  idField.oninput = () => select(scene.trails.find((trail) => trail.track.id === idField.valueAsNumber));
  for (const view of views) {
    listen(view, (trail) => {
      idField.value = String(trail?.track.id ?? "");
      select(trail);
    });
  }

  byId("controls").oninput = () => {
    applyControls(scene);
    for (const view of views) view.repaint();
  };
  disableWhatIsMissing(scene);
  applyControls(scene);
}
