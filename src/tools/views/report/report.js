"use strict";

const chooser = document.querySelector("select");
const source = document.querySelector("#source");
const functions = [...document.querySelectorAll(".function")];
const NAMES = "b.value, b.label, tspan.value, tspan.label";

const shownFunction = () => functions[chooser.selectedIndex];
const findAll = (selector) =>
  [source, shownFunction()].flatMap((pane) => (pane ? [...pane.querySelectorAll(selector)] : []));

function showFunction() {
  functions.forEach((section) => (section.hidden = section !== shownFunction()));
  const start = source.querySelector(`[data-line="${chooser.selectedOptions[0]?.dataset.line}"]`);
  if (start) source.scrollTop += start.getBoundingClientRect().top - source.getBoundingClientRect().top - 60;
}

function clear() {
  document.querySelectorAll(".lit, .kin").forEach((element) => element.classList.remove("lit", "kin"));
}

// Scrolls each pane to its first highlight, unless it already shows one.
function reveal() {
  for (const pane of [source, ...findAll(".column > div")]) {
    const frame = pane.getBoundingClientRect();
    const boxes = [...pane.querySelectorAll(".lit")].map((element) => element.getBoundingClientRect());
    if (boxes.length && !boxes.some((box) => box.top >= frame.top && box.bottom <= frame.bottom)) {
      pane.scrollTop += boxes[0].top - frame.top - frame.height / 3;
      if (boxes[0].left > frame.right - 100) pane.scrollLeft += boxes[0].left - frame.left - 20;
    }
  }
}

function selectLine(key) {
  // A line that the shown function lacks brings up the function that has it.
  const selector = `[data-line="${key}"]`;
  if (!shownFunction()?.querySelector(selector)) {
    const owner = functions.findIndex((section) => section.querySelector(`.column.steptree ${selector}`));
    if (owner >= 0) {
      chooser.selectedIndex = owner;
      functions.forEach((section, index) => (section.hidden = index !== owner));
    }
  }
  findAll(selector).forEach((element) => element.classList.add("lit"));
}

// `%i.3` in JoinIR or MIR, `i'2` in StepTree and `i` in the source are all the variable `i`.
const variableOf = (text) => text.match(/^%(.+)\.\d+$/)?.[1] ?? text.replace(/'\d+$/, "");

function selectName(name) {
  const text = name.textContent;
  const isValue = name.classList.contains("value");
  const isVariable = isValue && !text.startsWith("%");
  // Blocks are renumbered by passes, and StepTree numbers its temporaries by itself.
  const column = name.closest(".column");
  const isInTree = (element) => element.closest(".steptree") !== null;
  const scope = isValue ? findAll(".value") : column.querySelectorAll("b.label, tspan.label");
  for (const other of scope) {
    if (/^%\d/.test(text) && isInTree(other) !== isInTree(name)) continue;
    const isKin = variableOf(other.textContent) === variableOf(text);
    if (other.textContent === text || (isKin && isVariable)) other.classList.add("lit");
    else if (isKin) other.classList.add("kin");
  }
}

document.querySelector("main").addEventListener("click", ({ target }) => {
  const [button, heading] = [target.closest("nav button"), target.closest(".column > h2")];
  if (button) {
    const column = shownFunction().querySelectorAll(".column")[button.value];
    column.classList.remove("folded");
    column.parentElement.scrollLeft += column.getBoundingClientRect().left - column.parentElement.getBoundingClientRect().left;
  } else if (heading) {
    heading.parentElement.classList.toggle("folded");
  } else if (!target.closest("nav")) {
    const [name, line] = [target.closest(NAMES), target.closest("[data-line]")];
    const wasSelected = (name ?? line)?.classList.contains("lit");
    clear();
    if (wasSelected) return;
    if (name) selectName(name);
    else if (line) selectLine(line.dataset.line);
    reveal();
  }
});

document.addEventListener("keydown", ({ key }) => key === "Escape" && clear());
chooser.addEventListener("change", () => (clear(), showFunction()));
showFunction();
