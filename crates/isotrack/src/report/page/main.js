// Fills the page from the report that it carries.

import { drawCard } from "./cards.js";
import { showEvent } from "./display.js";
import { byId, html, terms } from "./dom.js";

/** @type {Report} */
const report = JSON.parse(byId("report").textContent ?? "");

/** @param {string} text */
const note = (text) => html("p", { class: "note" }, text);

document.title = `${report.title} – isotrack report`;
byId("title").textContent = report.title;
byId("headline").append(...terms(report.headline));
byId("notes").append(...report.notes.map(note));
byId("summary").textContent = report.summary;
for (const { title, notes, cards } of report.sections) {
  const grid = html("div", { class: "cards" }, ...cards.map(drawCard));
  byId("sections").append(html("section", {}, html("h2", {}, title), ...notes.map(note), grid));
}
showEvent(report.event);
