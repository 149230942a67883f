// What the page holds, and what it says of what it lacks.

import assert from "node:assert/strict";
import { test } from "node:test";

import {
  button,
  click,
  column,
  hakorune,
  isOnScreen,
  open,
  page,
  selectLine,
  sourceLine,
} from "./browser.mjs";

/** The lines of a listing as the pass leaves them, without their numbers. */
function linesOf(title) {
  const rows = column(title).locator(".row:not(.removed):not(:has(.origin))");
  return rows.evaluateAll((all) =>
    all.map((row) => row.textContent.slice(row.firstChild.textContent.length)),
  );
}

test("the listings that are rebuilt from changes are those that `dump` prints", async () => {
  await open("trim.hako");
  const titles = await page.locator("nav .joinir, nav .mir").allTextContents();
  assert.ok(titles.length > 5);
  for (const title of titles) {
    await button(title).dispatchEvent("click");
    const dumped = hakorune(`dump trim.hako --function skip --after ${title}`).trimEnd().split("\n");
    assert.deepEqual(
      await linesOf(title),
      dumped.map((line) => line.replace(/ +; line \d+.*$/, "")),
      title,
    );
  }
});

test("a line is stored once, and only the columns in view are built", async () => {
  await open("large.hako");
  const stored = await page.locator("#data").textContent();
  const columns = await page.locator(".column").count();
  // It stands in the source, in each IR, and once more in each graph if its block has a new label.
  assert.ok(stored.split("yes 17 ").length - 1 <= 6 && columns > 8);
  assert.ok((await page.locator(".column > .pane:not(:empty)").count()) <= 3);
  await page.locator("#columns").evaluate((strip) => (strip.scrollLeft = strip.scrollWidth));
  await column("final CFG").locator(".block").first().waitFor();
});

test("a function that a pass removes names that pass, and where it went", async () => {
  await open("--as-run --imports scopes.hako", { hash: "#function=Lib.twice" });
  const [, pass] = (await page.locator("#fate").innerText()).match(
    /^(\S+) removes this function.*inlined in/,
  );
  const [before, after] = ["before", "after"].map((when) =>
    hakorune(`dump --as-run --${when} ${pass} --function twice scopes.hako`),
  );
  assert.ok(before && !after);
  assert.equal(await page.locator("#chooser :checked").textContent(), "Lib.twice (removed)");
  assert.equal(await page.locator("nav button").last().textContent(), pass);
  await click(button(pass));
  assert.deepEqual(await linesOf(pass), []);
  await page.locator("#chooser").selectOption("<entry>");
  assert.ok(await page.locator("#fate").isHidden());
});

test("an empty report says why", async () => {
  for (const [options, reason] of [
    ["empty.hako", /no function and no statement/],
    ["imports_only.hako", /Imported functions left out: 1\. --imports adds/],
    ["--as-run lib.hako", /no main and no statement.*Leave out --as-run/s],
  ]) {
    await open(options);
    assert.match(await page.locator("body").innerText(), reason);
    assert.ok(await isOnScreen(page.getByText("This report is empty")));
  }
});

test("inlined code names its function and file, and leads to that file", async () => {
  await open("scopes.hako", { hash: "#function=first" });
  for (const title of ["final CFG", "inline-calls"]) {
    await click(button(title));
    assert.ok(await column(title).getByText("inlined Lib.twice, lib.hako").first().isVisible(), title);
  }
  await click(column("inline-calls").locator(".inlined .gutter").first());
  assert.equal(await page.locator("#source h2").textContent(), "lib.hako");
  assert.match(await page.locator("#source .lit").textContent(), /local out = n \+ n/);
});

test("no line of another file is numbered without a mark, not even a loop's header", async () => {
  await open("counting.hako");
  await click(button("inline-calls"));
  const rows = (selector) => column("inline-calls").locator(selector).count();
  assert.equal(await rows('.starts-block.inlined[data-line="count.hako:2"]'), 1);
  assert.equal(await rows('[data-line^="count.hako"]:not(.inlined)'), 0);
  assert.equal(await rows('.inlined[data-line^="counting.hako"]'), 0);
});

test("a loop's card gives the closest rules and why they missed, or says that none came close", async () => {
  await open("near_miss.hako");
  const [{ missing_caps: misses }] = JSON.parse(hakorune("loops near_miss.hako --json"));
  assert.ok(misses.length > 0);
  assert.deepEqual(
    await page.locator(".card li").allTextContents(),
    misses.map((miss) => miss.replaceAll("`", "")),
  );
  assert.match(await page.locator(".verdict").textContent(), /Not rewritten.*came closest/);
  await selectLine("loop(");
  assert.equal(await page.locator(".card .lit").count(), 1);
  await open("far_off.hako");
  assert.equal(await page.locator(".verdict").textContent(), "Not rewritten, and no rule came close.");
  assert.equal(await page.locator(".card li").count(), 0);
  await open("--no-rules near_miss.hako");
  assert.match(await page.locator(".card").textContent(), /No rule came close/);
});

test("program text stays text, and stays in its box", async () => {
  await open("awkward<b>.hako");
  const panes = [page.locator("#source")];
  for (const title of ["CFG", "resolve", "merge"]) {
    await click(button(title));
    panes.push(column(title));
  }
  for (const pane of panes) {
    const shown = await pane.textContent();
    for (const text of [
      "</script><img src=x>",
      "<!-- <script>",
      "{a|b} </td> &amp;",
      "é 日本語",
      String.raw`\"quoted\" \\N`,
    ]) {
      assert.ok(shown.includes(text), text);
    }
  }
  assert.equal(await page.title(), "awkward<b>.hako");
  assert.equal(await page.locator("img, h1 b").count(), 0);
  assert.deepEqual(await sourceLine("😀").locator(".value").allTextContents(), ["face", "face"]);
  const overflowing = (rows) =>
    rows.filter((row) => row.scrollWidth > row.clientWidth).map((row) => row.textContent);
  assert.deepEqual(await page.locator(".block .row").evaluateAll(overflowing), []);
});
