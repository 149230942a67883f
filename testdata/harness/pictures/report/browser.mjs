// Writes reports, and opens them in Chromium. `HAKORUNE` names the compiler, and `CHROMIUM` another browser.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { after, afterEach } from "node:test";
import { pathToFileURL } from "node:url";

import { PROGRAMS } from "./programs.mjs";

const { chromium } = createRequire(new URL("../../../../.ci/", import.meta.url))("playwright-core");

const compiler = resolve(process.env.HAKORUNE ?? "target/debug/hakorune");
const browserName = process.env.CHROMIUM ?? "chromium";
const browser = await chromium.launch({
  executablePath:
    process.env.PATH.split(delimiter)
      .map((it) => resolve(it, browserName))
      .find(existsSync) ?? browserName,
  // Chromium refuses to start as root with its sandbox on.
  chromiumSandbox: process.getuid?.() !== 0,
  args: [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ],
});

const folder = mkdtempSync(join(tmpdir(), "hakorune-report-"));
for (const [name, text] of Object.entries(PROGRAMS)) writeFileSync(join(folder, name), text);

export const page = await browser.newPage();
page.setDefaultTimeout(20_000);
const faults = [];
page.on("pageerror", (error) => faults.push(error.stack));
page.on("console", (message) => faults.push(message.text()));
page.on("request", (request) => request.isNavigationRequest() || faults.push(`it loads ${request.url()}`));

afterEach(() => assert.deepEqual(faults.splice(0), []));
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** The command's stdout, or nothing if it fails. */
export function hakorune(command) {
  const { status, stdout } = spawnSync(compiler, command.split(" "), { cwd: folder, encoding: "utf8" });
  return status === 0 ? stdout : undefined;
}

const written = new Map();

/** Opens `hakorune report ARGUMENTS` afresh. */
export async function open(options, { hash = "", width = 1600, colorScheme = "light" } = {}) {
  if (!written.has(options)) {
    written.set(options, join(folder, `${written.size}.html`));
    execFileSync(compiler, ["report", ...options.split(" "), "-o", written.get(options)], { cwd: folder });
  }
  await page.setViewportSize({ width, height: 800 });
  await page.emulateMedia({ colorScheme });
  // A new query makes a new document, where a new hash alone would not.
  await page.goto(`${pathToFileURL(written.get(options))}?${performance.now()}${hash}`);
  await settle();
}

/** Waits until what has come into view is built and drawn. */
export function settle() {
  return page.evaluate(async () => {
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
  });
}

export async function click(locator) {
  await locator.click();
  await settle();
}

export async function press(...keys) {
  for (const key of keys) {
    await page.keyboard.press(key);
    await settle();
  }
}

export const sourceLine = (text) => page.locator("#source .row", { hasText: text }).first();
export const selectLine = (text) => click(sourceLine(text).locator(".gutter"));
export const column = (title) => page.getByLabel(title, { exact: true });
export const button = (title) => page.locator("nav").getByRole("button", { name: title, exact: true });
export const chosen = () => page.locator("#chooser").inputValue();
export const styleOf = (locator, property) =>
  locator.evaluate((it, name) => getComputedStyle(it)[name], property);

/** Whether a click on the element's start would reach it, with no scrolling. */
export function isOnScreen(locator) {
  return locator.evaluate((element) => {
    const { left, top, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(left + Math.min(20, width / 2), top + height / 2));
  });
}
