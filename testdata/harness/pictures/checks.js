// Runs inside a report, and leaves its verdict in the page's title.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const visible = (selector) => all(selector).filter((element) => element.checkVisibility());
const withText = (selector, text) => visible(selector).find((element) => element.textContent.includes(text));

function expect(holds, what) {
  if (!holds) throw new Error(`expected that ${what}`);
}

// Clicks where a user would, so that a covered or misplaced element fails.
function click(element) {
  element.scrollIntoView({ block: "center", inline: "center" });
  const { x, y, width, height } = element.getBoundingClientRect();
  document.elementFromPoint(x + width / 2, y + height / 2).dispatchEvent(new MouseEvent("click", { bubbles: true }));
}

const sourceLine = (text) => withText("#source p", text);

function expectLitIn(kinds, selector, what) {
  for (const kind of kinds) expect(visible(`.column.${kind} ${selector}`).length > 0, `${what} is lit in ${kind}`);
}

function highlighting() {
  expect(visible(".function").length === 1 && all(".lit").length === 0, "one function is shown, with nothing lit");
  expect(withText(".loop", "trim") && visible(".added").length && visible(".removed").length, "changes show");

  const line = sourceLine("local ch =");
  const plain = getComputedStyle(line).backgroundColor;
  click(line.querySelector("i"));
  expect(getComputedStyle(line).backgroundColor !== plain, "the line changes colour");
  expectLitIn(["steptree", "joinir", "mir", "picture"], ".lit", "the line");
  expect(all(".lit").every((element) => element.dataset.line === line.dataset.line), "no other line is lit");

  const value = withText(".column.mir b.value", "%is_ch_match.");
  click(value);
  expectLitIn(["joinir", "mir", "picture"], ".value.lit", "the value");
  expectLitIn(["steptree"], ".value.kin", "its variable");
  expect(all(".lit").every((element) => element.textContent === value.textContent), "no other value is lit");
  click(value);
  expect(all(".lit, .kin").length === 0, "a second click clears the selection");

  click(withText("#source b.value", "start"));
  expectLitIn(["steptree", "joinir", "mir", "picture"], ".value.lit", "the variable");

  click(sourceLine("print(").querySelector("i"));
  expect(document.querySelector("select").value === "Main.main", "a line brings up its function");
  expect(withText(".column.mir .lit", "print"), "its instructions are lit");

  const heading = visible(".column.mir > h2")[0];
  click(heading);
  expect(!heading.nextElementSibling.checkVisibility(), "a heading folds its column");
}

function strings() {
  expect(all("script").length === 2 && all("img").length === 0, "no string became markup");
  for (const text of ["<\/script><img src=x>", "{a|b} </td> &amp;", "é 日本語", String.raw`\"quoted\" \\N`]) {
    for (const pane of ["#source p", ".column.steptree p", ".column.mir p", "svg text"]) {
      expect(withText(pane, text), `${pane} shows ${text}`);
    }
  }
  for (const block of visible("svg .block")) {
    const { width } = block.querySelector(".frame").getBBox();
    expect(all("text", block).every((text) => text.getBBox().width <= width), "text stays in its box");
  }
  expect(performance.getEntriesByType("resource").length === 0, "the page loads nothing");
}

function run(check) {
  try {
    check();
    document.title = "passed";
  } catch (error) {
    document.title = error.message;
  }
}
