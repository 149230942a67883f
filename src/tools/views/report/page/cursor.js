// The keyboard's stand-in for the pointer: a mark on one line of a pane, or on one name in that line.

import { closest, findAll } from "./dom.js";
import { bringIntoView, isInView } from "./scrolling.js";

const PAN_PIXELS = 80;
const PAGE_ROWS = 25;

/** @type {Record<string, [x: number, y: number] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** @type {Record<string, number | undefined>} */
const ROW_MOVES = { PageUp: -PAGE_ROWS, PageDown: PAGE_ROWS, Home: -Infinity, End: Infinity };

/**
 * Returns whether the key was one of the cursor's.
 * @param {KeyboardEvent} event
 * @param {HTMLElement} pane
 */
export function handleCursorKey({ key, shiftKey }, pane) {
  const [cursor] = findAll(".cursor", pane);
  const [x, y] = ARROWS[key] ?? [0, ROW_MOVES[key] ?? 0];
  if (key === "Enter") cursor?.click();
  else if (x === 0 && y === 0) return false;
  else if (shiftKey && ARROWS[key]) pane.scrollBy(x * PAN_PIXELS, y * PAN_PIXELS);
  else moveCursor(pane, cursor, x, y);
  return true;
}

/**
 * @param {HTMLElement} pane
 * @param {HTMLElement | undefined} cursor
 * @param {number} x
 * @param {number} y
 */
function moveCursor(pane, cursor, x, y) {
  const rows = findAll(".row", pane);
  const row = closest(cursor ?? null, ".row");
  let next;
  if (Math.abs(y) === Infinity) {
    next = rows.at(y < 0 ? 0 : -1);
  } else if (!cursor || !row || !isNear(row, pane)) {
    // It starts where the reader is looking: on the selection, or else near the top.
    const seen = rows.filter((it) => isNear(it, pane));
    next =
      seen.find((it) => it.matches(".lit, :has(.lit)")) ??
      seen.find((it) => isInView(it, pane)) ??
      seen.at(0) ??
      rows.at(0);
  } else {
    const stops = y === 0 ? [row, ...findAll(".value, .label", row)] : rows;
    next = stops[Math.max(0, Math.min(stops.length - 1, stops.indexOf(y === 0 ? cursor : row) + x + y))];
  }
  if (!next) return;
  putCursor(next, pane);
  bringIntoView(next, pane);
}

/**
 * Whether the row is at a height that the pane shows.
 * @param {HTMLElement} row
 * @param {HTMLElement} pane
 */
function isNear(row, pane) {
  if (!row.matches(".cursor, :has(.cursor)") && !row.checkVisibility({ contentVisibilityAuto: true }))
    return false;
  const [box, frame] = [row.getBoundingClientRect(), pane.getBoundingClientRect()];
  return box.bottom > frame.top && box.top < frame.bottom;
}

/**
 * @param {HTMLElement} element
 * @param {HTMLElement} pane
 */
export function putCursor(element, pane) {
  for (const old of findAll(".cursor", pane)) old.classList.remove("cursor");
  element.classList.add("cursor");
}
