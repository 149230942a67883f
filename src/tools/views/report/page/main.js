// Turns clicks and keys into a new address, and shows what the address says.

import { readAddress, writeAddress } from "./address.js";
import { Chooser } from "./chooser.js";
import { Columns, scrollToChange } from "./columns.js";
import { handleCursorKey, putCursor } from "./cursor.js";
import { data, functionAt } from "./data.js";
import { closest, find, findAll } from "./dom.js";
import { bringIntoView } from "./scrolling.js";
import { highlight, holdsPick, pickAt, revealPick } from "./selection.js";
import { showFile, showPlace, sourcePane } from "./source.js";

/** @import { Pick, State } from "./address.js" */
/** @import { Column } from "./columns.js" */

let state = readAddress();
const chooser = new Chooser((section) => navigate({ section }));
const columns = new Columns((column) => {
  highlight(column.pane, state);
  if (!revealPick(column.pane)) scrollToChange(column);
});
const keysDialog = find("#keys", HTMLDialogElement);

/**
 * @param {State} next
 * @param {HTMLElement} [origin] The pane in which the selection was made. It stays as it is.
 */
function navigate(next, origin) {
  writeAddress(next, "pushState");
  render(next, origin);
}

/**
 * @param {State} next
 * @param {HTMLElement} [origin]
 */
function render(next, origin) {
  const isNewFunction = next.section !== state.section || columns.all.length === 0;
  state = next;
  if (isNewFunction) {
    chooser.show(state.section);
    columns.show(state.section);
  }
  if (origin !== sourcePane) {
    if (isNewFunction && state.section.place) showPlace(state.section.place);
    showFileOfPick();
  }
  highlight(document, state);
  columns.markPasses(state.pick);
  const named = columns.all.find(({ title }) => title === state.column);
  if (named) columns.scrollTo(named);
  else if (state.pick && (!origin || origin === sourcePane)) scrollToPick(state.pick);
  for (const column of columns.inView()) columns.build(column);
  for (const pane of [sourcePane, ...columns.all.map((column) => column.pane)]) {
    if (pane !== origin) revealPick(pane);
  }
  if (state.pick?.kind === "block") followJump();
}

/** Selecting a jump's target goes to that block. */
function followJump() {
  const [label] = findAll(".starts-block > .label.lit");
  const pane = closest(label, ".pane");
  if (!pane) return;
  bringIntoView(label, pane);
  putCursor(label, pane);
}

/** Inlined code may come from another file than the function's. */
function showFileOfPick() {
  const { pick, section } = state;
  const variable =
    pick?.kind === "value" ? section.values[pick.id] : Number(pick?.kind === "variable" ? pick.id : NaN);
  const file = data.files.findIndex(({ short, mentions }) =>
    pick?.kind === "line"
      ? pick.id.startsWith(`${short}:`)
      : mentions.some((mention) => mention[2] === variable),
  );
  if (file >= 0) showFile(file);
}

/**
 * @param {Column} column
 * @param {Pick} pick
 */
function hasPick({ title, rows, pane }, pick) {
  if (pick.kind === "block") return pick.id.startsWith(`${title}/`);
  return rows.some(({ line }) => holdsPick(line, pick)) || pane.querySelector(".lit") !== null;
}

/**
 * Scrolls sideways to the first column that has the selection, unless one in view has it.
 * @param {Pick} pick
 */
function scrollToPick(pick) {
  const seen = columns.inView();
  for (const column of seen) columns.build(column);
  if (seen.some((column) => hasPick(column, pick))) return;
  const first = columns.all.find((column) => hasPick(column, pick));
  if (first) columns.scrollTo(first);
}

/**
 * Selects what was clicked, or clears the selection if it was selected already.
 * @param {HTMLElement} target
 * @param {HTMLElement} pane
 */
function select(target, pane) {
  putCursor(target, pane);
  const pick = pickAt(target);
  if (!pick || (pick.kind === state.pick?.kind && pick.id === state.pick.id)) {
    return navigate({ section: state.section }, pane);
  }
  // In the source, what the shown function lacks brings up the function in which it is written.
  const isElsewhere =
    pane === sourcePane && !columns.all.some(({ rows }) => rows.some(({ line }) => holdsPick(line, pick)));
  const owner = isElsewhere ? functionAt(closest(target, ".row")?.dataset.line ?? "") : undefined;
  navigate({ section: owner ?? state.section, pick }, pane);
}

/**
 * Scrolls to the column, and in it to the change. Asked again, it goes on to the next change.
 * @param {Column} column
 */
function goToColumn(column) {
  const isRepeated = state.column === column.title && columns.inView().includes(column);
  state = { ...state, column: column.title };
  writeAddress(state, "replaceState");
  columns.scrollTo(column);
  if (column.button.classList.contains("marked") && !isRepeated) revealPick(column.pane);
  else scrollToChange(column, isRepeated);
}

/**
 * Goes to the next or the previous column. With a selection, only the passes that changed it count.
 * @param {1 | -1} direction
 */
function moveColumn(direction) {
  const seen = columns.inView();
  const current = seen.find(({ title }) => title === state.column) ?? seen[0];
  const ordered = direction > 0 ? columns.all : columns.all.toReversed();
  const isMarked = (/** @type {Column} */ { button }) => button.classList.contains("marked");
  const next = ordered
    .slice(ordered.indexOf(current) + 1)
    .find((it) => isMarked(it) || !ordered.some(isMarked));
  if (!next) return;
  goToColumn(next);
  next.pane.focus({ preventScroll: true });
}

/** @type {Record<string, (() => void) | undefined>} */
const SHORTCUTS = {
  "/": () => {
    chooser.filter.focus();
    chooser.filter.select();
  },
  "[": () => chooser.move(-1),
  "]": () => chooser.move(1),
  p: () => moveColumn(-1),
  n: () => moveColumn(1),
  s: () => sourcePane.focus(),
  "?": () => keysDialog.showModal(),
  Escape: () => state.pick && navigate({ section: state.section }),
};

document.addEventListener("click", ({ target }) => {
  const [pane, part] = [closest(target, ".pane"), closest(target, ".value, .label, .row")];
  const column = columns.all.find(({ button }) => button === target);
  // Dragging over text to copy it selects nothing here.
  if (pane && part && (getSelection()?.isCollapsed ?? true)) select(part, pane);
  else if (column) goToColumn(column);
  else if (closest(target, "#show-keys")) keysDialog.showModal();
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || keysDialog.open) return;
  const field = closest(event.target, "input, select");
  if (field && event.key === "Escape") field.blur();
  // Letters typed in the list jump to a name, as in any list.
  if (field instanceof HTMLInputElement || (field && /^\w$/.test(event.key))) return;
  const [pane, shortcut] = [closest(event.target, ".pane"), SHORTCUTS[event.key]];
  shortcut?.();
  if (shortcut || (pane && handleCursorKey(event, pane))) event.preventDefault();
});

// The page restores its own scroll positions, from the address.
history.scrollRestoration = "manual";
window.addEventListener("popstate", () => render(readAddress()));
render(state);
