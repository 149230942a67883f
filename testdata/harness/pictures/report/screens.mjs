// Dark mode and a narrow window.

import assert from "node:assert/strict";
import { test } from "node:test";

import { button, click, column, isOnScreen, open, page, selectLine, styleOf } from "./browser.mjs";

/** Runs in the page. Gives each text whose contrast with its background is below WCAG's 4.5. */
function faintTexts() {
  const luminance = (color) => {
    const linear = color.match(/\d+/g).map((it) => ((it / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05;
  };
  const background = (element) => {
    const color = getComputedStyle(element).backgroundColor;
    return color.startsWith("rgba") ? background(element.parentElement) : color;
  };
  const isFaint = (element) => {
    const ratio = luminance(getComputedStyle(element).color) / luminance(background(element));
    return Math.max(ratio, 1 / ratio) < 4.5;
  };
  const texts = document.querySelectorAll("h1, h2, small, nav button, dt, dd, .row, .row span, svg text");
  return [...texts].filter(isFaint).map((it) => `${it.className} in ${it.parentElement.className}`);
}

test("the page follows the system into dark mode, and is legible in both", async () => {
  const papers = [];
  for (const colorScheme of ["light", "dark"]) {
    await open("trim.hako", { colorScheme });
    papers.push(await styleOf(page.locator("body"), "backgroundColor"));
    await selectLine("local ch =");
    for (const title of ["apply-loop-rules", "merge"]) await click(button(title));
    assert.deepEqual([...new Set(await page.evaluate(faintTexts))], [], colorScheme);
  }
  assert.deepEqual(
    papers.map((color) => color.match(/\d+/)[0] > 128),
    [true, false],
  );
});

test("a narrow window has the source above one whole column", async () => {
  await open("trim.hako", { width: 380 });
  await selectLine("local ch =");
  await click(button("merge"));
  const [source, listing] = [
    await page.locator("#source").boundingBox(),
    await column("merge").boundingBox(),
  ];
  assert.ok(source.width === 380 && source.y + source.height <= listing.y);
  assert.ok(listing.width > 360 && listing.x + listing.width <= 381 && listing.height > 300);
  assert.ok(await isOnScreen(column("merge").locator(".lit").first()));
  for (const control of ["#filter", "#chooser", "#show-keys"])
    assert.ok(await isOnScreen(page.locator(control)));
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 380);
});
