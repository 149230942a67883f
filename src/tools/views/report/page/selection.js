// What a selection covers, and its highlight.

import { PICK_KINDS } from "./address.js";
import { placeName } from "./data.js";
import { closest, findAll } from "./dom.js";
import { bringIntoView, isInView } from "./scrolling.js";

/** @import { Pick, State } from "./address.js" */
/** @import { Line } from "./data.js" */

/**
 * What a click on the element selects.
 * @param {EventTarget | null} target
 * @returns {Pick | undefined}
 */
export function pickAt(target) {
  for (const kind of PICK_KINDS) {
    const id = closest(target, `[data-${kind}]`)?.dataset[kind];
    if (id !== undefined) return { kind, id };
  }
  return undefined;
}

/**
 * @param {Line} line
 * @param {Pick} pick
 */
export function holdsPick({ place, tokens }, { kind, id }) {
  if (kind === "line") return place !== null && placeName(place) === id;
  return kind !== "block" && tokens.some((token) => token[kind] === id);
}

/**
 * Lights the selection within `root`. A value's variable and its other values are lit faintly.
 * @param {ParentNode} root
 * @param {State} state
 */
export function highlight(root, { section, pick }) {
  for (const element of findAll(".lit, .kin", root)) element.classList.remove("lit", "kin");
  if (!pick) return;
  const variable = pick.kind === "value" ? section.values[pick.id] : undefined;
  if (typeof variable === "number") {
    for (const element of findAll(`[data-variable="${variable}"]`, root)) element.classList.add("kin");
  }
  for (const element of findAll(`[data-${pick.kind}="${CSS.escape(pick.id)}"]`, root)) {
    element.classList.remove("kin");
    element.classList.add("lit");
  }
}

/**
 * Scrolls the pane to the selection, unless it shows some of it. Returns whether the pane has any.
 * @param {HTMLElement} pane
 */
export function revealPick(pane) {
  const candidates = [".added.lit, .removed.lit, .added .lit, .removed .lit", ".lit", ".kin"];
  const found = candidates.map((selector) => findAll(selector, pane)).find((all) => all.length > 0);
  if (found && !found.some((element) => isInView(element, pane))) bringIntoView(found[0], pane);
  return found !== undefined;
}
