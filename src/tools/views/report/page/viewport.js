// Zooming and panning a graph. The pane's own scrolling does the panning.

import { closest, find } from "./dom.js";

/** @import { Diagram } from "./data.js" */

const ZOOM_STEP = 1.3;
const MAX_ZOOM = 3;
/** A graph opens shrunk to the width of its pane, but no smaller than this, at which its text is still legible. */
const LEAST_OPENING_ZOOM = 0.8;
/** Below this the blocks are drawn without their text, and a click on one zooms in. */
const LEAST_TEXT_ZOOM = 0.25;
/** A press that moves further than this many pixels is a drag, and selects nothing. */
const DRAG_DISTANCE = 4;

/**
 * Opens the graph at its entry.
 * @param {HTMLElement} pane
 * @param {HTMLElement} tools Each button's value is the key that does the same.
 * @param {Diagram} diagram
 */
export function addViewport(pane, tools, { width, height, blocks: [entry] }) {
  const [extent, canvas] = [".extent", ".canvas"].map((selector) => find(selector, HTMLElement, pane));
  const fittingZoom = () => Math.min(1, pane.clientWidth / width, pane.clientHeight / height);
  let zoom = 1;

  /**
   * The point of the graph at (x, y) in the pane stays there.
   * @param {number} wanted
   */
  function zoomTo(wanted, x = pane.clientWidth / 2, y = pane.clientHeight / 2) {
    const fixed = [(pane.scrollLeft + x - extent.offsetLeft) / zoom, (pane.scrollTop + y) / zoom];
    zoom = Math.min(MAX_ZOOM, Math.max(Math.min(fittingZoom(), 0.5), wanted));
    canvas.style.setProperty("--zoom", String(zoom));
    canvas.classList.toggle("distant", zoom < LEAST_TEXT_ZOOM);
    Object.assign(extent.style, {
      width: `${Math.floor(width * zoom)}px`,
      height: `${Math.floor(height * zoom)}px`,
    });
    pane.scrollTo(fixed[0] * zoom + extent.offsetLeft - x, fixed[1] * zoom - y);
  }

  /**
   * @param {number} wanted
   * @param {MouseEvent} event
   */
  function zoomAtPointer(wanted, { clientX, clientY }) {
    const { left, top } = pane.getBoundingClientRect();
    zoomTo(wanted, clientX - left, clientY - top);
  }

  function showEntry() {
    // The first zoom brings in the scroll bars, which take some of the width.
    zoomTo(1);
    zoomTo(Math.min(1, Math.max(LEAST_OPENING_ZOOM, pane.clientWidth / width)));
    pane.scrollTo(entry.x * zoom - Math.max(0, pane.clientWidth - entry.width * zoom) / 2, 0);
  }

  /** @type {Record<string, (() => void) | undefined>} */
  const commands = {
    "+": () => zoomTo(zoom * ZOOM_STEP),
    "=": () => zoomTo(zoom * ZOOM_STEP),
    "-": () => zoomTo(zoom / ZOOM_STEP),
    f: () => zoomTo(fittingZoom()),
    0: showEntry,
  };
  tools.addEventListener("click", ({ target }) =>
    commands[closest(target, "button")?.getAttribute("value") ?? ""]?.(),
  );
  pane.addEventListener("keydown", (event) => event.ctrlKey || event.metaKey || commands[event.key]?.());
  pane.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoomAtPointer(zoom * ZOOM_STEP ** (-event.deltaY / 100), event);
  });
  pane.addEventListener(
    "click",
    (event) => closest(event.target, ".distant .block") && zoomAtPointer(1, event),
  );
  panByDragging(pane);
  showEntry();
}

/** @param {HTMLElement} pane */
function panByDragging(pane) {
  /** @type {{x: number, y: number, left: number, top: number} | undefined} */
  let press;
  pane.addEventListener("pointerdown", ({ clientX: x, clientY: y, pointerType, button }) => {
    // A finger scrolls by itself, and so does a scroll bar.
    const { left, top } = pane.getBoundingClientRect();
    const isInside = x < left + pane.clientWidth && y < top + pane.clientHeight;
    const pans = pointerType === "mouse" && button === 0 && isInside;
    press = pans ? { x, y, left: pane.scrollLeft, top: pane.scrollTop } : undefined;
  });
  pane.addEventListener("pointermove", ({ clientX: x, clientY: y, buttons, pointerId }) => {
    if (buttons !== 1) press = undefined;
    if (!press) return;
    // With the pointer captured, the click that ends the drag goes to the pane and not to a line.
    if (Math.hypot(x - press.x, y - press.y) > DRAG_DISTANCE) pane.setPointerCapture(pointerId);
    if (pane.hasPointerCapture(pointerId)) pane.scrollTo(press.left + press.x - x, press.top + press.y - y);
  });
}
