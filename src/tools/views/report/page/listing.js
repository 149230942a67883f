// Lines of source and of IR as elements.

import { placeName } from "./data.js";
import { make } from "./dom.js";

/** @import { Line } from "./data.js" */
/** @import { Row } from "./versions.js" */

/** The browser lays out only the chunks that are near the view. */
const CHUNK_ROWS = 50;
const GUTTER_COLUMNS = 8;

/**
 * @param {Line} line
 * @param {string} column The title of its column. Passes renumber blocks, so a label means one block only there.
 */
export function makeRow({ tokens, place }, column, className = "") {
  const row = make("div", `row ${className}`);
  if (place) row.dataset.line = placeName(place);
  for (const { kind, text, variable, value } of tokens) {
    if (!kind) {
      row.append(text);
      continue;
    }
    const word = make("span", kind, [text]);
    if (variable) word.dataset.variable = variable;
    if (value) word.dataset.value = value;
    if (kind === "label") word.dataset.block = `${column}/${text}`;
    row.append(word);
  }
  if (tokens.at(0)?.kind === "label") row.classList.add("starts-block");
  return row;
}

/**
 * @param {Row[]} rows
 * @param {string} column
 */
export function makeListing(rows, column) {
  const listing = make("div", "listing");
  listing.style.width = `${listingColumns(rows)}ch`;
  for (let start = 0; start < rows.length; start += CHUNK_ROWS) {
    const chunk = make(
      "div",
      "chunk",
      rows.slice(start, start + CHUNK_ROWS).map((row) => makeNumberedRow(row, column)),
    );
    chunk.style.height = `${chunk.childElementCount}lh`;
    listing.append(chunk);
  }
  return listing;
}

/**
 * @param {Row} row
 * @param {string} column
 */
function makeNumberedRow({ line, change }, column) {
  const row = makeRow(line, column, change);
  row.prepend(make("span", "gutter", [String(line.place?.[1] ?? "")]), "  ".repeat(line.indent));
  if (line.inlinedFrom) {
    row.classList.add("inlined");
    row.title = `inlined ${line.inlinedFrom}, ${row.dataset.line}`;
  }
  return row;
}

/** @type {WeakMap<Line, number>} */
const lineColumns = new WeakMap();

/**
 * How many characters wide the listing is. It is known before the listing is built, so that columns stay put.
 * @param {Row[]} rows
 */
export function listingColumns(rows) {
  let widest = 0;
  for (const { line } of rows) {
    let columns = lineColumns.get(line);
    if (columns === undefined) {
      const text = line.tokens.map((token) => token.text).join("");
      const wide = text.replaceAll("\t", "    ").replace(/[\u2e80-\uffff]/g, "  ");
      lineColumns.set(line, (columns = 2 * line.indent + wide.length));
    }
    widest = Math.max(widest, columns);
  }
  return GUTTER_COLUMNS + widest + 2;
}
