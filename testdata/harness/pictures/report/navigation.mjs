// The address, the filter and the keyboard.

import assert from "node:assert/strict";
import { test } from "node:test";

import {
  button,
  chosen,
  click,
  column,
  isOnScreen,
  open,
  page,
  press,
  selectLine,
  settle,
  styleOf,
} from "./browser.mjs";

/** The function in the chooser, the one in the columns, and the lines that are lit in the source. */
async function shown() {
  await settle();
  await button("resolve").evaluate(() => document.querySelector(".column.steptree").scrollIntoView());
  const [, name] = (await column("resolve").locator(".row").first().textContent()).match(/function (.+?)\(/);
  return [await chosen(), name, await page.locator("#source .row.lit .gutter").allTextContents()];
}

test("Back, Forward, reloading and links keep the function and the selection", async () => {
  await open("scopes.hako");
  await selectLine("local out = n + 1");
  await selectLine("local out = n - 1");
  const link = new URL(page.url()).hash;
  assert.equal(link, "#function=second&line=scopes.hako:11");
  await page.locator("#chooser").selectOption("<top>");
  assert.deepEqual(await shown(), ["<top>", "<top>", []]);
  for (const [move, expected] of [
    ["goBack", ["second", "second", ["11"]]],
    ["goBack", ["first", "first", ["4"]]],
    ["goForward", ["second", "second", ["11"]]],
    ["reload", ["second", "second", ["11"]]],
  ]) {
    await page[move]();
    assert.deepEqual(await shown(), expected, move);
  }
  await open("trim.hako");
  await page.goBack();
  assert.deepEqual(await shown(), ["second", "second", ["11"]], "back from another page");
  await open("scopes.hako", { hash: link });
  assert.deepEqual(await shown(), ["second", "second", ["11"]]);
});

test("an address that names nothing on the page opens the first function", async () => {
  for (const hash of ['#function=gone&value="]&column=none', "#value=constructor", "#%&line=:&variable=x"]) {
    await open("scopes.hako", { hash });
    assert.deepEqual(await shown(), ["first", "first", []]);
  }
});

test("the filter narrows the functions, and the chooser still names the one shown", async () => {
  await open("large.hako");
  await press("/");
  await page.keyboard.type("HELP 7");
  assert.deepEqual(await page.locator("option").allTextContents(), ["dispatch", "helper_7", "helper_17"]);
  assert.deepEqual(
    [await chosen(), await page.locator("#matches").textContent()],
    ["dispatch", "2 of 21 functions"],
  );
  await press("Enter");
  assert.deepEqual(await shown(), ["helper_7", "helper_7", []]);
  await press("]");
  assert.deepEqual(await shown(), ["helper_17", "helper_17", []]);
  await press("[");
  assert.equal(await chosen(), "helper_7");
  await page.locator("#filter").fill("nothing");
  await press("Enter");
  assert.deepEqual(
    [await chosen(), await page.locator("#matches").textContent()],
    ["helper_7", "0 of 21 functions"],
  );
});

test("the keyboard selects lines and names, visits the passes and folds a column", async () => {
  await open("trim.hako");
  await press("s", "Home", ...Array(4).fill("ArrowDown"));
  assert.equal(await styleOf(page.locator("#source .cursor"), "outlineStyle"), "solid");
  await press("Enter");
  assert.match(await page.locator("#source .lit").textContent(), /local ch =/);
  const marked = await page.locator("nav .marked").allTextContents();
  await press("n", "n");
  assert.equal(await page.locator(":focus").getAttribute("aria-label"), marked[1]);
  await press("p");
  assert.ok(await isOnScreen(column(marked[0]).locator(".lit.added, .lit.removed").first()));
  await press("Shift+Tab", "Enter");
  assert.ok(await column(marked[0]).isHidden());
  await press("s", "ArrowRight", "ArrowRight", "Enter");
  assert.deepEqual(await page.locator("#source .lit").allTextContents(), ["s", "s"]);
  await press("Escape");
  assert.equal(await page.locator(".lit, .marked").count(), 0);
  await press("?");
  assert.ok(await page.locator("#keys").isVisible());
  await press("Escape");
  await click(button(marked[0]));
  assert.ok(await column(marked[0]).isVisible(), "a button unfolds its column");
});
