// Makes reports with the real command, and opens them from disk in headless Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const { ISOTRACK, CHROMIUM } = process.env;
assert(ISOTRACK && CHROMIUM, "set ISOTRACK and CHROMIUM to the paths of those programs");

export const scratch = mkdtempSync(join(tmpdir(), "isotrack-"));
const browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu"] });
after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

/** `more` holds arguments that may have spaces. */
export function isotrack(line, ...more) {
  execFileSync(ISOTRACK, [...line.split(" "), ...more], { cwd: scratch, stdio: "pipe" });
}

export function readCsv(name) {
  const lines = readFileSync(join(scratch, name), "utf8").trim().split("\n");
  const [header, ...rows] = lines.map((line) => line.split(","));
  return rows.map((row) => Object.fromEntries(row.map((field, i) => [header[i], Number(field)])));
}

/** Waits until each view shows the whole event. */
export function settled(page) {
  return page.waitForFunction(() => document.querySelectorAll("canvas[aria-busy=false]").length === 3);
}

/** The test fails if the page logs or throws anything, or makes a request. */
export async function open(test, folder, width = 1300) {
  const url = pathToFileURL(join(scratch, folder, "report.html")).href;
  const page = await browser.newPage({ viewport: { width, height: 900 }, hasTouch: true });
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => problems.push(message.text()));
  page.on("request", (request) => request.url() === url || problems.push(request.url()));
  test.after(async () => {
    await page.close();
    assert.deepEqual(problems, []);
  });
  await page.goto(url);
  await settled(page);
  return page;
}

export async function picture(page, view) {
  await settled(page);
  return page.locator(`#${view} canvas`).evaluate((canvas) => canvas.toDataURL());
}

/** The inspector's rows, by name. */
export async function inspected(page) {
  const rows = page.locator("#inspector dl div");
  return Object.fromEntries(
    await rows.evaluateAll((all) => all.map((row) => [...row.children].map((it) => it.textContent))),
  );
}
