// Moving about a graph that is larger than its pane.

import assert from "node:assert/strict";
import { test } from "node:test";

import { click, column, isOnScreen, open, page, press, selectLine, settle } from "./browser.mjs";

const graph = column("CFG");
const entry = graph.locator(".block").first();
const tool = (name) => page.locator(".column.picture").first().getByRole("button", { name, exact: true });
const overflow = () =>
  graph.evaluate((pane) => [pane.scrollWidth > pane.clientWidth, pane.scrollHeight > pane.clientHeight]);

test("a graph opens at its entry, and can be zoomed and fitted", async () => {
  await open("large.hako", { width: 900 });
  assert.deepEqual(await overflow(), [true, true]);
  assert.ok(await isOnScreen(entry));
  const { width } = await entry.boundingBox();
  await click(tool("Zoom in"));
  assert.ok((await entry.boundingBox()).width > width * 1.2);
  await click(tool("Zoom out"));
  assert.ok(Math.abs((await entry.boundingBox()).width - width) < 1);
  await click(tool("Fit"));
  assert.deepEqual(await overflow(), [false, false]);
  const last = graph.locator(".block").last();
  await click(last);
  assert.ok(await last.getByText("print").first().isVisible(), "a click on a distant block zooms in");
  await click(tool("Entry"));
  assert.ok(await isOnScreen(entry));
});

test("dragging pans without selecting, and the wheel zooms with Control", async () => {
  await open("large.hako", { width: 900 });
  const before = await entry.boundingBox();
  const [x, y] = [before.x + 60, before.y + 25];
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x - 30, y - 20, { steps: 4 });
  await page.mouse.up();
  const after = await entry.boundingBox();
  assert.deepEqual([Math.round(before.x - after.x), Math.round(before.y - after.y)], [30, 20]);
  assert.equal(await page.locator(".lit").count(), 0);
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -100);
  await page.keyboard.up("Control");
  await settle();
  assert.ok((await entry.boundingBox()).width > before.width);
});

test("the keyboard zooms, fits and pans a graph", async () => {
  await open("large.hako", { width: 900 });
  const before = await entry.boundingBox();
  await graph.focus();
  await press("Shift+ArrowDown");
  assert.ok((await entry.boundingBox()).y < before.y);
  await press("+");
  assert.ok((await entry.boundingBox()).width > before.width);
  await press("f");
  assert.deepEqual(await overflow(), [false, false]);
  await press("0");
  assert.deepEqual(await entry.boundingBox(), before);
});

test("a selection scrolls into a graph's view, both down and sideways", async () => {
  await open("large.hako", { width: 900 });
  for (const side of [0, 1e6]) {
    await graph.evaluate((pane, left) => pane.scrollTo(left, 0), side);
    await selectLine(side ? "op == 20" : "op == 25");
    const lit = await graph.locator(".lit").all();
    assert.ok((await Promise.all(lit.map(isOnScreen))).includes(true));
  }
});

test("selecting a jump's target goes to that block", async () => {
  await open("large.hako", { hash: "#function=dispatch&column=merge" });
  const jump = column("merge").locator(".row", { hasText: "branch" }).nth(20).locator(".label").last();
  const label = await jump.textContent();
  await jump.evaluate((it) => it.scrollIntoView({ block: "end" }));
  await click(jump);
  const block = column("merge").locator(".starts-block .lit");
  assert.equal(await block.textContent(), label);
  assert.ok(await isOnScreen(block));
  assert.equal(await page.locator(".lit").count(), await column("merge").locator(".lit").count());
});
