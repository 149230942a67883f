// What a selection lights, marks and scrolls to.

import assert from "node:assert/strict";
import { test } from "node:test";

import {
  button,
  chosen,
  click,
  column,
  hakorune,
  isOnScreen,
  open,
  page,
  selectLine,
  sourceLine,
  styleOf,
} from "./browser.mjs";

const selectWord = (line, word) => click(sourceLine(line).getByText(word, { exact: true }).first());

/** The source lines on which something in the pane is lit. */
async function litLines(pane, selector = ".lit") {
  const lines = await pane
    .locator(selector)
    .evaluateAll((all) => all.map((it) => it.closest(".row").dataset.line));
  return [...new Set(lines.filter(Boolean))];
}

/** The passes that change the line `print(6 * 7)`, by the word of `dump`. */
function passesThatChangeTheProduct() {
  const diffs = hakorune("dump --diff --context 0 --function dispatch large.hako").split(
    /^\+\+\+ dispatch after /m,
  );
  return diffs.filter((diff) => /^-.*(mul 6, 7|print 42)/m.test(diff)).map((diff) => diff.split("\n")[0]);
}

test("a line is lit in every IR, and a value with its variable", async () => {
  await open("trim.hako");
  await selectLine("local ch =");
  for (const title of ["CFG", "resolve", "lower", "merge"]) {
    await click(button(title));
    assert.deepEqual(await litLines(column(title)), ["trim.hako:5"], title);
  }
  const value = column("merge").locator(".value", { hasText: "%ch." }).first();
  await click(value);
  assert.deepEqual([...new Set(await page.locator(".lit").allTextContents())], [await value.textContent()]);
  for (const title of ["CFG", "lower"]) assert.ok((await column(title).locator(".lit").count()) > 0, title);
  assert.deepEqual(await litLines(page.locator("#source"), ".kin"), ["trim.hako:5", "trim.hako:6"]);
  await click(value);
  assert.equal(await page.locator(".lit, .kin").count(), 0, "a second click clears the selection");
});

test("a variable is matched by identity, across scopes, functions, inlining and capture", async () => {
  await open("scopes.hako");
  const lines = (...numbers) => numbers.map((number) => `scopes.hako:${number}`);
  for (const [line, expected] of [
    ["local out = n + 1", lines(4, 5)],
    ["local out = Lib", lines(7, 8)],
  ]) {
    await selectWord(line, "out");
    assert.deepEqual(await litLines(page.locator("#source")), expected);
    await click(button("resolve"));
    assert.deepEqual(await litLines(column("resolve")), expected);
    // This listing has values of all three variables that are called `out`.
    await click(button("inline-calls"));
    const values = async (selector) =>
      new Set(await column("inline-calls").locator(selector, { hasText: "%out." }).allTextContents());
    assert.deepEqual([(await values(".value")).size, (await values(".lit")).size], [3, 1]);
    assert.equal((await litLines(column("inline-calls")))[0], expected[0]);
  }
  await selectWord("local out = n - 1", "out");
  assert.equal(await chosen(), "second");
  assert.deepEqual(await litLines(page.locator("#source")), lines(11, 12));
});

test("a line marks just the passes that changed it, and their buttons scroll to the change", async () => {
  await open("large.hako");
  await selectLine("6 * 7");
  const changing = passesThatChangeTheProduct();
  const marked = await page.locator("nav .marked").allTextContents();
  assert.ok(changing.length > 0);
  assert.deepEqual(marked, changing);
  assert.notEqual(
    await styleOf(button(marked[0]), "backgroundColor"),
    await styleOf(button("merge"), "backgroundColor"),
  );
  await click(button(marked[0]));
  assert.ok(await isOnScreen(column(marked[0]).locator(".removed.lit").first()));
});

test("with no selection, a button scrolls to its pass's first change, and then on", async () => {
  await open("large.hako");
  const folding = passesThatChangeTheProduct().at(-1);
  for (const round of ["built", "scrolled away"]) {
    await click(button(folding));
    assert.ok(await isOnScreen(column(folding).locator(".removed").first()), round);
    await column(folding).evaluate((pane) => (pane.scrollTop = 0));
    await click(button("infer-types"));
  }
  const top = () => column("infer-types").evaluate((pane) => pane.scrollTop);
  const before = await top();
  await click(button("infer-types"));
  assert.ok((await top()) > before);
});

test("a lit line still shows whether it was added or removed", async () => {
  await open("trim.hako", { hash: "#column=apply-loop-rules" });
  const rows = ["added", "removed"].map((it) =>
    column("apply-loop-rules").locator(`.${it}[data-line="trim.hako:6"]`).first(),
  );
  const looks = (property) => Promise.all(rows.map((row) => styleOf(row, property)));
  const [colors, edges] = [await looks("backgroundColor"), await looks("boxShadow")];
  await selectLine("if ch ==");
  assert.notEqual(colors[0], colors[1]);
  assert.deepEqual(await looks("backgroundColor"), colors);
  assert.ok((await looks("boxShadow")).every((edge, index) => edge !== edges[index]));
});

test("a selection scrolls each pane to it, both down and sideways", async () => {
  await open("large.hako", { hash: "#column=merge", width: 900 });
  await column("merge").evaluate((pane) => pane.scrollTo(1e6, 0));
  await selectWord("local far", "far");
  assert.ok(await isOnScreen(column("merge").locator(".lit").first()));
  await page.locator("#source").evaluate((pane) => pane.scrollTo(1e6, 0));
  await click(column("merge").locator(".lit").first());
  assert.ok(await isOnScreen(page.locator("#source .kin").first()));
});
