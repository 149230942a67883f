// The data that the compiler puts into the page.

import { find } from "./dom.js";

/**
 * @typedef {[file: number, line: number]} Place
 * @typedef {[indent: number, text: string, tokens: string, place: Place | null, inlinedFrom?: string]} StoredLine
 *
 * @typedef {object} SourceFile
 * @property {string} name
 * @property {string} short The end of the name that tells it from the other files.
 * @property {string} text
 * @property {[start: number, end: number, variable: number][]} mentions In order.
 *
 * @typedef {object} Step What one pass changed. The first step of each IR adds all of its lines.
 * @property {number} pass
 * @property {Record<string, string>} labels The new labels of the old blocks.
 * @property {{keep?: number, remove?: number, add?: number[], restate?: number[]}[]} edits
 *
 * @typedef {object} Card
 * @property {string} title
 * @property {Place | null} place
 * @property {[term: string, entries: string[]][]} facts
 * @property {[rule: string, reason: string][]} misses
 * @property {string} verdict
 *
 * @typedef {{x: number, y: number, width: number, depth: number, rows: [kind: string, line: number][]}} Block
 * @typedef {{kind: string, line: string, head: string, label?: [x: number, y: number]}} Arrow
 * @typedef {{width: number, height: number, blocks: Block[], arrows: Arrow[]}} Diagram
 *
 * @typedef {object} Section One function.
 * @property {string} name
 * @property {Place | null} place
 * @property {number} lastLine
 * @property {number} firstPass
 * @property {number} lastPass The pass after this one removes the function.
 * @property {string[]} inlinedInto
 * @property {Card[]} cards
 * @property {{isOptimised: boolean, diagram: Diagram | null}[]} diagrams
 * @property {Step[]} steps
 * @property {Record<string, number>} variables The variable behind each name in StepTree.
 * @property {Record<string, number>} values The variable behind each named value in JoinIR and MIR.
 *
 * @typedef {"steptree" | "joinir" | "mir"} Stage
 */

/**
 * @typedef {object} Token
 * @property {string} kind Its CSS class, or nothing for plain text.
 * @property {string} text
 * @property {string} [variable]
 * @property {string} [value]
 *
 * @typedef {object} Line
 * @property {number} indent
 * @property {Token[]} tokens
 * @property {Place | null} place
 * @property {string} [inlinedFrom]
 */

/** @type {{passes: {title: string, stage: Stage}[], files: SourceFile[], lines: StoredLine[], functions: Section[]}} */
export const data = JSON.parse(find("#data", HTMLScriptElement).text);

/** @type {Record<string, string>} */
const TOKEN_KINDS = { p: "", k: "keyword", v: "value", b: "label", l: "literal", t: "type", r: "remark" };

/**
 * A stored line, with its names tied to the variables of the function.
 * @param {number} index
 * @param {Section} section
 * @param {Stage} stage
 * @returns {Line}
 */
export function readLine(index, section, stage) {
  const [indent, whole, codes, place, inlinedFrom] = data.lines[index];
  let end = 0;
  const tokens = [...codes.matchAll(/(\D)(\d+)/g)].map(([, letter, length]) => {
    const [kind, text] = [TOKEN_KINDS[letter], whole.slice(end, (end += Number(length)))];
    if (kind !== "value") return { kind, text };
    if (stage === "steptree") return { kind, text, variable: String(section.variables[text]) };
    return { kind, text, value: text, variable: section.values[text]?.toString() };
  });
  return { indent, tokens, place, inlinedFrom };
}

/**
 * `text.hako:12`, which is how a selection and the address name a line.
 * @param {Place} place
 */
export function placeName([file, line]) {
  return `${data.files[file].short}:${line}`;
}

/**
 * The innermost function in which the line is written.
 * @param {string} name From `placeName`.
 */
export function functionAt(name) {
  const colon = name.lastIndexOf(":");
  const [short, line] = [name.slice(0, colon), Number(name.slice(colon + 1))];
  const length = (/** @type {Section} */ { place, lastLine }) => lastLine - (place?.[1] ?? 0);
  const around = data.functions.filter(
    ({ place, lastLine }) =>
      place && data.files[place[0]].short === short && place[1] <= line && line <= lastLine,
  );
  // Of functions with one extent, the entry is the one that only calls the other.
  const rank = (/** @type {Section} */ section) =>
    section.name === "<entry>" || section.firstPass > 0 ? Infinity : length(section);
  return around.sort((a, b) => rank(a) - rank(b)).at(0);
}
