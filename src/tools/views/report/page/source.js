// The pane of source files. A file is built when it is first needed.

import { data } from "./data.js";
import { find, make } from "./dom.js";
import { makeListing } from "./listing.js";
import { scrollToUpperPart } from "./scrolling.js";

/** @import { Place, Token } from "./data.js" */

export const sourcePane = find("#source", HTMLElement);

/** @type {HTMLElement[]} */
const builtFiles = [];

/** @param {number} file */
export function showFile(file) {
  const { name, short } = data.files[file];
  if (!builtFiles[file]) {
    const heading = make("h2", "", [short]);
    heading.title = name;
    builtFiles[file] = make("div", "file", [heading, makeListing(sourceRows(file), short)]);
  }
  if (sourcePane.firstChild !== builtFiles[file]) sourcePane.replaceChildren(builtFiles[file]);
}

/** @param {Place} place */
export function showPlace([file, line]) {
  showFile(file);
  const row = sourcePane.querySelectorAll(".row")[line - 1];
  sourcePane.scrollLeft = 0;
  if (row) scrollToUpperPart(row, sourcePane);
}

/** @param {number} file */
function sourceRows(file) {
  const { text, mentions } = data.files[file];
  let [offset, next] = [0, 0];
  return text
    .replace(/\n$/, "")
    .split("\n")
    .map((whole, index) => {
      const lineEnd = offset + whole.length;
      /** @type {Token[]} */
      const tokens = [];
      for (; next < mentions.length && mentions[next][0] < lineEnd; next++) {
        const [start, end, variable] = mentions[next];
        tokens.push({ kind: "", text: text.slice(offset, start) });
        tokens.push({ kind: "value", text: text.slice(start, end), variable: String(variable) });
        offset = end;
      }
      tokens.push({ kind: "", text: text.slice(offset, lineEnd).replace(/\r$/, "") });
      offset = lineEnd + 1;
      return { line: { indent: 0, tokens, place: /** @type {Place} */ ([file, index + 1]) } };
    });
}
