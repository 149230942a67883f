// Draws a control-flow graph: its blocks as HTML, and its edges as SVG beneath them.

import { readLine } from "./data.js";
import { find, make } from "./dom.js";
import { makeRow } from "./listing.js";
import { addViewport } from "./viewport.js";

/** @import { Arrow, Block, Diagram, Section } from "./data.js" */

/**
 * @param {HTMLElement} pane
 * @param {Diagram} diagram
 * @param {Section} section
 * @param {string} column
 */
export function drawDiagram(pane, diagram, section, column) {
  pane.append(find("#diagram", HTMLTemplateElement).content.cloneNode(true));
  const [tools, canvas] = [".tools", ".canvas"].map((selector) => find(selector, HTMLElement, pane));
  pane.before(tools);
  Object.assign(canvas.style, { width: `${diagram.width}px`, height: `${diagram.height}px` });
  const svg = find("svg", SVGSVGElement, canvas);
  for (const arrow of diagram.arrows) drawArrow(svg, arrow);
  for (const block of diagram.blocks) canvas.append(makeBlock(block, section, column));
  addViewport(pane, tools, diagram);
}

/**
 * @param {Block} block
 * @param {Section} section
 * @param {string} column
 */
function makeBlock({ x, y, width, depth, rows }, section, column) {
  const lines = rows.map(([kind, index]) => makeRow(readLine(index, section, "mir"), column, `is-${kind}`));
  const block = make("div", depth > 0 ? "block looped" : "block", lines);
  Object.assign(block.style, {
    left: `${x}px`,
    top: `${y}px`,
    width: `${width}px`,
    height: `${rows.length}lh`,
  });
  return block;
}

/**
 * @param {SVGSVGElement} svg
 * @param {Arrow} arrow
 */
function drawArrow(svg, { kind, line, head, label }) {
  const group = addShape(svg, "g", { class: `edge ${kind}` });
  addShape(group, "path", { d: line });
  addShape(group, "path", { d: head, class: "head" });
  if (label) addShape(group, "text", { x: label[0], y: label[1] }).append(kind.split(" ")[0]);
}

/**
 * @param {Element} parent
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
function addShape(parent, tag, attributes) {
  const shape = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, String(value));
  return parent.appendChild(shape);
}
