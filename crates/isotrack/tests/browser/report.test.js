// Uses the page of `isotrack report` as a reader would.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Camera, Lens } from "../../src/report/page/camera.js";
import { inspected, isotrack, open, picture, readCsv, scratch, settled } from "./support.js";

isotrack("simulate --system pp --collisions 3 --out event");
isotrack("reconstruct event/hits.csv --out out --timings");
isotrack("report out --truth event");

const CHAMBER = { outer: 245.65, ends: [-249.7, 249.7] };
const number = (text) => Number.parseFloat(text.replace("−", "-"));

/** The five stiffest long tracks, each with the global position of its hundredth cluster. */
function targets() {
  const [hits, assignments] = [readCsv("event/hits.csv"), readCsv("out/assignments.csv")];
  const long = readCsv("out/tracks.csv").filter((track) => track.clusters > 100);
  return long
    .sort((a, b) => b.pt - a.pt)
    .slice(0, 5)
    .map((track) => {
      const { hit_id } = assignments.filter((row) => row.track_id === track.track_id)[99];
      const { sector, x, y, z } = hits.find((hit) => hit.hit_id === hit_id);
      const angle = (((sector % 18) + 0.5) * Math.PI) / 9;
      const [sin, cos] = [Math.sin(angle), Math.cos(angle)];
      return { track, point: [x * cos - y * sin, x * sin + y * cos, z] };
    });
}

for (const view of ["end", "side", "space"]) {
  test(`a click on a track in the view "${view}" shows its line of tracks.csv`, async (t) => {
    const page = await open(t, "out");
    const canvas = page.locator(`#${view} canvas`);
    const { width, height } = await canvas.boundingBox();
    const lens = new Lens(new Camera(view, CHAMBER), width, height);
    const plain = await picture(page, view);
    for (const { track, point } of targets()) {
      lens.project(point, 0);
      await canvas.click({ position: { x: lens.u, y: lens.v } });
      const rows = await inspected(page);
      assert.equal(await page.inputValue("#track-id"), String(track.track_id));
      assert.deepEqual(
        [rows.pT, rows.η, rows.Clusters].map(number),
        [track.pt, track.eta, track.clusters].map((value) => Number(value.toPrecision(4))),
      );
    }
    assert.ok((await picture(page, view)) !== plain, "the track is highlighted");
    await canvas.click({ position: { x: 3, y: 40 } });
    assert.deepEqual(await inspected(page), {});
  });
}

test("the projections have x or z to the right, and y or r upward", () => {
  for (const [view, right, up] of [
    ["end", 30, 40],
    ["side", 70, 50],
  ]) {
    const lens = new Lens(new Camera(view, CHAMBER), 200, 200);
    lens.project([30, 40, 70], 0);
    assert.deepEqual(
      [lens.u - 100, 100 - lens.v].map((pixels) => Math.round(pixels / lens.scale)),
      [right, up],
    );
  }
});

test("dragging turns the 3-D view, the wheel zooms it, and Reset undoes both", async (t) => {
  const page = await open(t, "out");
  const [start, end] = [await picture(page, "space"), await picture(page, "end")];
  await page.locator("#space canvas").hover();
  await page.mouse.down();
  await page.mouse.move(200, 400, { steps: 5 });
  await page.mouse.up();
  const turned = await picture(page, "space");
  assert.ok(turned !== start && (await picture(page, "end")) === end);
  assert.deepEqual(await inspected(page), {}, "a drag is no click");

  await page.dispatchEvent("#space canvas", "wheel", { deltaY: -200 });
  assert.ok((await picture(page, "space")) !== turned);
  await page.click("#space >> text=Reset");
  assert.ok((await picture(page, "space")) === start);
  await page.press("#space canvas", "ArrowLeft");
  assert.ok((await picture(page, "space")) !== start);
});

test("each control changes the picture", async (t) => {
  const page = await open(t, "out");
  const changes = [
    () => page.selectOption("[name=colour]", "charge"),
    () => page.fill("[name=cut]", "0.5"),
    ...["tracks", "fitted", "loose"].map((layer) => () => page.uncheck(`[name=${layer}]`)),
  ];
  const pictures = new Set([await picture(page, "end")]);
  for (const change of changes) {
    await change();
    pictures.add(await picture(page, "end"));
  }
  assert.equal(pictures.size, changes.length + 1);
  const stiff = readCsv("out/tracks.csv").filter((track) => track.pt >= 0.5);
  assert.equal(await page.textContent("#shown"), `0.5 GeV: ${stiff.length} tracks`);
});

test("each plot has marks, and the page fits a phone", async (t) => {
  const page = await open(t, "out", 390);
  for (const [title, mark] of [
    ["Transverse momentum", ".steps"],
    ["dE/dx against momentum", "rect"],
    ["Efficiency against pT", "circle"],
    ["Resolution against pT", "circle"],
    ["Step times", ".bar"],
  ]) {
    assert.ok((await page.locator(".card", { hasText: title }).locator(mark).count()) > 1, title);
  }
  assert.doesNotMatch(await page.innerHTML("main"), /NaN|undefined|Infinity/);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
});

test("a page with no field and no clusters works, and shows a file's name as text", async (t) => {
  const name = "<img src=x onerror=console.log(1)><!--<script>&amp;.csv";
  isotrack("simulate --system pp --bz 0 --out straight");
  renameSync(join(scratch, "straight/hits.csv"), join(scratch, name));
  isotrack("reconstruct --bz 0 --out bare", name);
  rmSync(join(scratch, name));
  isotrack("report bare");

  const page = await open(t, "bare");
  assert.equal(await page.textContent("h1"), name);
  assert.ok((await page.textContent("#notes")).includes(name));
  assert.equal(await page.locator("img").count(), 0);
  await page.fill("#track-id", "0");
  assert.equal((await inspected(page)).Momentum, "unknown without a field");
  await settled(page);
});

test("a pinch zooms, and selects nothing", async (t) => {
  const page = await open(t, "out");
  // The resting finger is in the middle, and the gap grows by a half.
  const { x, y, width, height } = await page.locator("#end canvas").boundingBox();
  const resting = { id: 0, x: x + width / 2, y: y + height / 2 };
  const session = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) => session.send("Input.dispatchTouchEvent", { type, touchPoints });
  await touch("touchStart", resting, { ...resting, id: 1, y: resting.y + 64 });
  await touch("touchMove", resting, { ...resting, id: 1, y: resting.y + 96 });
  await touch("touchEnd");
  await settled(page);

  const camera = Object.assign(new Camera("end", CHAMBER), { zoom: 1.5 });
  const lens = new Lens(camera, width, height);
  const seen = targets().filter(({ point }) => Math.hypot(point[0], point[1]) * lens.scale < height / 2 - 5);
  assert.ok(seen.length > 0);
  assert.deepEqual(await inspected(page), {});
  for (const { track, point } of seen) {
    lens.project(point, 0);
    await page.mouse.click(x + lens.u, y + lens.v);
    assert.equal(await page.inputValue("#track-id"), String(track.track_id));
  }
});

test("bins are read by touch and by keys, with their units", async (t) => {
  const page = await open(t, "out", 390);
  const card = (title) => page.locator(".card", { hasText: title });
  const read = (title) => card(title).locator(".readout").textContent();
  await card("Transverse momentum").locator("svg").tap();
  assert.match(
    await read("Transverse momentum"),
    /^pT [\d.]+ to [\d.]+ GeV: positive \d+ tracks?, negative \d+ tracks?$/,
  );
  await card("dE/dx against").locator("svg").tap();
  assert.match(await read("dE/dx against"), /^p .* GeV, dE\/dx .* ADC counts per cm: \d+ tracks?$/);
  await card("Efficiency against").locator("svg").press("ArrowRight");
  assert.match(await read("Efficiency against"), /^true pT .* GeV: efficiency [\d.]+ % \(.* %\)$/);

  let counted = 0;
  for (let bin = 0; bin < 36; bin++) {
    await card("Azimuth").locator("svg").press("ArrowRight");
    counted += number((await read("Azimuth")).split(" rad: ")[1]);
  }
  assert.equal(counted, readCsv("out/tracks.csv").length);
});

test("a charge has one colour in the display and in the plots", async (t) => {
  const page = await open(t, "out");
  await page.selectOption("[name=colour]", "charge");
  const colours = (await page.locator("#legend i").evaluate((it) => it.style.background)).match(/rgb\(.*?\)/g);
  assert.equal(await page.textContent("#legend"), "negativepositive");
  const keyOf = (name) => page.locator(".key", { hasText: name }).locator("i");
  const colourOf = (name) => keyOf(name).evaluate((it) => getComputedStyle(it).color);
  assert.deepEqual([await colourOf("negative"), await colourOf("positive")], [colours[0], colours.at(-1)]);
});

test("a thinned display counts every leg, and says which tracks it lacks", async (t) => {
  // With this many copies of a looper's four legs, the display keeps every second track.
  const count = 60_004;
  const read = (name) => readFileSync(join(scratch, name), "utf8");
  const [header, line] = read("out/tracks.csv").split("\n");
  const at = header.split(",").indexOf("first_leg");
  const [middle, rest] = [line.split(",").slice(1, at), line.split(",").slice(at + 2)];
  const lines = Array.from({ length: count }, (_, id) => [id, ...middle, id - (id % 4), id % 4, ...rest].join(","));
  const summary = { ...JSON.parse(read("out/summary.json")), tracks: count, input: "-", input_path: null };
  mkdirSync(join(scratch, "many"));
  writeFileSync(join(scratch, "many/tracks.csv"), `${header}\n${lines.join("\n")}\n`);
  writeFileSync(join(scratch, "many/assignments.csv"), "hit_id,track_id\n");
  writeFileSync(join(scratch, "many/summary.json"), JSON.stringify(summary));
  isotrack("report many");

  const page = await open(t, "many");
  await page.fill("#track-id", "6");
  assert.equal((await inspected(page)).Leg, "3 of 4; 2 thinned out of the display");
  await page.fill("#track-id", "7");
  assert.match(await page.textContent("#inspector"), /thinned out/);
  await page.fill("#track-id", String(count));
  assert.match(await page.textContent("#inspector"), /no such track/);
});
